"""What a later export would add to a dataset's table, and change in it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import (
    ReadOptions,
    Table,
    identity,
    limits,
    matching,
    names,
    to_reviews,
    uploads,
)
from dmsc_core.intake.cells import STRING, as_text, quoted
from dmsc_core.intake.multi_file import files_of
from dmsc_core.intake.texts import join_texts
from dmsc_core.intake.uploads import Answer, Answers, Question
from dmsc_core.schema import ENGLISH, Mask, Origins, Reviews, Rows
from dmsc_core.workspace import column_matching

_REPEATED = -2


class FormerVersion(NamedTuple):
    """What a review said before an edit. `key` is its `version` at the time."""

    row: int
    text: str
    key: str


def version(reviews: Reviews, row: int) -> str:
    """Return a key for what a review says: its text and its ratings."""
    ratings = reviews.rating_columns.values()
    said = [identity.plain(reviews.texts[row]), *(float(own.values[row]) for own in ratings)]
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Merge:
    """A later export, compared with a dataset.

    Attributes:
        saved: The dataset's reviews.
        fresh: The export's, under the dataset's column names; blank where it lacks one.
        columns: The name in the dataset of each of the export's columns.
        rows: For each of `fresh`, its row in `saved`; negative if it is new, or a repeat.
        edited: Which of `fresh` have another text or rating than they had.
        questions: What the user must answer before the export is added.
    """

    saved: Reviews
    fresh: Reviews
    columns: dict[str, str]
    rows: Rows
    edited: Mask
    questions: list[Question]

    @property
    def new(self) -> Mask:
        return np.asarray(self.rows == matching.NEW)

    @property
    def known(self) -> Mask:
        return (self.rows >= 0) & ~self.edited

    @property
    def counts(self) -> tuple[int, int, int]:
        return int(self.new.sum()), int(self.known.sum()), int(self.edited.sum())

    @property
    def notes(self) -> list[str]:
        """How the export's columns differ, and how its ratings and dates were read."""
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
        if repeats := int(self.fresh.repeat.sum()):
            notes.append(f"Rows that repeat another of these reviews are left out: {repeats:,}.")
        about = [f"'{name}'" for name in read if name not in absent]
        warnings = (w for w in self.fresh.warnings if w not in self.saved.warnings)
        return notes + [warning for warning in warnings if any(name in warning for name in about)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The dataset's rows where they were, and then the new ones."""
        limits.check_shape(len(self.saved) + int(self.new.sum()), len(self.fresh.table.columns))
        columns = {}
        for name, order in self._orders.items():
            old, new = _column_or_blank(self.saved.table, name), self.fresh.table[name]
            if order.max() >= len(old):
                both = [old, new] if old.dtype == new.dtype else [as_text(old), as_text(new)]
                old = pd.concat(both, ignore_index=True).iloc[order].reset_index(drop=True)
            columns[name] = old
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def origins(self) -> Origins:
        """Which upload each cell of `table` came from."""
        old, new = _origins(self.saved), _origins(self.fresh)
        cells = {
            name: np.append(
                old.cells.get(name, np.zeros(len(self.saved), np.int32)),
                new.cells[name] + len(old.uploads),
            )[order]
            for name, order in self._orders.items()
        }
        repeat = np.append(self.saved.repeat, np.zeros(self.new.sum(), dtype=bool))
        return Origins(old.uploads + new.uploads, pd.DataFrame(cells), repeat)

    @cached_property
    def _orders(self) -> dict[str, Rows]:
        """For each column of `table`, its cells' places among the dataset's and the export's."""
        size, orders = len(self.saved), {}
        for name in map(str, self.fresh.table):
            taken = self._taken(name)
            orders[name] = np.append(np.arange(size), size + np.flatnonzero(self.new))
            orders[name][self.rows[taken]] = size + taken
        return orders

    def _taken(self, name: str) -> Rows:
        """Return the known reviews that take the export's cell: if edited, or if they had none."""
        at = np.flatnonzero((self.rows >= 0) & (name in self.columns.values()))
        if name not in self.saved.columns.text:
            wanted = self.edited[at] | _blank(self.saved, name)[self.rows[at]]
            return at[wanted & ~_blank(self.fresh, name)[at]]
        at = at[self.edited[at]]
        old, new = self.saved.table[name].iloc[self.rows[at]], self.fresh.table[name].iloc[at]
        return at[np.array([*map(_reworded, as_text(old), as_text(new))], dtype=bool)]

    @cached_property
    def changes(self) -> bool:
        return bool(self.new.any() or self.edited.any() or not self.table.equals(self.saved.table))


def _origins(reviews: Reviews) -> Origins:
    return reviews.origins or Origins.of_one_file(reviews.table)


def _column_or_blank(frame: pd.DataFrame, name: str) -> pd.Series:
    return frame[name] if name in frame else pd.Series("", index=frame.index, dtype=STRING)


def _blank(reviews: Reviews, name: str) -> Mask:
    """Return which cells of a column say nothing. A date such as "6 days ago" is one."""
    if name == reviews.columns.date:
        return np.ones(len(reviews), bool) if reviews.dates is None else np.isnat(reviews.dates)
    if name in reviews.rating_columns:
        return np.asarray(np.isnan(reviews.rating_columns[name].values))
    column = _column_or_blank(reviews.table, name)
    return (column.isna() | (column == "") if column.dtype == STRING else column.isna()).to_numpy()


def _reworded(old: str, new: str) -> bool:
    return old != new and identity.plain(old) != identity.plain(new)


def _differs(saved: Reviews, fresh: Reviews, rows: Rows) -> Mask:
    """Return which of `fresh` have another text or rating. A rating that one lacks is no edit."""
    flags, there = np.zeros(len(fresh), dtype=bool), np.flatnonzero(rows >= 0)
    flags[there] = [_reworded(saved.texts[rows[at]], fresh.texts[at]) for at in there]
    every_upload = (*_origins(saved).uploads, *_origins(fresh).uploads)
    for name, old in saved.rating_columns.items():
        new = fresh.rating_columns[name]
        at = there[np.abs(old.values[rows[there]] - new.values[there]) > 1e-6]
        if not any(name in upload.scales for upload in every_upload):
            # The same cell can read otherwise in a file whose scale changes part-way.
            was, now = saved.table[name].iloc[rows[at]], fresh.table[name].iloc[at]
            at = at[as_text(was).to_numpy() != as_text(now).to_numpy()]
        flags[at] = True
    return flags


def _given_answers(
    saved: Reviews, columns: Mapping[str, str], chosen: ReadOptions
) -> dict[str, Answer]:
    """Return the date order and the scales that `chosen` gives, by the dataset's column names."""
    given: dict[str, Answer] = {}
    for name, scale in chosen.scales.items():
        if columns.get(name, name) not in saved.rating_columns:
            raise InputError(
                f"'{name}' is not one of the dataset's ratings. "
                f"Give --scale one of {quoted(list(saved.rating_columns))}."
            )
        given[columns.get(name, name)] = scale
    if saved.columns.date and chosen.day_first is not None:
        given[saved.columns.date] = chosen.day_first
    return given


def _match(
    saved: Reviews, fresh: Reviews, shared: Sequence[str], former: Sequence[FormerVersion]
) -> Rows:
    """Return each of `fresh`'s row in `saved`. A text from before an edit finds its review too."""
    old = identity.facts(saved, shared)[~saved.repeat]
    new = identity.facts(fresh, shared)[~fresh.repeat]
    current = {
        identity.plain(text): saved.texts[row]
        for row, text, _ in former
        if len(text) >= identity.UNCOMMON
    }
    rows = np.full(len(fresh), _REPEATED)
    rows[new.index] = matching.match(old, new)
    if current and (rows == matching.NEW).any():
        texts = (current.get(identity.plain(text), text) for text in new[identity.WRITTEN])
        again = matching.match(old, new.assign(**{identity.WRITTEN: list(texts)}))
        found = (rows[new.index] == matching.NEW) & ~np.isin(again, rows)
        rows[new.index[found]] = again[found]
    return rows


def merge(
    saved: Reviews,
    options: ReadOptions,
    table: Table,
    chosen: ReadOptions,
    answers: Answers | None = None,
    former: Sequence[FormerVersion] = (),
) -> Merge:
    """Read an export on its own terms, and compare it with a dataset that `options` read.

    `chosen` names any of the export's columns by their role, and may give its scales and its order
    of dates. With the `former` versions of edited reviews, an older export undoes no edit.
    """
    frame, files = table.frame, files_of(table)
    columns = column_matching.pair_columns(saved, frame, chosen)
    shared = list(columns.values())
    for name in frame:
        columns.setdefault(name, names.free_name(name, {*saved.table, *columns.values()}))
    frame = frame.rename(columns=columns).reset_index(drop=True)
    order = dict.fromkeys([*saved.table, *frame])
    frame = pd.DataFrame({name: _column_or_blank(frame, name) for name in order}, copy=False)

    given = _given_answers(saved, columns, chosen).items()
    settled = {(file, name): answer for file in range(len(files)) for name, answer in given}
    settled |= answers or {}
    headers = {ours: theirs for theirs, ours in columns.items()}
    origins, questions = uploads.settle(frame, files, saved, settled, headers)
    options = replace(options, day_first=saved.day_first)
    fresh = to_reviews(frame, options, np.full(len(frame), ENGLISH, dtype=object), origins)

    compared = saved
    if (text := [name for name in saved.columns.text if name in shared]) != [*saved.columns.text]:
        compared = replace(saved, texts=join_texts(saved.table, text))
    rows = _match(compared, fresh, shared, former)
    edited = _differs(compared, fresh, rows)
    replaced = {(one.row, one.key) for one in former}
    superseded = {version(saved, row) for row in np.flatnonzero(saved.repeat).tolist()}
    for at in np.flatnonzero(edited).tolist():
        key = version(fresh, at)
        edited[at] = (rows[at], key) not in replaced and key not in superseded
    return Merge(saved, fresh, columns, rows, edited, questions)
