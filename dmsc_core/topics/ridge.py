"""Kernel ridge regression that tells each statement's wordings from those that resemble them.

The kernel is an RBF over statement vectors, plus the cosine between TF-IDF vectors of word stems.
A statement is fitted when it is first needed, and only to the wordings nearest to it. So a file
or a user can add one at any time, and a small file costs little.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dmsc_core.schema import Array

NEAREST = 300  # wordings that a statement is fitted to, its own included
BANDWIDTH, STEM_WEIGHT, PENALTY = 0.25, 0.5, 0.5
SAME_TEXT = 0.995  # a wording this near is the passage itself, which must not vouch for itself
NOTHING = -1  # the owner of a wording that states nothing
_STEM = re.compile(r"(\w{1,4})\w*")


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(_STEM.findall(text.lower())))


def _rbf(cosines: Array) -> Array:
    return np.exp((cosines - 1) / BANDWIDTH)


class _Fit(NamedTuple):
    """One statement's regression. Its two outputs are for that statement, and for `NOTHING`."""

    wordings: Array  # (N,) the indices of those that it was fitted to
    dual: Array  # (N, 2)
    by_stem: Array  # (V, 2)
    left_out: Array  # (N, 2) each wording's scores, had it been left out of the fit


class WordingRidge:
    """Scores passages from about 0 (another statement's wording) to about 1 (one of its own)."""

    def __init__(self, wordings: Sequence[str], vectors: Array, owners: Array) -> None:
        self.vectors, self.owners, self._fits = vectors, owners, dict[int, _Fit]()
        stems = [_stems(wording) for wording in wordings]
        names, uses = np.unique([stem for own in stems for stem in own], return_counts=True)
        self._columns = {name: column for column, name in enumerate(names.tolist())}
        self._idf = 1 + np.log((1 + len(stems)) / (1 + uses))
        self._stems = self._tfidf(stems)

    def _tfidf(self, stems: Sequence[Sequence[str]]) -> sparse.csr_array:
        known = [[self._columns[stem] for stem in own if stem in self._columns] for own in stems]
        rows = np.repeat(np.arange(len(known)), [len(own) for own in known])
        columns = np.array([column for own in known for column in own], np.intp)
        values = self._idf[columns]
        values = (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)
        return sparse.csr_array((values, (rows, columns)), (len(known), len(self._columns)))

    def _fit(self, statement: int) -> _Fit:
        from scipy.linalg import lapack  # slow to import

        own = self.owners == statement
        closeness = self.vectors @ self.vectors[own].mean(0) + 2 * own
        near = np.flatnonzero(closeness >= np.sort(closeness)[-NEAREST:][0])  # spares an argsort
        at = near[np.argsort(-closeness[near], kind="stable")[:NEAREST]]
        vectors, stems = self.vectors[at], self._stems[at]
        kernel = _rbf(vectors @ vectors.T) + STEM_WEIGHT * (stems @ stems.T).toarray()
        kernel[np.diag_indices(len(at))] += PENALTY
        root, _ = lapack.strtri(lapack.spotrf(kernel)[0])  # the kernel's inverse is root @ root.T
        targets = np.column_stack([own[at], self.owners[at] == NOTHING]).astype(np.float32)
        dual = root @ (root.T @ targets)
        left_out = targets - dual / np.square(root).sum(1, keepdims=True)
        return _Fit(at, dual, STEM_WEIGHT * stems.T @ dual, left_out)

    def __call__(self, texts: Sequence[str], vectors: Array, candidates: Array) -> Array:
        """Returns (S, K, 2) scores for the (S, K) statements: for each, and for saying nothing."""
        stems = self._tfidf([_stems(text) for text in texts])
        scores = np.zeros((*candidates.shape, 2), np.float32)
        for statement in np.unique(candidates).tolist():
            if statement not in self._fits:
                self._fits[statement] = self._fit(statement)
            fit, (passage, place) = self._fits[statement], np.nonzero(candidates == statement)
            cosines = vectors[passage] @ self.vectors[fit.wordings].T
            found = _rbf(cosines) @ fit.dual + (stems @ fit.by_stem)[passage]
            itself = cosines.max(1, keepdims=True) >= SAME_TEXT
            scores[passage, place] = np.where(itself, fit.left_out[cosines.argmax(1)], found)
        return scores
