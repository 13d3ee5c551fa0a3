"""The judge: the chance that a passage says a statement.

A passage is shown the few statements that are nearest to it. For each such pair, `FEATURES` are
measured, and a small network that was fitted to censuses turns them into a calibrated chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from dmsc_core.schema import Array, Mask, Rows
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.topics.catalogue import NONE, PRAISE, Statement
from dmsc_core.topics.index import WordingIndex, by_statement
from dmsc_core.topics.passages import Corpus, unit
from dmsc_core.topics.ridge import NOTHING, WordingRidge

CANDIDATES = 3  # statements that a passage is judged against
BLOCK = 2500  # passages that are judged at once, which are each other's peers
TEMPERATURE = 0.05
PEER = 0.8  # the cosine at which a peer has a weight of 1
FEATURES = (
    "centre",  # the cosine with the mean of the statement's wordings
    "title",  # the cosine with the statement itself
    "share",  # the log of its softmax share among all the statements, by `centre`
    "ridge",  # its score from `WordingRidge`
    "lead",  # `ridge`, less that of the best other candidate
    "nothing",  # the ridge's score for stating nothing
    "peers",  # the mean `ridge` of the file's other passages, weighted by their nearness
    "density",  # the log of the sum of those weights
    "kind",  # the log chance that the passage is of the statement's kind
    "length",  # the log of the passage's number of words
    "against",  # how far the rest of the review is on the other side: see `Corpus.surroundings`
    "prevalence",  # the log of the share of the file's passages that are near the statement
    "tightness",  # the mean cosine between its wordings
    "wordings",  # the log of their number
    "from_file",  # whether they were taken from the file
    "is_praise",
)


@dataclass(frozen=True)
class JudgeWeights:
    """The layers of a perceptron with ReLU between them, over standardised `FEATURES`."""

    mean: list[float]
    scale: list[float]
    weights: list[list[list[float]]]
    biases: list[list[float]]

    def __call__(self, features: Array) -> Array:
        values = (features - self.mean) / self.scale
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = (values.clip(0) if depth else values) @ np.array(weight) + bias
        return special.expit(values[..., 0]).astype(np.float32)


def _lead(values: Array) -> Array:
    """Returns each of the (S, K) values less the highest of the others in its row."""
    ranked = np.sort(np.pad(values, ((0, 0), (1, 0))), axis=1)
    return values - np.where(values == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])


def _peers(vectors: Array, candidates: Array, scores: Array) -> tuple[Array, Array]:
    """Returns the features `peers` and `density`, among the passages that share each candidate."""
    mean, weight = np.zeros_like(scores), np.zeros_like(scores)
    for statement in np.unique(candidates):
        own = np.nonzero(candidates == statement)
        weights = np.exp((vectors[own[0]] @ vectors[own[0]].T - PEER) / TEMPERATURE)
        np.fill_diagonal(weights, 0)
        weight[own] = weights.sum(1) + 0.1
        mean[own] = weights @ scores[own].clip(0) / weight[own]
    return mean, np.log(weight)


@lru_cache(maxsize=1)  # suggesting aspects, discovering and counting often judge by the same lines
def _ridge(lines: tuple[Statement, ...], index: WordingIndex) -> WordingRidge:
    """Returns a ridge whose statements are numbered without the lines that state nothing."""
    statements = [line for line in lines if line.kind != NONE]
    nothing = [w for line in lines if line.kind == NONE for w in line.wordings]
    wordings = [*(w for statement in statements for w in statement.wordings), *nothing]
    sizes = [*(len(statement.wordings) for statement in statements), len(nothing)]
    owners = np.repeat([*range(len(statements)), NOTHING], sizes)
    return WordingRidge(wordings, index(wordings), owners)


class Judge:
    """Judges a corpus against some lines of the catalogue, and any other statements.

    The statements compete, so a passage that is nearer to one is less likely to say another.
    """

    def __init__(
        self, corpus: Corpus, lines: Sequence[Statement], index: WordingIndex, weights: JudgeWeights
    ) -> None:
        self.corpus, self.weights = corpus, weights
        self.statements = [line for line in lines if line.kind != NONE]
        self.ridge = _ridge(tuple(lines), index)
        self.vectors = by_statement(self.ridge.vectors, self.statements)
        self.titles = np.array([own[0] for own in self.vectors])
        self.centres = unit(np.array([own.sum(0) for own in self.vectors]))
        self.kinds = np.array([PASSAGE_KINDS.index(s.kind) for s in self.statements])
        self.praises = self.kinds == PASSAGE_KINDS.index(PRAISE)

    @cached_property
    def _of_statements(self) -> Array:
        """(T, 5) the last of the `FEATURES`, which depend on the statement alone."""
        sample = self.corpus.distinct[: 4 * BLOCK]
        cosines = self.corpus.vectors(sample) @ self.centres.T
        near = special.expit((cosines.max(1) - 0.7) / TEMPERATURE)
        counts = np.bincount(cosines.argmax(1), near, len(self.centres))
        sizes = np.array([len(own) for own in self.vectors])
        lengths = np.array([np.linalg.norm(own.sum(0)) for own in self.vectors])
        return np.column_stack(
            [
                np.log((counts + 0.5) / (counts.sum() + 50)),
                (lengths**2 - sizes + 0.7) / (sizes * (sizes - 1) + 1),
                np.log(sizes),
                [statement.from_file for statement in self.statements],
                self.praises,
            ]
        )

    def features(self, at: Rows) -> tuple[Array, Array]:
        """Returns these passages' (S, K) candidates, and the (S, K, F) features of each pair."""
        passages, vectors = self.corpus.passages, self.corpus.vectors(at)
        cosines, each = vectors @ self.centres.T, np.arange(len(at))[:, None]
        kind = np.log(passages.kinds[at].astype(np.float32)[:, self.kinds] + 0.01)
        candidates = np.argsort(-cosines - TEMPERATURE * kind, axis=1)[:, :CANDIDATES]
        ridge, nothing = self.ridge(self.corpus.texts(at), vectors, candidates).transpose(2, 0, 1)
        columns = np.broadcast_arrays(
            cosines[each, candidates],
            (vectors @ self.titles.T)[each, candidates],
            special.log_softmax(cosines / TEMPERATURE, axis=1)[each, candidates].clip(-8),
            ridge,
            _lead(ridge),
            nothing,
            *_peers(vectors, candidates, ridge),
            kind[each, candidates],
            np.log(passages.words[at])[:, None],
            self.corpus.surroundings[at[:, None], self.praises[candidates].astype(int)],
        )
        return candidates, np.dstack([*columns, self._of_statements[candidates]])

    def _same_side(self, at: Rows, candidates: Array) -> Mask:
        """A passage of praise never says a problem or a request, nor a complaint a praise."""
        side = self.corpus.passages.side[at, None]
        return np.where(self.praises[candidates], side >= 0, side <= 0)

    def chances(self, at: Rows) -> tuple[Array, Array]:
        """Returns these passages' (S, K) candidates, and the chance that each is said."""
        blocks = np.array_split(at, -(-len(at) // BLOCK))
        found = [(own, self.weights(features)) for own, features in map(self.features, blocks)]
        candidates, chances = map(np.concatenate, zip(*found, strict=True))
        return candidates, chances * self._same_side(at, candidates)

    def __call__(self, at: Rows) -> tuple[Array, Array]:
        """Returns each passage's likeliest statement, as an index, and its chance."""
        candidates, chances = self.chances(at)
        return candidates[np.arange(len(at)), chances.argmax(1)], chances.max(1)
