from dmsc_core.ui import shell
from dmsc_core.ui.topics import page

shell.page("Topics", page.draw)
