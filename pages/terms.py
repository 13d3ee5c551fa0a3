from dmsc_core.ui import shell
from dmsc_core.ui.views import terms_page

shell.page("Terms", terms_page.draw)
