"""Keywords: clouds of what each aspect is about, and of what is said of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.intake import language_name
from dmsc_core.keywords import akr, clouds
from dmsc_core.keywords.tagger import ASPECT, OPINION
from dmsc_core.results import style
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import ENGLISH, Mask, Scale
from dmsc_core.ui import components, hidden_words, markup, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text

PRAISE_AND_COMPLAINTS, BY_RATING = "Praise and complaints", "By rating"
SUBJECTS = "What it is about"
LISTED = 200


@dataclass(frozen=True)
class Settings:
    gamma: float | None
    plain: bool


@dataclass(frozen=True, eq=False)
class Cloud:
    title: str
    kind: str
    colour: str
    rows: Mask
    ranked: pd.DataFrame


def _clouds(
    words: Words, verdicts: Verdicts, k: int, rows: Mask, view: str | int, how: Settings
) -> list[Cloud]:
    """Return the clouds of one view, or of one rating."""
    if isinstance(view, int):
        scale = verdicts.aspects[k].scale
        found = akr.tally_aspect(words, verdicts, k, rows, plain=how.plain)
        title = f"Rated {style.rating_name(view, scale)}"
        colour = style.side_colour(scale.side(np.array(view)))
        rows = rows & akr.rated_as(verdicts, k, view)
        return [Cloud(title, OPINION, colour, rows, found.rated(view).ranked(how.gamma))]
    if view == SUBJECTS:
        rows = rows & verdicts.mentioned[:, k]
        ranked = akr.tally(words, k, ASPECT, rows, plain=how.plain).ranked(how.gamma)
        return [Cloud("Aspect words", ASPECT, style.colour(k), rows, ranked)]
    high, low = rows & verdicts.praises[:, k], rows & verdicts.complains[:, k]
    praise, complaints = akr.sides(words, k, high, low, gamma=how.gamma, plain=how.plain)
    return [
        Cloud("Praise", OPINION, style.POSITIVE, high, praise),
        Cloud("Complaints", OPINION, style.NEGATIVE, low, complaints),
    ]


def _settings() -> Settings:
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
        plain = st.toggle(
            "The paper's plain equations",
            help="Counts words from other aspects' clauses too, keeps those that praise and "
            "complaints share, and lets a word of one review lead.",
            **state.kept("keywords:plain", False),
        )
    return Settings(gamma, plain)


def _in_language(current: Current, rows: Mask) -> tuple[Mask, list[str]]:
    """Return the rows in the chosen language, or in all, and the languages that those are in."""
    language = current.reviews.language
    counts = pd.Series(language[rows]).value_counts()
    if len(counts) < 2:
        return rows, counts.index.tolist()
    names = {"": "All languages"} | {c: f"{language_name(c)} ({n:,})" for c, n in counts.items()}
    kept = state.kept(current.key("keywords:language"), "", names)
    code = st.selectbox(
        "Language",
        names,
        format_func=names.__getitem__,
        label_visibility="collapsed",
        width=200,
        **kept,
    )
    return (rows & (language == code), [code]) if code else (rows, counts.index.tolist())


def _view(scale: Scale) -> str | int:
    view = widgets.choose("View", [PRAISE_AND_COMPLAINTS, BY_RATING, SUBJECTS], "keywords:view")
    if view != BY_RATING:
        return view
    return widgets.choose(
        "Rating",
        list(scale.values),
        f"keywords:rating:{scale}",
        show=lambda rating: style.rating_name(rating, scale).capitalize(),
    )


def _draw_cloud(current: Current, cloud: Cloud, aspect: str, chosen: str | None) -> None:
    scores = clouds.scores_of(cloud.ranked)
    drawn = components.cloud(scores, cloud.colour, lambda word: [aspect, cloud.title, word], chosen)
    save = markup.el("button.save", "PNG", name=f"{aspect}-{cloud.title.lower()}.png")
    with st.container(border=True):
        reviews = widgets.count(int(cloud.rows.sum()), "review")
        st.markdown(f"**{cloud.title}** &nbsp; :gray[{reviews}]")
        markup.show(
            markup.el("div", drawn, save if scores else None),
            key=f"cloud:{cloud.title}",
            on_click=lambda click: state.put(current.key("keyword"), click),
        )


def _table(current: Current, cloud: Cloud, aspect: str) -> None:
    key, top = f"ranked:{aspect}:{cloud.title}", cloud.ranked.head(LISTED)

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
    names = [aspect.name for aspect in analysis.aspects]
    busiest = names[int(verdicts.mentioned.sum(0).argmax())]
    aspect = widgets.pills("Aspect", names, "keywords:aspect", busiest)
    k = names.index(aspect)
    with st.container(horizontal=True, vertical_alignment="center"):
        view = _view(analysis.aspects[k].scale)
        rows, languages = _in_language(current, selection.rows)
    with actions:
        hidden_words.editor(current)
        how = _settings()

        def everything() -> bytes:
            tallies = akr.tally_all(words, verdicts, rows, plain=how.plain)
            return table_bytes(akr.keyword_table([tallies], gamma=how.gamma), "csv")

        widgets.download("CSV", everything, "keywords.csv", help="Every aspect's ranked words.")
    key = (current.revision, selection.filter, languages, k, view, how)
    shown = latest("clouds", key, lambda: _clouds(words, verdicts, k, rows, view, how))

    found = [(cloud, word) for cloud in shown for word in cloud.ranked.word.head(LISTED)]
    saved = state.get(current.key("keyword"))
    clicked = [(cloud, word) for cloud, word in found if [aspect, cloud.title, word] == saved]
    chosen, word = (clicked or found or [(shown[0], None)])[0]
    for cloud, column in zip(shown, st.columns(len(shown)), strict=True):
        with column:
            _draw_cloud(current, cloud, aspect, word if cloud is chosen else None)
    if isinstance(view, int):
        st.caption(akr.grouped_by(not np.isnan(verdicts.truth[:, k]).all()))
    if set(languages) - {ENGLISH}:
        st.caption("Outside English, nouns and opinion words are not told apart.")
    if word is None:
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        _table(current, chosen, aspect)
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Sentences with “{as_text(word)}”**", width="stretch")
            hidden_words.button(current, word)
        quotes.of_word(
            current,
            current.rating_findings(analysis),
            k,
            word,
            chosen.kind,
            chosen.rows,
            colour=chosen.colour * (chosen.kind == OPINION),
            plain=how.plain,
        )
