"""The complaints, or the praise, of aspects and of topics in one shape, with quotes that differ."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from dmsc_core.insights.findings import Quote

ALIKE = 0.6


def differing(quotes: Iterable[Quote], count: int, unlike: Sequence[Quote] = ()) -> list[Quote]:
    """The first `count` that share under `ALIKE` of their words with each other and `unlike`."""

    def words(quote: Quote) -> set[str]:
        return set(re.findall(r"\w+", quote.text.casefold()))

    kept, seen = list[Quote](), [words(quote) for quote in unlike]
    for quote in quotes:
        own = words(quote)
        if all(len(own & other) < ALIKE * max(len(own), len(other)) for other in seen):
            kept.append(quote)
            seen.append(own)
        if len(kept) >= count:
            break
    return kept
