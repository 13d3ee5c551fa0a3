"""A table's rating columns, read together."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dmsc_core.intake.changes import stretch_with
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.ratings import ENOUGH, read_ratings, ten_point_days
from dmsc_core.schema import Array, Columns, Ratings, Scale

_YES_OR_NO, _NPS = Scale(0, 1), Scale(0, 10)


@dataclass(eq=False)
class Rated:
    """`ratings` has the aspects and the overall rating. The rest is as in `Reviews`."""

    ratings: dict[str, Ratings] = field(default_factory=dict)
    recommend: Ratings | None = None
    nps: Ratings | None = None
    rescaled: bool = False
    caveats: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_rated(
    frame: pd.DataFrame, columns: Columns, options: ReadOptions, dates: Array | None
) -> Rated:
    rated = Rated()

    def read(name: str, maybe_binary: bool) -> None:
        given = options.scales.get(name)
        scale = given or (_NPS if name == columns.nps else None)
        ten = None if dates is None or scale == _NPS else ten_point_days(frame[name], dates)
        joins = given is None if options.rescale is None else options.rescale
        rated.ratings[name], found = read_ratings(
            frame[name], scale, maybe_binary=maybe_binary, ten=ten if joins else None
        )
        if ten:
            caveat = f"'{name}' is out of 10 {ten.when}, and otherwise out of 5"
            if joins:
                caveat += f"; both were put on {rated.ratings[name].scale}."
                advice = "To read the numbers as written, use --no-rescale."
            else:
                caveat += ", so the two periods cannot be compared."
                advice = "To read both, use --rescale."
            rated.rescaled |= joins
            rated.caveats.append(caveat)
            rated.warnings.append(f"{caveat} {advice}")
        rated.warnings += found

    def answers(name: str, scale: Scale) -> Ratings:
        values, found = read_ratings(frame[name], scale)
        rated.warnings += [] if name in rated.ratings else found
        return values

    for name in columns.aspects:
        read(name, maybe_binary=options.aspects is not None or len(frame) >= ENOUGH)
    if columns.overall and columns.overall not in rated.ratings:
        # On its own, an overall of 1s and 2s is more often an export of the worst reviews.
        read(columns.overall, maybe_binary={r.scale.size for r in rated.ratings.values()} == {2})
    if columns.nps:
        rated.nps = answers(columns.nps, _NPS)
    if columns.recommend:
        rated.recommend = answers(columns.recommend, _YES_OR_NO)
        if dates is not None and columns.overall and columns.overall != columns.recommend:
            _drop_unasked(rated, rated.recommend.values, columns, dates)
    return rated


def _drop_unasked(rated: Rated, answers: Array, columns: Columns, dates: Array) -> None:
    """A time when not even the best reviews recommend is one when nobody was asked."""
    pleased = rated.ratings[columns.overall or ""].position > 0.7
    if asked := stretch_with(answers == 1, pleased & ~np.isnan(answers), dates):
        answers[~asked.rows & ~np.isnat(dates)] = np.nan
        rated.caveats.append(
            f"'{columns.recommend}' counts only {asked.when}: at other times it is no for even "
            "the best reviews, as if the question was not asked."
        )
        rated.warnings.append(rated.caveats[-1])
