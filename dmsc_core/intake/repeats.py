"""Which rows of a table are the same review as another row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import as_text
from dmsc_core.intake.identity import (
    AUTHOR,
    DAY,
    ID,
    NUMBERED,
    RATING,
    SIGNED,
    TEXT,
    TIME,
    WRITTEN,
    facts,
    is_long,
    named,
    timed,
    with_text_numbers,
)
from dmsc_core.intake.matching import NEW, match
from dmsc_core.schema import Array, Mask, Reviews


def lists_terms(frame: pd.DataFrame) -> bool:
    """Whether the table has a row for each term of a text, with the term's offsets."""
    offsets = [name for name in frame if name.lower() in ("start", "end")]
    return len(offsets) == 2 and bool(as_text(frame[offsets[0]]).str.fullmatch(r"\d{0,6}").all())


def find_repeats(reviews: Reviews, files: Array, *, ids: bool) -> Mask:
    """Return which rows are the same review as another. Of an edited one, the latest counts.

    `files` has the number of each row's file, and `ids` says whether the id column may be used.
    """
    repeat = np.zeros(len(reviews), dtype=bool)
    among = [name for name in reviews.table if ids or name != reviews.columns.id]
    (cells,) = with_text_numbers(facts(reviews, among))
    earlier = cells[:0]
    for _, own in sorted(cells.groupby(files), key=lambda file: file[1][DAY].max()):
        repeat[_repeats_within(own)] = True
        own = own[~repeat[own.index]]
        if len(earlier):
            rows = match(earlier, own)
            old, new = earlier.loc[rows[rows != NEW]], own[rows != NEW]
            said = [TEXT, *named(cells, RATING)]
            edited = (old[said].to_numpy() != new[said].to_numpy()).any(axis=1)
            repeat[np.where(edited, old.index, new.index)] = True
        earlier = pd.concat([earlier, own])
        earlier = earlier[~repeat[earlier.index]]
    return repeat


def _repeats_within(cells: pd.DataFrame) -> list[int]:
    found: list[int] = []

    def drop(rows: pd.DataFrame, keys: Sequence[str]) -> None:
        rows = rows.drop(found, errors="ignore")
        copies = rows.duplicated([*keys, TEXT, *named(rows, RATING)])
        versions = rows[~copies].sort_values([DAY, TIME], kind="stable")
        found.extend([*rows.index[copies], *versions.index[versions.duplicated(keys, keep="last")]])

    with_id = cells[cells[ID] != ""]
    # Where two exports were pasted together, the numbers of their rows start again.
    restarts = (with_id[NUMBERED] != "").any() and with_id[ID].str.isdigit().all()
    drop(with_id, [ID, TEXT, DAY] if restarts else [ID])
    drop(timed(cells), [TEXT, TIME, AUTHOR])
    dated, signed, long = cells[DAY] != "", cells[SIGNED] != "", is_long(cells)
    identifiable = (dated & (long | signed)) | (cells[TIME] != "") | (signed & long)
    drop(cells[identifiable], [name for name in cells if name != WRITTEN])
    return found
