"""The report: one HTML file with no script and nothing to fetch. Its first page is the brief."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import jinja2
import numpy as np

from dmsc_core.insights import caveats, narrative, quotes, rankings, trust, wording
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_PLOT
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords import clouds
from dmsc_core.results import style
from dmsc_core.text.masking import mask
from dmsc_core.topics.catalogue import PROBLEM

PLOT_WIDTH, PLOT_HEIGHT = 200, 70
REST_QUOTES = 6


@dataclass(frozen=True)
class Plot:
    """A small chart: SVG points for the line and its band, and the ends of both axes."""

    measure: Measure
    count: int
    line: str
    band: str
    first: str
    last: str
    low: float
    high: float


def _plot(periods: Breakdown, at: int) -> Plot | None:
    found = periods.means[at]
    shown = [n for n, one in enumerate(found) if one.count >= FEWEST_TO_PLOT and one.low == one.low]
    if len(shown) < 2 or periods.groups.periods is None:
        return None
    steps = periods.groups.periods.asi8[shown]
    x = (steps - steps[0]) / (steps[-1] - steps[0]) * PLOT_WIDTH
    values = np.array([(found[n].mean, found[n].high, found[n].low) for n in shown]).T
    y = (values.max() - values) / max(np.ptp(values), 1e-9) * PLOT_HEIGHT
    line, top, bottom = ([f"{a:.1f},{b:.1f}" for a, b in zip(x, own, strict=True)] for own in y)
    return Plot(
        measure=periods.measures[at],
        count=sum(one.count for one in found),
        line=" ".join(line),
        band=" ".join(top + bottom[::-1]),
        first=periods.groups.names[shown[0]],
        last=periods.groups.names[shown[-1]],
        low=values.min(),
        high=values.max(),
    )


@dataclass(frozen=True)
class CloudPanel:
    """The cloud and the quotes of an aspect's praise, or of its complaints."""

    count: int
    cloud: list[clouds.Placed]
    quotes: list[Quote]


def _cloud_panels(summary: Summary) -> list[tuple[str, list[CloudPanel]]]:
    """Returns the title, praise and complaints of each of the most mentioned aspects."""
    findings, opinions, found = summary.findings, summary.of_aspects, []
    mentions = (~np.isnan(findings.value[summary.rows])).sum(0)
    for k in np.argsort(-mentions, kind="stable")[: style.FEW].tolist():
        if mentions[k] >= min(FEWEST_TO_JUDGE, mentions.max()) > 0:
            sides = (
                rankings.RankedItem(side, k) for side in (opinions.praise, opinions.complaints)
            )
            panels = [
                CloudPanel(side.count, clouds.layout(clouds.scores_of(words)), side.quotes(2))
                for side, words in zip(sides, summary.opinion_words(k), strict=True)
            ]
            found.append((style.title(findings.names[k]), panels))
    return found


def _rest(summary: Summary) -> list[Quote]:
    """Returns a random few of the complaints that no problem covers.

    Each gives a reason, and comes from a review that is not rated above the mean.
    """
    if summary.topics is None:
        return []
    rest = summary.topics.rest(summary.rows & ~summary.problems.contradicted)
    stated = rest[(rest.kind == PROBLEM) & (rest.end - rest.start).isin(rankings.QUOTABLE_LENGTHS)]
    drawn = stated.sample(min(len(stated), 3 * REST_QUOTES), random_state=0)
    found = quotes.of_passages(summary.reviews, drawn)
    return quotes.distinct(map(found.at, range(len(drawn))), REST_QUOTES)


def render(summary: Summary) -> str:
    """Returns the report as HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["commas"] = "{:,}".format
    environment.globals.update(style=style, wording=wording, narrative=narrative, caveats=caveats)
    environment.globals.update(with_quotes=rankings.with_quotes, zip=zip)
    periods = summary.periods
    plots = [_plot(periods, at) for at in range(len(periods.measures))] if periods else []
    return environment.get_template("report.html").render(
        summary=summary,
        filters=mask(str(summary.scope.filter)),
        today=date.today(),
        plots=list(filter(None, plots)),
        rest=_rest(summary),
        panels=_cloud_panels(summary),
        notes=[*summary.notes, trust.about_intervals(summary.scores)],
        font=base64.b64encode(Path(clouds.FONT).read_bytes()).decode(),
        cloud_box=f"0 0 {clouds.WIDTH} {clouds.HEIGHT}",
        plot_size=(PLOT_WIDTH, PLOT_HEIGHT),
    )
