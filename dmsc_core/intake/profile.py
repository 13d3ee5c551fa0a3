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
from dmsc_core.intake.dates import is_date, parse_number_date
from dmsc_core.intake.ratings import parse_rating
from dmsc_core.schema import Array

_SAMPLE_ROWS = 300
_SAMPLE_CHARS = 400
_NOT_PROSE = re.compile(r"(https?://|www\.|/)\S*$|\S+@\S+$|\{\s*[\"'}]|\[\s*[\"'{\]]")


@dataclass(frozen=True, eq=False)
class Profile:
    column: pd.Series

    @property
    def name(self) -> str:
        return str(self.column.name)

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of the column's name."""
        return frozenset() if names.is_placeholder(self.name) else names.words(self.name)

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column, without the missing ones."""
        text = as_text(self.column) if self.column.dtype == object else self.column
        filled = text.notna() & (text != "") if text.dtype == "str" else text.notna()
        rows = np.flatnonzero(filled)
        rows = rows[:: max(1, len(rows) // _SAMPLE_ROWS)]
        # Cell by cell, because Arrow copies a whole chunked column to take rows from it.
        cells = as_text(pd.Series([text.iloc[row] for row in rows], dtype=object))
        return [cell[:_SAMPLE_CHARS].strip() for cell in cells if not is_missing(cell)]

    def share(self, test: Callable[[str], object]) -> float:
        return fmean(bool(test(cell)) for cell in self.sample) if self.sample else 0.0

    @cached_property
    def length(self) -> float:
        """The mean number of characters in a cell."""
        return fmean(map(len, self.sample)) if self.sample else 0.0

    @cached_property
    def variety(self) -> float:
        """Near 1 if cells seldom repeat."""
        return len(set(self.sample)) / max(len(self.sample), 1)

    @cached_property
    def ratings(self) -> Array:
        """The sample's ratings; none unless most cells are ratings."""
        values = [rating.value for cell in self.sample if (rating := parse_rating(cell))]
        return np.array(values if len(values) > 0.6 * len(self.sample) else [])

    @cached_property
    def holds_dates(self) -> bool:
        if self.words & (names.DATE - {"data"}) and self.share(parse_number_date) > 0.8:
            return True
        return self.length < 70 and self.share(is_date) > (0.5 if self.words & names.DATE else 0.8)

    @cached_property
    def holds_links(self) -> bool:
        """Links, addresses or JSON."""
        return self.share(_NOT_PROSE.match) > 0.5

    @cached_property
    def holds_words(self) -> bool:
        lettered = self.share(lambda cell: any(map(str.isalpha, cell))) > 0.3
        return lettered and not (self.ratings.size or self.holds_dates or self.holds_links)

    @cached_property
    def is_prose(self) -> bool:
        spaced = self.share(lambda cell: cell.count(" ") >= 4) > 0.5
        return self.holds_words and spaced and self.variety > 0.5

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the column runs 0, 1, 2 or 1, 2, 3 from its top."""
        top = as_text(self.column.iloc[:50]).tolist()
        runs = ([str(first + n) for n in range(len(top))] for first in (0, 1))
        return len(top) > 1 and top in runs

    def count_distinct(self) -> int:
        return sum(not is_missing(cell) for cell in as_text(self.column).unique())

    def identifies_rows(self) -> bool:
        cells = as_text(self.column)
        return cells.is_unique and not (cells.str.strip() == "").any()
