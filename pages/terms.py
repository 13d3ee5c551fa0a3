from dmsc_core.ui import shell
from dmsc_core.ui.terms import page

shell.page("Terms", page.draw)
