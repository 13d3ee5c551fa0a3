"""How a file was read, as `dmsc inspect` prints it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from dmsc_core.schema import EMPTY, NO_WORDS, NOT_ENGLISH, Reviews


def summarize(chunks: Iterable[Reviews]) -> dict[str, Any]:
    statuses: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    duplicates = 0
    for chunk in chunks:
        statuses.update(chunk.status.tolist())
        languages.update(filter(None, chunk.language.tolist()))
        duplicates += int(chunk.duplicate.sum())
    columns = chunk.columns
    scales = {name: str(ratings.scale) for name, ratings in chunk.ratings.items()}
    if columns.overall and chunk.overall:
        scales[columns.overall] = str(chunk.overall.scale)
    return {
        "rows": statuses.total(),
        "columns": list(chunk.table.columns),
        "text": list(columns.text),
        "overall": columns.overall,
        "aspects": list(columns.aspects),
        "date": columns.date,
        "id": columns.id,
        "segments": list(columns.segments),
        "recommend": columns.recommend,
        "nps": columns.nps,
        "scales": scales,
        **{status: statuses[status] for status in (EMPTY, NO_WORDS, NOT_ENGLISH)},
        "languages": dict(languages.most_common()),
        "duplicates": duplicates,
        "warnings": list(chunk.warnings),
    }
