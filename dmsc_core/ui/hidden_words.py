"""The controls for a dataset's hidden words. `Current` leaves those out of all that it gives."""

import streamlit as st

from dmsc_core.ui import state
from dmsc_core.ui.current import HIDDEN_WORDS, Current


def editor(current: Current) -> None:
    with st.popover("Hidden words", icon=":material/visibility_off:"):
        st.text_area(
            "Words and phrases, separated by commas",
            placeholder="product, front desk",
            **state.kept(current.key(HIDDEN_WORDS), ""),
        )
        st.caption(
            "They and their plurals are left out of clouds, word lists and themes, on every page "
            "and in the report and downloads. Delete one here to bring it back."
        )


def button(current: Current, word: str) -> None:
    """Draw a button that hides a word. Its key is the word, so a second click hides no other."""
    st.button(
        "Hide this word",
        key=f"hide:{word}",
        type="tertiary",
        icon=":material/visibility_off:",
        on_click=state.put,
        args=(current.key(HIDDEN_WORDS), ", ".join([*current.hidden, word])),
    )
