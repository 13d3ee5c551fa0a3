from dmsc_core.ui import shell
from dmsc_core.ui.aspects import page

shell.page("Aspects", page.draw)
