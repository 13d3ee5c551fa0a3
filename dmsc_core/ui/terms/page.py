"""Terms: sentiment toward each term of one text, and how PW-MHA reached it."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.intake.texts import status_of
from dmsc_core.paths import DEFAULT_TERM_MODEL
from dmsc_core.results import style
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import ENGLISH, OK, POLARITIES, WHY_LEFT_OUT, Span
from dmsc_core.terms.targets import listed_spans
from dmsc_core.terms.term_results import TermView
from dmsc_core.text import is_word, tokenize
from dmsc_core.ui import components, filters, markup, picker, quotes, state, widgets, word_charts
from dmsc_core.ui.current import Current, choose_dataset, latest, term_model
from dmsc_core.ui.markup import Child, el
from dmsc_core.ui.terms import term_groups
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import versions

EXAMPLE = "The screen is lovely but the battery is awful."
THEMES, ONE_REVIEW, TYPED = "Themes", "One review", "Type your own"
CLEAR_EFFECT = 0.1  # a smaller rise in the verdict's chance is never drawn at full strength


def _clickable(text: str, terms: pd.DataFrame, targets: list[Span]) -> markup.Node:
    """Return the text with its terms coloured by polarity, and every word clickable."""
    tokens = tokenize([text])
    words = tokens.where(is_word)
    plain = pd.DataFrame({"start": tokens.start[words], "end": tokens.end[words]})
    taken = np.zeros(len(text) + 1, dtype=bool)
    marked = []
    for term in sorted(terms.itertuples(), key=lambda t: (t.start, t.end) not in targets):
        if not taken[term.start : term.end].any():
            taken[term.start : term.end] = True
            marked.append((term.start, term.end, term))
    marked += [(a, b, None) for a, b in plain.itertuples(index=False) if not taken[a:b].any()]
    children: list[Child] = []
    at = 0
    for start, end, term in sorted(marked, key=lambda mark: mark[0]):
        look: dict[str, Any] = {"data-start": int(start), "data-end": int(end)}
        tag = "span"
        if term is not None:
            tag = "mark.chosen" if (start, end) in targets else "mark"
            look["style"] = components.ink(style.POLARITY_COLOURS[term.polarity], 0.6)
            look["title"] = f"{term.polarity}, {term.confidence:.0%} sure"
        word = el(
            tag, style.readable(text[start:end]), click={"span": [int(start), int(end)]}, **look
        )
        children += [style.readable(text[at:start]), word]
        at = end
    view = {"data-view": str(hash((text, *targets)))}
    return el("div.text.selectable", *children, style.readable(text[at:]), **view)


def _target(text: str, span: Span, view: TermView, slot: int, most: int) -> None:
    polarity = POLARITIES[int(view.probabilities.argmax())]
    colour = style.POLARITY_COLOURS[polarity]
    st.subheader(f"“{as_text(text[span[0] : span[1]][:60])}” is {polarity}", anchor=False)
    lines = []
    for c, (name, ink) in enumerate(style.POLARITY_COLOURS.items()):
        chances = (float(view.probabilities[c]), float(view.without_position[c]))
        cells = (el("div", f"{chance:.1%}", components.track(chance, ink)) for chance in chances)
        lines.append(components.row(components.label(name, ink), *cells))
    markup.show(
        components.table(
            "5.6rem 1fr 1fr", ["", "Position weights on", "Position weights off"], lines
        ),
        key=f"chances:{slot}",
    )
    words = [style.readable(text[a:b]) for a, b in zip(view.start, view.end, strict=True)]
    at = int(view.is_target.argmax())
    part = word_charts.window(len(words), at, most, key=f"{slot}:{hash(text)}:{span}")
    st.markdown("**Words behind the verdict**")
    effect, name = view.effect.clip(min=0)[None], f"Makes it {polarity}"
    top = max(effect.max(), CLEAR_EFFECT)
    word_charts.heatmap(effect[:, part], [name], words[part], key=f"effect:{slot}", top=top)
    st.caption(
        "The darker a word, the more it adds, found by judging the term with random words left out."
    )
    st.markdown(
        "**Position weights**",
        help="1 at the target, falling to 0.5 at the far end of the sentence.",
    )
    word_charts.position_curve(
        words[part], view.position[part], view.is_target[part], colour, key=f"position:{slot}"
    )
    st.markdown("**Attention from the target**")
    mean = view.attention.mean(0)
    bars = {"Position weights on": (mean * view.position)[part], "Off": mean[part]}
    word_charts.paired_bars(words[part], bars, colour, key=f"attention:{slot}")
    st.caption(
        "Attention shows where the model looks, which may be at another term's words. It is not "
        "the reason for the verdict."
    )
    with st.expander("Each attention head"):
        names = [f"Head {n + 1}" for n in range(len(view.attention))]
        heads, top = view.attention[:, part], view.attention.max()
        word_charts.heatmap(heads, names, words[part], key=f"heads:{slot}", top=top)


def _one_text(
    text: str,
    status: str,
    manifest: Manifest,
    listed: tuple[str, ...] = (),
    near: Span | None = None,
) -> None:
    """Draw one text's terms. Until a word is clicked, the target is the term nearest `near`."""
    if status != OK:
        markup.show(el("div.text", style.readable(text)), key="text")
        st.info(f"This review is {WHY_LEFT_OUT[status]}, so no terms are read in it.")
        return
    model = term_model(manifest)
    spans = listed_spans([text], listed) if listed else None
    found = latest(
        "text terms",
        (manifest.version, text, listed),
        lambda: model.read([text], spans).table,
    )
    page = st.container(border=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            ":blue[Positive], :gray[neutral], :orange[negative]. Click a term or any word, or "
            "drag over several, to make it the target."
        )
        most = 1 + st.toggle("Compare two", **state.kept("terms:compare", False))
    saved = state.get("terms:targets", {})
    clicked = [tuple(span) for span in saved["spans"]] if saved.get("text") == text else []
    spare = [span for span in zip(found.start, found.end, strict=True) if span not in clicked]
    spare.sort(key=lambda span: abs(span[0] - near[0]) if near else 0)
    targets: list[Any] = (clicked[-most:] + spare)[:most]

    def click(value: dict[str, list[int]]) -> None:
        others = [list(span) for span in targets if list(span) != value["span"]]
        state.put("terms:targets", {"text": text, "spans": [*others[-1:], value["span"]]})

    chosen = model.read([text], [targets]).table
    with page:
        markup.show(
            _clickable(text, pd.concat([chosen, found]), targets), key="text", on_click=click
        )
    if not targets:
        st.info("No term was found. Click any word to ask about it.")
        return
    width = word_charts.WIDE if len(targets) == 1 else word_charts.NARROW
    for slot, (column, span) in enumerate(
        zip(st.columns(len(targets), gap="large"), sorted(targets), strict=True)
    ):
        with column:
            key, explain = (manifest.version, text, span), partial(model.explain, text, span)
            _target(text, span, latest(f"term view {slot}", key, explain), slot, width)
    st.caption(
        "Position weights make words count for more the nearer they are to the term. In our "
        "benchmark, a model trained without them was just as accurate (see Benchmarks, on the "
        "Models page), so expect small differences here."
    )


def _typed(current: Current | None) -> None:
    text = st.text_area(
        "Sentence or review", height=80, max_chars=100_000, **state.kept("terms:typed", EXAMPLE)
    )
    _one_text(
        text,
        status_of(text),
        current.term_model if current else versions.manifest(state.workspace(), DEFAULT_TERM_MODEL),
    )


def draw() -> None:
    actions = widgets.heading(
        "Terms", "Sentiment toward each thing that is named, in reviews of anything (PW-MHA)."
    )
    current = choose_dataset()
    if current is None:
        return _typed(None)
    with actions:
        view = widgets.choose("View", [THEMES, ONE_REVIEW, TYPED], "terms:view")
    selection = filters.sidebar(current)
    if view == TYPED:
        return _typed(current)
    if view == THEMES:
        return term_groups.draw(current, selection)
    left, right = st.columns([2, 5], gap="medium")
    with left:
        row = picker.pick_review(current, picker.find(current, np.flatnonzero(selection.rows)))
    if row is not None:
        with right:
            text, listed = current.reviews.texts[row], current.dataset.listed_terms
            status = current.reviews.take(np.array([row])).read_in([ENGLISH]).status[0]
            _one_text(text, status, current.term_model, listed, quotes.opened_at(current, row))
    return None
