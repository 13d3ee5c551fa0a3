"""The tables that set sides or groups beside each other, as the page and the report show them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from dmsc_core.insights import caveats, wording
from dmsc_core.insights.breakdown import Breakdown, Coverage
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Estimate, Gap
from dmsc_core.insights.measures import FILE, Change, Measure
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.shifts import Shift
from dmsc_core.results import style
from dmsc_core.results.style import FEW
from dmsc_core.schema import Mask

MOST_MOVERS, TOPICS_AN_ASPECT = 5, 2
ABOUT_THIN = f"Grey italics have under {FEWEST_TO_JUDGE} reviews, too few to judge."
Subsets = Mapping[str, Mask]
"""Sets of reviews, by name."""


@dataclass(frozen=True)
class Cell:
    """A figure of the reviews named `within`. Beyond chance, `tone` is 1 if good and -1 if bad."""

    text: str
    measure: Measure
    within: str
    estimate: Estimate | None = None
    tone: int = 0

    @property
    def is_thin(self) -> bool:
        return self.estimate is not None and self.estimate.count < FEWEST_TO_JUDGE


@dataclass(frozen=True)
class Row:
    """A row of cells. A complaint has its `shift`, and a topic under its aspect is `indented`."""

    title: str
    cells: list[Cell]
    note: str = ""
    shift: Shift | None = None
    indented: bool = False


@dataclass(frozen=True)
class Table:
    """Columns, each a name and a note, and the rows under each heading.

    `subsets` gives the reviews that each cell is `within`.
    """

    columns: list[tuple[str, str]]
    sections: dict[str, list[Row]]
    legend: str
    coverage: Coverage
    subsets: Subsets


def _tone(measure: Measure, gap: Gap) -> int:
    return gap.differs * (1 if gap.size * measure.polarity > 0 else -1)


def _figure(measure: Measure, found: Estimate, within: str, mark: str = "", tone: int = 0) -> Cell:
    return Cell(f"{measure.figure(found.mean)} {mark}".strip(), measure, within, found, tone)


def _notable(shifts: Sequence[Shift], comparisons: Sequence[Comparison]) -> list[Shift]:
    """Returns the shifts beyond chance, here or in other `comparisons`, and then the commonest."""

    def order(shift: Shift) -> tuple[bool, bool, float]:
        differs = any(one.change_of(shift.mentions, shift.k).gap.differs for one in comparisons)
        return not shift.has_news, not differs, -shift.change.after.mean

    return sorted(shifts, key=order)


def _sections(
    comparisons: Sequence[Comparison],
    ratings: Sequence[Change],
    shifts: Mapping[Shift, Sequence[Shift]],
    cells: Callable[..., list[Cell]],
) -> dict[str, list[Row]]:
    """Returns the rows of the headline figures, some aspects' ratings and some complaints.

    Args:
        ratings, shifts: Those of the first comparison. Each shift has the topics to show under it.
        cells: Given a figure's change in each comparison, returns the cells of its row.
    """

    def figure(*changes: Change) -> Row:
        measure = changes[0].measure
        note = f"from {wording.SOURCES[measure.source]}" * (measure.source != FILE)
        return Row(measure.title, cells(*changes), note)

    def complaint(shift: Shift, indented: bool) -> Row:
        changes = (one.change_of(shift.mentions, shift.k) for one in comparisons)
        return Row(shift.title, cells(*changes), shift=shift, indented=indented)

    aspects = zip(*(one.aspects for one in comparisons), strict=True)
    return {
        "": list(map(figure, *(one.headline for one in comparisons))),
        "Rating of": [figure(*changes) for changes in aspects if changes[0] in ratings],
        "Share who complain of": [
            complaint(one, one is not shift)
            for shift, topics in shifts.items()
            for one in (shift, *topics[:TOPICS_AN_ASPECT])
        ],
    }


def of_comparison(comparison: Comparison, *, only_news: bool = False) -> Table:
    """Returns both sides' figures and their gaps: all, or only those that differ beyond chance."""
    before, after = comparison.before, comparison.after

    def cells(change: Change, group: str = "") -> list[Cell]:
        measure, gap, within = change.measure, change.gap, group + after.name
        earlier = _figure(measure, change.before, group + before.name)
        return [
            *comparison.in_order(earlier, _figure(measure, change.after, within)),
            Cell(wording.table_gap(measure, gap), measure, within, tone=_tone(measure, gap)),
            Cell(wording.gap_interval(measure, gap), measure, within),
        ]

    if only_news:
        ratings = [c for c in comparison.aspects if c.gap.differs and c.measure.source == FILE]
        complaints, by_group = comparison.movers[:MOST_MOVERS], {}
    else:
        ratings = [c for c in comparison.aspects if c.before.count + c.after.count]
        complaints, by_group = _notable(comparison.by_aspect, ())[:FEW], comparison.by_group
    shifts = {shift: shift.topics if shift.has_news else () for shift in complaints}
    sections = _sections([comparison], ratings, shifts, cells)
    subsets = {side.name: side.rows for side in (before, after)}
    for name, change in by_group.items():
        if len(by_group) <= FEW or change.gap.judged:
            heading = f"{change.measure.title} by {style.title(str(comparison.segment)).lower()}"
            sections.setdefault(heading, []).append(Row(name, cells(change, f"{name}, ")))
            for side in (before, after):
                subsets[f"{name}, {side.name}"] = side.rows & comparison.split.rows(name)
    columns = [side.column for side in comparison.in_order(before, after)]
    columns += [("Gap", ""), ("95% interval", "")]
    legend = f"{wording.ABOUT_ARROWS} {caveats.by_side(comparison.coverage)}"
    return Table(columns, sections, legend, comparison.coverage, subsets)


def of_rivals(rivals: Rivals) -> Table:
    """Returns our figures beside those of all the rest, and of each competitor."""
    rest = rivals.rest

    def cells(*changes: Change) -> list[Cell]:
        measure = changes[0].measure
        return [_figure(measure, changes[0].after, rivals.ours)] + [
            _figure(measure, c.before, side.name, wording.arrow(c.gap, -1), _tone(measure, c.gap))
            for side, c in zip(rivals.sides[1:], changes, strict=True)
        ]

    judged = [change for change in rest.aspects if change.gap.judged]
    ratings = [change for change in judged if change.measure.source == FILE] or judged
    aspects = _notable(rest.by_aspect, rivals.each)[: max(FEW, len(rest.movers))]
    shifts = {shift: _notable(shift.topics, rivals.each) for shift in aspects}
    return Table(
        [side.column for side in rivals.sides],
        _sections(rivals.comparisons, ratings, shifts, cells),
        "▲ and ▼ mark a figure that is above or below yours beyond chance. "
        "Blue is where you lead, and orange where you lag.",
        rest.coverage,
        {side.name: side.rows for side in rivals.sides},
    )


def of_groups(breakdown: Breakdown, most: int | None = None) -> Table:
    """Returns a row for each group, or for the `most` notable, and a column for each figure."""
    names, coverage = breakdown.groups.names, breakdown.coverage
    shown = breakdown.notable_groups(most) if most else range(len(names))
    measures = {at: breakdown.measures[at] for at in breakdown.notable_measures(shown, FEW)}

    def cell(at: int, group: int) -> Cell:
        mean, gap = breakdown.means[at][group], breakdown.gaps[at][group]
        tone = _tone(measures[at], gap)
        return _figure(measures[at], mean, names[group], wording.arrow(gap), tone)

    def row(group: int) -> Row:
        size = style.count(coverage.reviews[group], "review")
        unread = f", {style.percent(coverage.shares[group])} left out"
        note = size + unread * bool(coverage.left_out[group])
        return Row(names[group], [cell(at, group) for at in measures], note)

    return Table(
        [(measure.title, f"({measure.source})") for measure in measures.values()],
        {"": list(map(row, shown))},
        f"▲ and ▼ mark a group that differs from the others beyond chance. {ABOUT_THIN}",
        coverage,
        {name: breakdown.groups.rows(name) for name in names},
    )
