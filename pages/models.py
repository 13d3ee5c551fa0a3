from dmsc_core.ui import shell
from dmsc_core.ui.views import models_page

shell.page("Models", models_page.draw)
