"""The report: one HTML file with no script and nothing to fetch. Its first page is the brief."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

import jinja2
import numpy as np
from rich.cells import cell_len

from dmsc_core.insights import caveats, narrative, quotes, rankings, tables, wording
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.intervals import FEWEST_TO_PLOT
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords.clouds import FONT
from dmsc_core.results import style
from dmsc_core.topics.catalogue import PROBLEM

PLOT_WIDTH, PLOT_HEIGHT = 200, 60
LABEL_SIZE = 9
FEWEST_POINTS, REST_QUOTES = 3, 5


@dataclass(frozen=True)
class Plot:
    """A small chart: SVG points for the line and its band, and the ends of both axes."""

    measure: Measure
    line: str
    band: str
    first: str
    last: str
    low: float
    high: float


def _plot(periods: Breakdown, at: int) -> Plot | None:
    found = periods.means[at]
    shown = [n for n, one in enumerate(found) if one.count >= FEWEST_TO_PLOT and one.low == one.low]
    if len(shown) < FEWEST_POINTS or periods.groups.periods is None:
        return None
    steps = periods.groups.periods.asi8[shown]
    x = (steps - steps[0]) / (steps[-1] - steps[0]) * PLOT_WIDTH
    values = np.array([(found[n].mean, found[n].high, found[n].low) for n in shown]).T
    y = (values.max() - values) / max(np.ptp(values), 1e-9) * PLOT_HEIGHT
    line, top, bottom = ([f"{a:.1f},{b:.1f}" for a, b in zip(x, own, strict=True)] for own in y)
    return Plot(
        measure=periods.measures[at],
        line=" ".join(line),
        band=" ".join(top + bottom[::-1]),
        first=periods.groups.names[shown[0]],
        last=periods.groups.names[shown[-1]],
        low=values.min(),
        high=values.max(),
    )


def label_places(dots: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Returns a place for each dot's label: the nearest beside it that nothing else takes."""
    places: list[tuple[float, float]] = []
    for x, y in dots:
        taken = np.array([*dots, *places])
        near = ((x + side * LABEL_SIZE * step, y) for step in count(1) for side in (1, -1))
        places.append(next(at for at in near if abs(taken - at).max(1).min() > LABEL_SIZE - 1))
    return places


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


def render_slides(summary: Summary) -> bytes:
    """Returns the slides as a PowerPoint file. Nothing else pays for importing python-pptx."""
    from dmsc_core.insights import powerpoint

    return powerpoint.render(summary)


def render(summary: Summary) -> str:
    """Returns the report as HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(commas="{:,}".format, width=cell_len)
    environment.globals.update(style=style, wording=wording, narrative=narrative, caveats=caveats)
    environment.globals.update(with_quotes=rankings.with_quotes, tables=tables, zip=zip)
    environment.globals.update(label_places=label_places)
    periods = summary.periods
    plots = [_plot(periods, at) for at in range(len(summary.headline))] if periods else []
    return environment.get_template("report.html").render(
        summary=summary,
        today=date.today(),
        changed=narrative.what_changed(summary),
        fix=narrative.what_to_fix(summary),
        standing=narrative.how_we_compare(summary),
        differs=narrative.who_differs(summary),
        plots=list(filter(None, plots)),
        rest=_rest(summary),
        font=base64.b64encode(Path(FONT).read_bytes()).decode(),
        plot_size=(PLOT_WIDTH, PLOT_HEIGHT),
    )
