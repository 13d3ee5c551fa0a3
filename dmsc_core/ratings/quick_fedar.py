"""FEDAR for inference on a CPU: what depends on a word piece alone is computed once for it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F

from dmsc_core.ratings.fedar import NEVER, Batch, Fedar, Reading
from dmsc_core.runtime import graphs
from dmsc_core.runtime.batching import by_length
from dmsc_core.schema import Array


def batches(lengths: Array) -> list[Array]:
    """Return large batches, since each LSTM step has an overhead of about five pieces."""
    return by_length(lengths, budget=48_000, most=128, fill=0.7)


def reader(network: Fedar, pieces: Array) -> Callable[[Batch], Reading]:
    """Return a function that reads a batch: with the ONNX graph if it fits, else with `network`."""
    config, table = network.config, network.embedding.weight
    enriched = config.max_feature and config.mean_feature and config.factorization
    attending = config.global_attention and config.deliberation and config.attention_dim
    whole = enriched and attending and config.bidirectional and config.mentions
    if not (whole and config.layers == 1 and table.is_cpu):
        return network
    used = np.bincount(pieces, minlength=len(table)) > 0
    used[0] = True  # padding
    return partial(_read, _weights(network, np.flatnonzero(used)), np.cumsum(used) - 1)


def _weights(network: Fedar, pieces: Array) -> dict[str, Array]:
    state, width = network.state_dict(), network.config.state_dim
    vectors = network.highway(network.embedding(torch.from_numpy(pieces)))
    found: dict[str, torch.Tensor] = {}
    for number, way in enumerate(("ahead", "back")):
        lstm, pairs = f"encoder.{way}.0", f"encoder.enrich.{number}.factorization"
        bias = state[f"{lstm}.bias_ih_l0"] + state[f"{lstm}.bias_hh_l0"]
        factors = state[f"{pairs}.factors"] * 0.5**0.5
        found |= {
            f"{way}_table": F.linear(vectors, state[f"{lstm}.weight_ih_l0"], bias),
            f"{way}_recurrent": state[f"{lstm}.weight_hh_l0"].T,
            f"{way}_factors": factors,
            f"{way}_self": factors.square().sum(-1, keepdim=True),
            f"{way}_linear": state[f"{pairs}.linear.weight"].T,
            f"{way}_bias": state[f"{pairs}.linear.bias"],
        }
    for name in ("attend", "deliberate"):
        found[name] = state[f"{name}.weight"].flatten(0, 1).T
        found[f"{name}_bias"] = state[f"{name}.bias"].flatten()
    base, hidden = state["base_vector"], state["mention.0.weight"]
    found |= {
        "base_query": torch.block_diag(*base),
        "query": state["query"].transpose(0, 1).flatten(1),
        "own_part": torch.block_diag(*torch.ones_like(base)),
        "mention_table": F.linear(vectors, hidden[:, width:], state["mention.0.bias"]),
        "mention_hidden": hidden[:, :width].T,
        "mention_output": state["mention.2.weight"].T,
        "mention_bias": state["mention.2.bias"],
    }
    return graphs.as_inputs(found)


def _read(weights: dict[str, Array], row_of: Array, batch: Batch) -> Reading:
    pieces, lengths, first, last, mask = (part.numpy() for part in batch)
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
    return Reading(*map(torch.from_numpy, graphs.run("fedar", weights | given)))
