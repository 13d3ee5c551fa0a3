from dmsc_core.ui import shell
from dmsc_core.ui.views import aspects_page

shell.page("Aspects", aspects_page.draw)
