"""Which reviews of one export are in another, even if they were edited in between."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dmsc_core.intake.identity import (
    AUTHOR,
    DAY,
    DISTINCTIVE,
    EVIDENCE,
    GROUP,
    ID,
    LETTERS,
    NUMBERED,
    OTHER,
    RATING,
    SIGNED,
    TEXT,
    TIME,
    UNCOMMON,
    WRITTEN,
    is_long,
    named,
    plain,
    plain_column,
    timed,
    with_text_numbers,
)
from dmsc_core.schema import Mask, Rows

NEW = -1
_EDGES, _EDGE_LETTERS = ("opening", "ending"), 20
"""The two ends of a text, of which an edit mostly leaves one as it was."""
_MOST_CANDIDATES = 10
_ADDENDUM = re.compile(r"(?<=[.!?])\s+\W?(update|edit)\w*\b.*", re.IGNORECASE | re.DOTALL)


def match(old: pd.DataFrame, new: pd.DataFrame) -> Rows:
    """Return for each row of `new` the index of the same review in `old`, or `NEW`.

    Both are `facts`. No row of `old` is given twice.
    """
    return _Matching(old, new).run()


def _pairs(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> tuple[Rows, Rows]:
    """Return the rows that agree in `keys`: the first such with the first, and so on."""
    both = pd.concat([old[list(keys)], new[list(keys)]])
    kinds = pd.Series(both.groupby(list(keys), sort=False).ngroup().to_numpy())
    left, right = (
        pd.Index(side * len(both) + side.groupby(side).cumcount())
        for side in (kinds[: len(old)], kinds[len(old) :])
    )
    at = left.get_indexer(right)
    return old.index.to_numpy()[at[at >= 0]], new.index.to_numpy()[at >= 0]


def _edge(written: pd.Series, *, opening: bool) -> pd.Series:
    """Return the first or last letters of each `plain` text. Few texts need to be read whole."""

    def cut(texts: pd.Series, size: int) -> pd.Series:
        return texts.str[:size] if opening else texts.str[-size:]

    edge = plain_column(cut(written, 2 * _EDGE_LETTERS))
    if (short := edge.str.len() < _EDGE_LETTERS).any():
        edge = edge.mask(short, plain_column(written[short]))
    return cut(edge, _EDGE_LETTERS)


def _among(cells: pd.Series, others: pd.Series) -> Mask:
    """Return `cells.isin(others)`, which takes pandas a second for 100,000 strings."""
    return np.asarray(pc.is_in(pa.array(cells), pa.array(others.unique())))


def _unique(cells: pd.DataFrame, key: str) -> pd.DataFrame:
    return cells[~cells[key].duplicated(keep=False)]


def _shares_words(first: str, second: str) -> bool:
    one, other = set(first.lower().split()), set(second.lower().split())
    return 2 * len(one & other) >= min(len(one), len(other))


Fact = dict[str, Any]


def _agree(old: Fact, new: Fact, keys: Sequence[str]) -> bool:
    """Whether no cell that both rows have differs."""
    return all(old[key] == new[key] or not old[key] or not new[key] for key in keys)


class _Matching:
    """The pairing of two exports' rows, from the surest evidence to the weakest."""

    def __init__(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        shared = [name for name in old if name in new]
        self.both_have_ids = (old[ID] != "").any() and (new[ID] != "").any()
        old, new = (
            side[shared].assign(**{e: _edge(side[WRITTEN], opening=e == "opening") for e in _EDGES})
            for side in (old, new)
        )
        near = [_among(old[key], new[key]) for key in _EDGES]
        near += [_among(old[key], new[key]) & (old[key] != "") for key in (ID, AUTHOR)]
        self.old, self.new = old, new = with_text_numbers(old[np.any(near, axis=0)], new)
        self.found = pd.Series(NEW, index=new.index)
        left, right = (_unique(side[side[LETTERS] >= DISTINCTIVE], TEXT) for side in (old, new))
        self.same_text = _pairs(left, right, [TEXT])
        self.steady = self._steady_columns()

    def run(self) -> Rows:
        sides = [(self.old, self.new)]
        if self._pair_by_id():
            sides = [(self.old[self.old[ID] == ""], self.new)]
            sides += [(self.old, self.new[self.new[ID] == ""])]
        self._pair(timed(self.old), timed(self.new), [TEXT, TIME, AUTHOR])
        for old, new in sides:
            self._pair(old, new, [name for name in old if name not in (WRITTEN, SIGNED, *_EDGES)])
            self._pair(old, new, [TEXT, *self.steady])
        for old, new in sides:
            self._pair_edits(old, new)
        return self.found.to_numpy()

    def _steady_columns(self) -> list[str]:
        """Return the columns that tell two people's "Great" apart, and that both exports fill."""
        keys = [DAY, TIME, AUTHOR, *named(self.old, RATING, GROUP, OTHER)]
        keys = [key for key in keys if (self.old[key] != "").any() and (self.new[key] != "").any()]
        if len(self.same_text[0]) < EVIDENCE:
            return keys
        old, new = self.old.loc[self.same_text[0], keys], self.new.loc[self.same_text[1], keys]
        # A few edits must not make a column count for nothing.
        return [key for key in keys if np.mean(old[key].array == new[key].array) >= 0.6]

    def _open(self, old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        return old[~old.index.isin(self.found)], new[self.found[new.index] == NEW]

    def _pair(self, old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> None:
        old, new = self._open(old, new)
        if len(old) and len(new):
            rows, at = _pairs(old, new, keys)
            self.found[at] = rows

    def _pair_by_id(self) -> bool:
        """Pair by id, unless each export makes up its own. Return whether the ids are lasting."""
        old, new = (side[side[ID] != ""] for side in (self.old, self.new))
        if not self.both_have_ids:
            return False
        before = self.old[ID][self.same_text[0]].to_numpy()
        after = self.new[ID][self.same_text[1]].to_numpy()
        moved = (before != after) & (before != "") & (after != "")
        rows, at = _pairs(_unique(old, ID), _unique(new, ID), [ID])
        if moved.any() and (moved.sum() > len(at) or old[ID].isin(after[moved]).any()):
            return False
        numbered = (old[NUMBERED] != "").any() or (new[NUMBERED] != "").any()
        changed = old[TEXT][rows].to_numpy() != new[TEXT][at].to_numpy()
        pairs = [*_records(old, rows[changed], new, at[changed])]
        alike = is_edit_of if numbered else _shares_words
        unlike = np.array([not alike(a[WRITTEN], b[WRITTEN]) for a, b in pairs], dtype=bool)
        if unlike.sum() > max(len(at) / 2, 0 if (new[NUMBERED] != "").any() else 1):
            return False
        if numbered and not new[ID].str.contains(r"(?:^|\D)0\d").any():
            # A row's number, unlike R0001, may pass to another review: its day or author tells.
            pairs = [*_records(old, rows, new, at)]
            same = np.array([_agree(a, b, (DAY, AUTHOR)) for a, b in pairs], dtype=bool)
            self.found[at[same]] = rows[same]
            return False
        self._pair(old, new, [ID, TEXT])
        self._pair(_unique(old, ID), _unique(new, ID), [ID])
        return bool(moved.sum() <= 0.05 * len(moved))

    def _pair_edits(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        """Pair the reviews that have no id, and whose text, rating or date has changed."""
        overlap = bool((self.found != NEW).any())
        day = [DAY] * (DAY in self.steady)
        source = [key for key in self.steady if key == AUTHOR or key.startswith(GROUP)]
        ratings = named(old, RATING)

        def same_text(a: Fact, b: Fact) -> bool:
            if a[LETTERS] >= DISTINCTIVE and _agree(a, b, day):
                return True
            return _agree(a, b, source) and (_agree(a, b, day) or bool(a[SIGNED] and b[SIGNED]))

        def same_sitting(a: Fact, b: Fact) -> bool:
            exact = bool(a[TIME] and b[TIME])
            sure = a[TIME] == b[TIME] if exact else overlap
            related = a[TEXT] == b[TEXT] or is_edit_of(a[WRITTEN], b[WRITTEN])
            return (sure or related) and _agree(a, b, source)

        def reworded(a: Fact, b: Fact) -> bool:
            dated, signed = bool(a[DAY] and a[DAY] == b[DAY]), bool(a[SIGNED] and b[SIGNED])
            if not _agree(a, b, source) or not (signed or _agree(a, b, [*day, TIME])):
                return False
            if not (dated or signed or a[LETTERS] >= (UNCOMMON if overlap else DISTINCTIVE)):
                return False
            slack = 0.15 if (signed or (dated and overlap)) and _agree(a, b, ratings) else 0.05
            return is_edit_of(a[WRITTEN], b[WRITTEN], slack)

        old, new = self._open(old, new)
        long, signed = (
            (old[is_long(old)], new[is_long(new)]),
            (old[old[SIGNED] != ""], new[new[SIGNED] != ""]),
        )
        self._pair_if(same_text, *long, [TEXT], 1)
        for when in (TIME, DAY):
            left, right = (side[side[when] != ""] for side in signed)
            self._pair_if(same_sitting, left, right, [AUTHOR, when], 1)
        self._pair_if(reworded, *signed, [AUTHOR], _MOST_CANDIDATES)
        for edge in _EDGES:
            self._pair_if(reworded, old, new, [edge, *day], _MOST_CANDIDATES)

    def _pair_if(
        self,
        is_same: Callable[[Fact, Fact], bool],
        old: pd.DataFrame,
        new: pd.DataFrame,
        keys: list[str],
        most: int,
    ) -> None:
        """Try the rows that agree in `keys`, where each export has at most `most` of them."""
        old, new = self._open(old, new)
        if old.empty or new.empty:
            return
        left, right = (
            side.loc[side.groupby(keys)[TEXT].transform("size") <= most, keys]
            for side in (old, new)
        )
        both = left.reset_index(names="old").merge(right.reset_index(names="new"), on=keys)
        rows, at = both["old"].to_numpy(), both["new"].to_numpy()
        same = both[np.array([is_same(*pair) for pair in _records(old, rows, new, at)], dtype=bool)]
        same = same[~same["old"].duplicated(keep=False) & ~same["new"].duplicated(keep=False)]
        self.found[same["new"].to_numpy()] = same["old"].to_numpy()


def _records(
    old: pd.DataFrame, rows: Rows, new: pd.DataFrame, at: Rows
) -> Iterator[tuple[Fact, Fact]]:
    def each(cells: pd.DataFrame) -> Iterator[Fact]:
        return (dict(zip(cells.columns, row, strict=True)) for row in cells.to_numpy(object))

    return zip(each(old.loc[rows]), each(new.loc[at]), strict=True)


def is_edit_of(first: str, second: str, slack: float = 0.05) -> bool:
    """Whether one text is the other with words added or respelt, or a `slack` share replaced."""
    if plain(first) == plain(second):
        return True
    shorter, longer = sorted(
        (re.findall(r"\w+", _ADDENDUM.sub("", text).lower()) for text in (first, second)), key=len
    )
    if len("".join(shorter)) < 0.8 * UNCOMMON:
        return False
    if "".join(shorter) in "".join(longer):
        return not any(word.isdigit() for word in set(shorter) - set(longer))
    gone, come = set(shorter) - set(longer), set(longer) - set(shorter)
    if any(not word.isalpha() for word in gone) or len(gone) > len(shorter) / 2:
        return False
    replaced = sum(not get_close_matches(word, come, 1, 0.8) for word in gone)
    return replaced <= slack * len(shorter)
