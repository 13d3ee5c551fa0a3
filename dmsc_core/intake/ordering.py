"""The order in which a segment's values are shown."""

import re

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import as_text, is_missing
from dmsc_core.intake.ratings import parse_ratings

_PROMOTERS = ("detractor", "passive", "promoter")


def segment_order(column: pd.Series) -> list[str]:
    """Return a column's values: ratings, numbers and versions from low to high, others by count.

    >>> segment_order(pd.Series(["Good", "Poor", "Good", "n/a", "Excellent"]))
    ['Poor', 'Good', 'Excellent', 'n/a']
    """
    cells = [cell for cell in as_text(column).value_counts().index if cell.strip()]
    known = [cell for cell in cells if not is_missing(cell)]
    others = [cell for cell in cells if is_missing(cell)]
    values = parse_ratings(known, worded=True)[0]
    if not np.isnan(values).any():
        return [known[n] for n in np.argsort(values, kind="stable")] + others
    if all(cell.lower() in _PROMOTERS for cell in known):
        known.sort(key=lambda cell: _PROMOTERS.index(cell.lower()))
    elif all(re.match(r"\W?v?\d", cell) for cell in known):
        known.sort(key=lambda cell: [int(digits) for digits in re.findall(r"\d{1,18}", cell)])
    return known + others
