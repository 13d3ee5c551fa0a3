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
from dmsc_core.intake.ids import id_cells, identifies_reviews
from dmsc_core.intake.matching import NEW, match
from dmsc_core.intake.notes import Notes
from dmsc_core.schema import Array, Mask, Origins, Reviews


def find_repeats(reviews: Reviews, digests: Array, origins: Origins, notes: Notes) -> Mask:
    """Return which rows are the same review as another. `digests` are the texts' hashes."""
    frame, name = reviews.table, reviews.columns.id
    repeat, files = np.zeros(len(frame), dtype=bool), origins.cells.iloc[:, 0].to_numpy()
    if _lists_terms(frame):
        return repeat
    texts = pd.Series(digests)
    suspect, has_ids = texts.duplicated(keep=False).to_numpy(), False
    if name:
        ids = id_cells(frame[name])
        parts = (rows for _, rows in origins.parts(name))
        has_ids = any(identifies_reviews(ids.iloc[at], texts.iloc[at]) for at in parts)
        suspect = suspect | (has_ids & ids.duplicated(keep=False) & (ids != "")).to_numpy()
        if not has_ids:
            notes.warn(
                f"'{name}' does not give each review an id of its own, so reviews are known by "
                "their text. Choose another column with --id."
            )
    if len(rows := np.flatnonzero(suspect | (len(origins.uploads) > 1))):
        repeat[rows] = _repeats_among(reviews.take(rows), files[rows], ids=has_ids)
    return repeat


def _lists_terms(frame: pd.DataFrame) -> bool:
    """Whether the table has a row for each term of a text, with the term's offsets."""
    offsets = [name for name in frame if name.lower() in ("start", "end")]
    return len(offsets) == 2 and bool(as_text(frame[offsets[0]]).str.fullmatch(r"\d{0,6}").all())


def _repeats_among(reviews: Reviews, files: Array, *, ids: bool) -> Mask:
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
