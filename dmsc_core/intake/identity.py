"""Which rows are the same review: within a file, between files, and against a dataset.

Two rows are the same review if they have the same id, or the same text with the same exact time,
or the same text with the same day and other cells, unless that text is one that many people write.
Between two exports a review may also have been edited, which its author or its text's likeness
shows. Rows are compared by their `facts`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text, string_column
from dmsc_core.intake.ids import id_cells, numbers_rows
from dmsc_core.schema import Array, Mask, Reviews, Rows

NEW = -1
UNCOMMON = 25
"""Two people seldom write the same text of this many letters on one day."""
DISTINCTIVE = 60
"""Two people seldom write the same text of this many letters at all."""
EVIDENCE = 5
"""With this many distinctive texts in both exports, they show which columns stay the same."""

_WRITTEN, _TEXT, _ID, _DAY, _TIME, _AUTHOR = "written", "text", "id", "day", "time", "author"
_SIGNED, _NUMBERED = "signed", "numbered"
_RATING, _GROUP, _OTHER = "rating ", "group ", "other "
_EDGES = ("opening", "ending")
"""The two ends of a text, of which an edit mostly leaves one as it was."""
_AUTHOR_WORDS = names.PERSON - {"profile"} | names.NAME | {"customer", "guest"}
_CHANGING = names.REPLY | names.folded_words("file page scraped crawled exported fetched updated")
_NOBODY = r"(?i)^$|anonym|google user|customer$|^(?:guest|user|unknown|n/?a)$"
_MOST_BY_ONE_AUTHOR, _MOST_CANDIDATES = 20, 10
_ADDENDUM = re.compile(r"(?<=[.!?])\s+\W?(update|edit)\w*\b.*", re.IGNORECASE | re.DOTALL)


def plain(text: str) -> str:
    """Return the text without its spaces and line ends, in which exports differ."""
    for space in " \n\r\t\xa0":  # several times as fast as splitting
        text = text.replace(space, "")
    return text


def same_texts(first: Iterable[str], second: Iterable[str], letters: int = 0) -> tuple[Rows, Rows]:
    """Return the rows of each side whose text, of at least so many letters, is once in both."""
    left, right = (
        pd.Series(map(plain, texts), dtype=object).drop_duplicates(keep=False)
        for texts in (first, second)
    )
    left = left[left.map(len) >= letters]
    at = pd.Index(right).get_indexer(pd.Index(left))
    return left.index.to_numpy()[at >= 0], right.index.to_numpy()[at[at >= 0]]


def facts(reviews: Reviews, among: Sequence[str] | None = None) -> pd.DataFrame:
    """Return what each review can be recognised by, as text, from the columns `among`.

    Dates and ratings are as they were read, so their format and scale may differ between files.
    """
    columns, table = reviews.columns, reviews.table
    among = [name for name in (table if among is None else among) if name not in columns.text]
    found: dict[str, object] = {_WRITTEN: reviews.texts, _TEXT: [*map(plain, reviews.texts)]}
    found |= dict.fromkeys((_ID, _DAY, _TIME, _AUTHOR, _SIGNED, _NUMBERED), "")
    ratings = reviews.rating_columns
    for name in among:
        words, cells = names.words(name), as_text(table[name]).str.strip()
        if name == columns.id:
            found[_ID], found[_NUMBERED] = id_cells(cells), "yes" * numbers_rows(cells)
        elif name == columns.date:
            found |= {} if reviews.dates is None else _days_and_times(reviews.dates)
        elif name in ratings:
            found[_RATING + name] = _cast_to_text(ratings[name].values.round(3))
        elif _names_authors(words) and isinstance(found[_AUTHOR], str):
            common = cells.map(cells.value_counts()) > _MOST_BY_ONE_AUTHOR
            found[_AUTHOR] = cells
            found[_SIGNED] = np.where(common | cells.str.contains(_NOBODY), "", "yes")
        elif not words & _CHANGING:
            if name in columns.segments:
                found[_GROUP + name] = cells
            elif not cells.str.fullmatch(r"[\d.,]{0,4}").all():  # a count of likes, or the row
                found[_OTHER + name] = cells
    return pd.DataFrame(found, index=table.index, dtype="str")


def _names_authors(words: frozenset[str]) -> bool:
    return bool(words & _AUTHOR_WORDS) and words <= _AUTHOR_WORDS | names.ID | names.GENERIC


def _cast_to_text(values: Array) -> pd.Series:
    return as_text(string_column([pa.array(values, from_pandas=True).cast(pa.large_string())]))


def _days_and_times(dates: Array) -> dict[str, pd.Series]:
    """Return each day and exact time. A time on the hour is taken for no more than its day."""
    times = _cast_to_text(dates)
    return {_DAY: times.str[:10], _TIME: times.mask(times.str.endswith(":00:00"), "")}


def _named(cells: pd.DataFrame, *kinds: str) -> list[str]:
    return [name for name in cells if name.startswith(kinds)]


def _is_long(cells: pd.DataFrame) -> pd.Series:
    return cells[_TEXT].str.len() >= UNCOMMON


def _timed(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that their text, exact time and author are enough to identify."""
    signed = (cells[_SIGNED] != "") & (cells[_TEXT] != "")
    return cells[(cells[_TIME] != "") & (_is_long(cells) | signed)]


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


def find_repeats(reviews: Reviews, files: Array, *, ids: bool) -> Mask:
    """Return which rows are the same review as another. Of an edited one, the latest counts.

    `files` has the number of each row's file, and `ids` says whether the id column may be used.
    """
    repeat = np.zeros(len(reviews), dtype=bool)
    cells = facts(reviews, [name for name in reviews.table if ids or name != reviews.columns.id])
    earlier = cells[:0]
    for _, own in sorted(cells.groupby(files), key=lambda file: file[1][_DAY].max()):
        repeat[_repeats_within(own)] = True
        own = own[~repeat[own.index]]
        if len(earlier):
            rows = match(earlier, own)
            old, new = earlier.loc[rows[rows != NEW]], own[rows != NEW]
            said = [_TEXT, *_named(cells, _RATING)]
            edited = (old[said].to_numpy() != new[said].to_numpy()).any(axis=1)
            repeat[np.where(edited, old.index, new.index)] = True
        earlier = pd.concat([earlier, own])
        earlier = earlier[~repeat[earlier.index]]
    return repeat


def _repeats_within(cells: pd.DataFrame) -> list[int]:
    found: list[int] = []

    def drop(rows: pd.DataFrame, keys: Sequence[str]) -> None:
        rows = rows.drop(found, errors="ignore")
        copies = rows.duplicated([*keys, _TEXT, *_named(rows, _RATING)])
        versions = rows[~copies].sort_values([_DAY, _TIME], kind="stable")
        found.extend([*rows.index[copies], *versions.index[versions.duplicated(keys, keep="last")]])

    with_id = cells[cells[_ID] != ""]
    # Where two exports were pasted together, the numbers of their rows start again.
    restarts = (with_id[_NUMBERED] != "").any() and with_id[_ID].str.isdigit().all()
    drop(with_id, [_ID, _TEXT, _DAY] if restarts else [_ID])
    drop(_timed(cells), [_TEXT, _TIME, _AUTHOR])
    dated, signed, long = cells[_DAY] != "", cells[_SIGNED] != "", _is_long(cells)
    identifiable = (dated & (long | signed)) | (cells[_TIME] != "") | (signed & long)
    drop(cells[identifiable], [name for name in cells if name != _WRITTEN])
    return found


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


def _among(cells: pd.Series, others: pd.Series) -> Mask:
    """Return `cells.isin(others)`, which takes pandas a second for 100,000 strings."""
    return np.asarray(pc.is_in(pa.array(cells), pa.array(others.unique())))


def _unique(cells: pd.DataFrame, key: str, letters: int = 1) -> pd.DataFrame:
    return cells[(cells[key].str.len() >= letters) & ~cells[key].duplicated(keep=False)]


def _shares_words(first: str, second: str) -> bool:
    one, other = set(first.lower().split()), set(second.lower().split())
    return 2 * len(one & other) >= min(len(one), len(other))


Fact = dict[str, str]


def _agree(old: Fact, new: Fact, keys: Sequence[str]) -> bool:
    """Whether no cell that both rows have differs."""
    return all(old[key] == new[key] or not old[key] or not new[key] for key in keys)


class _Matching:
    """The pairing of two exports' rows, from the surest evidence to the weakest."""

    def __init__(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        shared = [name for name in old if name in new]
        self.both_have_ids = (old[_ID] != "").any() and (new[_ID] != "").any()
        old, new = (
            side[shared].assign(opening=side[_TEXT].str[:20], ending=side[_TEXT].str[-20:])
            for side in (old, new)
        )
        near = [_among(old[key], new[key]) for key in _EDGES]
        near += [_among(old[key], new[key]) & (old[key] != "") for key in (_ID, _AUTHOR)]
        old = old[np.any(near, axis=0)]
        self.old, self.new = old, new
        self.found = pd.Series(NEW, index=new.index)
        distinctive = _unique(old, _TEXT, DISTINCTIVE), _unique(new, _TEXT, DISTINCTIVE)
        self.same_text = _pairs(*distinctive, [_TEXT])
        self.steady = self._steady_columns()

    def run(self) -> Rows:
        sides = [(self.old, self.new)]
        if self._pair_by_id():
            sides = [(self.old[self.old[_ID] == ""], self.new)]
            sides += [(self.old, self.new[self.new[_ID] == ""])]
        self._pair(_timed(self.old), _timed(self.new), [_TEXT, _TIME, _AUTHOR])
        for old, new in sides:
            self._pair(old, new, [name for name in old if name not in (_WRITTEN, _SIGNED, *_EDGES)])
            self._pair(old, new, [_TEXT, *self.steady])
        for old, new in sides:
            self._pair_edits(old, new)
        return self.found.to_numpy()

    def _steady_columns(self) -> list[str]:
        """Return the columns that tell two people's "Great" apart, and that both exports fill."""
        keys = [_DAY, _TIME, _AUTHOR, *_named(self.old, _RATING, _GROUP, _OTHER)]
        keys = [key for key in keys if (self.old[key] != "").any() and (self.new[key] != "").any()]
        if len(self.same_text[0]) < EVIDENCE:
            return keys
        old, new = self.old.loc[self.same_text[0], keys], self.new.loc[self.same_text[1], keys]
        same = old.to_numpy() == new.to_numpy()
        # A few edits must not make a column count for nothing.
        return [key for key, share in zip(keys, same.mean(0), strict=True) if share >= 0.6]

    def _open(self, old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        return old[~old.index.isin(self.found)], new[self.found[new.index] == NEW]

    def _pair(self, old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> None:
        old, new = self._open(old, new)
        if len(old) and len(new):
            rows, at = _pairs(old, new, keys)
            self.found[at] = rows

    def _pair_by_id(self) -> bool:
        """Pair by id, unless each export makes up its own. Return whether the ids are lasting."""
        old, new = (side[side[_ID] != ""] for side in (self.old, self.new))
        if not self.both_have_ids:
            return False
        before = self.old[_ID][self.same_text[0]].to_numpy()
        after = self.new[_ID][self.same_text[1]].to_numpy()
        moved = (before != after) & (before != "") & (after != "")
        rows, at = _pairs(_unique(old, _ID), _unique(new, _ID), [_ID])
        if moved.any() and (moved.sum() > len(at) or old[_ID].isin(after[moved]).any()):
            return False
        numbered = (old[_NUMBERED] != "").any() or (new[_NUMBERED] != "").any()
        changed = old[_TEXT][rows].to_numpy() != new[_TEXT][at].to_numpy()
        pairs = [*_records(old, rows[changed], new, at[changed])]
        alike = is_edit_of if numbered else _shares_words
        unlike = np.array([not alike(a[_WRITTEN], b[_WRITTEN]) for a, b in pairs], dtype=bool)
        if unlike.sum() > max(len(at) / 2, 0 if (new[_NUMBERED] != "").any() else 1):
            return False
        if numbered and not new[_ID].str.contains(r"(?:^|\D)0\d").any():
            # A row's number, unlike R0001, may pass to another review: its day or author tells.
            pairs = [*_records(old, rows, new, at)]
            same = np.array([_agree(a, b, (_DAY, _AUTHOR)) for a, b in pairs], dtype=bool)
            self.found[at[same]] = rows[same]
            return False
        self._pair(old, new, [_ID, _TEXT])
        self._pair(_unique(old, _ID), _unique(new, _ID), [_ID])
        return bool(moved.sum() <= 0.05 * len(moved))

    def _pair_edits(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        """Pair the reviews that have no id, and whose text, rating or date has changed."""
        overlap = bool((self.found != NEW).any())
        day = [_DAY] * (_DAY in self.steady)
        source = [key for key in self.steady if key == _AUTHOR or key.startswith(_GROUP)]
        ratings = _named(old, _RATING)

        def same_text(a: Fact, b: Fact) -> bool:
            if len(a[_TEXT]) >= DISTINCTIVE and _agree(a, b, day):
                return True
            return _agree(a, b, source) and (_agree(a, b, day) or bool(a[_SIGNED] and b[_SIGNED]))

        def same_sitting(a: Fact, b: Fact) -> bool:
            exact = bool(a[_TIME] and b[_TIME])
            sure = a[_TIME] == b[_TIME] if exact else overlap
            related = a[_TEXT] == b[_TEXT] or is_edit_of(a[_WRITTEN], b[_WRITTEN])
            return (sure or related) and _agree(a, b, source)

        def reworded(a: Fact, b: Fact) -> bool:
            dated, signed = bool(a[_DAY] and a[_DAY] == b[_DAY]), bool(a[_SIGNED] and b[_SIGNED])
            if not _agree(a, b, source) or not (signed or _agree(a, b, [*day, _TIME])):
                return False
            if not (dated or signed or len(a[_TEXT]) >= (UNCOMMON if overlap else DISTINCTIVE)):
                return False
            slack = 0.15 if (signed or (dated and overlap)) and _agree(a, b, ratings) else 0.05
            return is_edit_of(a[_WRITTEN], b[_WRITTEN], slack)

        old, new = self._open(old, new)
        long, signed = (
            (old[_is_long(old)], new[_is_long(new)]),
            (old[old[_SIGNED] != ""], new[new[_SIGNED] != ""]),
        )
        self._pair_if(same_text, *long, [_TEXT], 1)
        for when in (_TIME, _DAY):
            left, right = (side[side[when] != ""] for side in signed)
            self._pair_if(same_sitting, left, right, [_AUTHOR, when], 1)
        self._pair_if(reworded, *signed, [_AUTHOR], _MOST_CANDIDATES)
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
        left, right = (
            side.loc[side.groupby(keys)[_TEXT].transform("size") <= most, keys]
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


def with_texts(cells: pd.DataFrame, texts: dict[str, str]) -> pd.DataFrame:
    """Return the facts with each text whose `plain` form is in `texts` replaced."""
    written = cells[_TEXT].map(texts).fillna(cells[_WRITTEN]).astype("str")
    return cells.assign(**{_WRITTEN: written, _TEXT: written.map(plain).astype("str")})


def text_of(cells: pd.DataFrame, row: int) -> str:
    return str(cells[_WRITTEN][row])
