from dmsc_core.ui import shell
from dmsc_core.ui.views import topics_page

shell.page("Topics", topics_page.draw)
