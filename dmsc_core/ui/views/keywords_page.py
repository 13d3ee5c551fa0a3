"""Keywords: clouds of what each aspect is about, and of what is said of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.keywords import akr, clouds
from dmsc_core.keywords.tagger import ASPECT, OPINION
from dmsc_core.results import style
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Mask
from dmsc_core.text import split_list
from dmsc_core.ui import markup, pieces, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text

PRAISE_AND_COMPLAINTS, BY_RATING = "Praise and complaints", "By rating"
SUBJECTS = "What it is about"


@dataclass(frozen=True, eq=False)
class Cloud:
    title: str
    kind: str
    colour: str
    rows: Mask


def _clouds(verdicts: Verdicts, k: int, rows: Mask, view: str) -> list[Cloud]:
    scale, about = verdicts.aspects[k].scale, partial(akr.reviews_about, verdicts, k)
    if view == SUBJECTS:
        return [Cloud("Aspect words", ASPECT, style.colour(k), rows & about())]
    if view == BY_RATING:
        name = partial(style.rating_name, scale=scale)
        chosen = widgets.choose(
            "Rating",
            list(scale.values),
            f"keywords:rating:{scale}",
            show=lambda rating: name(rating).capitalize(),
            hide_label=False,
        )
        colour = style.side_colour(scale.side(chosen))
        return [Cloud(f"Rated {name(chosen)}", OPINION, colour, rows & about(rating=chosen))]
    return [
        Cloud("Praise", OPINION, style.POSITIVE, rows & about(side=1)),
        Cloud("Complaints", OPINION, style.NEGATIVE, rows & about(side=-1)),
    ]


def _settings(current: Current) -> tuple[float | None, tuple[str, ...]]:
    with st.popover("Settings", icon=":material/tune:"):
        gamma = st.number_input(
            "Gamma",
            0.0,
            value=None,
            step=5.0,
            placeholder="Suited to the number of reviews",
            help="Small values favour rare, telling words. Large ones favour common words.",
            **state.kept("keywords:gamma", None),
        )
        stops = st.text_area(
            "Stop words",
            placeholder="product, really, great",
            **state.kept(current.key("stop words"), ""),
        )
        st.toggle(
            "Keep praise and complaints apart",
            help="Leaves out the words that both use about as much.",
            **state.kept("keywords:lean", True),
        )
    return gamma, split_list(stops)


def _draw_cloud(
    current: Current, cloud: Cloud, ranked: pd.DataFrame, aspect: str, chosen: str | None
) -> None:
    scores = clouds.scores_of(ranked)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            reviews = widgets.count(int(cloud.rows.sum()), "review")
            st.markdown(f"**{cloud.title}** &nbsp; :gray[{reviews}]", width="stretch")
            if scores:
                name = f"{aspect}-{cloud.title.lower()}.png"
                png = partial(clouds.png, scores, cloud.colour)
                widgets.download("PNG", png, name, type="tertiary", key=f"png:{cloud.title}")
        markup.show(
            pieces.cloud(scores, cloud.colour, lambda word: [aspect, cloud.title, word], chosen),
            key=f"cloud:{cloud.title}",
            on_click=lambda click: state.put(current.key("keyword"), click),
        )


def _table(current: Current, cloud: Cloud, ranked: pd.DataFrame, aspect: str) -> None:
    key, top = f"ranked:{aspect}:{cloud.title}", ranked.head(200)

    def picked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            state.put(current.key("keyword"), [aspect, cloud.title, top.word.iloc[row]])

    score = st.column_config.ProgressColumn(
        "Score", format="%.3f", max_value=float(top.score.max()), color=cloud.colour
    )
    columns: dict[str, Any] = {
        "word": "Word",
        "score": score,
        "count": st.column_config.NumberColumn("Count", width=60),
    }
    st.markdown(f"**{cloud.title}**, ranked")
    st.dataframe(
        top,
        hide_index=True,
        column_config=columns,
        key=key,
        on_select=picked,
        selection_mode="single-cell",
    )


def draw() -> None:
    actions = widgets.heading(
        "Keywords",
        "The words that draw each aspect's attention (AKR). Click one to read it in context.",
    )
    if (ready := progress.need_ratings()) is None:
        return
    current, selection, analysis = ready
    words, verdicts = analysis.words, current.verdicts(analysis)
    with actions:
        gamma, stops = _settings(current)

        def everything() -> bytes:
            tallies = akr.tally_all(words, verdicts, selection.rows)
            return table_bytes(akr.keyword_table([tallies], gamma=gamma, stop_words=stops), "csv")

        widgets.download("CSV", everything, "keywords.csv", help="Every aspect's ranked words.")
    names = [aspect.name for aspect in analysis.aspects]
    busiest = names[int(verdicts.mentioned.sum(0).argmax())]
    aspect = widgets.pills("Aspect", names, "keywords:aspect", busiest)
    k = names.index(aspect)
    view = widgets.choose("View", [PRAISE_AND_COMPLAINTS, BY_RATING, SUBJECTS], "keywords:view")
    shown = _clouds(verdicts, k, selection.rows, view)
    key = (current.revision, selection.described, k, [cloud.title for cloud in shown])
    tallies = latest(
        "tallies", key, lambda: [akr.tally(words, k, cloud.kind, cloud.rows) for cloud in shown]
    )
    if view == PRAISE_AND_COMPLAINTS and state.get("keywords:lean", True):
        tallies = [tallies[0].leaning(tallies[1]), tallies[1].leaning(tallies[0])]
    rankings = [tally.ranked(gamma, stops) for tally in tallies]

    found = [(at, word) for at, ranked in enumerate(rankings) for word in ranked.word.head(200)]
    saved = state.get(current.key("keyword"))
    clicked = [(at, word) for at, word in found if [aspect, shown[at].title, word] == saved]
    at, word = (clicked or found or [(0, None)])[0]
    for place, column in enumerate(st.columns(len(shown))):
        with column:
            _draw_cloud(
                current, shown[place], rankings[place], aspect, word if place == at else None
            )
    if view != SUBJECTS:
        st.caption(akr.grouped_by(not np.isnan(verdicts.truth[:, k]).all()))
    if word is None:
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        _table(current, shown[at], rankings[at], aspect)
    with right:
        st.markdown(f"**Sentences with “{as_text(word)}”**")
        findings = replace(current.rating_findings(analysis), rating=verdicts.grouping)
        quotes.of_word(current, findings, k, word, shown[at].kind, shown[at].rows)
