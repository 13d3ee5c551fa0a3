"""Shows the manual's results page a section at a time, so that the two cannot differ."""

import re

import streamlit as st

from dmsc_core.paths import RESULTS
from dmsc_core.ui import widgets


def sections(page: str) -> tuple[str, dict[str, str]]:
    """Return the opening and each `##` section by title, with links turned into plain words."""
    page = re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", page)
    opening, *rest = re.split(r"^## (.+)$", page, flags=re.MULTILINE)
    return opening.partition("\n")[2], dict(zip(rest[::2], rest[1::2], strict=True))


def draw() -> None:
    opening, found = sections(RESULTS.read_text(encoding="utf-8"))
    st.markdown(found[widgets.choose("Section", list(found), "models:benchmark")], anchors=False)
    st.caption(opening)
