"""The Aspects page shows the list of names, what each finds in a sample, and teaches one."""

from functools import partial

import streamlit as st

from dmsc_core.naming import preview
from dmsc_core.naming.preview import Matcher, Tally
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.passages import Matches
from dmsc_core.results import style
from dmsc_core.results.analysis import MENTIONED
from dmsc_core.ui import components, markup, progress, state, widgets
from dmsc_core.ui.aspects import edits, teach
from dmsc_core.ui.aspects.edits import CHOSEN, VIEW
from dmsc_core.ui.aspects.sample import Sample, need_sample
from dmsc_core.ui.current import Current, general_model, latest
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists

EXAMPLES, UNCOVERED_EXAMPLES, LONGEST_EXAMPLE = 4, 8, 300
_NONE = ""  # chosen in place of a name: the reviews that mention no aspect


def _see_results() -> None:
    if st.button("See the results", type="primary", icon=":material/arrow_forward:"):
        st.switch_page("pages/overview.py")


def _fixed(current: Current) -> None:
    chips = [
        el("span.chip", style.title(aspect.name), style=components.ink(style.colour(k)))
        for k, aspect in enumerate(current.rated)
    ]
    with st.container(border=True):
        model = as_text(current.dataset.model or "")
        st.markdown(f"These reviews are rated by the model **{model}**, whose aspects are fixed.")
        markup.show(el("div", *chips), key="fixed aspects")
        st.caption(
            "Name your own, and every page shows those instead, each as negative, neutral or "
            "positive. No label is lost, and *Roll back* on the Models page returns to these."
        )
        widgets.action(
            "Name your own aspects", aspect_lists.use, current.workspace, current.dataset
        )


def _table(current: Current, found: Tally, chosen: str) -> None:
    def share(count: int, colour: str) -> list[Node]:
        part = count / found.reviews
        figure = "<1%" if 0 < part < 0.005 else f"{part:.0%}"
        return [el("span.name", figure), components.track(part, colour)]

    def line(k: int, named: AspectSpec) -> Node:
        phrases = f"or {', '.join(named.phrases)}" if named.phrases else ""
        taught = widgets.count(len(named.answers), "answer") if named.answers else ""
        note = " · ".join(filter(None, [phrases, taught]))
        label = f"Remove {named.name}"
        return components.row(
            el(
                "div", components.label(named.name, style.colour(k)), el("div.quiet.one-line", note)
            ),
            *share(found.mentions[k], style.colour(k)),
            el("span", f"{found.complaints[k]:,}"),
            el("span", f"{found.praise[k]:,}"),
            el(
                "span.quiet",
                "✕",
                click={"remove": named.name},
                title=label,
                **{"aria-label": label},
            ),
            chosen=named.name == chosen,
            click={"choose": named.name},
        )

    def clicked(click: dict[str, str]) -> None:
        if "remove" in click:
            edits.remove(current, click["remove"])
        else:
            state.put(current.key(CHOSEN), click["choose"])

    rest = components.row(
        el("span", "None of these"),
        *share(len(found.uncovered), style.NEUTRAL),
        chosen=chosen == _NONE,
        click={"choose": _NONE},
    )
    table = components.table(
        "2.6fr 3.3rem 1fr 4.6rem 2.8rem 1rem",
        ["Aspect", "Reviews", "", "Complaints", "Praise", ""],
        [*(line(k, named) for k, named in enumerate(current.about)), rest],
    )
    markup.show(table, key="aspects", on_click=state.reported(clicked))


def _quote(text: str, colour: str, note: str = "") -> Node:
    shown = style.readable(text[:LONGEST_EXAMPLE]) + "…" * (len(text) > LONGEST_EXAMPLE)
    return el("div.quote", shown, el("span.quiet", f"  {note}"), style=components.ink(colour))


def _examples(matches: Matches, k: int) -> None:
    strings, colour = matches.passages.strings, style.colour(k)
    best = [_quote(strings[at], colour) for at in preview.best(matches, k, EXAMPLES)]
    near = [
        _quote(strings[at], colour, "counted")
        if matches.mentioned[at, k] >= MENTIONED
        else _quote(strings[at], style.NEUTRAL, "not counted")
        for at in preview.borderline(matches, k, EXAMPLES)
    ]
    none = el("div.quiet", "No sentence matches. Under Edit, try the words that reviewers use.")
    parts = el("p.name", "Best matches"), *(best or [none]), el("p.name", "Borderline"), *near
    markup.show(el("div", *parts), key="examples")
    st.caption("Too many wrong ones, or too few? Reword it under *Edit*, or *Teach* it.")


def _uncovered(sample: Sample, found: Tally) -> None:
    st.subheader("None of these", anchor=False)
    st.caption(
        f"Reviews that mention no aspect on the list: {len(found.uncovered):,} of "
        f"{found.reviews:,}. Some only praise or blame in general. "
        "If others share a subject, add it."
    )
    texts = preview.missed(sample.encoding.passages.texts, found.uncovered, UNCOVERED_EXAMPLES)
    shown = [_quote(text, style.NEUTRAL) for text in texts]
    markup.show(el("div", *shown), key="examples")


def _detail(current: Current, sample: Sample, matches: Matches, found: Tally, k: int) -> None:
    named, count = current.about[k], int(found.mentions[k])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(widgets.named(named.name), anchor=False)
        view = widgets.choose("View", ["Examples", "Teach", "Edit"], current.key(VIEW))
    sampled = " in a random sample" * (found.reviews < int(current.reviews.readable.sum()))
    st.caption(f"Mentioned in {count:,} of {widgets.count(found.reviews, 'review')}{sampled}.")
    if view == "Teach":
        teach.draw(current, matches, sample.rows, k, count)
    elif view == "Edit":
        edits.edit_form(current, named)
    else:
        _examples(matches, k)


def _list(current: Current, sample: Sample) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        edits.add_box(current)
        edits.suggestion_chips(current, sample.suggested)
        table = st.container(gap=None)
    with table:
        edits.undo_line(current)
    if not current.about:
        table.info("The list is empty. Type a name, click a suggestion, or open *Other lists*.")
        return
    key = (sample.key, current.model.version)
    about = partial(general_model, current.model)
    matches = latest("matcher", key, lambda: Matcher(sample.encoding, about)).match(current.about)
    found, names = preview.tally(matches), [named.name for named in current.about]
    chosen = state.get(current.key(CHOSEN))
    chosen = chosen if chosen in (*names, _NONE) else names[0]
    with table:
        _table(current, found, chosen)
    with right, st.container(key="quotes_panel"):
        if chosen == _NONE:
            _uncovered(sample, found)
        else:
            _detail(current, sample, matches, found, names.index(chosen))


def draw() -> None:
    actions = widgets.heading(
        "Aspects", "What to look for in the reviews. Keep the list, or make it your own."
    )
    current = progress.need_dataset()
    if not current.model.takes_names:
        with actions:
            _see_results()
        _fixed(current)
        return
    with st.container():  # one place, so that the controls below keep theirs when the progress goes
        if (found := need_sample(current)) is None:
            return
    with actions:
        edits.menus(current, found.suggested)
        if current.about:
            _see_results()
    _list(current, found)
