"""Keywords: clouds of what each aspect is about, and of what is said of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import groups
from dmsc_core.insights.quotes import Quotes, of_word
from dmsc_core.intake import language_name
from dmsc_core.keywords import akr, clouds
from dmsc_core.keywords.tagger import ASPECT, COMPLAINT, OPINION, PRAISE
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis, Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import ENGLISH, Mask, Reviews, Scale
from dmsc_core.ui import components, hidden_words, markup, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text

PRAISE_AND_COMPLAINTS, BY_RATING = "Praise and complaints", "By rating"
SUBJECTS, SIDE_BY_SIDE = "What it is about", "Side by side"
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
    scale, tally_of = (
        verdicts.aspects[k].scale,
        akr.tallier(words, verdicts, k, rows, plain=how.plain),
    )

    def cloud(group: akr.Group, title: str, colour: str) -> Cloud:
        own, found = rows & akr.reviews_in(group, verdicts, k), akr.cloud(group, scale, tally_of)
        return Cloud(title, akr.kind_in(group, scale), colour, own, found.ranked(how.gamma))

    if isinstance(view, int):
        colour = style.side_colour(scale.side(np.array(view)))
        return [cloud(view, f"Rated {style.rating_name(view, scale)}", colour)]
    if view == SUBJECTS:
        return [cloud(ASPECT, "Aspect words", style.colour(k))]
    return [cloud(PRAISE, "Praise", style.POSITIVE), cloud(COMPLAINT, "Complaints", style.NEGATIVE)]


def _side_by_side(words: Words, k: int, pair: dict[str, Mask], how: Settings) -> list[Cloud]:
    """Return a cloud for each of two groups, of the opinion words that tell it from the other."""
    found = [akr.tally(words, k, OPINION, rows, plain=how.plain) for rows in pair.values()]
    return [
        Cloud(name, OPINION, style.colour(k), rows, own.leaning(other).ranked(how.gamma))
        for (name, rows), own, other in zip(pair.items(), found, found[::-1], strict=True)
    ]


def _splits(reviews: Reviews, rows: Mask) -> dict[str, groups.Groups]:
    """Return the ways to divide these reviews into two or more groups, by their names."""
    found = {
        style.title(column): groups.by_segment(reviews, column, rows)
        for column in reviews.columns.segments
    }
    if size := groups.fitting_size(reviews, rows):
        found[size.capitalize()] = groups.by_period(reviews, size, rows)
    return {name: split for name, split in found.items() if len(split.names) > 1}


def _pair(current: Current, rows: Mask) -> tuple[str, dict[str, Mask]] | None:
    """Draw the choice of two groups or periods, and return its name and their reviews."""

    def select(label: str, options: list[str], default: str, key: str) -> str:
        kept = state.kept(current.key(f"keywords:{key}"), default, options)
        return str(st.selectbox(label, options, width=220, **kept))

    if not (splits := _splits(current.reviews, rows)):
        return None
    with st.container(horizontal=True):
        by = select("Compare by", list(splits), next(iter(splits)), "by")
        split = splits[by]
        first = select("Left", split.names, split.names[-2], f"left:{by}")
        others = [name for name in split.names if name != first]
        second = select("Right", others, others[-1], f"right:{by}")
    return by, {name: split.rows(name) for name in (first, second)}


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
            help="Counts words from other aspects' clauses too, whatever their tone, and "
            "keeps those that two clouds share or that only one review uses.",
            **state.kept("keywords:plain", False),
        )
    return Settings(gamma, plain)


def _in_language(current: Current, rows: Mask) -> tuple[Mask, str]:
    """Return the rows in the chosen language, at first the commonest, and that language."""
    language = current.reviews.language
    counts = pd.Series(language[rows]).value_counts()
    names = {str(c): f"{language_name(str(c))} ({n:,})" for c, n in counts.items()}
    code = next(iter(names), ENGLISH)
    if len(names) > 1:
        code = widgets.select("Language", names, current.key("keywords:language"), code, 200)
    return rows & (language == code), code


def _view(scale: Scale) -> str | int:
    view = widgets.choose(
        "View", [PRAISE_AND_COMPLAINTS, BY_RATING, SUBJECTS, SIDE_BY_SIDE], "keywords:view"
    )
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
        st.markdown(f"**{as_text(cloud.title)}** &nbsp; :gray[{reviews}]")
        markup.show(
            markup.el("div", drawn, save if scores else None),
            key=f"cloud:{cloud.title}",
            on_click=lambda click: state.put(current.key("keyword"), click),
        )


def _table(current: Current, cloud: Cloud, aspect: str) -> None:
    top = cloud.ranked.head(LISTED)
    key = f"ranked:{aspect}:{cloud.title}:{hash(tuple(top.word))}"  # other words, no selected cell

    def picked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            state.put(current.key("keyword"), [aspect, cloud.title, top.word.iloc[row]])

    score = st.column_config.ProgressColumn(
        "Score", format="%.3f", max_value=float(top.score.max()), color=cloud.colour
    )
    columns: dict[str, Any] = {
        "word": "Word",
        "score": score,
        "count": st.column_config.NumberColumn("Uses", width=60),
    }
    st.markdown(f"**{as_text(cloud.title)}**, ranked")
    st.dataframe(
        top,
        hide_index=True,
        column_config=columns,
        key=key,
        on_select=picked,
        selection_mode="single-cell",
    )


def _sentences(
    current: Current, analysis: Analysis, k: int, cloud: Cloud, word: str, how: Settings
) -> None:
    """Draw the sentences behind a keyword, in the colour of its cloud's side or of their own."""
    words = analysis.words
    found = akr.occurrences(words, k, word, cloud.kind, cloud.rows, plain=how.plain)
    rows, starts = words.row[found], words.start[found]
    said = Quotes(rows, lambda at: of_word(current.reviews, words, k, rows[at], starts[at]))
    own = current.rating_findings(analysis).polarity[rows, k]
    polarity = {PRAISE: 1, COMPLAINT: -1}.get(cloud.kind, own)
    quotes.listing(current, said, polarity, aspect=analysis.aspects[k].name)


def draw() -> None:
    actions = widgets.heading(
        "Keywords",
        "The words that draw each aspect's attention (AKR). Click one to read it in context.",
    )
    current, selection, analysis = progress.need_ratings()
    words, verdicts = analysis.words, current.verdicts(analysis)
    names = [aspect.name for aspect in analysis.aspects]
    busiest = names[int(verdicts.mentioned.sum(0).argmax())]
    aspect = widgets.pills("Aspect", names, "keywords:aspect", busiest)
    k = names.index(aspect)
    with st.container(horizontal=True, vertical_alignment="center"):
        view = _view(analysis.aspects[k].scale)
        rows, language = _in_language(current, selection.rows & analysis.read)
    with actions:
        hidden_words.editor(current)
        how = _settings()

        def everything() -> bytes:
            tallies = akr.tally_all(words, verdicts, rows, plain=how.plain)
            return table_bytes(akr.keyword_table([tallies], gamma=how.gamma), "csv")

        widgets.download("CSV", everything, "keywords.csv", help="Every aspect's ranked words.")
    key = (current.revision, selection.filter, language, k, view, how)
    if view != SIDE_BY_SIDE:
        shown = latest("clouds", key, lambda: _clouds(words, verdicts, k, rows, view, how))
    elif chosen_pair := _pair(current, rows):
        by, pair = chosen_pair
        pair = {name: own & verdicts.mentioned[:, k] for name, own in pair.items()}
        shown = latest("clouds", (key, by, *pair), lambda: _side_by_side(words, k, pair, how))
    else:
        st.info("These reviews are of one group and one period, so there is nothing to compare.")
        return

    found = [(cloud, word) for cloud in shown for word in cloud.ranked.word.head(LISTED)]
    saved = state.get(current.key("keyword"))
    clicked = [(cloud, word) for cloud, word in found if [aspect, cloud.title, word] == saved]
    chosen, word = (clicked or found or [(shown[0], None)])[0]
    for cloud, column in zip(shown, st.columns(len(shown)), strict=True):
        with column:
            _draw_cloud(current, cloud, aspect, word if cloud is chosen else None)
    if isinstance(view, int):
        st.caption(akr.grouped_by(not np.isnan(verdicts.truth[:, k]).all()))
    if view == SIDE_BY_SIDE and not how.plain:
        st.caption(
            f"Each cloud has the opinion words that are at least {akr.LEAN:g} times as common in "
            "its reviews as in the other's. With few reviews, that can be chance."
        )
    if language != ENGLISH:
        st.caption(
            "Outside English, nouns and opinion words are not told apart, and a word takes the "
            "side of its whole review."
        )
    if word is None:
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        _table(current, chosen, aspect)
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Sentences with “{as_text(word)}”**", width="stretch")
            hidden_words.button(current, word)
        _sentences(current, analysis, k, chosen, word, how)
