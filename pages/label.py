from dmsc_core.ui import shell
from dmsc_core.ui.label import page

shell.page("Label", page.draw)
