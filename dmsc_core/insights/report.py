"""The report: one HTML file with no script and nothing to fetch."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from dmsc_core.insights import summaries, trust
from dmsc_core.insights.findings import Findings, Quote, quote, telling_rows
from dmsc_core.insights.old_intervals import FEWEST_TO_PLOT
from dmsc_core.keywords import clouds
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews

MOST_PRIORITIES, MOST_DETAILS, QUOTES = 5, 8, 3
PLOT_WIDTH, PLOT_HEIGHT = 200, 70


@dataclass(frozen=True)
class Side:
    """A topic's praise, or its complaints."""

    words: list[str]
    cloud: list[clouds.Placed]
    quotes: list[Quote]


@dataclass(frozen=True)
class Trend:
    """A small chart: SVG points for the line and its band, and the ends of both axes."""

    k: int
    line: str
    band: str
    first: str
    last: str
    low: float
    high: float
    mentions: int


def _side(reviews: Reviews, findings: Findings, k: int, rows: Mask, *, praise: bool) -> Side:
    ranked = summaries.opinion_words(findings, k, rows, praise=praise)
    chosen = rows & (findings.side[:, k] == (1 if praise else -1))
    best = telling_rows(reviews, findings, k, chosen, lowest=not praise)[: 2 * QUOTES]
    quotes = [quote(reviews, findings.words, k, row, findings.focus[row, k]) for row in best]
    return Side(ranked.word.head(6).tolist(), clouds.layout(clouds.scores_of(ranked)), quotes)


def _trend(k: int, table: pd.DataFrame, size: str) -> Trend:
    low, high = table.low.min(), max(table.high.max(), table.low.min() + 0.1)
    x = (table.key - table.key.min()) / (table.key.max() - table.key.min()) * PLOT_WIDTH

    def points(column: str) -> list[str]:
        y = (high - table[column]) / (high - low) * PLOT_HEIGHT
        return [f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True)]

    first, last = (summaries.period_name(table.key.iloc[at], size) for at in (0, -1))
    band = " ".join(points("high") + points("low")[::-1])
    return Trend(k, " ".join(points("mean")), band, first, last, low, high, table.mentions.sum())


@dataclass(frozen=True)
class OverTime:
    """`moved` holds the rows of `summaries.changes` that differ either side of `split`."""

    period: str
    trends: list[Trend]
    split: str
    moved: list[object]


def _over_time(reviews: Reviews, findings: Findings, rows: Mask) -> OverTime | None:
    if reviews.dates is None:
        return None
    size = summaries.fitting_period(reviews, rows)
    starts, middle = summaries.halves(reviews, size, rows)
    if len(starts) < 2:
        return None
    period = summaries.periods(reviews, size)
    means = summaries.means_by(findings, period, rows).query(f"mentions >= {FEWEST_TO_PLOT}")
    before, after = (period < starts[middle]).to_numpy(), (period >= starts[middle]).to_numpy()
    return OverTime(
        period=size.lower(),
        trends=[_trend(int(k), own, size) for k, own in means.groupby("k") if len(own) > 1],
        split=summaries.period_name(starts[middle], size),
        moved=list(
            summaries.changes(findings, rows & before, rows & after).query("differs").itertuples()
        ),
    )


def render(
    name: str,
    reviews: Reviews,
    findings: Findings,
    rows: Mask,
    notes: Sequence[str],
    filters: str = "",
) -> str:
    """`notes` say how far to trust the model, and `filters` how the `rows` were chosen."""
    considered, rows = int(rows.sum()), rows & findings.read
    card = summaries.scorecard(findings, rows)
    ranking = (
        summaries.priorities(findings, reviews, rows).query("complaints > 0").head(MOST_PRIORITIES)
    )
    detailed = card[card.mentions > 0].nlargest(MOST_DETAILS, "mentions").index.tolist()
    dates = np.array([]) if reviews.dates is None else pd.Series(reviews.dates[rows]).dropna()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("report.html").render(
        name=name,
        today=date.today(),
        filters=filters,
        read=int(rows.sum()),
        unread=considered - int(rows.sum()),
        span=(dates.min(), dates.max()) if len(dates) else None,
        findings=findings,
        card=list(summaries.for_reading(card).itertuples()),
        ranking=list(ranking.itertuples()),
        detailed=detailed,
        praise={k: _side(reviews, findings, k, rows, praise=True) for k in detailed},
        complaints={
            k: _side(reviews, findings, k, rows, praise=False) for k in {*detailed, *ranking.k}
        },
        time=_over_time(reviews, findings, rows),
        notes=[*notes, trust.about_intervals(findings, card.audited.tolist())],
        font=base64.b64encode(Path(clouds.FONT).read_bytes()).decode(),
        cloud_box=f"0 0 {clouds.WIDTH} {clouds.HEIGHT}",
        plot=(PLOT_WIDTH, PLOT_HEIGHT),
        style=style,
    )
