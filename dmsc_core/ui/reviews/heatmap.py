"""One review's attention: word by word, and for a long review first sentence by sentence."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from dmsc_core.keywords.highlights import stands_out
from dmsc_core.results import style
from dmsc_core.results.analysis import Explanation
from dmsc_core.schema import Array, Span
from dmsc_core.text import sentence_spans, tokenize
from dmsc_core.ui import components, markup, word_charts
from dmsc_core.ui.markup import Node, el

_CLICKED = "heatmap sentence"


def _first_shown(seen: Explanation, weights: Array, chosen: int | None, quote: Span | None) -> int:
    """Return the word to open at: a quote's, unless the chosen aspect's words lie elsewhere."""
    own = weights.max(0) if chosen is None else weights[chosen]
    if quote:
        quoted = (seen.end > quote[0]) & (seen.start < quote[1])
        if chosen is None or (quoted & stands_out(own)).any():
            own = own * quoted
    return int(own.argmax())


def _grid(
    sums: Array, colours: dict[int, str], names: Sequence[str], tips: Sequence[str], opened: int
) -> Node:
    """Return a column for each sentence. `sums` is (aspects, sentences)."""
    top, rows = sums.max(), []
    for own, name, colour in zip(sums, names, colours.values(), strict=True):
        cells = (
            el(
                "div.cell.chosen" if n == opened else "div.cell",
                click={"sentence": n},
                style=components.ink(colour, share / top),
                title=f"{share:.0%} of the attention: {tips[n]}",
            )
            for n, share in enumerate(own.tolist())
        )
        rows.append(el("div.row.tight", el("span.quiet.one-line", name), *cells))
    columns = f"7rem repeat({len(tips)}, minmax(3px, 1fr))"
    return el("div", *rows, style=f"--columns:{columns};overflow-x:auto")


def draw(
    seen: Explanation, weights: Array, colours: dict[int, str], chosen: str, quote: Span | None
) -> None:
    """Draw the (K, W) `weights` of the aspects that have `colours`."""
    text, aspects = seen.text, [seen.aspects[k].name for k in colours]
    names, weights = list(map(style.title, aspects)), weights[list(colours)]
    at = _first_shown(seen, weights, aspects.index(chosen) if chosen else None, quote)
    view, among = hash((text, chosen, quote)), np.arange(len(seen.start))
    _, starts, ends = sentence_spans(tokenize([text]))
    numbers, firsts, sentence = np.unique(
        starts.searchsorted(seen.start, "right") - 1, return_index=True, return_inverse=True
    )
    if len(among) > word_charts.WIDE and len(numbers) > 1:
        clicked_in, clicked = st.session_state.get(_CLICKED, (None, 0))
        opened = clicked if clicked_in == view else int(sentence[at])
        among = among[sentence == opened]
        at = at if sentence[at] == opened else int(among[weights[:, among].max(0).argmax()])
        tips = [style.readable(text[starts[n] : ends[n]].strip()[:160]) for n in numbers]
        markup.show(
            _grid(np.add.reduceat(weights, firsts, axis=1), colours, names, tips, opened),
            key="sentences",
            on_click=lambda click: st.session_state.update({_CLICKED: (view, click["sentence"])}),
        )
        st.caption(
            f"Each column is a sentence: click one to see its words. Below is sentence "
            f"{opened + 1} of {len(numbers)}."
        )
    key = f"{view}:{among[0]}"
    among = among[word_charts.window(len(among), int(at - among[0]), word_charts.WIDE, key=key)]
    words = [style.readable(text[seen.start[n] : seen.end[n]]) for n in among]
    word_charts.heatmap(weights[:, among], names, words, key="heatmap", top=weights.max())
