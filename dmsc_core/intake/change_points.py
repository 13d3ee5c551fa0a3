"""Where a file's way of rating changed part-way through."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask

_LEAST = 20
_STRAYS = 0.01
_CHANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Stretch:
    """The dated rows on one side of a day. `when` is such as "from 9 June 2015"."""

    rows: Mask
    when: str


def stretch_with(seen: Mask, rated: Mask, dates: Array) -> Stretch | None:
    """Return the first or last days, if what is `seen` is common then and absent otherwise."""
    dated = rated & ~np.isnat(dates)
    days, day = np.unique(dates[dated].astype("datetime64[D]"), return_inverse=True)
    counts, hits = np.bincount(day), np.bincount(day, seen[dated])
    if hits.sum() < 5:
        return None
    for order in (slice(None), slice(None, None, -1)):
        found = _first_day(counts[order], hits[order])
        if found is not None:
            edge = days[order][found]
            stamp, today = pd.Timestamp(edge), dates.astype("datetime64[D]")
            rows, side = (today <= edge, "until") if order.step else (today >= edge, "from")
            return Stretch(rows, f"{side} {stamp.day} {stamp.month_name()} {stamp.year}")
    return None


def _first_day(counts: Array, hits: Array) -> int | None:
    rows_before, hits_before = counts.cumsum() - counts, hits.cumsum() - hits
    share = (hits.sum() - hits_before) / (counts.sum() - rows_before)
    # The cut that makes the rows before it least likely, were they like those after.
    surprise = -(rows_before - hits_before) * np.log1p(-np.minimum(share, 0.5))
    clean = hits_before <= _STRAYS * np.minimum(rows_before, hits.sum())
    possible = clean & (hits > 0) & (rows_before >= _LEAST) & (share >= 0.2)
    best = int(np.where(possible, surprise, 0).argmax())
    return best if possible[best] and surprise[best] > -np.log(_CHANCE) else None
