"""The FEDAR paper's baselines. Each function gives (N, K) ratings of a test's reviews."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC
from torch import Tensor, nn

from benchmarks.rating_tests import FEDAR, Trial
from dmsc_core.ratings.fedar import NEVER, Batch, Fedar, FedarConfig, Reading
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN
from dmsc_core.runtime.batching import pad, same_length
from dmsc_core.runtime.bert import from_hugging_face
from dmsc_core.runtime.cores import infer
from dmsc_core.schema import Array
from dmsc_core.training import baselines
from recipes.hotels import VECTORS
from recipes.long_training import word_table

NO_ENRICHMENT = dict.fromkeys(("highway", "max_feature", "mean_feature", "factorization"), False)
MATTN = replace(FEDAR, deliberation=False, **NO_ENRICHMENT)
MLSTM = replace(MATTN, global_attention=False)
MCNN_WIDTHS = (3, 4, 5)
MBERT_PIECES, OPENING, CLOSING = 256, 101, 102  # FEDAR's pieces are that encoder's own
UNLIKE_SIZE = 5  # of that feature, so that the penalty on weights spares it


class Mcnn(Fedar):
    """The MCNN baseline: filters 3, 4 and 5 pieces wide, pooled over time, for the BiLSTM."""

    def __init__(self, config: FedarConfig, table: Tensor, classes: list[int]) -> None:
        super().__init__(config, table, classes)
        del self.encoder
        self.filters = nn.ModuleList(
            nn.Linear(width * table.shape[1], config.state_dim // 3) for width in MCNN_WIDTHS
        )

    def forward(self, batch: Batch) -> Reading:
        padded = F.pad(batch.pieces, (0, max(MCNN_WIDTHS) - 1))
        real = torch.arange(padded.shape[1], device=padded.device) < batch.lengths[:, None]
        distinct, index = (padded * real).unique(return_inverse=True)
        index = index.unfold(1, max(MCNN_WIDTHS), 1)
        vectors = F.dropout(self.embedding(distinct), self.config.dropout, self.training)
        found = []
        for width, layer in zip(MCNN_WIDTHS, self.filters, strict=True):
            # Each distinct piece is multiplied once for each place in a window.
            taps = layer.get_parameter("weight").chunk(width, 1)
            sums = sum(F.embedding(index[..., at], vectors @ taps[at].T) for at in range(width))
            strongest = (sums + NEVER * ~real[:, : index.shape[1], None]).max(1).values
            found.append((strongest + layer.get_parameter("bias")).relu())
        summary = torch.cat(found, -1)[:, None].expand(-1, self.aspects, -1)
        none = torch.zeros(0)
        return Reading(F.dropout(summary, self.config.dropout, self.training), none, none, none)


def _like_the_test(trial: Trial) -> Array:
    train = trial.rows(TRAIN)
    return train if trial.unlike is None else train[~trial.unlike[train]]


def major(trial: Trial) -> Array:
    seen = trial.data.ratings[_like_the_test(trial)]
    return baselines.majority(seen, trial.data.aspects, len(trial.rows(TEST)))


def lookup(trial: Trial) -> Array:
    """Return each aspect's commonest training rating for the review's overall rating."""
    data, predicted = trial.data, major(trial)
    train, asked = _like_the_test(trial), data.overall[trial.rows(TEST)]
    for overall in np.unique(data.overall[train]):
        alike = data.ratings[train[data.overall[train] == overall]]
        predicted[asked == overall] = baselines.majority(alike, data.aspects, 1)
    return predicted


def _linear(trial: Trial, features: Any, kind: Any, strengths: tuple[float, ...]) -> Array:
    """Return the ratings of a classifier for each aspect, with the best `C` on dev."""
    ratings, options = trial.data.ratings, []
    if trial.unlike is not None:
        join = partial(sparse.hstack, format="csr") if sparse.issparse(features) else np.hstack
        features = join([features, UNLIKE_SIZE * trial.unlike[:, None].astype(np.float32)])
    for strength in strengths:
        predicted = np.zeros_like(ratings)
        for k, column in enumerate(ratings.T):
            rows = np.flatnonzero((trial.data.split == TRAIN) & ~np.isnan(column))
            fitted = kind(C=strength, random_state=0).fit(features[rows], column[rows].astype(int))
            predicted[:, k] = fitted.predict(features)
        options.append(predicted)
    return max(options, key=lambda p: (p == ratings)[trial.rows(DEV)].sum())[trial.rows(TEST)]


def _standard(trial: Trial, features: Array) -> Array:
    return StandardScaler().fit(features[trial.rows(TRAIN)]).transform(features)


def glvl(trial: Trial) -> Array:
    """Return LIBLINEAR's ratings from the mean vector of a review's content words."""
    pieces = trial.training_set.examples.pieces
    text = np.repeat(np.arange(len(pieces.lengths)), np.diff(pieces.word_bounds))
    ids = torch.from_numpy(pieces.ids[pieces.bounds[text] + pieces.first]).long()
    means = F.embedding_bag(ids, word_table(), torch.from_numpy(pieces.word_bounds[:-1]))
    return _linear(trial, _standard(trial, means.numpy()), LinearSVC, (1e-4, 1e-2))


def bowl(trial: Trial) -> Array:
    """Return LIBLINEAR's ratings from normalised word counts without stop words."""
    counter = CountVectorizer(stop_words="english").fit(trial.data.part(TRAIN).texts)
    return _linear(
        trial, normalize(counter.transform(trial.data.texts)), LinearSVC, (0.03, 0.1, 0.3)
    )


def mbert(trial: Trial) -> Array:
    """Return a logistic regression's ratings from all-MiniLM-L6-v2's mean state, in int8.

    It learns only from the rows that are like the test's, which halves what there is to encode.
    """
    from transformers import AutoModel

    trial = Trial(trial.data.take(np.append(_like_the_test(trial), trial.rows(DEV, TEST))))
    theirs, pieces = AutoModel.from_pretrained(VECTORS[0]), trial.training_set.examples.pieces
    sizes = theirs.config.num_hidden_layers, theirs.config.num_attention_heads
    (bert := from_hugging_face(theirs.state_dict(), *sizes)).to_int8()
    lengths = pieces.lengths.clip(max=MBERT_PIECES)
    means = np.zeros((len(lengths), bert.shape.width), np.float32)

    def read(rows: Array) -> None:
        ids = torch.from_numpy(pad(pieces.ids, pieces.bounds[rows], lengths[rows])[0])
        ids = F.pad(F.pad(ids, (1, 0), value=OPENING), (0, 1), value=CLOSING)
        means[rows] = bert(bert.embed(ids), torch.ones_like(ids).bool()).mean(1)

    list(infer(read, same_length(lengths), torch.device("cpu")))
    return _linear(trial, _standard(trial, means), LogisticRegression, (1e-3, 1e-2))
