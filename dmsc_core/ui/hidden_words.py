"""The controls for a dataset's hidden words. `Current` leaves those out of all that it gives."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from dmsc_core.text import split_list
from dmsc_core.ui import state

if TYPE_CHECKING:
    from dmsc_core.ui.current import Current

_KEY = "stop words"


def listed(current: Current) -> tuple[str, ...]:
    return split_list(state.get(current.key(_KEY), ""))


def editor(current: Current) -> None:
    with st.popover("Hidden words", icon=":material/visibility_off:"):
        st.text_area(
            "Words and phrases, separated by commas",
            placeholder="product, front desk",
            **state.kept(current.key(_KEY), ""),
        )
        st.caption(
            "They and their plurals are left out of clouds, word lists and themes, on every page "
            "and in the report and downloads. Delete one here to bring it back."
        )


def button(current: Current, word: str) -> None:
    """Keyed by the word, so that a second click cannot hide the one that takes its place."""
    st.button(
        "Hide this word",
        key=f"hide:{word}",
        type="tertiary",
        icon=":material/visibility_off:",
        on_click=state.put,
        args=(current.key(_KEY), ", ".join([*listed(current), word])),
    )
