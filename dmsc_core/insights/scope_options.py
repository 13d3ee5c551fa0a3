"""Parses the filters, splits and comparisons of the command line and the API into a scope."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import groups, measures
from dmsc_core.insights.scope import DateRange, Filter, Scope, span
from dmsc_core.schema import LANGUAGE, Reviews

Several = Sequence[str] | str | None


def _each(given: Several) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given or ()))


def _days(typed: str) -> DateRange:
    ends = [end.strip() for end in typed.split("..")]
    try:
        if len(ends) > 2 or not all(re.fullmatch(r"\d{4}(-?[Qq]\d|(-\d\d){0,2})", e) for e in ends):
            raise ValueError
        days = DateRange.of(pd.Period(ends[0]), pd.Period(ends[-1]))
    except ValueError:
        raise InputError(
            f"'{typed}' is not a period. Write 2024, 2024-Q2, 2024-03 or 2024-03-31, "
            "or two of those with .. between."
        ) from None
    if days.first > days.last:
        raise InputError(f"The period '{typed}' ends before it starts. Swap its two ends.")
    return days


def _column(reviews: Reviews, name: str) -> str:
    known = list(dict.fromkeys([*reviews.table.columns, LANGUAGE]))
    if name not in known:
        raise InputError(f"There is no column '{name}'. The columns are {', '.join(known)}.")
    return name


def _group(reviews: Reviews, typed: str) -> tuple[str, str]:
    column, equals, name = (part.strip() for part in typed.partition("="))
    if not equals:
        raise InputError(f"Write a group as COLUMN=VALUE, such as cabin=Economy, not '{typed}'.")
    names = groups.segment(reviews, _column(reviews, column)).categories.tolist()
    renamed = groups.renamed_values(reviews, column)
    name = {value.lower(): shown for value, shown in renamed.items()}.get(name.lower(), name)
    if name not in names:
        raise InputError(f"No review has '{name}' in '{column}'. It has {', '.join(names[:12])}.")
    return column, name


def _comparing(reviews: Reviews, scope: Scope, typed: Sequence[str]) -> Scope:
    if len(typed) == 2 and not any("=" in side for side in typed):
        earlier, later = sorted(map(_days, typed), key=lambda days: days.first)
        if earlier.last >= later.first:
            raise InputError(f"{earlier} and {later} overlap. Compare two separate periods.")
        for days in (earlier, later):
            if not replace(scope.own_filter, days=days).rows(reviews).any():
                raise InputError(f"There is no review from {days} to compare. Choose another.")
        return replace(scope, periods=(earlier, later))
    columns, names = zip(*(_group(reviews, side) for side in typed), strict=True)
    if len(typed) != 2 or len({*columns, scope.segment or columns[0]}) > 1 or names[0] == names[1]:
        raise InputError(
            "Compare two periods, such as 2023 and 2024, or two groups of the one column that the "
            "reviews are split by, such as cabin=Economy and cabin=Business."
        )
    return replace(scope, segment=columns[0], pair=(names[0], names[1]))


def _since(reviews: Reviews, scope: Scope, typed: str) -> Scope:
    """Returns the scope that sets the reviews from a period on against all those before it."""
    first, rows = _days(typed).first, scope.own_filter.rows(reviews)
    _days(typed).rows(reviews)  # says so if there are no dates
    whole = span(reviews, rows)
    if whole is None or not whole.first < first <= whole.last:
        raise InputError(
            f"The reviews are from {whole or 'no known date'}, so there are none on one side of "
            f"{typed}. Choose a period that starts between those dates."
        )
    whole = DateRange.of(*whole.periods("year" if f"{first:%m%d}" == "0101" else "month"))
    earlier = DateRange(whole.first, first - timedelta(days=1))
    return replace(scope, periods=(earlier, DateRange(first, whole.last)))


def _outcome(reviews: Reviews, typed: str) -> str:
    known = [measure.name for measure in measures.headline(reviews)]
    if typed not in measures.TITLES:
        raise InputError(f"The outcome is one of {', '.join(measures.TITLES)}, not '{typed}'.")
    if typed not in known:
        other = f", or choose {' or '.join(known)}" * bool(known)
        raise InputError(
            f"No column gives the outcome '{typed}'. Name its column with --{typed}{other}."
        )
    return typed


def _split_by(reviews: Reviews, scope: Scope, by: Sequence[str]) -> Scope:
    for name in by:
        if name in groups.sizes_of(reviews):
            scope = replace(scope, size=name)
        elif name in groups.SIZES and name not in reviews.table:
            raise InputError(
                f"No date column tells one {name} from the next. "
                "Choose a longer period, or name the column with --date."
            )
        else:
            scope = replace(scope, segment=_column(reviews, name))
    if len(by) > bool(scope.size) + bool(scope.segment):
        raise InputError("Split by one period and one column at most, such as year and cabin.")
    return scope


@dataclass(frozen=True)
class ScopeOptions:
    """A scope as it was typed. `dmsc_core.summary` and `report` describe each field."""

    by: Several = None
    period: str | None = None
    where: Several = None
    search: str = ""
    compare: Several = None
    since: str | None = None
    outcome: str | None = None
    ours: str | None = None

    def scope(self, reviews: Reviews) -> Scope:
        segments: dict[str, list[str]] = {}
        for column, name in (_group(reviews, typed) for typed in _each(self.where)):
            segments.setdefault(column, []).append(name)
        days = _days(str(self.period)) if self.period else None
        chosen = Filter(self.search.strip(), segments, days)
        if chosen != Filter() and not chosen.rows(reviews).any():
            raise InputError(f"No review passes the filters ({chosen}). Widen them.")
        outcome = _outcome(reviews, self.outcome) if self.outcome else None
        ours = _group(reviews, self.ours) if self.ours else None
        if (
            ours
            and not (chosen.rows(reviews) & (groups.segment(reviews, ours[0]) == ours[1])).any()
        ):
            raise InputError(f"No review of {ours[1]} passes the filters ({chosen}). Widen them.")
        scope = _split_by(reviews, Scope(chosen, outcome=outcome, ours=ours), _each(self.by))
        scope = _since(reviews, scope, str(self.since)) if self.since else scope
        compared = _comparing(reviews, scope, _each(self.compare)) if self.compare else scope
        if self.since and compared.periods != scope.periods:
            raise InputError("--since and --compare both choose the periods. Give only one.")
        return compared
