"""The FEDAR paper's baselines. Each function gives (N, K) ratings of a test's reviews."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC
from torch import Tensor, nn

from benchmarks.rating_tests import FEDAR, Trial, word_vectors
from dmsc_core.ratings.fedar import Batch, Fedar, FedarConfig, Reading
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN
from dmsc_core.runtime.batching import by_length, pad
from dmsc_core.runtime.int8 import to_int8
from dmsc_core.schema import Array
from dmsc_core.training import baselines
from recipes.hotels import VECTORS

NO_ENRICHMENT = dict.fromkeys(("highway", "max_feature", "mean_feature", "factorization"), False)
MATTN = replace(FEDAR, overall=False, deliberation=False, **NO_ENRICHMENT)
MLSTM = replace(MATTN, global_attention=False)
MCNN_WIDTHS = (3, 4, 5)
MBERT_PIECES = 256  # the length that its encoder was trained to


class Mcnn(Fedar):
    """Filters 3, 4 and 5 pieces wide, then the maximum over time, in the BiLSTM's place."""

    def __init__(self, config: FedarConfig, table: Tensor, classes: list[int]) -> None:
        super().__init__(config, table, classes)
        del self.encoder
        self.filters = nn.ModuleList(
            nn.Linear(width * table.shape[1], config.state_dim // 3) for width in MCNN_WIDTHS
        )

    def forward(self, batch: Batch) -> Reading:
        real = torch.arange(batch.pieces.shape[1]) < batch.lengths[:, None]
        vectors = self.embedding(batch.pieces) * real[..., None]
        found = []
        for width, layer in zip(MCNN_WIDTHS, self.filters, strict=True):
            windows = layer(F.pad(vectors, (0, 0, 0, width - 1)).unfold(1, width, 1).flatten(2))
            found.append((windows.relu() * real[..., None]).max(1).values)
        summary = torch.cat(found, -1)[:, None].expand(-1, self.aspects, -1)
        none = torch.zeros(0)
        return Reading(F.dropout(summary, self.config.dropout, self.training), none, none, none)


def major(trial: Trial) -> Array:
    seen = trial.data.ratings[trial.rows(TRAIN)]
    return baselines.majority(seen, trial.data.aspects, len(trial.rows(TEST)))


def lookup(trial: Trial) -> Array:
    """Each aspect's commonest rating among the training reviews with the same overall rating."""
    data, predicted = trial.data, major(trial)
    train, asked = trial.rows(TRAIN), data.overall[trial.rows(TEST)]
    for overall in np.unique(data.overall[train]):
        alike = data.ratings[train[data.overall[train] == overall]]
        predicted[asked == overall] = baselines.majority(alike, data.aspects, 1)
    return predicted


def _linear(trial: Trial, features: Any, kind: Any, strengths: tuple[float, ...]) -> Array:
    """One classifier an aspect, with the `C` that is most accurate on dev."""
    ratings, options = trial.data.ratings, []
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
    """The mean vector of a review's content words, and LIBLINEAR."""
    pieces = trial.examples.pieces
    text = np.repeat(np.arange(len(pieces.lengths)), np.diff(pieces.word_bounds))
    ids = torch.from_numpy(pieces.ids[pieces.bounds[text] + pieces.first]).long()
    means = F.embedding_bag(ids, word_vectors().table, torch.from_numpy(pieces.word_bounds[:-1]))
    return _linear(trial, _standard(trial, means.numpy()), LinearSVC, (1e-4, 1e-2))


def bowl(trial: Trial) -> Array:
    """Normalised word counts without stop words, and LIBLINEAR."""
    counter = CountVectorizer(stop_words="english").fit(trial.data.part(TRAIN).texts)
    return _linear(
        trial, normalize(counter.transform(trial.data.texts)), LinearSVC, (0.03, 0.1, 0.3)
    )


@torch.inference_mode()
def mbert(trial: Trial) -> Array:
    """The mean state of a frozen all-MiniLM-L6-v2, in int8, and logistic regression."""
    from transformers import AutoModel

    encoder, tokenizer = AutoModel.from_pretrained(VECTORS[0]).eval(), word_vectors().tokenizer
    to_int8(encoder)
    spelled = [found.ids for found in tokenizer.encode_batch(trial.data.texts)]
    spelled = [ids[:-1][: MBERT_PIECES - 1] + ids[-1:] for ids in spelled]
    lengths, flat = np.array([len(ids) for ids in spelled]), np.concatenate(spelled)
    starts, means = (
        np.cumsum(lengths) - lengths,
        torch.zeros(len(spelled), encoder.config.hidden_size),
    )
    for rows in by_length(lengths, budget=1024, most=64):
        ids, mask = map(torch.from_numpy, pad(flat, starts[rows], lengths[rows]))
        states = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        means[rows] = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    return _linear(trial, _standard(trial, means.numpy()), LogisticRegression, (3e-4, 1e-3, 3e-3))
