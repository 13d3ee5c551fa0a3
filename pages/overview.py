from dmsc_core.ui import shell
from dmsc_core.ui.overview import page

shell.page("Overview", page.draw)
