"""What a column holds, judged from a sample of its rows."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
import pandas as pd

from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text, is_missing
from dmsc_core.intake.dates import is_date, is_relative, parse_number_date
from dmsc_core.intake.ratings import parse_rating, parse_ratings, parse_with_unit
from dmsc_core.intake.table import QUESTIONS
from dmsc_core.intake.worded_ratings import read_ladder, tone
from dmsc_core.schema import Array
from dmsc_core.text.masking import find_details

_SAMPLE_ROWS = 300
_SAMPLE_CHARS = 400
_RUNS, _RUN_ROWS, _RUN_CHARS = 20, 25, 4_000
_NOT_PROSE = re.compile(r"(https?://|www\.|/)\S*$|\S+@\S+$|\{\s*[\"'}]|\[\s*[\"'{\]]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
_UNITS_OF_TIME = names.folded_words("weeks months times")
_NUMBERED_QUESTION = re.compile(r"(q|qid|question ?)\d+([._]\w+)*", re.IGNORECASE)


@dataclass(frozen=True)
class Doubt:
    """A close guess. `role` is the field of `ReadOptions` that settles it."""

    role: str
    message: str


def profiles_of(frame: pd.DataFrame) -> list[Profile]:
    """Return the profile of every column but those that an analysis added."""
    asked = frame.attrs.get(QUESTIONS, {})
    frame = pd.DataFrame(frame)  # without attrs, which pandas copies at every step
    own = (name for name in frame if not names.is_exported(name, frame.columns))
    return [Profile(frame[name], asked.get(name, "")) for name in own]


@dataclass(frozen=True, eq=False)
class Profile:
    """What one column holds. `question` is what a survey asked, if its name is only a number."""

    column: pd.Series
    question: str = ""

    @property
    def name(self) -> str:
        return str(self.column.name)

    @cached_property
    def label(self) -> str:
        """The name, or what stands for it. Blank if it says nothing."""
        if _NUMBERED_QUESTION.fullmatch(self.name):
            return self.question
        return "" if names.is_placeholder(self.name) else self.name

    @cached_property
    def words(self) -> frozenset[str]:
        return names.words(self.label)

    @cached_property
    def is_question(self) -> bool:
        asks = self.label.count(" ") >= 5 or "?" in self.label
        return asks or bool(_NUMBERED_QUESTION.fullmatch(self.name))

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column, without the missing ones."""
        text = as_text(self.column) if self.column.dtype == object else self.column
        filled = text.notna() & (text != "") if text.dtype == "str" else text.notna()
        rows = np.flatnonzero(filled)
        if len(rows) > _SAMPLE_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
        # Cell by cell, because Arrow copies a whole chunked column to take rows from it.
        cells = as_text(pd.Series([text.iloc[row] for row in rows], dtype=object))
        return [cell[:_SAMPLE_CHARS].strip() for cell in cells if not is_missing(cell)]

    @cached_property
    def aligned(self) -> list[str]:
        """The same rows of every column, "" where missing. In runs, as a place's reviews come."""
        step = max(len(self.column) // _RUNS, _RUN_ROWS)
        runs = (self.column.iloc[at : at + _RUN_ROWS] for at in range(0, len(self.column), step))
        cells = (cell[:_RUN_CHARS].strip() for run in runs for cell in as_text(run).tolist())
        return ["" if is_missing(cell) else cell for cell in cells]

    def share(self, test: Callable[[str], object]) -> float:
        return fmean(bool(test(cell)) for cell in self.sample) if self.sample else 0.0

    @cached_property
    def length(self) -> float:
        """The mean number of characters in a cell."""
        return fmean(map(len, self.sample)) if self.sample else 0.0

    @cached_property
    def variety(self) -> float:
        """The share of the sample that is distinct."""
        return len(set(self.sample)) / max(len(self.sample), 1)

    @cached_property
    def is_worded(self) -> bool:
        """Whether it holds ratings such as "Very satisfied"."""
        cells = list(set(self.sample))
        ladder = len(cells) <= 15 and read_ladder(cells)
        return bool(ladder and self.share(ladder.values.__contains__) > 0.7)

    @cached_property
    def has_units(self) -> bool:
        """Whether it holds stars in a language that is not listed, such as "5 bintang"."""
        cells = set(self.sample)
        if not 0 < len(cells) <= 15 or self.holds_ages or self.share(parse_rating) > 0.5:
            return False
        found = [parsed for cell in cells if (parsed := parse_with_unit(cell))]
        if self.share(parse_with_unit) <= 0.7 or max(rating.value for rating, _ in found) > 10:
            return False
        if self.words & (names.RATING | {"rate"}) or all(rating.top for rating, _ in found):
            return True
        # Under another name it takes five points and one word, in any of its inflections.
        units = {unit for _, unit in found}
        if not all(units) or len({unit[:2] for unit in units}) > 1 or " " in "".join(units):
            return False
        counts = (self.words | units) & (names.QUANTITY | names.DATE | _UNITS_OF_TIME)
        return max(rating.value for rating, _ in found) == 5 and not counts

    @cached_property
    def ratings(self) -> Array:
        """The sample's ratings; none unless most cells are ratings."""
        values = self._values(self.sample)
        values = values[~np.isnan(values)]
        return values if len(values) > 0.6 * len(self.sample) else np.array([])

    @cached_property
    def aligned_ratings(self) -> Array:
        return self._values(self.aligned)

    def _values(self, cells: list[str]) -> Array:
        codes, distinct = pd.factorize(np.array(cells, dtype=object))
        return parse_ratings(distinct.tolist(), worded=self.is_worded, units=self.has_units)[0][
            codes
        ]

    @cached_property
    def holds_dates(self) -> bool:
        if self.words & (names.DATE - {"data"}) and self.share(parse_number_date) > 0.8:
            return True
        return self.length < 70 and self.share(is_date) > (0.5 if self.words & names.DATE else 0.8)

    @cached_property
    def holds_ages(self) -> bool:
        """Whether it holds times such as "6 days ago"."""
        return self.length < 40 and self.share(is_relative) > 0.4

    @cached_property
    def holds_links(self) -> bool:
        """Whether it holds links, addresses or JSON."""
        return self.share(_NOT_PROSE.match) > 0.5

    @cached_property
    def holds_personal_details(self) -> bool:
        """Whether it holds what would be masked in a quote, such as phone numbers or addresses."""
        distinct = list(dict.fromkeys(self.sample))[:60]
        return bool(distinct) and fmean(bool(find_details(cell)) for cell in distinct) > 0.3

    @cached_property
    def holds_words(self) -> bool:
        lettered = self.share(lambda cell: any(map(str.isalpha, cell))) > 0.3
        rates = self.ratings.size and not self.is_worded
        return lettered and not (rates or self.holds_dates or self.holds_ages or self.holds_links)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it holds sentences, unlike names of products, addresses or a list of choices."""
        if not self.holds_words or self.is_worded:
            return False
        sentences = self.share(lambda cell: _count_lower_case_words(cell) >= 3)
        varied = self.variety > 0.5 or (self.length > 30 and self.holds_opinions)
        return varied and sentences > (0.25 if self.holds_opinions else 0.5)

    @cached_property
    def holds_phrases(self) -> bool:
        """Whether it holds phrases such as "Never again", unlike "Ann Meier" or "Harbour Inn"."""
        phrases = self.share(lambda cell: " " in cell and _count_lower_case_words(cell))
        return self.holds_opinions or (phrases > 0.5 and self.variety > 0.5)

    @cached_property
    def holds_opinions(self) -> bool:
        distinct = list(dict.fromkeys(self.sample))[:60]
        return len(distinct) > 2 and fmean(tone(cell) != 0 for cell in distinct) >= 0.25

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the column runs 0, 1, 2 or 1, 2, 3 from its top."""
        top = as_text(self.column.iloc[:50]).tolist()
        runs = ([str(first + n) for n in range(len(top))] for first in (0, 1))
        return len(top) > 1 and top in runs

    def count_distinct(self) -> int:
        return sum(not is_missing(cell) for cell in as_text(self.column).unique())


def _count_lower_case_words(cell: str) -> int:
    """Count lower-case words, or their like in capitals and in scripts without case or spaces."""
    if cell.isupper():
        return max(cell.count(" ") - 3, 0)
    words = sum(word[0].isalpha() and not word[0].isupper() for word in cell.split())
    return words if cell.isascii() else words + len(_UNSPACED.findall(cell)) // 3
