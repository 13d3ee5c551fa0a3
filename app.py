"""The dashboard's navigation."""

import streamlit as st

from dmsc_core.ui import shell

ICONS = {
    "data": "upload_file",
    "overview": "dashboard",
    "reviews": "ink_highlighter",
    "keywords": "cloud",
    "terms": "sell",
    "uncertainty": "help",
    "label": "rate_review",
    "models": "model_training",
}

pages = [
    st.Page(f"pages/{stem}.py", title=stem.title(), icon=f":material/{icon}:")
    for stem, icon in ICONS.items()
]
# The default page has no address of its own, so it is one that only forwards.
home = st.Page(shell.home, title="DMSC Workbench", default=True, visibility="hidden")
st.navigation([*pages, home], position="top").run()
