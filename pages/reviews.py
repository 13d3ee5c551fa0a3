from dmsc_core.ui import shell
from dmsc_core.ui.views import reviews_page

shell.page("Reviews", reviews_page.draw)
