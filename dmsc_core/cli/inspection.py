"""How a file was read, as `dmsc inspect` prints it."""

from collections import Counter
from typing import Any

from dmsc_core.schema import EMPTY, NO_WORDS, NOT_ENGLISH, REPEAT, Reviews


def summarize(reviews: Reviews) -> dict[str, Any]:
    statuses, columns = Counter(reviews.status.tolist()), reviews.columns
    languages = Counter(filter(None, reviews.language.tolist()))
    return {
        "rows": len(reviews),
        "columns": list(reviews.table.columns),
        "text": list(columns.text),
        "overall": columns.overall,
        "aspects": list(columns.aspects),
        "date": columns.date,
        "id": columns.id,
        "segments": list(columns.segments),
        "recommend": columns.recommend,
        "nps": columns.nps,
        "scales": {name: str(own.scale) for name, own in reviews.rating_columns.items()},
        **{status: statuses[status] for status in (EMPTY, NO_WORDS, NOT_ENGLISH)},
        "languages": dict(languages.most_common()),
        "duplicates": statuses[REPEAT],
        "reviews": reviews.count,
        "warnings": list(reviews.warnings),
    }
