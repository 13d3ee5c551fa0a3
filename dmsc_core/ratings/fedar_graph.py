"""FEDAR for inference on a CPU: what depends on a word piece alone is computed once for it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

from dmsc_core.ratings.fedar_weights import NEVER, Batch, FedarConfig, FedarWeights, Reading
from dmsc_core.runtime import graphs
from dmsc_core.runtime.batching import by_length
from dmsc_core.schema import Array


def batches(lengths: Array) -> list[Array]:
    """Return large batches, since each LSTM step has an overhead of about five pieces."""
    return by_length(lengths, budget=48_000, most=128, fill=0.7)


def fits(config: FedarConfig) -> bool:
    """Return whether the ONNX graph is the network that has these settings."""
    enriched = config.max_feature and config.mean_feature and config.factorization
    attending = config.global_attention and config.deliberation and bool(config.attention_dim)
    return (
        enriched and attending and config.bidirectional and config.mentions and config.layers == 1
    )


def reader(weights: FedarWeights, pieces: Array) -> Callable[[Batch[Array]], Reading[Array]]:
    """Return a function that reads a batch of these pieces with the graph."""
    used = np.bincount(pieces, minlength=1) > 0
    used[0] = True  # padding
    return partial(_read, _inputs(weights, np.flatnonzero(used)), np.cumsum(used) - 1)


def _inputs(weights: FedarWeights, pieces: Array) -> dict[str, Array]:
    """Return the graph's weights, with a row in each of its tables for each of these pieces."""
    state, width = weights.arrays, weights.config.state_dim
    vectors = state["embedding.weight"][pieces]
    if weights.config.highway:  # equation 1
        transform, gate = (
            vectors @ state[f"highway.{part}.weight"].T + state[f"highway.{part}.bias"]
            for part in ("transform", "gate")
        )
        vectors = vectors + expit(gate) * (transform.clip(min=0) - vectors)
    found: dict[str, Array] = {}
    for number, way in enumerate(("ahead", "back")):
        lstm, pairs = f"encoder.{way}.0", f"encoder.enrich.{number}.factorization"
        bias = state[f"{lstm}.bias_ih_l0"] + state[f"{lstm}.bias_hh_l0"]
        factors = state[f"{pairs}.factors"] * 0.5**0.5
        found |= {
            f"{way}_table": vectors @ state[f"{lstm}.weight_ih_l0"].T + bias,
            f"{way}_recurrent": state[f"{lstm}.weight_hh_l0"].T,
            f"{way}_factors": factors,
            f"{way}_self": np.square(factors).sum(-1, keepdims=True),
            f"{way}_linear": state[f"{pairs}.linear.weight"].T,
            f"{way}_bias": state[f"{pairs}.linear.bias"],
        }
    for name in ("attend", "deliberate"):
        found[name] = state[f"{name}.weight"].reshape(-1, width).T
        found[f"{name}_bias"] = state[f"{name}.bias"].ravel()
    base, hidden = state["base_vector"], state["mention.0.weight"]
    own_part = np.eye(len(base), dtype=np.float32).repeat(base.shape[1], 1)
    found |= {
        "base_query": own_part * base.ravel(),
        "query": np.hstack(list(state["query"])),
        "own_part": own_part,
        "mention_table": vectors @ hidden[:, width:].T + state["mention.0.bias"],
        "mention_hidden": hidden[:, :width].T,
        "mention_output": state["mention.2.weight"].T,
        "mention_bias": state["mention.2.bias"],
    }
    return {name: np.ascontiguousarray(array) for name, array in found.items()}


def _read(weights: dict[str, Array], row_of: Array, batch: Batch[Array]) -> Reading[Array]:
    pieces, lengths, first, last, mask = batch
    pieces, rows = row_of[pieces], np.arange(len(pieces))[:, None]
    mirror = (lengths[:, None] - 1 - np.arange(pieces.shape[1])).clip(min=0)
    given = {
        "ahead_pieces": pieces.T,
        "ahead_words": last * len(rows) + rows,
        "back_pieces": pieces[rows, mirror].T,
        "back_words": mirror[rows, first] * len(rows) + rows,
        "first_pieces": pieces[rows, first],
        "blocked": np.float32(NEVER) * ~mask[:, None],
        "start": np.zeros((len(rows), len(weights["ahead_recurrent"])), np.float32),
    }
    return Reading(*graphs.run("fedar", weights | given))
