from dmsc_core.ui import shell
from dmsc_core.ui.reviews import page

shell.page("Reviews", page.draw)
