"""What the Overview's views share: the summary, and the quotes behind the last click.

A click names either a ranked item, by its `kind`, `polarity` and `key`, or a `figure`. An aspect's
figure is the file's own rating where it has one, unless the click asks for the `text` or a
predicted `rating`. Any click may add `within`, the name of a period or a group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core.insights import measures, quotes, wording
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.mentions import COMPLAINT, PRAISE, TOPIC, MentionMatrix
from dmsc_core.insights.narrative import Finding
from dmsc_core.insights.quotes import Quote, Quotes
from dmsc_core.insights.rankings import Ranking
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.tables import Subsets
from dmsc_core.results import style
from dmsc_core.schema import Mask
from dmsc_core.text import sentence_at
from dmsc_core.ui import markup, state
from dmsc_core.ui import quotes as quote_cards
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text

Click = dict[str, Any]
VIEW = "overview:view"
CHANGED, FIX, COMPARE = "What changed", "What to fix first", "How we compare"
QUOTES_HEIGHT = 560
REST_CLICK: Click = {"rest": True}
"""The click on the complaints that no problem covers."""


def item_click(mentions: MentionMatrix, k: int) -> Click:
    return {"kind": mentions.kind, "polarity": mentions.polarity, "key": mentions.keys[k]}


def warn(*sentences: str) -> None:
    if any(sentences):
        lines = (f":small[{as_text(sentence)}]" for sentence in sentences if sentence)
        st.warning("  \n".join(lines), icon=":material/info:")


def tell(finding: Finding | None) -> None:
    if finding:
        st.subheader(as_text(finding.title), anchor=False)
        st.markdown("\n".join(f"- {as_text(sentence)}" for sentence in finding.sentences))


def _panel(title: str, *details: str) -> DeltaGenerator:
    st.markdown(" · ".join([f"**{as_text(title)}**", *map(as_text, filter(None, details))]))
    return st.container(height=QUOTES_HEIGHT, border=False, gap="xsmall", key="quotes_panel")


@dataclass(frozen=True, eq=False)
class OverviewContext:
    """The dataset, its summary, and the name of the view that is being drawn."""

    current: Current
    summary: Summary
    view: str

    def pick(self, click: Click) -> None:
        state.put(self.current.key(f"clicked:{self.view}"), click)

    def picked(self, default: Click) -> Click:
        """Returns the last click in this view, if what it named is still there."""
        click = state.get(self.current.key(f"clicked:{self.view}"), default)
        is_figure = click.get("figure") in self.summary.figure_names
        is_rest = click == REST_CLICK and self.summary.topics
        return click if is_figure or is_rest or self._ranking(click) else default

    def show(self, node: markup.Node, key: str) -> None:
        markup.show(node, key=key, on_click=self.pick)

    def quotes(self, click: Click, subsets: Subsets | None = None) -> None:
        """Draws the quotes of the reviews that the clicked figure counts."""
        summary, rows, within = self.summary, self.summary.rows, ""
        if subsets and click.get("within") in subsets:
            rows, within = subsets[click["within"]], click["within"]
        if ranking := self._ranking(click):
            self._quote_item(ranking, click["key"], rows, within)
        elif click == REST_CLICK and summary.topics:
            rest = quotes.of_passages(summary.reviews, summary.topics.rest(rows))
            with _panel(wording.REST):
                which = summary.topic_count(len(rest.rows)).about_quotes
                quote_cards.listing(self.current, rest, COMPLAINT, which)
        elif "figure" in click:
            name, names = click["figure"], summary.findings.names
            known = [*summary.headline, *(subject.measure for subject in summary.subjects)]
            measure = next(one for one in known if one.name == name)
            k = names.index(name) if name in names else None
            asks_for_text = {"text", "rating"} & set(click)
            if k is not None and (asks_for_text or measure.source != measures.FILE):
                self._quote_mentions(k, click.get("rating"), rows, within)
            else:
                self._quote_rated(measure, k, rows, within)

    def _ranking(self, click: Click) -> Ranking | None:
        for ranking in self.summary.rankings:
            own = ranking.mentions
            is_its_kind = (own.kind, own.polarity) == (click.get("kind"), click.get("polarity"))
            if is_its_kind and click["key"] in own.keys:
                return ranking
        return None

    def _in_random_order(self, rows: Mask, k: int | None) -> Quotes:
        """Returns each review's sentence on aspect `k`, or else its first. Copies come last."""
        reviews, findings = self.summary.reviews, self.summary.findings
        found = np.random.default_rng(0).permutation(np.flatnonzero(rows))
        found = found[np.lexsort((reviews.duplicate[found], ~reviews.readable[found]))]

        def quote(at: int) -> Quote:
            row = found[at]
            if k is not None and not np.isnan(findings.value[row, k]):
                return quotes.of_word(reviews, findings.words, k, row, findings.focus[row, k])
            opening = quotes.of_span(reviews, row, sentence_at(reviews.texts[row], 0))
            return opening if opening.runs else Quote(row, (0, 0), (("(no text)", 0),))

        return Quotes(found, quote)

    def _quote_item(self, ranking: Ranking, key: str | int, rows: Mask, within: str) -> None:
        """Quotes the reviews that make a complaint, or give some praise."""
        mentions = ranking.mentions
        k, side = (
            mentions.keys.index(key),
            "praise" if mentions.polarity == PRAISE else "complaints",
        )
        found, which = ranking.quotes(k, rows), ranking.estimates[k].about_quotes
        aspect = str(key) if key in self.summary.findings.names else None
        title = wording.shortened(mentions.shown_title(k), 100)
        with _panel(title, side * (mentions.kind != TOPIC), within):
            quote_cards.listing(self.current, found, mentions.polarity, which, aspect=aspect)

    def _quote_mentions(self, k: int, rating: int | None, rows: Mask, within: str) -> None:
        """Quotes the reviews whose text mentions aspect `k`, or gives it this rating."""
        findings, aspect = self.summary.findings, self.summary.findings.aspects[k]
        if rating is not None:
            within = f"rated {style.rating_name(rating, aspect.scale)}"
            rows = rows & (findings.rating[:, k] == rating)
        found = self._in_random_order(rows & ~np.isnan(findings.value[:, k]), k)
        with _panel(style.title(aspect.name), "in the text", within):
            polarity = findings.polarity[found.rows, k]
            quote_cards.listing(self.current, found, polarity, aspect=aspect.name)

    def _quote_rated(self, measure: Measure, k: int | None, rows: Mask, within: str) -> None:
        """Quotes every review that has this rating in the file. It may be of aspect `k`."""
        found = self._in_random_order(rows & measure.known, k)
        polarity = measure.scale.side(measure.values[found.rows]) * measure.polarity
        is_aspect = measure not in self.summary.headline

        def own_rating(row: int) -> str:
            return f"{measure.title} {measure.values[row]:g}/{measure.scale.high}" * is_aspect

        with _panel(measure.title, "their own rating" * is_aspect, within):
            quote_cards.listing(self.current, found, polarity, note=own_rating)
