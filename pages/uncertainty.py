from dmsc_core.ui import shell
from dmsc_core.ui.views import uncertainty_page

shell.page("Uncertainty", uncertainty_page.draw)
