"""The dashboard's navigation."""

import streamlit as st

from dmsc_core.ui import head_start, shell

STEMS = (
    "data", "aspects", "overview", "topics", "reviews", "keywords", "terms", "uncertainty",
    "label", "models",
)  # fmt: skip

# No page has an icon: the browser would fetch a Material one from Google, to show in its tab.
pages = [st.Page(f"pages/{stem}.py", title=stem.title()) for stem in STEMS]
# The default page has no address of its own, so it is one that only forwards.
home = st.Page(shell.home, title="DMSC Workbench", default=True, visibility="hidden")
head_start.wait()
st.navigation([*pages, home], position="top").run()
