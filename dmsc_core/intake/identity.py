"""The facts by which a review is recognised. `repeats` and `matching` compare them.

Two rows are the same review if they have the same id, or the same text with the same exact time,
or the same text with the same day and other cells, unless that text is one that many people write.
Between two exports a review may also have been edited, which its author or its text's likeness
shows.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text, string_column
from dmsc_core.intake.ids import id_cells, numbers_rows
from dmsc_core.schema import Array, Reviews, Rows

UNCOMMON = 25
"""Two people seldom write the same text of this many letters on one day."""
DISTINCTIVE = 60
"""Two people seldom write the same text of this many letters at all."""
EVIDENCE = 5
"""With this many distinctive texts in both exports, they show which columns stay the same."""

WRITTEN, ID, DAY, TIME, AUTHOR = "written", "id", "day", "time", "author"
TEXT, LETTERS = "text", "letters"  # from `with_text_numbers`
SIGNED, NUMBERED = "signed", "numbered"
RATING, GROUP, OTHER = "rating ", "group ", "other "
_AUTHOR_WORDS = names.PERSON - {"profile"} | names.NAME | {"customer", "guest"}
_CHANGING = names.REPLY | names.folded_words("file page scraped crawled exported fetched updated")
_NOBODY = r"(?i)^$|anonym|google user|customer$|^(?:guest|user|unknown|n/?a)$"
_MOST_BY_ONE_AUTHOR = 20
_SPACES = " \n\r\t\xa0"


def plain(text: str) -> str:
    """Return the text without its spaces and line ends, in which exports differ."""
    for space in _SPACES:  # several times as fast as splitting
        text = text.replace(space, "")
    return text


def plain_column(texts: pd.Series) -> pd.Series:
    for space in _SPACES:
        texts = texts.str.replace(space, "")
    return texts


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
    found: dict[str, object] = {WRITTEN: reviews.texts}
    found |= dict.fromkeys((ID, DAY, TIME, AUTHOR, SIGNED, NUMBERED), "")
    ratings = reviews.rating_columns
    for name in among:
        words, cells = names.words(name), as_text(table[name]).str.strip()
        if name == columns.id:
            found[ID], found[NUMBERED] = id_cells(cells), "yes" * numbers_rows(cells)
        elif name == columns.date:
            found |= {} if reviews.dates is None else _days_and_times(reviews.dates)
        elif name in ratings:
            found[RATING + name] = _cast_to_text(ratings[name].values.round(3))
        elif _names_authors(words) and isinstance(found[AUTHOR], str):
            common = cells.map(cells.value_counts()) > _MOST_BY_ONE_AUTHOR
            found[AUTHOR] = cells
            found[SIGNED] = np.where(common | cells.str.contains(_NOBODY), "", "yes")
        elif not words & _CHANGING:
            if name in columns.segments:
                found[GROUP + name] = cells
            elif not cells.str.fullmatch(r"[\d.,]{0,4}").all():  # a count of likes, or the row
                found[OTHER + name] = cells
    return pd.DataFrame(found, index=table.index, dtype="str")


def with_text_numbers(*sides: pd.DataFrame) -> list[pd.DataFrame]:
    """Return facts with a number for each `plain` text, which all sides share, and its length."""
    written, distinct = pd.factorize(pd.concat([side[WRITTEN] for side in sides]))
    texts = plain_column(pd.Series(distinct))
    numbers, letters = pd.factorize(texts)[0], texts.str.len().to_numpy()
    parts = np.split(written, np.cumsum([len(side) for side in sides[:-1]], dtype=int))
    return [
        side.assign(**{TEXT: numbers[at], LETTERS: letters[at]})
        for side, at in zip(sides, parts, strict=True)
    ]


def _names_authors(words: frozenset[str]) -> bool:
    return bool(words & _AUTHOR_WORDS) and words <= _AUTHOR_WORDS | names.ID | names.GENERIC


def _cast_to_text(values: Array) -> pd.Series:
    coded = pa.array(values, from_pandas=True).dictionary_encode()
    return as_text(string_column([coded.dictionary.cast(pa.large_string()).take(coded.indices)]))


def _days_and_times(dates: Array) -> dict[str, pd.Series]:
    """Return each day and exact time. A time on the hour is taken for no more than its day."""
    times = _cast_to_text(dates)
    return {DAY: times.str[:10], TIME: times.mask(times.str.endswith(":00:00"), "")}


def named(cells: pd.DataFrame, *kinds: str) -> list[str]:
    return [name for name in cells if name.startswith(kinds)]


def is_long(cells: pd.DataFrame) -> pd.Series:
    return cells[LETTERS] >= UNCOMMON


def timed(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that their text, exact time and author are enough to identify."""
    signed = (cells[SIGNED] != "") & (cells[LETTERS] > 0)
    return cells[(cells[TIME] != "") & (is_long(cells) | signed)]
