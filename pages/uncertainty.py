from dmsc_core.ui import shell
from dmsc_core.ui.views import uncertainty

shell.page("Uncertainty", uncertainty.draw)
