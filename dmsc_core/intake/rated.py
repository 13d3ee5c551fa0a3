"""A table's rating columns, read together."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dmsc_core.intake import names
from dmsc_core.intake.cells import quoted
from dmsc_core.intake.change_points import stretch_with
from dmsc_core.intake.notes import Notes
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.ratings import ENOUGH, convert, numbers_in, read_ratings, ten_point_days
from dmsc_core.schema import Array, Columns, Origins, Ratings, Rows, Scale, Upload

YES_OR_NO, NPS = Scale(0, 1), Scale(0, 10)


@dataclass(eq=False)
class Rated:
    """The ratings of a table. `ratings` has the aspects and the overall rating, by column."""

    ratings: dict[str, Ratings] = field(default_factory=dict)
    recommend: Ratings | None = None
    nps: Ratings | None = None
    rescaled: bool = False
    notes: Notes = field(default_factory=Notes)


def read_rated(
    frame: pd.DataFrame,
    columns: Columns,
    options: ReadOptions,
    dates: Array | None,
    origins: Origins,
) -> Rated:
    """Read each upload's ratings on its own scale, and put each column on one."""
    reader = _RatingReader(frame, options, dates, origins)
    rated = reader.rated
    for name in columns.aspects:
        binary = options.aspects is not None or len(frame) >= ENOUGH
        rated.ratings[name] = reader.read(name, NPS if name == columns.nps else None, binary)
    if (overall := columns.overall) and overall not in rated.ratings:
        # On its own, an overall of 1s and 2s is more often an export of the worst reviews.
        binary = {ratings.scale.size for ratings in rated.ratings.values()} == {2}
        rated.ratings[overall] = reader.read(
            overall, NPS if overall == columns.nps else None, binary
        )
    for name in columns.aspects:
        if overall and name not in (overall, columns.nps, *options.scales):
            rated.ratings[name] = _without_skipped(rated.ratings[name], rated.ratings[overall])
    if columns.nps:
        rated.nps = reader.read_answers(columns.nps, NPS)
        if "nps" not in names.words(columns.nps) and not names.asks_recommendation(columns.nps):
            rated.notes.assume(
                f"'{columns.nps}' is taken as the 0-10 question of a net promoter score.",
                "To change that, use --nps.",
            )
    if columns.recommend:
        rated.recommend = reader.read_answers(columns.recommend, YES_OR_NO)
        if dates is not None and overall and overall != columns.recommend:
            _drop_unasked(rated, rated.recommend.values, columns, dates)
    reader.note_conversions()
    _note_zeros(rated, frame, columns)
    return rated


class _RatingReader:
    """Reads columns of one table into `rated`."""

    def __init__(
        self, frame: pd.DataFrame, options: ReadOptions, dates: Array | None, origins: Origins
    ) -> None:
        self.frame, self.options, self.dates, self.origins = frame, options, dates, origins
        self.rated = Rated()
        self.converted: dict[tuple[Scale, Scale], list[tuple[str, str]]] = defaultdict(list)

    def read(self, name: str, usual: Scale | None, maybe_binary: bool) -> Ratings:
        """Return a column on its given scale, or else on its first upload's."""
        scale = self.options.scales.get(name) or usual
        values, has_zero = np.full(len(self.frame), np.nan), False
        for upload, rows in self.origins.parts(name):
            part = self._read_part(name, upload, rows, upload.scales.get(name, scale), maybe_binary)
            if np.isnan(part.values).all():
                continue
            scale = scale or part.scale
            values[rows] = convert(part, scale)
            has_zero |= part.scale == Scale(0, scale.high)
            if part.scale.high != scale.high:
                self.converted[part.scale, scale].append((upload.name, name))
        scale = scale or part.scale
        return Ratings(values, Scale(0, scale.high) if has_zero else scale)

    def _read_part(
        self, name: str, upload: Upload, rows: Rows, scale: Scale | None, maybe_binary: bool
    ) -> Ratings:
        cells, is_first = self.frame[name].iloc[rows], upload is self.origins.uploads[0]
        dates = None if self.dates is None or scale == NPS else self.dates[rows]
        ten = None if dates is None else ten_point_days(cells, dates)
        rescale = self.options.rescale
        if rescale is None:
            rescale = name not in self.options.scales or not is_first
        ratings, notes = read_ratings(
            cells,
            scale,
            maybe_binary=maybe_binary,
            ten=ten if rescale else None,
            wordings=upload.wordings.get(name, ()),
        )
        if ten:
            change = f"'{name}' is out of 10 {ten.when}, and otherwise out of 5"
            if rescale:
                advice = "To read the numbers as written, use --no-rescale."
                notes.assume(f"{change}; both were put on {ratings.scale}.", advice)
            else:
                advice = "To read both, use --rescale."
                notes.assume(f"{change}, so the two periods cannot be compared.", advice)
            self.rated.rescaled |= rescale and is_first
        self.rated.notes.extend(notes, upload.name)
        return ratings

    def read_answers(self, name: str, scale: Scale) -> Ratings:
        """Return the answers to a question that has one scale in every file."""
        values = np.full(len(self.frame), np.nan)
        for upload, rows in self.origins.parts(name):
            part, notes = read_ratings(self.frame[name].iloc[rows], scale)
            if upload.scales.get(name, scale).high == scale.high:
                values[rows] = part.values
            if name not in self.rated.ratings:
                self.rated.notes.extend(notes, upload.name)
        return Ratings(values, scale)

    def note_conversions(self) -> None:
        for (own, common), places in self.converted.items():
            files, columns = (list(dict.fromkeys(side)) for side in zip(*places, strict=True))
            where = ", ".join(files) if len(files) <= 3 else f"{len(files)} files"
            self.rated.notes.assume(
                f"In {where}, the ratings in {quoted(columns)} are on {own}, "
                f"and were converted to {common}."
            )


def _without_skipped(aspect: Ratings, overall: Ratings) -> Ratings:
    """Take an aspect's zeros for skipped questions, if pleased reviewers gave them."""
    beside = overall.position[(aspect.values == 0) & ~np.isnan(overall.values)]
    if aspect.scale.high < 10 or overall.scale.low == 0 or not beside.size or beside.mean() < 0.5:
        return aspect
    values = np.where(aspect.values == 0, np.nan, aspect.values)
    return Ratings(values, Scale(1, aspect.scale.high))


def _note_zeros(rated: Rated, frame: pd.DataFrame, columns: Columns) -> None:
    """Say how a 0 was read, since it may be the lowest rating or none."""
    skipped, counted = [], []
    for name, ratings in rated.ratings.items():
        if ratings.scale.high > 1 and name != columns.nps:
            unrated = np.isnan(ratings.values[numbers_in(frame[name]) == 0])
            skipped += [name] * bool(unrated.any())
            counted += [name] * bool((~unrated).any())
    for found, reading in ((skipped, "not rated"), (counted, "the lowest rating")):
        if found:
            rated.notes.assume(
                f"A 0 in {quoted(found)} is taken as {reading}.",
                f"If it is not, use --scale {found[0]}=LOW-HIGH.",
            )


def _drop_unasked(rated: Rated, answers: Array, columns: Columns, dates: Array) -> None:
    """Blank the answers of a time when not even the best reviews recommend: nobody was asked."""
    pleased = rated.ratings[columns.overall or ""].position > 0.7
    if asked := stretch_with(answers == 1, pleased & ~np.isnan(answers), dates):
        answers[~asked.rows & ~np.isnat(dates)] = np.nan
        rated.notes.assume(
            f"'{columns.recommend}' counts only {asked.when}: at other times it is no for even "
            "the best reviews, as if the question was not asked."
        )
