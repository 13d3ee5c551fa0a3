from dmsc_core.ui import shell
from dmsc_core.ui.data import page

shell.page("Data", page.draw)
