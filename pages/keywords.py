from dmsc_core.ui import shell
from dmsc_core.ui.views import keywords

shell.page("Keywords", keywords.draw)
