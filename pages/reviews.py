from dmsc_core.ui import shell
from dmsc_core.ui.views import reviews

shell.page("Reviews", reviews.draw)
