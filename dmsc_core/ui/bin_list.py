"""What is in the bin, to restore or to remove for good."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dmsc_core.ui import state, widgets
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import recycle_bin, versions
from dmsc_core.workspace.store import Workspace

Step = Callable[[Workspace, str], None]


def _list(workspace: Workspace, entries: dict[str, str], restore: Step, purge: Step) -> None:
    """Show the bin. Each control is keyed by its entry, so a second click reaches no other."""
    if not entries:
        return
    with st.expander(f"Bin ({len(entries)})", icon=":material/delete:"):
        for key, title in entries.items():
            with st.container(horizontal=True, vertical_alignment="center", key=f"bin:{key}"):
                st.markdown(as_text(title), width="stretch")
                widgets.action("Restore", restore, workspace, key, key=f"restore:{key}")
                warning = f"{as_text(title)}: **this cannot be undone.**"
                remove = partial(purge, workspace, key)
                widgets.confirm("Remove for good", warning, "Remove it", remove, f"purge:{key}")


def _reopen(workspace: Workspace, dataset_id: str) -> None:
    recycle_bin.restore_dataset(workspace, dataset_id)
    state.put("dataset", dataset_id)


def datasets(workspace: Workspace) -> None:
    entries = {
        dataset.id: f"{dataset.name}, with {widgets.count(dataset.rows, 'row')} and their labels"
        for dataset in recycle_bin.binned_datasets(workspace)
    }
    _list(workspace, entries, _reopen, recycle_bin.purge_dataset)


def models(workspace: Workspace) -> None:
    entries = {name: name for name in versions.binned(workspace)}
    _list(workspace, entries, recycle_bin.restore_model, recycle_bin.purge_model)
