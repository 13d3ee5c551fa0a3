"""How near each network comes to a core's limit: the rate of one large matrix product."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np
import onnx
import onnxruntime
import pyarrow as pa
import torch

from benchmarks.common import Results, hotel_reviews, main, seconds
from dmsc_core.models import load_general_model, load_term_model
from dmsc_core.ratings import fedar_graph
from dmsc_core.ratings.fedar_weights import under
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.polarity import load_combiner
from dmsc_core.runtime.batching import ENCODER_PIECES
from dmsc_core.runtime.bert import Bert
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.text import tokenize

SIDE, SENTENCE = 1024, 25
PRODUCTS = {
    "float32": ("(float[N, N] a, float[N, N] b) => (c) { c = MatMul(a, b) }", "ff"),
    "int8": ("(uint8[N, N] a, int8[N, N] b) => (c) { c = MatMulInteger(a, b) }", "Bb"),
}


def rate(products: float, work: Callable[[], object]) -> float:
    """Return billions of operations a second, where a product and its sum are two."""
    return 2 * products / min(seconds(work) for _ in range(4)) / 1e9


def limit(graph: str, types: str) -> float:
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 17]> product {graph}')
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {name: np.ones((SIDE, SIDE), kind) for name, kind in zip("ab", types, strict=True)}
    return rate(20 * SIDE**3, lambda: [session.run(None, inputs) for _ in range(20)])


def encoder_rate(bert: Bert) -> float:
    states = torch.randn(ENCODER_PIECES // SENTENCE, SENTENCE, bert.shape.width)
    mask = torch.ones(states.shape[:2], dtype=torch.bool)
    return rate(
        mask.numel() * bert.shape.layers * 12 * bert.shape.width**2, lambda: bert(states, mask)
    )


def fedar_rates(texts: list[str]) -> Results:
    """Return FEDAR's rates, counting the products left after its per-piece tables."""
    model, tokens = FixedModel.load(read_manifest("hotels")), tokenize(texts)
    combiner, pieces, config = load_combiner(), model.pieces(tokens), model.network.config
    _, stream = combiner.split(tokens)
    read = fedar_graph.reader(model.weights, pieces.ids)
    groups = fedar_graph.batches(pieces.lengths)
    batches = [pieces.padded(rows) for rows in groups]
    per_word = 2 * model.network.attend.weight.numel() + 48 * config.state_dim
    products = len(pieces.ids) * 8 * config.hidden_dim**2 + len(pieces.token) * per_word
    layers = under("layers.", combiner.tone.weights).values()
    per_piece = sum(weight.size for weight in layers if weight.ndim == 2)
    return {
        "fedar": rate(products, lambda: list(map(read, batches))),
        "tone": rate(len(stream.pieces) * per_piece, lambda: combiner.tone.read(stream)),
    }


@torch.inference_mode()
def measure(data: Path) -> Results:
    torch.set_num_threads(1)
    pa.set_cpu_count(1)
    return fedar_rates(hotel_reviews(data, 2000).text.tolist()) | {
        "general": encoder_rate(cast(Bert, load_general_model().reader.network.encoder)),
        "terms": encoder_rate(load_term_model("terms").network.encoder.bert),
        **{f"{name} limit": limit(*product) for name, product in PRODUCTS.items()},
    }


if __name__ == "__main__":
    main(measure)
