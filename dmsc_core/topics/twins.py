"""Statements that mean the same in one file, such as "The app is slow" and "The phone lags"."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from dmsc_core.schema import Array
from dmsc_core.topics.catalogue import Statement

OVERLAP = 0.5  # the larger one's chances on the smaller one's passages, over the smaller one's own
FEWEST = 3  # passages of the smaller one


def find_twins(
    statements: Sequence[Statement], candidates: Array, chances: Array, settled: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields the key of each twin, with that of the statement that takes it in.

    `candidates` and `chances` are the judge's (S, K), for the passages that it counts. Of two
    twins the earlier stays, so an industry's wording is preferred to a shared one. A statement
    whose key is `settled` has been shown to the user, and always stays.
    """
    best = candidates[np.arange(len(candidates)), chances.argmax(1)]
    sizes, sums = np.bincount(best, minlength=len(statements)), np.zeros((len(statements),) * 2)
    np.add.at(sums, (best[:, None], candidates), chances)
    alike = (sums >= OVERLAP * sums.diagonal()[:, None]) & (sizes[:, None] >= FEWEST)
    used: set[int] = set()
    for pair in np.argwhere(alike & (sizes[:, None] <= sizes)).tolist():
        kept, twin = sorted(pair, key=lambda n: (statements[n].key not in settled, n))
        free = kept != twin and used.isdisjoint(pair) and statements[twin].key not in settled
        if free and statements[kept].kind == statements[twin].kind:
            used.update(pair)
            yield statements[twin].key, statements[kept].key
