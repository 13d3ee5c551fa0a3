from dmsc_core.ui import shell
from dmsc_core.ui.views import label_page

shell.page("Label", label_page.draw)
