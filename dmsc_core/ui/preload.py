"""Opens the last dataset while the browser is still loading the page that will ask for it."""

import threading
from contextlib import suppress
from importlib import import_module

from dmsc_core.errors import DmscError

_importing = threading.Lock()


def _open() -> None:
    with _importing:
        import_module("dmsc_core.ui.overview.page")
    from dmsc_core.insights import groups
    from dmsc_core.ui.current import last_chosen

    with suppress(DmscError):  # the page meets it again, and says it
        if current := last_chosen():
            groups.first_with_text(current.reviews)


def begin() -> threading.Thread:
    thread = threading.Thread(target=_open, daemon=True)
    thread.start()
    return thread


def wait() -> None:
    """Wait for the imports, since two threads that import one package can be handed half of it."""
    with _importing:
        pass
