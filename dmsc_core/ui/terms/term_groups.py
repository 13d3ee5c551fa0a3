"""The whole file's terms, grouped into themes."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dmsc_core.insights.quotes import Quotes, of_term
from dmsc_core.keywords import clouds
from dmsc_core.results import style
from dmsc_core.results.tables import terms_table, terms_to_label
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import POLARITIES, SENTIMENT
from dmsc_core.terms import themes
from dmsc_core.terms.term_parts import TermPart, sentences_of, skipped
from dmsc_core.text import split_list
from dmsc_core.ui import components, hidden_words, markup, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.filters import Selection
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets

MOST_LEMMAS = 14
BY_MEANING, BY_ASPECT = "By meaning", "Under your aspects"


def _by_meaning(current: Current, part: TermPart) -> dict[str, str]:
    """Return each lemma's theme, before the user's edits."""
    return latest("themes", current.term_revision, lambda: themes.group(part))


def _edit(
    current: Current, part: TermPart, terms: pd.DataFrame, theme: str, edits: dict[str, str]
) -> None:
    found = _by_meaning(current, part)
    theme_of = themes.with_edits(found, edits)
    save = partial(datasets.edit_themes, current.workspace, current.dataset.id)
    with (
        st.popover("Rename or merge", icon=":material/edit:"),
        st.form(f"edit:{theme}", border=False),
    ):
        name = st.text_input("Name", theme, max_chars=60)
        others = [other for other in dict.fromkeys(theme_of.values()) if other != theme]
        merged = st.multiselect("Merge in these themes", others)
        outside = terms.lemma[terms.theme != theme].value_counts().index[:500]
        moved = st.multiselect("Move in these terms", outside)
        saved, name = st.form_submit_button("Save", type="primary"), " ".join(name.split())
        if saved and not name:
            st.error("The theme needs a name. Type one, and save again.")
        elif saved:
            save(themes.merge(found, theme_of, (theme, *merged), name) | dict.fromkeys(moved, name))
            state.put(current.key("theme"), {"theme": name})
            st.rerun()
    if edits:
        warning = "Every rename, merge and move in this dataset will be lost."
        undo, key = partial(save, None), current.key("undo themes")
        widgets.confirm("Undo all", warning, "Yes, undo them all", undo, key, type="tertiary")


def _own_terms(current: Current) -> None:
    with st.popover("Your own terms", icon=":material/checklist:"), st.form("listed", border=False):
        typed = st.text_area(
            "Judge only these terms, separated by commas",
            ", ".join(current.dataset.listed_terms),
            placeholder="Empty: let the model find them",
        )
        if st.form_submit_button("Apply", type="primary"):
            datasets.update(current.workspace, current.dataset.id, listed_terms=split_list(typed))
            st.rerun()


def _exports(current: Current, terms: pd.DataFrame) -> None:
    reviews = current.reviews

    def everything() -> bytes:
        table = terms_table(reviews, terms).assign(sentence=sentences_of(terms, reviews.texts))
        return table_bytes(table, "csv")

    with st.popover("Export", icon=":material/download:"):
        widgets.download("All terms", everything, "terms.csv", width="stretch")
        count = st.number_input(
            "How many of the least certain", 1, step=50, **state.kept("terms:count", 100)
        )
        doubtful = terms_to_label(reviews, terms, count)
        # Excel first: in CSV, the apostrophe that guards a leading "-" would shift the offsets.
        form = "xlsx" if widgets.fits_excel(doubtful.text.tolist()) else "csv"
        widgets.download(
            "Least certain terms",
            lambda: table_bytes(doubtful, form),
            f"least-certain-terms.{form}",
            width="stretch",
            help="Fill in the polarity column, and `dmsc train` can learn from the file.",
        )


def _theme_rows(table: pd.DataFrame, terms: pd.DataFrame, chosen: str) -> markup.Node:
    lines = []
    for row in table.itertuples():
        common = terms.lemma[terms.theme == row.theme].value_counts().index[:4]
        click = {"theme": row.theme}
        cells = (
            el(
                "div",
                el("div.name", style.title(row.theme)),
                el("div.quiet.clip", ", ".join(common)),
            ),
            el("span", f"{row.reviews:,}"),
            el("span.name", style.figure(row.net, SENTIMENT)),
            components.stack([row.negative, row.neutral, row.positive], SENTIMENT, click),
        )
        lines.append(components.row(*cells, chosen=row.theme == chosen, click=click))
    return components.table(
        "2.5fr 4.2rem 3.2rem 1.3fr", ["Theme", "Reviews", "Net", "Worst to best"], lines
    )


def _detail(current: Current, part: TermPart, terms: pd.DataFrame, picked: dict[str, Any]) -> None:
    theme, key = picked["theme"], current.key("theme")
    if "rating" in picked:
        picked = picked | {"polarity": POLARITIES[picked["rating"] + 1]}
    own = terms[terms.theme == theme].sort_values("confidence", ascending=False, kind="stable")
    cues = part.cues[part.cues.term.isin(own.index)]
    chips = [
        el(
            "span.chip",
            f"{row.lemma} ",
            el("span.quiet", f"{row.reviews:,} · {style.figure(row.net, SENTIMENT)}"),
            click={"theme": theme, "lemma": row.lemma},
            style=components.ink(style.rating_colour(row.net, SENTIMENT)),
        )
        for row in themes.summary(own, "lemma").head(MOST_LEMMAS).itertuples()
    ]
    markup.show(el("div", *chips), key="lemmas", on_click=lambda click: state.put(key, click))
    ranked = themes.opinion_words(cues, own)
    if picked.get("word") not in set(ranked.word):
        picked = {name: value for name, value in picked.items() if name != "word"}
    colours = {row.word: style.POLARITY_COLOURS[row.polarity] for row in ranked.itertuples()}
    cloud = components.cloud(
        clouds.scores_of(ranked),
        colours,
        lambda word: {"theme": theme, "word": word},
        picked.get("word"),
    )
    markup.show(cloud, key="cloud", on_click=lambda click: state.put(key, click))

    for column in {"polarity", "lemma"} & set(picked):
        own = own[own[column] == picked[column]]
    if "word" in picked:
        own = own[own.index.isin(cues.term[cues.word == picked["word"]])]
    detail = next((picked[name] for name in ("polarity", "lemma", "word") if name in picked), "all")
    st.markdown(f"**Quotes: {as_text(detail)}**")

    if "word" in picked:
        hidden_words.button(current, part.hiding_entry(picked["word"]))
    said = Quotes(own.row.to_numpy(), lambda at: of_term(current.reviews, part, own.index[at]))
    quotes.listing(current, said, themes.tones(own).to_numpy(), term=True)


def draw(current: Current, selection: Selection) -> None:
    part = progress.need_terms(current)
    tools = st.container(horizontal=True, vertical_alignment="center")
    if part is not None and (note := skipped(current.reviews.language)):
        st.caption(note)
    if part is None or not selection.rows[part.terms.row].any():
        with tools:
            _own_terms(current)
            hidden_words.editor(current)
        if part is not None:
            st.info("No term was found in the reviews that pass the filters.")
        return
    analysis, how = current.analysis, BY_MEANING
    edits = datasets.theme_edits(current.workspace, current.dataset.id)
    if analysis is not None and analysis.read.any():
        with tools:
            how = widgets.choose("Group", [BY_MEANING, BY_ASPECT], "terms:group")

    def tabulate() -> tuple[pd.DataFrame, pd.DataFrame]:
        if analysis is not None and how == BY_ASPECT:
            theme_of = themes.under_aspects(part.terms, analysis.words, current.verdicts(analysis))
        else:
            theme_of = themes.with_edits(_by_meaning(current, part), edits)
        terms = part.terms[selection.rows[part.terms.row]]
        terms = terms.assign(theme=terms.lemma.map(theme_of))
        return terms, themes.summary(terms, "theme")

    key = (current.term_revision, edits, how == BY_ASPECT and current.revision, selection.filter)
    terms, table = latest("theme table", key, tabulate)
    picked: dict[str, Any] = state.get(current.key("theme"), {})
    if picked.get("theme") not in set(table.theme):
        picked = {"theme": table.theme.iloc[0]}
    with tools:
        _own_terms(current)
        hidden_words.editor(current)
        _exports(current, terms)
    left, right = st.columns(2, gap="large")
    with left:
        markup.show(
            _theme_rows(table, terms, picked["theme"]),
            key="themes",
            on_click=lambda click: state.put(current.key("theme"), click),
        )
        st.caption(style.NET_SENTIMENT)
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(widgets.named(picked["theme"]), anchor=False)
            if how == BY_MEANING:
                _edit(current, part, terms, picked["theme"], edits)
        _detail(current, part, terms, picked)
