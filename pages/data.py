from dmsc_core.ui import shell
from dmsc_core.ui.views import data

shell.page("Data", data.draw)
