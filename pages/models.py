from dmsc_core.ui import shell
from dmsc_core.ui.models import page

shell.page("Models", page.draw)
