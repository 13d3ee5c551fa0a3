"""Reviews: one review's ratings, and the words behind them."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dmsc_core.insights.findings import by_rating
from dmsc_core.insights.removal import remove_words
from dmsc_core.intake.texts import status_of
from dmsc_core.labelling import sheets
from dmsc_core.models import saved_list
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.ratings.about import AspectSpec, parse_list
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis, Explanation
from dmsc_core.results.ranking import least_certain
from dmsc_core.results.verdicts import Labels, Verdicts, decide, true_ratings
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import OK, SENTIMENT, WHY_LEFT_OUT, Array, Mask, Rows, Span
from dmsc_core.text import split_list
from dmsc_core.text.masking import find_details
from dmsc_core.ui import components, filters, markup, picker, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, choose_dataset, latest, rating_model
from dmsc_core.ui.markup import Child, Node, el
from dmsc_core.ui.reviews import heatmap
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import versions

ALL = ""
EXAMPLE = (
    "Brilliant location, two minutes from the metro. Our room was tiny and the carpet was not "
    "clean, but the staff could not have been kinder."
)
EXAMPLE_ASPECTS = "location, room size, cleanliness, staff"
ORDERS = ["File order", "Lowest rated first", "Highest rated first", "Least certain first"]


@dataclass(frozen=True, eq=False)
class Shown:
    """One text on screen. `truth` and `labels` are of that text alone: (K,)."""

    text: str
    status: str
    model: Manifest
    about: tuple[AspectSpec, ...]
    truth: Array | None = None
    labels: Labels | None = None
    overall: float | None = None
    passage: Span | None = None

    @property
    def key(self) -> object:
        return self.model.version, self.about, self.text, self.overall


def _card(
    shown: Shown, seen: Explanation, said: Verdicts, k: int, colour: str, chosen: str
) -> Node:
    name, scale, rating = seen.aspects[k].name, seen.aspects[k].scale, said.stated[k]
    chances = seen.probabilities[k, : scale.size]
    tallest = float(chances.max())
    if np.isnan(rating):
        chances = chances * seen.mentioned[k]  # or a guess from no evidence would look sure
        note = " not mentioned" + " (your label)" * bool(said.labelled[k])
        tag, figure = "div.card.faint", el("span.big", "–")
    else:
        note = "your label" if said.labelled[k] else f"{said.confidence[k]:.0%} sure"
        if said.labels.side_only[k]:
            note = f"you said {sheets.answer(said.labels.rating[k], scale, said.labels.margin[k])}"
        note = f"{style.out_of(scale)} · {note}"
        word = style.rating_name(rating, scale).capitalize()
        tag, figure = "div.card", el("span.name" if scale == SENTIMENT else "span.big", word)
    true = np.nan if shown.truth is None else shown.truth[k]
    sides = {"Complaint": (said.complains[k], -1), "Praise": (said.praises[k], 1)}
    chips = [
        el("span.chip", word, style=components.ink(style.side_colour(side)))
        for word, (voiced, side) in sides.items()
        if voiced
    ]
    return el(
        tag + ".chosen" * (name == chosen),
        components.label(name, colour),
        el("div.verdict", figure, el("span.quiet", note)),
        components.columns(chances, scale, colour, true, tallest=tallest),
        None
        if np.isnan(true)
        else el("div.quiet", f"Reviewer gave {style.rating_name(true, scale)}"),
        el("div", *chips),
        click={"aspect": ALL if name == chosen else name},
        title=f"Chance that it is mentioned: {seen.mentioned[k]:.0%}",
    )


def _drawn(seen: Explanation, said: Verdicts, chosen: str) -> list[int]:
    """Return the aspects to draw: all if few, else the mentioned, the chosen and the likeliest."""
    few, likeliest = len(seen.aspects) <= style.FEW, said.chance.argmax()
    return [
        k
        for k, aspect in enumerate(seen.aspects)
        if few or said.mentioned[k] or k == likeliest or aspect.name == chosen
    ]


def _text(shown: Shown, seen: Explanation, weights: Array, lit: dict[int, str]) -> Node:
    """Return the highlighted text, with any passage set off, in a box that scrolls."""

    def part(start: int, end: int | None) -> list[Child]:
        marked = (shown.text, seen.start, weights, seen.aspects, lit)
        return components.highlight(*marked, slice(start, end))["children"]

    start, end = shown.passage or (0, 0)
    passage = el("span.passage", *part(start, end)) if shown.passage else None
    view = {"data-view": str(hash((shown.text, shown.passage, *lit)))}
    return el("div.text", *part(0, start), passage, *part(end, None), **view)


def _save_button(seen: Explanation, weights: Array, lit: dict[int, str]) -> Node:
    """Return a button that saves the highlighted text as a picture, with its details masked."""
    marked = partial(components.highlight, seen.text, seen.start, weights, seen.aspects, lit)
    runs: list[Child] = []
    at = 0
    for detail in find_details(seen.text):
        runs += [*marked(slice(at, detail.start))["children"], detail.label]
        at = detail.end
    runs += marked(slice(at, None))["children"]
    legend = (
        el(
            "mark",
            style.title(seen.aspects[k].name),
            style=f"{components.ink(colour)};margin-right:.6em",
        )
        for k, colour in lit.items()
    )
    picture = el("div", el("div.text", *runs), el("div", *legend, style="margin-top:1em"))
    look: dict[str, Any] = {"name": "review.png", "data-picture": json.dumps(picture)}
    tip = "Contact details and account numbers are masked. People's names are not."
    return el("div", el("button.save", "Save as picture", title=tip, **look))


def _removal(shown: Shown, seen: Explanation, weights: Array, aspects: dict[int, str]) -> None:
    model, lines = rating_model(shown.model, shown.about), []
    removals = latest(
        "removals",
        (shown.key, aspects, weights.tobytes()),
        lambda: [remove_words(model, seen, k, weights[k], shown.overall) for k in aspects],
        "Rating the review without those words",
    )
    for k, found in zip(aspects, removals, strict=True):
        figure = partial(style.figure, scale=seen.aspects[k].scale)
        cells = [
            el("div", el("span.name", figure(w.rating)), el("span.quiet", f" moves {w.moved:.2f}"))
            for w in (found.highlighted, found.random)
        ]
        words = el("div.quiet.clip", ", ".join(found.words))
        name = el("div", components.label(seen.aspects[k].name, aspects[k]), words)
        lines.append(el("div.row", name, el("span.name", figure(found.original)), *cells))
    header = ["Highlighted words", "Expected rating", "Without them", "Without random words"]
    markup.show(components.table("1.6fr 1fr 1.2fr 1.3fr", header, lines), key="removal")
    st.caption(
        "The highlights are real evidence if removing them moves the rating more than removing "
        "as many words at random does."
    )


def _review(shown: Shown) -> None:
    if shown.status != OK:
        markup.show(el("div.text", style.readable(shown.text)), key="text")
        st.info(f"This review is {WHY_LEFT_OUT[shown.status]}, so it has no ratings.")
        return
    model = rating_model(shown.model, shown.about)
    seen = latest("explanation", shown.key, lambda: model.explain(shown.text, shown.overall))
    names = [aspect.name for aspect in seen.aspects]
    chosen = widgets.pills("Highlight", [ALL, *names], "reviews:aspect", ALL, "All mentioned")
    page = st.container(border=True)
    said = decide(seen, shown.labels)
    drawn = style.colours(_drawn(seen, said, chosen))
    markup.show(
        el("div.cards", *(_card(shown, seen, said, k, drawn[k], chosen) for k in drawn)),
        key="cards",
        on_click=lambda click: state.put("reviews:aspect", click["aspect"]),
    )
    if len(drawn) < len(names):
        st.caption(f"Not mentioned: {widgets.count(len(names) - len(drawn), 'other aspect')}.")
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        detail = widgets.choose("Detail", ["Heatmap", "Removal check"], "reviews:detail")
        kinds = {
            "Combined": seen.attention,
            "Global": seen.global_attention,
            "Deliberate": seen.deliberate_attention,
        }
        weights = kinds[widgets.choose("Attention", list(kinds), "reviews:attention")]
    st.caption(
        "Global attention is the model's first look for an aspect's words, deliberate attention is "
        "a second look that knows what the first one found, and combined is their mean."
    )
    lit = {k: drawn[k] for k in drawn if (names[k] == chosen if chosen else said.mentioned[k])}
    with page:
        markup.show(_text(shown, seen, weights, lit), key="text")
        markup.show(_save_button(seen, weights, lit), key="picture")
    if not lit:
        st.caption("No aspect is mentioned. Choose one above to see where the model looks for it.")
    elif detail == "Heatmap":
        rows = {k: drawn[k] for k in drawn if said.mentioned[k] or k in lit}
        heatmap.draw(seen, weights, rows, chosen, shown.passage)
    else:
        _removal(shown, seen, weights, lit)
    if shown.model.mentions == "estimated":
        st.caption("For this model, whether an aspect is mentioned is an estimate.")


def _ordered(current: Current, analysis: Analysis, rows: Mask) -> Rows:
    kept = picker.from_the_top(current, state.kept("reviews:order", ORDERS[0], ORDERS))
    order = st.selectbox("Order", ORDERS, label_visibility="collapsed", **kept)
    if order == ORDERS[0]:
        return np.flatnonzero(rows)
    if order == ORDERS[-1]:
        return least_certain(analysis.uncertainty, rows & analysis.read)
    findings = current.rating_findings(analysis)
    names = [ALL, *findings.names]
    by = st.selectbox(
        "Rated on",
        names,
        format_func=lambda name: f"On {style.title(name).lower() or 'all that they mention'}",
        label_visibility="collapsed",
        **picker.from_the_top(current, state.kept("reviews:order by", ALL, names)),
    )
    k = findings.names.index(by) if by else None
    return by_rating(findings, rows, k, lowest=order == ORDERS[1])


def _unrated(current: Current) -> None:
    """Draw a review that has no ratings to show, since a topic's quote may open one."""
    row = state.get(current.key("row"), -1)
    if 0 <= row < current.dataset.rows and (span := quotes.opened_at(current, row)):
        text, (start, end) = current.reviews.texts[row], span
        before, passage, after = map(style.readable, (text[:start], text[start:end], text[end:]))
        st.caption(as_text(picker.caption(current.reviews, row)))
        markup.show(el("div.text", before, el("span.passage", passage), after), key="unrated")


def _from_file(current: Current) -> None:
    selection, analysis = filters.sidebar(current), progress.need_analysis(current)
    if analysis is None:
        _unrated(current)
        return
    left, right = st.columns([2, 5], gap="medium")
    with left:
        rows = picker.find(current, _ordered(current, analysis, selection.rows))
        row = picker.pick_review(current, rows)
    if row is None:
        return
    reviews, labels = current.reviews, current.labels(analysis.aspects)
    one = reviews.take(np.array([row]))
    overall = one.overall.position.item() if one.overall and current.dataset.use_overall else None
    truth = true_ratings(one, analysis.aspects)[0]
    with right:
        own_id = f" · id {reviews.ids[row]}" if reviews.columns.id else ""
        st.caption(as_text(picker.caption(reviews, row) + own_id))
        known = (truth, labels.of(row), overall, quotes.opened_at(current, row))
        _review(
            Shown(reviews.texts[row], reviews.status[row], current.model, current.about, *known)
        )


def _typed(current: Current | None) -> None:
    models = versions.usable(state.workspace(), raters=True)
    default = current and current.dataset.model or DEFAULT_MODEL
    left, right = st.columns([2, 5], gap="medium")
    text = left.text_area(
        "Review", height=260, max_chars=100_000, **state.kept("reviews:typed", EXAMPLE)
    )
    name = left.selectbox(
        "Model", models, **state.kept(f"reviews:model:{default}", default, models)
    )
    model = models[name]
    about = current.about if current and name == default else ()
    about = about or saved_list(model)
    if model.takes_names:
        listed = ", ".join(aspect.name for aspect in about) or EXAMPLE_ASPECTS
        kept = state.kept(f"reviews:typed aspects:{listed}", listed)
        typed = left.text_input("Aspects, separated by commas", **kept)
        if typed != listed or not about:
            known = {aspect.name: aspect for aspect in about}  # these keep their phrases
            about = tuple(known.get(new.name, new) for new in parse_list(split_list(typed)))
    with right:
        _review(Shown(text, status_of(text, model.languages), model, about))


def draw() -> None:
    actions = widgets.heading(
        "Reviews", "A rating for each aspect, and the words behind it (FEDAR)."
    )
    current = choose_dataset()
    if current is None:
        st.caption("Add reviews on the Data page to browse them here. Meanwhile, try any text.")
        return _typed(None)
    with actions:
        source = widgets.choose("Source", ["From the file", "Type your own"], "reviews:source")
    return _from_file(current) if source == "From the file" else _typed(current)
