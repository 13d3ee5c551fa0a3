"""What was read from a dataset's table, kept so that opening the dataset does not read it again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_folder
from dmsc_core.intake import ReadOptions, to_reviews
from dmsc_core.intake.texts import join_texts
from dmsc_core.pipeline import cache
from dmsc_core.pipeline.stages import READING
from dmsc_core.records import from_data, to_data
from dmsc_core.schema import Array, Columns, Origins, Ratings, Reviews, Scale
from dmsc_core.stored_tables import read_parquet, write_parquet

_ROWS, _WHOLE = "rows.parquet", "whole.json"
_NAMED_RATINGS = ("overall", "recommend", "nps")


@dataclass(frozen=True)
class _TableFields:
    """The fields of `Reviews` that are about the whole table."""

    columns: Columns
    warnings: tuple[str, ...]
    date_unit: str
    assumptions: tuple[str, ...]
    rescaled: bool
    day_first: bool | None


def place(folder: Path, edition: str, options: ReadOptions) -> Path:
    return cache.place(folder, READING, [edition, to_data(options)])


def save(reviews: Reviews, place: Path, digests: Array) -> None:
    ratings = {name: getattr(reviews, name) for name in _NAMED_RATINGS}
    ratings |= {f"aspect {name}": own for name, own in reviews.ratings.items()}
    rows = {name: getattr(reviews, name) for name in ("ids", "status", "duplicate", "language")}
    rows |= {name: own.values for name, own in ratings.items() if own}
    rows |= {"digest": digests} | ({} if reviews.dates is None else {"dates": reviews.dates})
    whole = to_data(_TableFields(*(getattr(reviews, field.name) for field in fields(_TableFields))))
    whole["scales"] = {name: to_data(own.scale) for name, own in ratings.items() if own}
    with suppress(StorageError):  # on a full disk, browsing must still work
        with whole_folder(place) as draft:
            write_parquet(pd.DataFrame(rows), draft / _ROWS)
            (draft / _WHOLE).write_text(json.dumps(whole), encoding="utf-8")
        cache.evict(place, READING)


def _rows(place: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    rows: pd.DataFrame = read_parquet(place / _ROWS, columns).to_pandas()
    return rows


def _load(table: pd.DataFrame, origins: Origins | None, place: Path) -> Reviews:
    rows, data = _rows(place), json.loads((place / _WHOLE).read_bytes())
    whole = from_data(_TableFields, data)
    ratings = {n: Ratings(rows[n].to_numpy(), Scale(**own)) for n, own in data["scales"].items()}
    named: dict[str, Any] = {name: ratings.pop(name, None) for name in _NAMED_RATINGS}
    return Reviews(
        table=table,
        texts=join_texts(table, whole.columns.text),
        ids=rows.ids.tolist(),
        status=rows.status.to_numpy(object),
        duplicate=rows.duplicate.to_numpy(),
        language=rows.language.to_numpy(object),
        ratings={name.removeprefix("aspect "): own for name, own in ratings.items()},
        dates=rows.dates.to_numpy("datetime64[s]") if "dates" in rows else None,
        origins=origins,
        **named,
        **vars(whole),
    )


def load_digests(texts: Sequence[str], place: Path) -> Array:
    """Return `cache.digests` of the texts that were read to `place`."""
    rows = cache.intact(place, lambda at: _rows(at, ["digest"]))
    return cache.digests(texts) if rows is None else rows.digest.to_numpy()


def _languages(folder: Path, digests: Array) -> Array:
    """Return each text's language, which is slow to find, if another reading has that text."""
    known = np.full(len(digests), None)
    for other in folder.glob("[!.]*"):
        seen = cache.intact(other, lambda at: _rows(at, ["digest", "language"]))
        if seen is not None:
            seen = seen.drop_duplicates("digest")
            at = pd.Index(seen.digest).get_indexer(pd.Index(digests))
            known[at >= 0] = seen.language.to_numpy(object)[at[at >= 0]]
    return known


def read(
    table: pd.DataFrame, origins: Origins | None, options: ReadOptions, place: Path
) -> Reviews:
    """Return a table's reviews: from `place` if they are there, or else read and saved there."""
    if (reviews := cache.intact(place, partial(_load, table, origins))) is None:
        digests = cache.digests(join_texts(table, options.text or ()))
        reviews = to_reviews(table, options, _languages(place.parent, digests), origins)
        save(reviews, place, digests)
    return reviews
