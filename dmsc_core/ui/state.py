"""A tab's filters and selections, which outlast a page switch, a reload and a server restart.

Streamlit forgets a widget once it is off the page, and the whole session on a reload. So each tab's
view is stored in the workspace under an id that the tab keeps in its address, and widgets only
display it. The workspace also remembers the last choices of any tab, as where a new tab starts.
"""

import functools
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from dmsc_core.errors import DmscError, StorageError
from dmsc_core.workspace import datasets, store, tabs
from dmsc_core.workspace.store import Workspace

PROBLEM = "problem"
_TAB = "tab"
_SHARED = (":stop words",)
"""The endings of keys that hold a dataset's own settings, which all tabs share."""


@st.cache_resource(show_spinner=False)
def _open(folder: Path) -> Workspace:
    return Workspace(folder)


def workspace() -> Workspace:
    return _open(store.default_folder())


def _start_tab() -> dict[str, Any]:
    """Return the view that the address names, or the last one used, and give it a new id.

    The id is always new, so that a duplicated tab or a shared link goes its own way.
    """
    earlier = st.query_params.get(_TAB)
    view = tabs.load(workspace(), earlier) if earlier else None
    if view is None:
        view = workspace().view()
    if "dataset" not in view and (found := datasets.every(workspace())):
        view["dataset"] = found[0].id  # or an upload in another tab would move this one
    st.session_state[_TAB] = secrets.token_hex(4)
    if earlier:
        st.query_params[_TAB] = st.session_state[_TAB]
    with suppress(StorageError):  # on a full disk, browsing must still work
        tabs.save(workspace(), st.session_state[_TAB], view)
    return view


def _view() -> dict[str, Any]:
    if "view" not in st.session_state:
        st.session_state["view"] = _start_tab()
    return st.session_state["view"]


def keep_tab_in_address() -> None:
    """Put the tab's id in its address, which Streamlit clears at each page switch.

    `st.query_params` would add an entry to the history each time, and so break the Back button.
    """
    _view()
    with st.container(key="tab_address"):
        st.html(
            f"""<script>/* {secrets.token_hex(4)}: only a changed script runs again */
            history.replaceState(history.state, "", "?{_TAB}={st.session_state[_TAB]}");
            </script>""",
            unsafe_allow_javascript=True,
        )


def get(key: str, default: Any = None) -> Any:
    return (workspace().view() if key.endswith(_SHARED) else _view()).get(key, default)


def put(key: str, value: Any) -> None:
    view = _view()
    if key not in view or view[key] != value or key.endswith(_SHARED):
        view[key] = value
        with suppress(StorageError):
            workspace().remember(key, value)
            tabs.save(workspace(), st.session_state[_TAB], view)


def forget(prefix: str) -> None:
    view = _view()
    for key in [key for key in view if key.startswith(prefix)]:
        del view[key]
    with suppress(StorageError):
        workspace().forget(prefix)
        tabs.save(workspace(), st.session_state[_TAB], view)


def kept(
    key: str,
    default: Any,
    among: Collection[Any] | None = None,
    load: Callable[[Any], Any] | None = None,
) -> dict[str, Any]:
    """Return arguments that tie a widget to a remembered value, if that is `among` its options."""
    value = get(key, default)
    if among is not None and isinstance(value, list):
        value = [item for item in value if item in among]
    elif among is not None and value not in among:
        value = default
    widget = f"widget:{key}"
    st.session_state[widget] = load(value) if load else value
    return {"key": widget, "on_change": lambda: put(key, st.session_state[widget])}


def reported(action: Callable[..., object]) -> Callable[..., None]:
    """Wrap a callback so that the page shows its error. It runs outside the page's handling."""

    @functools.wraps(action)
    def attempt(*args: Any, **kwargs: Any) -> None:
        try:
            action(*args, **kwargs)
        except DmscError as error:
            st.session_state[PROBLEM] = str(error)

    return attempt
