from dmsc_core.ui import shell
from dmsc_core.ui.views import label

shell.page("Label", label.draw)
