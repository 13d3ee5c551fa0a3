from dmsc_core.ui import shell
from dmsc_core.ui.views import terms

shell.page("Terms", terms.draw)
