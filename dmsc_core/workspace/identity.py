"""Which rows of a later export are reviews that a dataset has already.

A review is known by the file's id where that is a real one, and otherwise by its text, with the
cells that tell repeats of that text apart.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import as_text
from dmsc_core.schema import Array, Mask, Reviews, Rows

NEW = -1
DISTINCTIVE = 60
"""Two people seldom write the same text of this many letters by chance."""
EVIDENCE = 5
"""With this many such texts in both tables, they show which columns stay the same."""
_TEXT, _ID, _DATE, _OVERALL = "text", "id", "date", "overall"


def plain(text: str) -> str:
    """Exports differ in their line ends and spaces."""
    for space in " \n\r\t\xa0":  # several times as fast as splitting
        text = text.replace(space, "")
    return text


def key(reviews: Reviews, row: int) -> str:
    """What a review is known by on its own: its text, and if that is short, its day."""
    text = plain(reviews.texts[row])
    if len(text) < DISTINCTIVE and reviews.dates is not None:
        text += f" {reviews.dates[row].astype('datetime64[D]')}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def numbers_rows(column: pd.Series) -> bool:
    """Whether it counts up from 0, 1 or a sheet's row 2, in any order and with few gaps."""
    cells = as_text(column).str.strip()
    cells = cells[cells != ""]
    if cells.empty or not cells.str.fullmatch(r"\d{1,9}").all():
        return False
    numbers = cells.astype(np.int64)
    return bool(numbers.min() <= 2 and numbers.max() <= 1.2 * len(numbers) + 1)


def _cells(reviews: Reviews, rows: Rows, texts: Array, others: Sequence[str]) -> pd.DataFrame:
    """Dates and ratings are compared as they were read, so their format may change."""
    cells = {_TEXT: texts[rows]}
    for name in others:
        column = as_text(reviews.table[name].iloc[rows]).str.strip().to_numpy(object)
        if name == reviews.columns.date and reviews.dates is not None:
            cells[_DATE] = reviews.dates[rows].astype("datetime64[D]").astype(np.int64)
        elif name == reviews.columns.overall and reviews.overall:
            cells[_OVERALL] = np.nan_to_num(reviews.overall.values[rows], nan=-99)
        else:
            cells[_ID if name == reviews.columns.id else f"column {name}"] = column
    return pd.DataFrame(cells, index=rows, dtype=object)


def _pairs(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> tuple[Rows, Rows]:
    """The rows that agree in `keys`, the first repeat with the first, and so on."""
    both = pd.concat([old[list(keys)], new[list(keys)]])
    kinds = pd.Series(both.groupby(list(keys), sort=False).ngroup().to_numpy())
    left, right = (
        pd.Index(side * len(both) + side.groupby(side).cumcount())
        for side in (kinds[: len(old)], kinds[len(old) :])
    )
    at = left.get_indexer(right)
    return old.index.to_numpy()[at[at >= 0]], new.index.to_numpy()[at >= 0]


def _once(cells: pd.DataFrame, key: str, shortest: int) -> pd.DataFrame:
    long_enough = cells[key].map(len).to_numpy(int) >= shortest
    return cells[long_enough & ~cells[key].duplicated(keep=False)]


def _alike(first: str, second: str) -> bool:
    one, other = set(first.lower().split()), set(second.lower().split())
    return 2 * len(one & other) >= min(len(one), len(other))


def _ids_are_real(
    saved: Reviews, fresh: Reviews, old: pd.DataFrame, new: pd.DataFrame, sure: tuple[Rows, Rows]
) -> bool:
    """Not if each export makes up its own: the same texts then have other ids, or the reverse."""
    before, after = old[_ID].loc[sure[0]].to_numpy(), new[_ID].loc[sure[1]].to_numpy()
    moved = (before != after) & (before != "") & (after != "")
    if moved.sum() >= max(EVIDENCE, len(moved) / 2) or old[_ID].isin(after[moved]).any():
        return False
    pairs = zip(*_pairs(_once(old, _ID, 1), _once(new, _ID, 1), [_ID]), strict=True)
    alike = [
        old[_TEXT][a] == new[_TEXT][b] or _alike(saved.texts[a], fresh.texts[b]) for a, b in pairs
    ]
    counted = numbers_rows(as_text(new[_ID]).str.replace(r"\D", "", regex=True))  # as "row-7" is
    return alike.count(False) <= (0 if counted else max(1, len(alike) / 2))


def _steady(old: pd.DataFrame, new: pd.DataFrame, sure: tuple[Rows, Rows]) -> list[str]:
    """The columns that tell repeats apart, as an author does, and a count of likes does not."""
    names = [name for name in old if name not in (_TEXT, _ID)]
    if len(sure[0]) >= EVIDENCE:
        same = old.loc[sure[0], names].to_numpy() == new.loc[sure[1], names].to_numpy()
        return [name for name, share in zip(names, same.mean(0), strict=True) if share >= 0.98]
    return [
        name
        for name in names
        if name in (_DATE, _OVERALL) or not as_text(new[name]).str.fullmatch(r"\d{0,4}").all()
    ]


def match(saved: Reviews, fresh: Reviews, shared: Sequence[str]) -> Rows:
    """For each of `fresh`, its row in `saved`, or `NEW`. Both have the columns `shared`."""
    columns = saved.columns
    others = [name for name in shared if name not in columns.text]
    if columns.id in others and any(numbers_rows(r.table[columns.id]) for r in (saved, fresh)):
        others.remove(columns.id)
    texts = [np.array([plain(text) for text in r.texts], dtype=object) for r in (saved, fresh)]
    near: Mask = pd.Index(texts[0], dtype=object).isin(texts[1])
    if columns.id in others:
        ids = [as_text(reviews.table[columns.id]).str.strip() for reviews in (saved, fresh)]
        near = near | ids[0].isin(ids[1]).to_numpy()
    old = _cells(saved, np.flatnonzero(near), texts[0], others)
    new = _cells(fresh, np.arange(len(fresh)), texts[1], others)
    found, taken = np.full(len(fresh), NEW), np.zeros(len(saved), dtype=bool)

    def pair(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> None:
        rows, at = _pairs(old[~taken[old.index]], new[found[new.index] == NEW], keys)
        found[at], taken[rows] = rows, True

    long_old, long_new = _once(old, _TEXT, DISTINCTIVE), _once(new, _TEXT, DISTINCTIVE)
    sure = _pairs(long_old, long_new, [_TEXT])
    sides = [(old, new)]
    if _ID in old and _ids_are_real(saved, fresh, old, new, sure):
        pair(old[old[_ID] != ""], new, [_ID, _TEXT])
        pair(_once(old, _ID, 1), _once(new, _ID, 1), [_ID])
        sides = [(old[old[_ID] == ""], new), (old, new[new[_ID] == ""])]
    steady = _steady(old, new, sure)
    for left, right in sides:
        pair(left, right, list(old))
        pair(left, right, [_TEXT, *steady])
        distinctive = left.index.isin(sure[0]), right.index.isin(sure[1])
        pair(left[distinctive[0]], right[distinctive[1]], [_TEXT, *[_DATE] * (_DATE in steady)])
    return found
