"""The controls that change a dataset's list of aspects, or take it elsewhere."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from dmsc_core.errors import DmscError
from dmsc_core.naming import lists
from dmsc_core.naming.suggestions import industry_aspects
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results import style
from dmsc_core.text import split_list
from dmsc_core.ui import components, markup, state, widgets
from dmsc_core.ui.current import Current, general_model
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, datasets, versions

List = tuple[AspectSpec, ...]
CHOSEN, VIEW = "aspects:chosen", "aspects:view"
_ADDED, _PUT_BACK, _REFUSAL = "aspects:added", "aspects:put back", "aspects:refusal"


class Change(NamedTuple):
    said: str
    before: List
    after: List


def _changes(current: Current) -> list[Change]:
    return st.session_state.setdefault(current.key("list changes"), [])


def _change(current: Current, said: str, edit: Callable[[List], Sequence[AspectSpec]]) -> None:
    """Edit the list as it is stored now, since another tab may have changed it."""
    before = datasets.get(current.workspace, current.dataset.id).about
    after = aspect_lists.save(current.workspace, current.dataset.id, edit(before)).about
    if after != before:
        _changes(current).append(Change(said, before, after))


def _show(current: Current, named: AspectSpec) -> None:
    state.put(current.key(CHOSEN), named.name)
    state.put(current.key(VIEW), "Examples")


def add(current: Current, new: List) -> None:
    what = new[0].name if len(new) == 1 else f"{len(new)} aspects"
    _change(current, f"Added {what}.", lambda listed: listed + new)
    _show(current, new[0])


def remove(current: Current, name: str) -> None:
    _change(current, f"Removed {name}.", lambda listed: [n for n in listed if n.name != name])


def undo_line(current: Current) -> None:
    changes = _changes(current)
    last = changes[-1] if changes and changes[-1].after == current.dataset.about else None

    def undo() -> None:
        if last and changes[-1:] == [last]:
            aspect_lists.save(current.workspace, current.dataset.id, last.before)
            changes.pop()

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(as_text(last.said) if last else "Click a name to see what it matches.")
        widgets.action("Undo", undo, type="tertiary", icon=":material/undo:", disabled=not last)


def add_box(current: Current) -> None:
    """Draw the box for a new name. The browser clears it at once, and a refused one is put back."""
    key = current.key("new aspect")

    def submit() -> None:
        # Streamlit submits text that was put back as empty, until it is edited.
        put_back = st.session_state.pop(_PUT_BACK, "")
        typed = st.session_state[key] or put_back
        if st.session_state.pop(_ADDED, False) and not typed:  # Enter, pressed twice
            return
        try:
            add(current, lists.from_typed(typed))
            st.session_state[_ADDED] = True
        except DmscError as error:
            st.session_state.update({key: typed, _PUT_BACK: typed, _REFUSAL: str(error)})

    with st.form("add aspect", clear_on_submit=True, border=False), st.container(horizontal=True):
        st.text_input(
            "New aspect",
            key=key,
            placeholder="Add any aspect, such as late delivery",
            label_visibility="collapsed",
            autocomplete="off",
        )
        st.form_submit_button("Add", icon=":material/add:", on_click=submit)
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(as_text(refusal))


def suggestion_chips(current: Current, suggested: List) -> None:
    listed = {named.name.casefold() for named in current.about}
    left = {named.name: named for named in suggested if named.name not in listed}
    chips = [
        el("span.chip", f"+ {name}", click=name, style=components.ink(style.NEUTRAL))
        for name in left
    ]

    def take(name: str) -> None:
        if name in left:
            add(current, (left.pop(name),))

    node = el("div", el("span.quiet", "Suggested: ") if chips else None, *chips)
    markup.show(node, key="suggestions", on_click=state.reported(take))


def edit_form(current: Current, named: AspectSpec) -> None:
    with st.form(f"edit aspect:{named}", border=False):
        name = st.text_input("Name", named.name, autocomplete="off")
        phrases = st.text_input(
            "Other ways to say it, separated by commas",
            ", ".join(named.phrases),
            placeholder="For fees: charges, commission",
            autocomplete="off",
        )
        if not st.form_submit_button("Save", type="primary"):
            return
    new = AspectSpec(" ".join(name.split()), split_list(phrases))
    try:
        aspect_lists.rename(current.workspace, current.dataset.id, named.name, new)
    except DmscError as error:
        st.error(as_text(str(error)))
        return
    _show(current, new)
    st.rerun()


def _other_lists(current: Current, suggested: List) -> None:
    def offer(label: str, about: List, key: str, name: str = "") -> None:
        said = f"Switched to {name or label}." if about else "Cleared the list."
        names = as_text(", ".join(named.name for named in about))
        do = (_change, current, said, lambda _: about)
        widgets.action(as_text(label), *do, key=f"list:{key}", help=names or None)

    industries = industry_aspects()
    title = st.selectbox(
        "An industry's aspects",
        list(industries),
        index=None,
        key=current.key("industry"),
        help="They replace your list, and you can undo that.",
    )
    if title:
        st.caption(as_text(", ".join(named.name for named in industries[title])))
        offer("Use these aspects", industries[title], title, name=f"the aspects of {title}")
    others = [d for d in datasets.every(current.workspace) if d.about and d != current.dataset]
    if others:
        st.caption("Your other datasets' lists, without their answers")
        with st.container(horizontal=True):
            for other in others:
                offer(other.name, other.about, other.id)
    st.caption("Start again")
    with st.container(horizontal=True):
        offer("Suggested names", suggested, "suggested")
        offer("Empty list", (), "empty")


def _take_away(current: Current) -> None:
    workspace, dataset, about = current.workspace, current.dataset, current.about
    stem, key = Path(dataset.name).stem, current.key("saved list")
    st.caption("The names and phrases, as a text file that the command line reads.")
    widgets.download("Download the list", lambda: lists.to_file(about), f"{stem}-aspects.txt")
    st.caption("A model also holds what your answers taught, for use on other reviews.")
    saved, name = st.session_state.get(key, (None, ""))
    if saved == about and name in versions.own(workspace):
        st.success(f"Saved as **{as_text(name)}**. Download it on the Models page.")
        st.code(versions.location(workspace, name), None, wrap_lines=True)
        if st.button("Open it in Models"):
            state.put("models:view", "Versions")
            state.put("models:chosen", name)
            st.switch_page("pages/models.py")
        return

    def save() -> None:
        if st.session_state.get(key) in (None, (saved, name)):  # not the second of two clicks
            card = lists.card(about, dataset.name, current.model.folder.name)
            model = general_model(current.model, about)
            st.session_state[key] = about, versions.add_list(workspace, model, stem, card)

    widgets.action("Save as a model", save, icon=":material/save:")


def menus(current: Current, suggested: List) -> None:
    with st.popover("Other lists", icon=":material/list:"), st.container(width=430):
        _other_lists(current, suggested)
    if current.about:
        with st.popover("Reuse", icon=":material/download:"), st.container(width=380):
            _take_away(current)
