"""The frame around every page. A page can be opened without app.py, so each one calls this."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import streamlit as st
from streamlit.navigation.page import StreamlitPage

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
[data-testid="stLayoutWrapper"]:has(> .st-key-tab_address, > .st-key-topic_edits) { display: none; }
.st-key-sibling_links { padding-bottom: 0.4rem; box-shadow: inset 0 -1px rgb(128 140 160 / 25%); }
.st-key-sibling_links a {
  margin: 0; padding: 0.3rem 0; border-radius: 0; background: none !important;
  opacity: 0.7; border-bottom: 2px solid transparent;
}
.st-key-sibling_links a:hover, .st-key-open_page a { opacity: 1; }
.st-key-open_page a { border-bottom-color: #2f7fd1; }
</style>"""


def page(title: str, draw: Callable[[], None]) -> None:
    """Set up the page, check the sign-in, and draw it, showing any error of ours as a message."""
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


def show_open_entry(place: int, pages: Sequence[StreamlitPage], chosen: StreamlitPage) -> None:
    """Mark the menu's entry at `place`, from 1, and draw its pages as tabs above the page."""
    entry = f'[data-testid="stTopNav"] > :nth-child({place}) [data-testid="stTopNavSection"]'
    st.html(f"<style>{entry} {{ font-weight: 600; background: rgb(128 140 160 / 15%); }}</style>")
    with st.container(horizontal=True, gap="medium", key="sibling_links"):
        for one in pages:
            with st.container(key="open_page" if one is chosen else None, width="content"):
                st.page_link(one)


def home() -> None:
    """Forward to the findings, or to the Data page if there is no dataset yet."""
    target = "pages/data.py"
    with suppress(DmscError):
        if datasets.every(state.workspace()):
            target = "pages/overview.py"
    st.switch_page(target)
