"""Reviews in order of uncertainty, and how well each score finds errors."""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dmsc_core.results import style
from dmsc_core.results.analysis import AUDIENCES, MENTIONED, Analysis, voiced
from dmsc_core.schema import Array, Mask, Rows

SHARES = (0.05, 0.1, 0.15, 0.2, 0.25)  # those of the paper's Table 4
FEW_WORDS = 10
SPLIT_VOTE = 0.75  # the audiences disagree when a smaller share of them gives the same answer


def least_certain(uncertainty: Array, allowed: Mask) -> Rows:
    rows = np.flatnonzero(allowed)
    return rows[np.argsort(-uncertainty[rows], kind="stable")]


def share_surer(uncertainty: Array, row: int) -> float:
    """Return the share of the read reviews that are more certain than this one."""
    return float(np.mean(uncertainty[~np.isnan(uncertainty)] < uncertainty[row]))


def reason(analysis: Analysis, row: int) -> tuple[str, str]:
    """Return the likeliest reason that a review is in doubt: a short name, and a sentence."""
    words, k = analysis.words.of(row), int(analysis.doubt[row].argmax())
    names = np.array([style.title(aspect.name).lower() for aspect in analysis.aspects])
    complains, praises = voiced(analysis.complaint[row]), voiced(analysis.praise[row])
    votes = analysis.votes[row, k]
    if (both := complains & praises).any():
        return "Two-sided", f"It both praises and criticises {', '.join(names[both])}."
    if words.stop - words.start < FEW_WORDS:
        return "Too short", "A few words give the model little to go on."
    if max(votes.max(), AUDIENCES - votes.sum()) < SPLIT_VOTE * AUDIENCES:
        said = f"Slightly altered copies of the model disagree on {names[k]}."
        return "Unlike what the model knows", said
    if complains.any() and praises.any():
        good, bad = " and ".join(names[praises]), " and ".join(names[complains])
        return "Two-sided", f"It praises {good}, but criticises {bad}."
    mentioned = analysis.mentioned[row, k]
    if max(mentioned, 1 - mentioned) < analysis.probabilities[row, k].max():
        return "A close call", f"It is unclear whether it speaks of {names[k]}."
    if mentioned < MENTIONED:
        return "A close call", f"It does not speak of {names[k]}, so that rating is a guess."
    return "A close call", f"Its words leave more than one answer open for {names[k]}."


def error_curves(
    scores: dict[str, Array], predicted: Array, truth: Array, shares: Sequence[float] = SHARES
) -> pd.DataFrame:
    """Return the error rate among the least certain share of reviews, by each score.

    Columns: `method`, `share`, `error`.
    """
    rated = ~np.isnan(truth) & ~np.isnan(predicted)
    cells, wrong = rated.sum(1), (rated & (predicted != truth)).sum(1)
    rows = []
    for method, score in scores.items():
        order = least_certain(score, cells > 0)
        for share in shares:
            top = order[: max(round(share * len(order)), 1)]
            rows.append((method, share, wrong[top].sum() / max(cells[top].sum(), 1)))
    return pd.DataFrame(rows, columns=["method", "share", "error"])


def at_random(ids: Sequence[str]) -> Array:
    """Return a random score for each id, which is the baseline that others must beat."""
    return np.array([np.random.default_rng(zlib.crc32(i.encode())).random() for i in ids])
