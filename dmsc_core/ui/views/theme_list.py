"""The whole file's terms, grouped into themes."""

from __future__ import annotations

from typing import Any

import pandas as pd
import streamlit as st

from dmsc_core.insights.findings import SENTIMENT, Quote, quote_term
from dmsc_core.keywords import clouds
from dmsc_core.results import style
from dmsc_core.results.tables import terms_table, terms_to_label
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import POLARITIES
from dmsc_core.terms import themes
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.text import split_list
from dmsc_core.ui import markup, pieces, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.filters import Selection
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets

MOST_LEMMAS = 14


def _edit(current: Current, part: TermPart, terms: pd.DataFrame, theme: str) -> None:
    found, theme_of = current.found_themes(part), current.themes(part)
    workspace, dataset_id = current.workspace, current.dataset.id
    names = list(dict.fromkeys(theme_of.values()))
    with st.popover("Rename or merge", icon=":material/edit:"):
        with st.form(f"edit:{theme}", border=False):
            name = st.text_input("Name", theme, max_chars=60)
            merged = st.multiselect("Merge in these themes", [n for n in names if n != theme])
            outside = terms.lemma[terms.theme != theme].value_counts().index[:500]
            moved = st.multiselect("Move in these terms", outside)
            if st.form_submit_button("Save", type="primary") and name.strip():
                edits = themes.merge(found, theme_of, (theme, *merged), name.strip())
                datasets.edit_themes(
                    workspace, dataset_id, edits | dict.fromkeys(moved, name.strip())
                )
                state.put(current.key("theme"), {"theme": name.strip()})
                st.rerun()
        widgets.action(
            "Undo all theme edits",
            datasets.edit_themes,
            workspace,
            dataset_id,
            None,
            type="tertiary",
        )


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
    with st.popover("Export", icon=":material/download:"):
        widgets.download(
            "All terms",
            lambda: table_bytes(terms_table(reviews, terms), "csv"),
            "terms.csv",
            width="stretch",
        )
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
            el("div", el("div.name", row.theme), el("div.quiet.clip", ", ".join(common))),
            el("span", f"{row.mentions:,}"),
            el("span.name", style.figure(row.net, SENTIMENT)),
            pieces.stack([row.negative, row.neutral, row.positive], SENTIMENT, click),
        )
        lines.append(pieces.row(*cells, chosen=row.theme == chosen, click=click))
    return pieces.table(
        "2.5fr 4.2rem 3.2rem 1.3fr", ["Theme", "Mentions", "Net", "Worst to best"], lines
    )


def _detail(current: Current, part: TermPart, terms: pd.DataFrame, picked: dict[str, Any]) -> None:
    theme, key = picked["theme"], current.key("theme")
    if "rating" in picked:
        picked = picked | {"polarity": POLARITIES[picked["rating"] + 1]}
    own = terms[terms.theme == theme]
    cues = part.cues[part.cues.term.isin(own.index)]
    chips = [
        el(
            "span.chip",
            f"{row.lemma} ",
            el("span.quiet", f"{row.mentions:,} · {style.figure(row.net, SENTIMENT)}"),
            click={"theme": theme, "lemma": row.lemma},
            style=pieces.ink(style.rating_colour(row.net, SENTIMENT)),
        )
        for row in themes.summary(own, "lemma").head(MOST_LEMMAS).itertuples()
    ]
    markup.show(el("div", *chips), key="lemmas", on_click=lambda click: state.put(key, click))
    ranked = themes.opinion_words(cues, own)
    colours = {row.word: style.POLARITY_COLOURS[row.polarity] for row in ranked.itertuples()}
    cloud = pieces.cloud(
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
    st.markdown(f"**Quotes: {as_text(detail)}** &nbsp; :gray[{widgets.count(len(own), 'mention')}]")

    def quote(at: int) -> tuple[Quote, str]:
        colour = style.POLARITY_COLOURS[own.polarity.iloc[at]]
        return quote_term(current.reviews, part, own.index[at]), colour

    quotes.listing(current, len(own), quote, subject=picked, themes=True)


def draw(current: Current, selection: Selection) -> None:
    part = progress.need_terms(current)
    tools = st.container(horizontal=True)
    if part is None or not selection.rows[part.terms.row].any():
        with tools:
            _own_terms(current)
        if part is not None:
            st.info("No term was found in the reviews that pass the filters.")
        return
    theme_of = current.themes(part)

    def tabulate() -> tuple[pd.DataFrame, pd.DataFrame]:
        terms = part.terms[selection.rows[part.terms.row]]
        terms = terms.assign(theme=terms.lemma.map(theme_of))
        return terms, themes.summary(terms, "theme")

    terms, table = latest("theme table", (current.theme_revision, selection.described), tabulate)
    picked: dict[str, Any] = state.get(current.key("theme"), {})
    if picked.get("theme") not in set(table.theme):
        picked = {"theme": table.theme.iloc[0]}
    with tools:
        _own_terms(current)
        _exports(current, terms)
    left, right = st.columns(2, gap="large")
    with left:
        markup.show(
            _theme_rows(table, terms, picked["theme"]),
            key="themes",
            on_click=lambda click: state.put(current.key("theme"), click),
        )
        st.caption(
            "Net sentiment is the share of mentions that are positive, minus the "
            "share that are negative."
        )
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(as_text(picked["theme"]), anchor=False)
            _edit(current, part, terms, picked["theme"])
        _detail(current, part, terms, picked)
