"""Reviews: one review's ratings, and the words behind them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import streamlit as st

from dmsc_core.insights.findings import by_rating
from dmsc_core.insights.removal import remove_words
from dmsc_core.intake.texts import status_of
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis, Explanation
from dmsc_core.results.ranking import least_certain
from dmsc_core.results.verdicts import Labels, Verdicts, decide, true_ratings
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import NOT_ENGLISH, OK, Array, Mask, Rows
from dmsc_core.ui import charts, filters, markup, pieces, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, choose_dataset, latest, rating_model
from dmsc_core.ui.markup import el
from dmsc_core.ui.picker import pick_review
from dmsc_core.ui.widgets import as_text, named
from dmsc_core.workspace import versions

ALL = ""
EXAMPLE = (
    "Brilliant location, two minutes from the metro. Our room was tiny and the carpet was not "
    "clean, but the staff could not have been kinder."
)
ORDERS = ["File order", "Lowest rated first", "Highest rated first", "Least certain first"]


@dataclass(frozen=True, eq=False)
class Shown:
    """One text on screen. `truth` and `labels` are of that text alone: (K,)."""

    text: str
    model: Manifest
    truth: Array | None = None
    labels: Labels | None = None
    overall: float | None = None


def _cards(shown: Shown, seen: Explanation, said: Verdicts, chosen: str) -> None:
    cards = []
    for k, aspect in enumerate(seen.aspects):
        scale, chances = aspect.scale, seen.probabilities[k, : aspect.scale.size]
        rating = said.stated[k]
        note = "your label" if said.labelled[k] else f"{said.confidence[k]:.0%} sure"
        figure, note, tag = f"{rating:g}", f" / {scale.high} · {note}", "div.card"
        if np.isnan(rating):
            figure, tag = "–", "div.card.faint"
            note = " not mentioned" + " (your label)" * bool(said.labelled[k])
        true = np.nan if shown.truth is None else shown.truth[k]
        card = el(
            tag + ".chosen" * (aspect.name == chosen),
            pieces.label(aspect.name, style.colour(k)),
            el("div", el("span.big", figure), el("span.quiet", note)),
            pieces.columns(chances, scale, style.colour(k), true),
            None if np.isnan(true) else el("div.quiet", f"Reviewer gave {true:g}"),
            click={"aspect": ALL if aspect.name == chosen else aspect.name},
            title=f"Chance that it is mentioned: {seen.mentioned[k]:.0%}",
        )
        cards.append(card)
    markup.show(
        el("div.cards", *cards),
        key="cards",
        on_click=lambda c: state.put("reviews:aspect", c["aspect"]),
    )


def _heatmap(shown: Shown, seen: Explanation, weights: Array) -> None:
    words = [style.readable(shown.text[a:b]) for a, b in zip(seen.start, seen.end, strict=True)]
    parts = np.array_split(np.arange(len(words)), -(-len(words) // charts.WORDS_A_ROW))
    part = parts[0]
    if len(parts) > 1:
        part = parts[
            st.slider("Part of the review", 1, len(parts), key=f"part:{hash(shown.text)}") - 1
        ]
    names = [style.title(aspect.name) for aspect in seen.aspects]
    charts.heatmap(
        weights[:, part], names, [words[w] for w in part], key="heatmap", top=float(weights.max())
    )


def _removal(shown: Shown, seen: Explanation, weights: Array, aspects: list[int]) -> None:
    if not aspects:
        st.caption("No aspect is mentioned. Choose one above to check it anyway.")
        return
    model, lines = rating_model(shown.model), []
    for k in aspects:
        found = remove_words(model, seen, k, weights[k], shown.overall)
        cells = [
            el("div", el("span.name", f"{w.rating:.2f}"), el("span.quiet", f" moves {w.moved:.2f}"))
            for w in (found.highlighted, found.random)
        ]
        words = el("div.quiet.clip", ", ".join(found.words))
        name = el("div", pieces.label(seen.aspects[k].name, style.colour(k)), words)
        lines.append(el("div.row", name, el("span.name", f"{found.original:.2f}"), *cells))
    header = ["Highlighted words", "Expected rating", "Without them", "Without random words"]
    markup.show(pieces.table("1.6fr 1fr 1.2fr 1.3fr", header, lines), key="removal")
    st.caption(
        "The highlights are real evidence if removing them moves the rating more than removing "
        "as many words at random does."
    )


def _review(shown: Shown) -> None:
    status = status_of(shown.text)
    if status != OK:
        markup.show(el("div.text", style.readable(shown.text)), key="text")
        st.info(
            "This is not in English, so it has no ratings."
            if status == NOT_ENGLISH
            else "There are no words here to rate."
        )
        return
    key = (shown.model.version, shown.text, shown.overall)
    seen = latest(
        "explanation", key, lambda: rating_model(shown.model).explain(shown.text, shown.overall)
    )
    names = [aspect.name for aspect in seen.aspects]
    chosen = widgets.pills("Highlight", [ALL, *names], "reviews:aspect", ALL, "All mentioned")
    page = st.container(border=True)
    said = decide(seen, shown.labels)
    _cards(shown, seen, said, chosen)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        detail = widgets.choose("Detail", ["Heatmap", "Removal check"], "reviews:detail")
        kinds = {
            "Combined": seen.attention,
            "Global": seen.global_attention,
            "Deliberate": seen.deliberate_attention,
        }
        weights = kinds[widgets.choose("Attention", list(kinds), "reviews:attention")]
    lit = [names.index(chosen)] if chosen else np.flatnonzero(said.mentioned).tolist()
    with page:
        markup.show(
            pieces.highlight(shown.text, seen.start, seen.end, weights, seen.aspects, lit),
            key="text",
        )
    if detail == "Heatmap":
        _heatmap(shown, seen, weights)
    else:
        _removal(shown, seen, weights, lit)
    if shown.model.mentions == "estimated":
        st.caption("For this model, whether an aspect is mentioned is an estimate.")


def _ordered(current: Current, analysis: Analysis, rows: Mask) -> Rows:
    kept = state.kept("reviews:order", ORDERS[0], ORDERS)
    order = st.selectbox("Order", ORDERS, label_visibility="collapsed", **kept)
    if order not in ORDERS[1:3]:
        in_order = order == ORDERS[0]
        return np.flatnonzero(rows) if in_order else least_certain(analysis.uncertainty, rows)
    findings, chosen = current.rating_findings(analysis), state.get("reviews:aspect", ALL)
    k = findings.names.index(chosen) if chosen in findings.names else None
    if k is not None:
        st.caption(f"Those that mention {named(chosen).lower()}, by its rating.")
    return by_rating(findings, rows, k, lowest=order == ORDERS[1])


def _from_file(current: Current) -> None:
    selection, analysis = filters.sidebar(current), progress.need_analysis(current)
    if analysis is None or current.model is None:
        return
    left, right = st.columns([2, 5], gap="medium")
    with left:
        row = pick_review(current, _ordered(current, analysis, selection.rows))
    if row is None:
        return
    reviews, labels = current.reviews, current.labels(analysis.aspects)
    one = reviews.take(np.array([row]))
    overall = one.overall.position.item() if one.overall and current.dataset.use_overall else None
    truth = true_ratings(one, analysis.aspects)[0]
    with right:
        st.caption(as_text(quotes.about(reviews, row)))
        _review(Shown(reviews.texts[row], current.model, truth, labels.of(row), overall))


def _typed(current: Current | None) -> None:
    models = versions.usable(state.workspace(), raters=True)
    default = current and current.dataset.model or DEFAULT_MODEL
    left, right = st.columns([2, 5], gap="medium")
    text = left.text_area(
        "Review", height=260, max_chars=100_000, **state.kept("reviews:typed", EXAMPLE)
    )
    model = models[
        left.selectbox("Model", models, **state.kept(f"reviews:model:{default}", default, models))
    ]
    with right:
        _review(Shown(text, model))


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
