"""Choices that survive a page switch and a reload.

Streamlit forgets a widget once it is off the page, and the whole session on a reload, so the
values live in the workspace and widgets are only their display.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from dmsc_core.errors import DmscError, StorageError
from dmsc_core.workspace import store
from dmsc_core.workspace.store import Workspace

PROBLEM = "problem"


@st.cache_resource(show_spinner=False)
def _open(folder: Path) -> Workspace:
    return Workspace(folder)


def workspace() -> Workspace:
    return _open(store.default_folder())


def _view() -> dict[str, Any]:
    if "view" not in st.session_state:
        st.session_state["view"] = workspace().view()
    return st.session_state["view"]


def get(key: str, default: Any = None) -> Any:
    return _view().get(key, default)


def put(key: str, value: Any) -> None:
    if key not in _view() or _view()[key] != value:
        _view()[key] = value
        with suppress(StorageError):  # on a full disk, browsing must still work
            workspace().remember(key, value)


def forget(prefix: str) -> None:
    for key in [key for key in _view() if key.startswith(prefix)]:
        del _view()[key]
    with suppress(StorageError):
        workspace().forget(prefix)


def kept(
    key: str,
    default: Any,
    among: Collection[Any] | None = None,
    load: Callable[[Any], Any] | None = None,
) -> dict[str, Any]:
    """Arguments that tie a widget to a remembered value, which must be `among` its options."""
    value = get(key, default)
    if among is not None and isinstance(value, list):
        value = [item for item in value if item in among]
    elif among is not None and value not in among:
        value = default
    widget = f"widget:{key}"
    st.session_state[widget] = load(value) if load else value
    return {"key": widget, "on_change": lambda: put(key, st.session_state[widget])}


def reported(action: Callable[..., object]) -> Callable[..., None]:
    """For a callback, which runs before the page and so outside its error handling."""

    @functools.wraps(action)
    def attempt(*args: Any, **kwargs: Any) -> None:
        try:
            action(*args, **kwargs)
        except DmscError as error:
            st.session_state[PROBLEM] = str(error)

    return attempt
