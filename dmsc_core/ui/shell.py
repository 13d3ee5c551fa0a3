"""What every page does first. A page can be opened without app.py, so each one calls this."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from dmsc_core.errors import DmscError
from dmsc_core.intake import for_dashboard
from dmsc_core.paths import ASSETS
from dmsc_core.ui import access, state
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-inline: 2.5rem; max-width: 1400px; }
[data-testid="stHeaderActionElements"] a { display: none; }
h1 { padding-block: 0.2rem 1.1rem !important; }
[data-testid="stCaptionContainer"] { opacity: 0.75; }
[data-testid="stColumn"]:has(.st-key-quotes_panel) {
  position: sticky; top: 4rem; align-self: flex-start;
}
[data-testid="stLayoutWrapper"]:has(> .st-key-tab_address) { display: none; }
</style>"""


def page(title: str, draw: Callable[[], None]) -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(f"{title} · DMSC Workbench", icon, layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=icon)
    st.html(_STYLE)
    if not access.admitted():
        return
    try:
        state.keep_tab_in_address()
        if problem := st.session_state.pop(state.PROBLEM, None):
            st.error(as_text(for_dashboard(problem)))
        draw()
    except DmscError as error:
        st.error(as_text(for_dashboard(str(error))), icon=":material/error:")


def home() -> None:
    target = "pages/data.py"
    with suppress(DmscError):
        if datasets.every(state.workspace()):
            target = "pages/overview.py"
    st.switch_page(target)
