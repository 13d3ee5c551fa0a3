"""The keywords that rose or fell between two sets of reviews."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from dmsc_core.insights.findings import Findings
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, discoveries
from dmsc_core.schema import Mask


def keyword_shifts(findings: Findings, before: Mask, after: Mask) -> pd.DataFrame:
    """Returns the keywords whose share of reviews changed beyond chance, the largest rise first.

    Rows of the vocabulary, each `word` in its commonest form, with `before` and `after`. The test
    is of two proportions with a continuity correction, at a false discovery rate of 5% (Benjamini
    and Hochberg).
    """
    words, size = findings.words, len(findings.words.vocabulary)
    counts, totals = [], []
    for rows in (before & findings.read, after & findings.read):
        kept = np.flatnonzero(rows[words.row] & (words.keyword >= 0))
        pairs = pd.unique(
            words.row[kept].astype(np.int64) * size + words.usual[words.keyword[kept]]
        )
        counts.append(np.bincount(pairs % max(size, 1), minlength=size))
        totals.append(max(int(rows.sum()), 1))
    table = words.vocabulary.assign(
        word=words.vocabulary.form, before=counts[0] / totals[0], after=counts[1] / totals[1]
    )
    both = counts[0] + counts[1]
    table, pooled = table[both >= FEWEST_TO_JUDGE], both[both >= FEWEST_TO_JUDGE] / sum(totals)
    step, change = 1 / totals[0] + 1 / totals[1], (table.after - table.before).to_numpy()
    z = (np.abs(change) - step / 2) / np.sqrt(pooled * (1 - pooled) * step + 1e-12)
    table = table.assign(z=z * np.sign(change))[discoveries(2 * special.ndtr(-z))]
    return table.sort_values("z", ascending=False).drop(columns="z")
