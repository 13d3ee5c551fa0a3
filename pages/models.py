from dmsc_core.ui import shell
from dmsc_core.ui.views import models

shell.page("Models", models.draw)
