"""Finds the statements that the catalogue lacks, as tight groups among the passages left over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dmsc_core.results.style import capital
from dmsc_core.schema import Array, Rows
from dmsc_core.text import CONTRASTS, fold
from dmsc_core.text.masking import mask
from dmsc_core.topics.brands import WORD, proper_names
from dmsc_core.topics.catalogue import FOUND, KINDS, OTHER, PROBLEM, REQUEST, Statement
from dmsc_core.topics.judge import Judge
from dmsc_core.topics.passages import Corpus, Passages, text_key, unit

SAMPLE = 3000  # passages of a kind: linkage is quadratic, and the judge counts the rest
TIGHT = 0.7  # the least mean cosine within a group
KNOWN = 0.75  # a group this near to a statement is that statement's doubtful passages
NEAR_ASPECT = 0.55
SURE_KIND = 0.8  # a group's mean chance of its kind
FEWEST, LEAST_SHARE = 3, 0.002  # reviews in a group, and their share of those sampled
PHRASINGS = 16
NAME_WORDS, NAME_LENGTH = (3, 12), 90
NO_ASPECT = "Other"


def as_name(passage: str) -> str:
    """Returns a passage without the marks and the conjunction that tie it to its sentence.

    >>> as_name("- but the lift was <b>broken</b>!!")
    'The lift was broken'
    """
    text = re.sub(r"^[^\w$€£¿¡]+", "", re.sub(r"</?\w{1,6} ?/?>", "", passage))
    first, _, rest = text.partition(" ")
    text = rest if rest and fold(first.rstrip(",")) in CONTRASTS | {"and", "also"} else text
    return capital(text.rstrip(" .,;:!…-(，。、"))


def tight_groups(vectors: Array, least_cosine: float) -> list[Rows]:
    """Returns the groups of average linkage, the largest first."""
    cosines = vectors @ vectors.T
    if not np.triu(cosines >= least_cosine, 1).any():
        return list(np.arange(len(vectors))[:, None])
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import
    from scipy.spatial.distance import squareform

    apart = (1 - squareform(cosines, checks=False)).clip(0)
    labels = fcluster(linkage(apart, "average"), 1 - least_cosine, "distance")
    return sorted((np.flatnonzero(labels == n) for n in np.unique(labels)), key=len, reverse=True)


class Namer:
    """Makes a statement of a group of passages, named by one of them that can stand alone."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def proper_names(self) -> set[str]:
        return proper_names(self.corpus)

    def _is_anonymous(self, at: int, text: str) -> bool:
        passages = self.corpus.passages
        review = self.corpus.reviews.texts[passages.row[at]]
        start, end = int(passages.start[at]), int(passages.end[at])
        names = self.proper_names.intersection(WORD.findall(text.lower()))
        return not names and mask(review, start, end) == review[start:end]

    def statement(self, group: Rows, kind: str, aspect: str) -> Statement | None:
        """Returns None if every short passage holds a proper name or a personal detail."""
        corpus, vectors = self.corpus, self.corpus.vectors(group)
        central = vectors @ unit(vectors.sum(0))
        words, main = corpus.passages.words[group], [*corpus.reviews.languages[:1], ""]
        foreign = ~np.isin(corpus.reviews.language[corpus.passages.row[group]], main)
        merit = central + 0.1 * corpus.passages.chance_of(kind)[group] - 0.01 * np.abs(words - 6)
        texts = corpus.texts(group)
        for at in np.argsort(foreign - merit, kind="stable"):
            name = as_name(texts[at])
            short = NAME_WORDS[0] <= words[at] <= NAME_WORDS[1] and len(name) <= NAME_LENGTH
            if short and self._is_anonymous(group[at], texts[at]):
                others = [texts[n] for n in np.argsort(-central, kind="stable") if n != at]
                key = f"{FOUND}/{text_key(name) % 16**12:012x}"
                return Statement(key, kind, aspect, name, tuple(others[:PHRASINGS]))
        return None


def _listed_as(kind: str, group: Passages) -> str | None:
    """Returns the kind under which a group is listed, or None if it is half a mood.

    A problem and a request are often the same wish. A question may hold either.
    """
    alike = (PROBLEM, REQUEST) if kind in (PROBLEM, REQUEST) else (kind,)
    if group.chance_of(*alike).mean() >= SURE_KIND:
        return kind
    return OTHER if group.chance_of(PROBLEM, REQUEST, OTHER).mean() >= SURE_KIND else None


def discover(judge: Judge, left: Rows) -> Iterator[Statement]:
    """Yields statements for the passages in `left`, which the judge gave to none of its own."""
    corpus, namer, known = judge.corpus, Namer(judge.corpus), judge.centres
    left = left[corpus.passages.chance_of(*KINDS)[left] >= 0.5]
    chances = np.array([corpus.passages.chance_of(kind) for kind in KINDS])
    for kind, chance in zip(KINDS, chances, strict=True):
        pool = left[chance[left] == chances[:, left].max(0)][:SAMPLE]
        vectors, rows = corpus.vectors(pool), corpus.passages.row[pool]
        fewest = max(FEWEST, LEAST_SHARE * len(np.unique(rows)))
        for group in tight_groups(vectors, TIGHT):
            if len(np.unique(rows[group])) < fewest:
                continue
            if not (own := _listed_as(kind, corpus.passages.take(pool[group]))):
                continue
            centre = unit(vectors[group].sum(0))
            if (cosines := known @ centre).max() >= KNOWN:
                continue
            nearest = cosines[: len(judge.statements)]
            near = own != OTHER and nearest.max() >= NEAR_ASPECT
            aspect = judge.statements[nearest.argmax()].aspect if near else NO_ASPECT
            if statement := namer.statement(pool[group], own, aspect):
                known = np.vstack([known, centre])
                yield statement
