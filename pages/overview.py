from dmsc_core.ui import shell
from dmsc_core.ui.views import overview_page

shell.page("Overview", overview_page.draw)
