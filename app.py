"""The dashboard's navigation."""

import streamlit as st

from dmsc_core.ui import preload, shell

MENU = {
    "Data": ("data", "aspects"),
    "Findings": ("overview", "topics"),
    "Evidence": ("reviews", "keywords", "terms"),
    "Improve": ("uncertainty", "label", "models"),
}

# No page has an icon: the browser would fetch a Material one from Google, to show in its tab.
pages = {
    entry: [st.Page(f"pages/{stem}.py", title=stem.title()) for stem in stems]
    for entry, stems in MENU.items()
}
# The default page has no address of its own, so it is one that only forwards.
home = st.Page(shell.home, title="DMSC Workbench", default=True, visibility="hidden")
preload.wait()
chosen = st.navigation({"": [home], **pages}, position="top")
for place, entry in enumerate(pages.values(), start=1):
    if chosen in entry:
        shell.show_open_entry(place, entry, chosen)
chosen.run()
