"""From PW-MHA's outputs over word pieces back to spans and words."""

import numpy as np

from dmsc_core.schema import Array, Span
from dmsc_core.terms.passages import Passage
from dmsc_core.terms.pwmha import BEGIN, INSIDE, OUTSIDE
from dmsc_core.terms.term_results import CUES


def decode(logits: Array, passage: Passage, outside_bias: float) -> list[Span]:
    """Return character spans from a passage's (T, 3) tag logits, by the best valid path."""
    whole = passage.whole
    firsts = np.flatnonzero(whole.opens[passage.low : passage.high])
    scores = logits[firsts + 1] + np.array([outside_bias, 0, 0])
    if not len(firsts) or (scores.argmax(1) == OUTSIDE).all():
        return []
    best, paths = [0.0, -np.inf, -np.inf], [[], [], []]  # type: list[float], list[list[int]]
    for row in scores.tolist():
        free = best.index(max(best))
        open_term = BEGIN if best[BEGIN] >= best[INSIDE] else INSIDE
        came = (free, free, open_term)
        best = [best[came[tag]] + row[tag] for tag in range(3)]
        paths = [[*paths[came[tag]], tag] for tag in range(3)]
    starts = whole.start[passage.low + firsts].tolist()
    ends = whole.end[passage.low + np.append(firsts[1:], passage.high - passage.low) - 1].tolist()
    spans: list[Span] = []
    for tag, start, end in zip(paths[best.index(max(best))], starts, ends, strict=True):
        if tag == BEGIN:
            spans.append((start, end))
        elif tag == INSIDE:
            spans[-1] = (spans[-1][0], end)
    return spans


def by_word(passage: Passage, values: Array) -> tuple[Array, Array]:
    """Sum (..., T) values over each word's pieces. Also gives each word's first piece."""
    opens = passage.whole.opens[passage.low : passage.high]
    firsts = np.union1d(0, np.flatnonzero(opens))
    return np.add.reduceat(values[..., 1 : len(passage) - 1], firsts, axis=-1), passage.low + firsts


def strongest_words(text: str, passage: Passage, span: Span, weights: Array) -> tuple[Array, Array]:
    sums, firsts = by_word(passage, weights)
    starts = passage.whole.start[firsts]
    usable = [text[at].isalpha() and not span[0] <= at < span[1] for at in starts.tolist()]
    top = np.argsort(-sums * usable, kind="stable")[: min(CUES, sum(usable))]
    start, weight = np.full(CUES, -1), np.zeros(CUES)
    start[: len(top)], weight[: len(top)] = starts[top], sums[top]
    return start, weight
