"""Search by meaning."""

from __future__ import annotations

import numpy as np
import pandas as pd

from dmsc_core.schema import Array
from dmsc_core.topics.corpus import Corpus

CLOSE, RELATED = 0.6, 0.45


def search(corpus: Corpus, query: Array, least: float = RELATED) -> pd.DataFrame:
    """Columns `row`, `start`, `end`, `side` and `cosine`, the nearest to a unit vector first.

    Copies count once, as in topics.
    """
    passages = corpus.passages
    cosine = passages.likeness(query[None])
    at = np.flatnonzero((cosine >= least) & ~corpus.copied & (passages.words > 0))
    at = at[np.lexsort((-cosine[at], corpus.repeated[at]))]
    columns = {name: getattr(passages, name)[at] for name in ("row", "start", "end", "side")}
    return pd.DataFrame(columns).assign(cosine=cosine[at])
