"""How a file was read, as `dmsc inspect` prints it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from dmsc_core.schema import EMPTY, NO_WORDS, NOT_ENGLISH, REPEAT, Reviews


def summarize(chunks: Iterable[Reviews]) -> dict[str, Any]:
    statuses: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    for chunk in chunks:
        statuses.update(chunk.status.tolist())
        languages.update(filter(None, chunk.language.tolist()))
    columns = chunk.columns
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
        "scales": {name: str(own.scale) for name, own in chunk.rating_columns.items()},
        **{status: statuses[status] for status in (EMPTY, NO_WORDS, NOT_ENGLISH)},
        "languages": dict(languages.most_common()),
        "duplicates": statuses[REPEAT],
        "reviews": statuses.total() - statuses[REPEAT],
        "warnings": list(chunk.warnings),
    }
