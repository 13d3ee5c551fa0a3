"""Search by meaning."""

from __future__ import annotations

import numpy as np
import pandas as pd

from dmsc_core.schema import Array
from dmsc_core.topics.judge import BLOCK
from dmsc_core.topics.passages import Corpus, unit

CLOSE, RELATED = 0.7, 0.55  # cosines


def search(corpus: Corpus, query: Array, least: float = RELATED) -> pd.DataFrame:
    """Return the passages that are near a statement vector, the nearest first.

    The columns are `row`, `start`, `end`, `side` and `cosine`. Copies and advertising are left out.
    """
    passages, cosine = corpus.passages, np.zeros(len(corpus.passages), np.float32)
    for first in range(0, len(passages), BLOCK):
        cosine[first : first + BLOCK] = unit(passages.vectors[first : first + BLOCK]) @ unit(query)
    ignored = corpus.copied | corpus.advertising | (passages.words == 0)
    at = np.flatnonzero((cosine >= least) & ~ignored)
    at = at[np.argsort(-cosine[at], kind="stable")]
    columns = {name: getattr(passages, name)[at] for name in ("row", "start", "end", "side")}
    return pd.DataFrame(columns).assign(cosine=cosine[at])
