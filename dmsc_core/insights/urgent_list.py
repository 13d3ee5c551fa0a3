"""The reviews that need an answer, as a table to work from and in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from dmsc_core.insights import quotes
from dmsc_core.results.style import count
from dmsc_core.results.tables import our_name
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.urgent import SURE, UrgentReviews


def table(
    reviews: Reviews, listed: pd.DataFrame, more: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Returns the listed reviews' own columns, then `reason`, `quote`, `chance` and any `more`."""
    quoted = quotes.of_passages(reviews, listed)
    ours = {
        "reason": listed.reason.array,
        "quote": pd.array([quoted.at(n).text for n in range(len(listed))], dtype="str"),
        "chance": listed.chance.to_numpy(float).round(3),
        **(more or {}),
    }
    own = reviews.table.iloc[listed.row].reset_index(drop=True)
    return own.assign(**{our_name(name, own.columns): cells for name, cells in ours.items()})


def coverage(reviews: Reviews, urgent: UrgentReviews, rows: Mask) -> str:
    """Says how many of these reviews were read, unless all that have words were."""
    worded = rows & ~reviews.repeat & (reviews.language != "")
    read, total = int((worded & urgent.read).sum()), int(worded.sum())
    if read == total:
        return ""
    return f"Only {read:,} of {count(total, 'review')} were read, so others may need an answer."


def doubts(listed: pd.DataFrame) -> str:
    """Returns the words that follow a count of these reviews, if some of them are doubtful.

    >>> doubts(pd.DataFrame({"chance": [0.9, 0.2]})), doubts(pd.DataFrame({"chance": [0.9]}))
    (' (1 doubtful)', '')
    """
    number = int((listed.chance < SURE).sum())
    return f" ({number:,} doubtful)" if number else ""
