"""What the Overview's views share: the summary, and the quotes behind the last click.

A click names either a ranked item, by its `kind`, `polarity` and `key`, or a `figure`. An aspect's
figure is the file's own rating where it has one, unless the click asks for the `text` or a
predicted `rating`. Any click may add `within`, the name of a period or a group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from dmsc_core.insights import measures, quotes, wording
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.mentions import PRAISE, TOPIC, MentionMatrix, sample_scale
from dmsc_core.insights.narrative import Finding
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.rankings import Ranking
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.tables import Subsets
from dmsc_core.results import style
from dmsc_core.schema import Mask, Rows
from dmsc_core.text import sentence_at
from dmsc_core.ui import markup, state
from dmsc_core.ui import quotes as quote_cards
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text

Click = dict[str, Any]
VIEW = "overview:view"
CHANGED, FIX, COMPARE = "What changed", "What to fix first", "How we compare"
SAMPLED, SURE = " in the sample", " that you confirmed, or that the model is sure of"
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
            rows, within = subsets[click["within"]](), click["within"]
        if ranking := self._ranking(click):
            self._quote_item(ranking, click, rows, within)
        elif click == REST_CLICK and summary.topics:
            rest = quotes.of_passages(summary.reviews, summary.topics.rest(rows))
            which = SAMPLED * (sample_scale(summary.topics, rows) > 1)
            with self._panel(wording.REST):
                self._list(
                    len(rest.rows), lambda at: (rest.at(at), style.NEGATIVE), which, subject=click
                )
        elif "figure" in click:
            name, names = click["figure"], summary.findings.names
            known = [*summary.headline, *(subject.measure for subject in summary.subjects)]
            measure = next(one for one in known if one.name == name)
            asks_for_text = {"text", "rating"} & set(click)
            if name in names and (asks_for_text or measure.source != measures.FILE):
                self._quote_mentions(names.index(name), click, rows, within)
            else:
                self._quote_rated(measure, click, rows, within)

    def _ranking(self, click: Click) -> Ranking | None:
        for ranking in self.summary.rankings:
            own = ranking.mentions
            is_its_kind = (own.kind, own.polarity) == (click.get("kind"), click.get("polarity"))
            if is_its_kind and click["key"] in own.keys:
                return ranking
        return None

    def _panel(self, title: str, *details: str) -> Any:
        st.markdown(" · ".join([f"**{as_text(title)}**", *map(as_text, filter(None, details))]))
        return st.container(height=QUOTES_HEIGHT, border=False, gap="xsmall", key="quotes_panel")

    def _list(
        self, total: int, make: Callable[[int], tuple[Quote, str]], which: str = "", **options: Any
    ) -> None:
        found = style.count(total, "review") + which
        st.caption(f"{found}. Click one to open it." if total else "No review fits.")
        quote_cards.listing(self.current, total, make, **options)

    def _shuffled(self, rows: Mask) -> Rows:
        """Returns the rows in a fixed random order, with copies and unreadable texts last."""
        reviews, found = self.summary.reviews, np.flatnonzero(rows)
        found = np.random.default_rng(0).permutation(found)
        return found[np.lexsort((reviews.duplicate[found], ~reviews.readable[found]))]

    def _quote_item(self, ranking: Ranking, click: Click, rows: Mask, within: str) -> None:
        """Quotes the reviews that make a complaint, or give some praise."""
        mentions = ranking.mentions
        k = mentions.keys.index(click["key"])
        found, colour = ranking.quotes(k, rows), style.side_colour(mentions.polarity)
        count = ranking.estimates[k]
        side = "praise" if mentions.polarity == PRAISE else "complaints"
        title = wording.shortened(mentions.shown_title(k), 100)
        with self._panel(title, side * (mentions.kind != TOPIC), within):
            self._list(
                len(found.rows),
                lambda at: (found.at(at), colour),
                SURE
                if count.answers and not count.exact
                else SAMPLED * (sample_scale(mentions, rows) > 1),
                subject=click,
                aspect=click["key"] if click["key"] in self.summary.findings.names else None,
            )

    def _sentence_about(self, k: int, row: int) -> Quote:
        reviews, findings = self.summary.reviews, self.summary.findings
        return quotes.of_word(reviews, findings.words, k, row, findings.focus[row, k])

    def _quote_mentions(self, k: int, click: Click, rows: Mask, within: str) -> None:
        """Quotes the reviews whose text mentions aspect `k`."""
        findings, name = self.summary.findings, click["figure"]
        if "rating" in click:
            within = f"rated {style.rating_name(click['rating'], findings.aspects[k].scale)}"
            rows = rows & (findings.rating[:, k] == click["rating"])
        found = self._shuffled(rows & ~np.isnan(findings.value[:, k]))

        def mention(at: int) -> tuple[Quote, str]:
            colour = style.side_colour(findings.polarity[found[at], k])
            return self._sentence_about(k, found[at]), colour

        with self._panel(style.title(name), "in the text", within):
            self._list(len(found), mention, subject=click, aspect=name)

    def _quote_rated(self, measure: Measure, click: Click, rows: Mask, within: str) -> None:
        """Quotes every review that has this rating in the file: on the aspect, or its opening."""
        reviews, findings = self.summary.reviews, self.summary.findings
        k = findings.names.index(measure.name) if measure.name in findings.names else None
        found = self._shuffled(rows & measure.known)

        def rated(at: int) -> tuple[Quote, str]:
            row = found[at]
            colour = style.side_colour(measure.scale.side(measure.values[row]) * measure.polarity)
            if k is not None and not np.isnan(findings.value[row, k]):
                return self._sentence_about(k, row), colour
            opening = quotes.of_span(reviews, row, sentence_at(reviews.texts[row], 0))
            return opening if opening.runs else Quote(row, (0, 0), (("(no text)", 0),)), colour

        def own_rating(row: int) -> str:
            return f"{measure.title} {measure.values[row]:g}/{measure.scale.high}"

        is_aspect = measure not in self.summary.headline
        with self._panel(measure.title, "their own rating" * is_aspect, within):
            self._list(len(found), rated, subject=click, note=own_rating if is_aspect else None)
