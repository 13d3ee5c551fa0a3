"""The Models page, which lists, trains, promotes, rolls back and loads models."""

from functools import partial
from pathlib import Path

import streamlit as st

from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.results import style
from dmsc_core.runtime import checkpoint
from dmsc_core.ui import access, bin_list, components, markup, state, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.markup import el
from dmsc_core.ui.models import benchmarks, scores, training_form
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import recycle_bin, versions


def _roll_back(current: Current) -> None:
    """Roll back, and show the model that is then in use."""
    state.put("models:chosen", versions.roll_back(current.workspace, current.dataset).model)


def _actions(current: Current | None, name: str) -> None:
    """Draw a model's buttons. They are keyed by its name, so a second click reaches no other."""
    workspace = state.workspace()
    with st.container(horizontal=True):
        if current and name not in (current.dataset.model, current.dataset.term_model):
            promote = partial(versions.promote, workspace, current.dataset, name)
            label = "Promote: use for this dataset"
            widgets.action(label, promote, type="primary", key=f"promote:{name}")
        elif current and name == current.dataset.model and current.dataset.previous_model:
            label = f"Roll back to {as_text(current.dataset.previous_model)}"
            widgets.action(label, _roll_back, current, icon=":material/undo:", key=f"back:{name}")
        widgets.download("Download", lambda: versions.archive(workspace, name), f"{name}.zip")
        if name in versions.own(workspace):
            warning, yes = "It can be restored from the bin.", f"Move {as_text(name)} to the bin"
            delete = partial(recycle_bin.delete_model, workspace, name)
            widgets.confirm(
                "Delete", warning, yes, delete, f"to bin:{name}", icon=":material/delete:"
            )


def _detail(current: Current | None, name: str) -> None:
    st.subheader(as_text(name), anchor=False)
    _actions(current, name)
    model = versions.manifest(state.workspace(), name)
    origin = model.metrics.origin
    if current and origin and origin.dataset != current.dataset.id:
        st.caption("It was trained on another dataset, and these scores are from there.")
    with checkpoint.reading(model.folder):
        scores.draw(name, model)
    if model.mentions == "estimated":
        st.caption(
            "Whether a review mentions an aspect is an estimate here. The model card says how "
            "it was learned."
        )
    card = model.folder / checkpoint.CARD
    if card.exists():
        with st.expander("Model card"):
            text = card.read_text(encoding="utf-8", errors="replace")
            (st.markdown if name in checkpoint.shipped() else st.text)(text)


def _versions(current: Current | None) -> None:
    workspace = state.workspace()
    names = versions.own(workspace)[::-1] + checkpoint.shipped()
    readable = versions.usable(workspace)
    in_use = (current.dataset.model, current.dataset.term_model) if current else (DEFAULT_MODEL,)
    chosen = next(name for name in (state.get("models:chosen"), *in_use, names[0]) if name in names)
    lines = []
    for name in names:
        about = widgets.what_it_reads(readable[name]) if name in readable else "cannot be read"
        badge = el("span.chip", "in use", style=components.ink(style.POSITIVE))
        title = el(
            "div",
            el("span.name", f"{name} "),
            badge if current and name in in_use else None,
            el("span.quiet", " shipped" * (name in checkpoint.shipped())),
        )
        cell = el("div", title, el("div.quiet.clip", about))
        lines.append(components.row(cell, chosen=name == chosen, click=name))
    left, right = st.columns([2, 5], gap="large")
    with left:
        choose = partial(state.put, "models:chosen")
        markup.show(components.table("1fr", [], lines), key="models", on_click=choose)
        bin_list.models(workspace)
    with right:
        _detail(current, chosen)


def _load(_: Current | None) -> None:
    workspace, name = state.workspace(), None
    left, right = st.columns(2, gap="large", border=True)
    file = left.file_uploader("From an archive", type="zip")
    if left.button("Load the archive", disabled=file is None) and file is not None:
        name = versions.add_archive(workspace, file.getvalue(), file.name)
    if access.may_name_paths():
        folder = right.text_input(
            "From a folder on this computer", placeholder="A folder that holds config.json"
        )
        if right.button("Load the folder") and folder.strip():
            name = versions.add_folder(workspace, Path(folder.strip()))
    else:
        right.caption("Download a model's archive from the Models page where it was trained.")
    st.caption("A model is only numbers and settings. Loading one never runs code.")
    if name:
        training_form.show_model(name)


def draw() -> None:
    actions = widgets.heading(
        "Models", "Train on your own aspects and labels, and see whether it helped."
    )
    current = choose_dataset()
    views = {
        "Versions": _versions,
        "Train": training_form.draw,
        "Load": _load,
        "Benchmarks": lambda _: benchmarks.draw(),
    }
    with actions:
        view = widgets.choose("View", list(views), "models:view")
    if current:
        training_form.show_trainings(current)
    views[view](current)
