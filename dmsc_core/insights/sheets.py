"""A summary as data frames: what `dmsc summary` writes, and the workbook's sheets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dmsc_core.insights import caveats, groups, measures, narrative, tables, wording
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.costs import RatingDriver
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.mentions import TOPIC
from dmsc_core.insights.rankings import RankedItem, with_quotes
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.results.tables import our_name
from dmsc_core.results.writers import EXCEL_CELL, workbook_bytes
from dmsc_core.schema import Array
from dmsc_core.text.masking import mask
from dmsc_core.topics.catalogue import OTHER, PRAISE, PROBLEM, REQUEST

COLUMNS = ["aspect", "reviews", "mentions", "complaints", "praise", "mean", "low", "high", "source"]
COUNTS = ["mentions", "complaints", "praise"]
DIGITS = 5
KIND_NAMES = {PROBLEM: "complaint", REQUEST: "request", PRAISE: "praise", OTHER: "other"}
"""What the workbook calls each kind of topic."""


def _figures(found: list[Estimate], *names: str) -> dict[str, Array]:
    """Returns the means, the ends of their intervals and their counts, under these names."""
    fields = ("mean", "low", "high", "count")
    return {
        name: np.array([getattr(one, field) for one in found])
        for name, field in zip(names, fields, strict=False)
    }


def _split(summary: Summary, size: str | None, column: str | None) -> tuple[Groups, dict[str, Any]]:
    """Returns the groups, and the columns that name them."""
    reviews, split, keys = summary.reviews, summary.whole, dict[str, Any]()
    if size:
        split = groups.by_period(reviews, size, summary.rows)
        keys[size] = pd.PeriodIndex(split.periods).astype("str")
    if column:
        own = groups.by_segment(reviews, column, summary.rows, None)
        split, outer, inner = groups.crossed(reviews, split, own)
        keys = {name: values[outer] for name, values in keys.items()}
        keys[column] = pd.Index(own.names)[inner]
    return split, keys


def aspect_table(
    summary: Summary, size: str | None = None, column: str | None = None
) -> pd.DataFrame:
    """Returns a row for each aspect, in each period of this size and group of this column."""
    findings, (split, keys) = summary.findings, _split(summary, size, column)
    shared = {"reviews": split.count(), "read": split.count(findings.read)}
    for lead in measures.headline(summary.reviews):
        names = (lead.name + ending for ending in ("", "_low", "_high", "_rated"))
        shared |= _figures(lead.means(split), *names)
    parts = []
    for score in summary.scores:
        subject, source, k = score.subject, score.subject.measure.source, score.subject.k
        means = subject.measure.means(split)
        own: dict[str, Any] = dict.fromkeys(COUNTS, np.nan)
        if k is not None and subject.text and score.text:
            said = subject.text.means(split) if keys else [score.text.mean]
            masks = subject.text.known, findings.complaints.hits[:, k], findings.praise.hits[:, k]
            own = dict(zip(COUNTS, map(split.count, masks), strict=True))
            if score.own:
                own |= _figures(said, "text_mean")
            elif not keys:
                means, source = said, score.text.source
        own |= _figures(means, "mean", "low", "high", "rated")
        parts.append(pd.DataFrame({"aspect": subject.name, "source": source} | own | shared))
    table = pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame()
    table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, "rated", *shared, *table])))
    for name, values in reversed(keys.items()):
        table.insert(0, "group" if name in table else name, values[table.index.astype(int)])
    return table.astype(dict.fromkeys(COUNTS, "Int64")).round(DIGITS).reset_index(drop=True)


def _titled(summary: Summary, size: str | None, column: str | None) -> pd.DataFrame:
    """Returns `aspect_table`, with the title that the pages give each aspect beside its name."""
    table = aspect_table(summary, size, column)
    titles = table.aspect.map({subject.name: subject.title for subject in summary.subjects})
    table.insert(list(table).index("aspect") + 1, our_name("aspect_title", table.columns), titles)
    return table


def _headline(summary: Summary) -> pd.DataFrame:
    names = {"figure": [measure.title for measure in summary.headline]}
    table = pd.DataFrame(names | _figures(summary.figures, "value", "low", "high", "reviews"))
    return table.assign(source=[measure.source for measure in summary.headline])


def _cost(cost: Estimate | None) -> dict[str, Any]:
    return {"cost": cost.mean, "cost_low": cost.low, "cost_high": cost.high} if cost else {}


def _ranked(items: Sequence[RankedItem], kind: str) -> list[dict[str, Any]]:
    """Returns a row for each item. A sample's counts are scaled up, beside what it held."""
    rows = []
    for item, quotes in with_quotes(items, 1):
        ranking = item.ranking
        row: dict[str, Any] = {
            "polarity": KIND_NAMES[kind],
            ranking.mentions.kind: item.title,
            "reviews": item.count,
        }
        if ranking.mentions.kind == TOPIC:
            low, high = item.estimate.low, item.estimate.high
            row |= {"reviews_low": low, "reviews_high": high, "aspect": item.parent}
            row["answers_checked"] = item.estimate.answers
        row |= {
            "of": round(ranking.read * ranking.scale),
            "share": item.share,
            "trend": "new" if item.is_new else wording.movement(item.change),
        }
        if ranking.scale > 1:
            row |= {"in_sample": item.hits, "sample": ranking.read}
        row |= _cost(item.cost)
        rows.append(row | {"quote": style.readable(quotes[0].text) if quotes else ""})
    return rows


def _changes(comparison: Comparison) -> list[dict[str, Any]]:
    named = [(c.measure.title, c) for c in (*comparison.headline, *comparison.aspects)]
    for shift in comparison.by_aspect:
        named.append((f"Complaints: {shift.title}", shift.change))
        named += [(f"Complaints: {shift.title} › {t.title}", t.change) for t in shift.topics]
    parts = {shift.change: shift.part for shift in comparison.movers}
    named += [(f"{c.measure.title}: {name}", c) for name, c in comparison.by_group.items()]
    return [
        {
            "figure": name,
            "source": change.measure.source,
            "this": comparison.after.name,
            "value": change.after.mean,
            "reviews": change.after.count,
            "against": comparison.before.name,
            "its_value": change.before.mean,
            "its_reviews": change.before.count,
            "gap": change.gap.size,
            "low": change.gap.low if change.gap.judged else np.nan,
            "high": change.gap.high if change.gap.judged else np.nan,
            "beyond_chance": change.gap.differs,
            "part_of_outcome_gap": parts.get(change),
        }
        for name, change in named
    ]


def _rating_driver(driver: RatingDriver) -> dict[str, Any]:
    row: dict[str, Any] = {"rating": driver.measure.title, "reviews": driver.count}
    row |= {"correlation": driver.correlation, "share_low": driver.low_share}
    return row | _cost(driver.gain)


def _rivals(rivals: Rivals) -> pd.DataFrame:
    """Returns a row for each figure, with a column for us, all the rest and each competitor."""
    rows = [
        (heading or "Overall", row.title, *(c.estimate and c.estimate.mean for c in row.cells))
        for heading, own in tables.of_rivals(rivals).sections.items()
        for row in own
    ]
    names = [side.name for side in rivals.sides]
    columns = [our_name("section", pd.Index(names)), our_name("figure", pd.Index(names)), *names]
    return pd.DataFrame(rows, columns=columns)


def extra_columns(summary: Summary) -> list[str]:
    """Returns the input columns that no figure needs, such as names and ids."""
    roles, scope = summary.reviews.columns, summary.scope
    needed = {*roles.text, *roles.aspects, roles.overall, roles.recommend, roles.nps, roles.date}
    needed |= {*roles.segments, scope.segment, *scope.filter.segments}
    return [name for name in summary.reviews.table if name not in needed]


def _input_columns(summary: Summary, all_columns: bool) -> pd.DataFrame:
    """Returns the columns behind the figures, or all of them, typed and with the text masked."""
    reviews, roles = summary.reviews, summary.reviews.columns

    def typed(cells: pd.Series) -> pd.Series:
        if cells.name in roles.text:
            cells = cells.astype("str").map(mask, na_action="ignore").astype("str")
        if not pd.api.types.is_string_dtype(cells):
            return cells
        given = cells[cells.notna() & (cells != "")]
        plain = given.str.fullmatch(r"-?(0|[1-9]\d{0,11})(\.\d+)?").all()  # 007 is a code
        if plain and cells.name not in (roles.id, *roles.text):
            return pd.to_numeric(given).reindex(cells.index)
        return cells.where(~(cells.str.len() > EXCEL_CELL), cells.str[: EXCEL_CELL - 1] + "…")

    table = reviews.table if all_columns else reviews.table.drop(columns=extra_columns(summary))
    as_read = {name: ratings.values for name, ratings in reviews.ratings.items()}
    if roles.overall and reviews.overall:
        as_read[roles.overall] = reviews.overall.values
    if roles.date and reviews.dates is not None:
        as_read[roles.date] = reviews.dates
    return pd.DataFrame(
        {name: typed(cells) for name, cells in table[summary.rows].items()}
        | {name: values[summary.rows] for name, values in as_read.items()}
    )


def _reviews(summary: Summary, all_columns: bool) -> pd.DataFrame:
    """Returns a row for each review, with the columns that add up to the other sheets' figures."""
    reviews, findings = summary.reviews, summary.findings
    ours: dict[str, Any] = {"row": np.arange(len(reviews)), "status": reviews.status}
    ours["language"] = reviews.language
    for k, name in enumerate(findings.names):
        ours[f"mean_{name}"] = findings.value[:, k]
        for verb, side in (("complains", findings.complaints), ("praises", findings.praise)):
            ours[f"{verb}_{name}"] = np.where(findings.read, side.hits[:, k], np.nan)
    listed = {f"{KIND_NAMES[kind]}_topics": own for kind, own in summary.by_kind.items()}
    listed |= {"complaint_aspects": summary.aspect_complaints} if listed else {}
    for name, ranking in listed.items():
        titles = np.array(ranking.mentions.titles, dtype=object)
        ours[name] = [" | ".join(titles[own]) for own in ranking.mentions.hits]
    table = _input_columns(summary, all_columns)
    added = pd.DataFrame({our_name(name, table.columns): cells for name, cells in ours.items()})
    return pd.concat([table, added[summary.rows].round(DIGITS)], axis=1)


def workbook(
    summary: Summary, size: str | None = None, column: str | None = None, all_columns: bool = False
) -> bytes:
    """Returns the workbook, whose first sheet is `aspect_table` by `size` and `column`.

    Its reviews have their text masked, and only the columns behind a figure unless `all_columns`.
    """
    reviews = _reviews(summary, all_columns)
    compared = list(dict.fromkeys(filter(None, [*summary.changes, summary.change, summary.pair])))
    found = [row for kind, own in summary.by_kind.items() for row in _ranked(own.commonest, kind)]
    notes = [summary.name, mask(str(summary.scope.filter)), *caveats.of(summary), *summary.notes]
    notes += [wording.ABOUT_COUNTS, wording.coverage(summary.topic_view)] if found else []
    told = [narrative.what_to_fix(summary), narrative.how_we_compare(summary)]
    told += [narrative.compared(one) for one in compared]
    notes += [sentence for finding in told if finding for sentence in finding.sentences]
    notes.append(caveats.missing(summary))
    figures = {
        "Summary": _titled(summary, size, column),
        "Headline": _headline(summary),
        "Topics": pd.DataFrame(found or {"topic": [], "reviews": []}),
    }
    for at, ranking in enumerate(summary.priorities):
        name = f"What to fix, by {ranking.mentions.kind}" if at else "What to fix first"
        figures[name] = pd.DataFrame(_ranked(ranking.costliest, PROBLEM))
    figures["Own ratings"] = pd.DataFrame(list(map(_rating_driver, summary.rating_drivers)))
    if rivals := summary.rivals:
        figures["How we compare"] = _rivals(rivals)
        compared += rivals.comparisons
    figures["Comparisons"] = pd.DataFrame([row for one in compared for row in _changes(one)])
    if summary.periods and not size:
        figures["By period"] = _titled(summary, summary.size, None)
    if summary.segments and not column:
        figures["By segment"] = _titled(summary, None, summary.segment)
    sheets = {name: table.round(DIGITS) for name, table in figures.items() if len(table.columns)}
    notes_sheet = pd.DataFrame({"note": list(filter(None, notes))})
    return workbook_bytes(sheets | {"Reviews": reviews, "Notes": notes_sheet})
