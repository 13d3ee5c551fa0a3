"""What the Overview's views share: the summary, and the quotes behind the last click.

A click names a `figure`, with perhaps a `rating` or a `word`; or a remark, by its `kind`, `good`
and `key`. It may add `within`, the name of some of the reviews.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from dmsc_core.insights import caveats, wording
from dmsc_core.insights.comparison import Coverage
from dmsc_core.insights.findings import Quote, cut, quote
from dmsc_core.insights.rankings import Ranking
from dmsc_core.insights.remarks import TOPIC, Remarks
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.schema import Mask, Rows
from dmsc_core.text import sentence_at
from dmsc_core.ui import markup, quotes, state
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text

Click = dict[str, Any]
Parts = Mapping[str, Callable[[], Mask]]
"""The reviews that a click can be `within`, by name."""
QUOTES_HEIGHT = 560


def remark(remarks: Remarks, k: int) -> Click:
    return {"kind": remarks.kind, "good": remarks.good, "key": remarks.keys[k]}


def warn(*sentences: str) -> None:
    if any(sentences):
        lines = (f":small[{as_text(sentence)}]" for sentence in sentences if sentence)
        st.warning("  \n".join(lines), icon=":material/info:")


@dataclass(frozen=True, eq=False)
class Board:
    """One view of the summary."""

    current: Current
    summary: Summary
    view: str

    def pick(self, click: Click) -> None:
        state.put(self.current.key(f"clicked:{self.view}"), click)

    def picked(self, default: Click) -> Click:
        """The last click in this view, if what it named is still there."""
        click = state.get(self.current.key(f"clicked:{self.view}"), default)
        figures = self.summary.figure_names
        return click if click.get("figure") in figures or self._ranking(click) else default

    def show(self, node: markup.Node, key: str) -> None:
        markup.show(node, key=key, on_click=self.pick)

    def warn_if_uneven(self, coverage: Coverage) -> None:
        """Unless the top of the page does."""
        sentence = caveats.uneven(coverage)
        if sentence and sentence not in " ".join(caveats.of(self.summary)):
            warn(sentence)

    def _ranking(self, click: Click) -> Ranking | None:
        found = self.summary.of_topics if click.get("kind") == TOPIC else self.summary.of_aspects
        if found is None or "key" not in click:
            return None
        ranking = found.praise if click["good"] > 0 else found.complaints
        return ranking if click["key"] in ranking.remarks.keys else None

    def _panel(self, title: str, *details: str) -> Any:
        st.markdown(" · ".join([f"**{as_text(title)}**", *map(as_text, filter(None, details))]))
        return st.container(height=QUOTES_HEIGHT, border=False, gap="xsmall", key="quotes_panel")

    def _list(self, total: int, make: Callable[[int], tuple[Quote, str]], **options: Any) -> None:
        found = f"{style.count(total, 'review')}. Click one to open it."
        st.caption(found if total else "No review fits.")
        quotes.listing(self.current, total, make, **options)

    def _of_remark(self, ranking: Ranking, click: Click, rows: Mask, within: str) -> None:
        remarks = ranking.remarks
        k = remarks.keys.index(click["key"])
        found, colour = ranking.quotes(k, rows), style.side_colour(remarks.good)
        side = "praise" if remarks.good > 0 else "complaints"
        with self._panel(wording.shortened(remarks.titles[k]), side, within):
            self._list(
                len(found.rows),
                lambda at: (found.at(at), colour),
                subject=click,
                aspect=None if remarks.kind == TOPIC else click["key"],
            )

    def _of_aspect(self, click: Click, rows: Mask, within: str) -> None:
        reviews, findings, name = self.summary.reviews, self.summary.findings, click["figure"]
        k = findings.names.index(name)
        if "word" in click:
            with self._panel(style.title(name), f"“{click['word']}”", within):
                quotes.of_word(self.current, findings, k, click["word"], click["as"], rows)
            return
        if "rating" in click:
            within = f"rated {style.rating_name(click['rating'], findings.aspects[k].scale)}"
            rows = rows & (findings.rating[:, k] == click["rating"])
        found = self._mixed(rows & ~np.isnan(findings.value[:, k]))

        def mention(at: int) -> tuple[Quote, str]:
            said = quote(reviews, findings.words, k, found[at], findings.focus[found[at], k])
            return said, style.side_colour(findings.side[found[at], k])

        with self._panel(style.title(name), within):
            self._list(len(found), mention, subject=click, aspect=name)

    def _mixed(self, rows: Mask) -> Rows:
        """In an order that favours none, but with repeats last."""
        found = np.random.default_rng(0).permutation(np.flatnonzero(rows))
        return found[np.argsort(self.summary.reviews.duplicate[found], kind="stable")]

    def _of_rating(self, click: Click, rows: Mask, within: str) -> None:
        """A figure of the file's own points to no sentence, so each review's first is shown."""
        summary = self.summary
        known = [*summary.headline, *(subject.measure for subject in summary.subjects)]
        measure = next(one for one in known if one.name == click["figure"])
        found = self._mixed(rows & measure.known & summary.reviews.readable)

        def opening(at: int) -> tuple[Quote, str]:
            text, side = (
                summary.reviews.texts[found[at]],
                measure.scale.side(measure.values[found[at]]),
            )
            span = sentence_at(text, 0)
            return Quote(found[at], span, cut(text, span, [])), style.side_colour(
                side * measure.good
            )

        with self._panel(measure.title, within):
            self._list(len(found), opening, subject=click)

    def quotes(self, click: Click, parts: Parts | None = None) -> None:
        findings, rows, within = self.summary.findings, self.summary.rows, ""
        if parts and click.get("within") in parts:
            rows, within = parts[click["within"]](), click["within"]
        if ranking := self._ranking(click):
            self._of_remark(ranking, click, rows, within)
        elif click.get("figure") in findings.names:
            self._of_aspect(click, rows, within)
        elif "figure" in click:
            self._of_rating(click, rows, within)
