from dmsc_core.ui import shell
from dmsc_core.ui.uncertainty import page

shell.page("Uncertainty", page.draw)
