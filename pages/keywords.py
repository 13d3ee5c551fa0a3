from dmsc_core.ui import shell
from dmsc_core.ui.views import keywords_page

shell.page("Keywords", keywords_page.draw)
