"""Columns of ids: their plain form, and whether they name reviews or only number rows."""

import re

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import as_text, is_missing

_FLOAT_ID = r"^(\d+)\.0$"


def plain_id(review_id: str) -> str:
    """Return an id without the ".0" that pandas adds to whole numbers."""
    return re.sub(_FLOAT_ID, r"\1", review_id.strip())


def id_cells(column: pd.Series) -> pd.Series:
    """Return a column of ids as their `plain_id`, with "" for none."""
    cells = as_text(column).str.strip().str.replace(_FLOAT_ID, r"\1", regex=True)
    return cells.mask(
        cells.isin([c for c in cells[cells.str.len() < 5].unique() if is_missing(c)]), ""
    )


def identifies_reviews(ids: pd.Series, texts: pd.Series) -> bool:
    """Whether a column gives each review an id of its own, though a review may be repeated."""
    given = pd.DataFrame({"id": id_cells(ids).array, "text": texts.array})
    given = given[given.id != ""]
    distinct, versions = given.id.nunique(), len(given.drop_duplicates())
    if distinct < len(ids) / 5 or (distinct == 1 and versions > 1):
        return False
    return versions - distinct <= max(1, versions / 5)


def numbers_rows(column: pd.Series) -> bool:
    """Whether a column counts up from 0, 1 or a sheet's row 2, in any order and with few gaps."""
    cells = id_cells(column).str.replace(r"^\D+", "", regex=True)  # as "row-7" does
    cells = cells[cells != ""]
    if cells.empty or not cells.str.fullmatch(r"\d{1,9}").all():
        return False
    numbers = cells.astype(np.int64)
    return bool(numbers.min() <= 2 and numbers.max() <= 1.2 * len(numbers) + 1)
