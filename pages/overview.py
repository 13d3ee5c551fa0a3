from dmsc_core.ui import shell
from dmsc_core.ui.views import overview

shell.page("Overview", overview.draw)
