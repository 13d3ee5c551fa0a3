"""What a later export would add to a dataset's table, and change in it."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.intake import ReadOptions, limits, names, to_reviews
from dmsc_core.intake.cells import STRING, as_text, quoted
from dmsc_core.intake.texts import join_texts
from dmsc_core.schema import ENGLISH, Mask, Ratings, Reviews, Rows
from dmsc_core.workspace import identity, layouts


def _ratings(reviews: Reviews) -> dict[str, Ratings]:
    name, overall = reviews.columns.overall, reviews.overall
    return reviews.ratings | ({name: overall} if name and overall else {})


def version(reviews: Reviews, row: int) -> str:
    """A key for what a review says: its text and its ratings."""
    ratings = _ratings(reviews).values()
    said = [identity.plain(reviews.texts[row]), *(float(own.values[row]) for own in ratings)]
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Merge:
    """
    Attributes:
        saved: The dataset's reviews.
        fresh: The export's, under the dataset's column names; blank where it lacks one.
        columns: The name in the dataset of each of the export's columns.
        rows: For each of `fresh`, its row in `saved`, or `identity.NEW`.
        edited: Which of `fresh` have another text or rating than they had.
    """

    saved: Reviews
    fresh: Reviews
    columns: dict[str, str]
    rows: Rows
    edited: Mask

    @property
    def new(self) -> Mask:
        return np.asarray(self.rows == identity.NEW)

    @property
    def known(self) -> Mask:
        return ~self.new & ~self.edited

    @property
    def counts(self) -> tuple[int, int, int]:
        return int(self.new.sum()), int(self.known.sum()), int(self.edited.sum())

    @property
    def notes(self) -> list[str]:
        """How the export's columns differ, and what is wrong with its ratings and dates."""
        own, there = self.saved.columns, self.saved.table.columns
        notes = [
            f"'{theirs}' is taken as '{ours}'."
            for theirs, ours in self.columns.items()
            if theirs != ours and ours in there
        ]
        if added := [name for name in self.columns.values() if name not in there]:
            notes.append(f"The dataset gains {quoted(added)}.")
        read = [name for name in (own.overall, *own.aspects, own.date) if name]
        used = dict.fromkeys(filter(None, (*own.text, *read, own.id, *own.segments)))
        if absent := [name for name in used if name not in self.columns.values()]:
            notes.append(f"This file has no {quoted(absent)}, so its new reviews are blank there.")
        about = tuple(f"'{name}'" for name in read if name not in absent)
        return notes + [warning for warning in self.fresh.warnings if warning.startswith(about)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The dataset's rows where they were, and then the new ones."""
        limits.check_shape(len(self.saved) + int(self.new.sum()), len(self.fresh.table.columns))
        return pd.DataFrame({name: self._column(name) for name in self.fresh.table}, copy=False)

    def _column(self, name: str) -> pd.Series:
        """A review that was there takes the export's cell if it was edited, or had none."""
        old, new = _column_or_blank(self.saved.table, name), self.fresh.table[name]
        changed = np.flatnonzero(~self.new & (name in self.columns.values()))
        if name in self.saved.columns.text:
            changed = changed[self.edited[changed]]
            pairs = zip(
                as_text(old.iloc[self.rows[changed]]), as_text(new.iloc[changed]), strict=True
            )
            changed = changed[np.array([_reworded(*pair) for pair in pairs], dtype=bool)]
        else:
            wanted = self.edited[changed] | _blank(old)[self.rows[changed]]
            changed = changed[wanted & ~_blank(new)[changed]]
        if not len(changed) and not self.new.any():
            return old
        if old.dtype != new.dtype:
            old, new = as_text(old), as_text(new)
        order = np.append(np.arange(len(old)), len(old) + np.flatnonzero(self.new))
        order[self.rows[changed]] = len(old) + changed
        return pd.concat([old, new], ignore_index=True).iloc[order].reset_index(drop=True)

    @cached_property
    def changes(self) -> bool:
        return bool(not self.known.all() or not self.table.equals(self.saved.table))


def _column_or_blank(frame: pd.DataFrame, name: str) -> pd.Series:
    return frame[name] if name in frame else pd.Series("", index=frame.index, dtype=STRING)


def _blank(column: pd.Series) -> Mask:
    blank = column.isna() | (column == "") if column.dtype == STRING else column.isna()
    return blank.to_numpy()


def _reworded(old: str, new: str) -> bool:
    return old != new and identity.plain(old) != identity.plain(new)


def _differs(saved: Reviews, fresh: Reviews, rows: Rows) -> Mask:
    """A rating that either lacks is no edit."""
    flags, there = np.zeros(len(fresh), dtype=bool), np.flatnonzero(rows != identity.NEW)
    flags[there] = [_reworded(saved.texts[rows[at]], fresh.texts[at]) for at in there]
    for name, old in _ratings(saved).items():
        moved = np.abs(old.values[rows[there]] - _ratings(fresh)[name].values[there]) > 1e-6
        at = there[moved]  # the same cell can read otherwise in a file whose scale changes part-way
        was, now = as_text(saved.table[name].iloc[rows[at]]), as_text(fresh.table[name].iloc[at])
        flags[at[was.to_numpy() != now.to_numpy()]] = True
    return flags


def merge(
    saved: Reviews,
    options: ReadOptions,
    frame: pd.DataFrame,
    chosen: ReadOptions,
    earlier: Collection[tuple[int, str]] = (),
) -> Merge:
    """`options` read the dataset, and `chosen` names any of the export's columns by their role.

    `earlier` holds the rows and `version`s that edits replaced, so an older export undoes none.
    """
    columns = layouts.pair_columns(saved, frame, chosen)
    shared = list(columns.values())
    for name in frame:
        columns.setdefault(name, names.free_name(name, {*saved.table, *columns.values()}))
    frame = frame.rename(columns=columns)
    order = dict.fromkeys([*saved.table, *frame])
    frame = pd.DataFrame({name: _column_or_blank(frame, name) for name in order}, copy=False)
    fresh = to_reviews(frame, options, known=np.full(len(frame), ENGLISH, dtype=object))
    compared = saved
    if (text := [name for name in saved.columns.text if name in shared]) != [*saved.columns.text]:
        compared = replace(saved, texts=join_texts(saved.table, text))
    rows = identity.match(compared, fresh, shared)
    edited = _differs(compared, fresh, rows)
    for at in np.flatnonzero(edited).tolist():
        edited[at] = (rows[at], version(fresh, at)) not in earlier
    return Merge(saved, fresh, columns, rows, edited)
