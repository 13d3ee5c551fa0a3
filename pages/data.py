from dmsc_core.ui import shell
from dmsc_core.ui.views import data_page

shell.page("Data", data_page.draw)
