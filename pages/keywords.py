from dmsc_core.ui import shell
from dmsc_core.ui.keywords import page

shell.page("Keywords", page.draw)
