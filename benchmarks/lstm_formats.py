"""The hotel model's BiLSTM, where most of `dmsc analyze` is spent, in int8 and on ONNX Runtime.

Needs `onnx` and `onnxruntime` installed.
"""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from benchmarks.common import Results, hotel_reviews, main, seconds
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.text import Texts

REVIEWS = 1000


class OnOnnxRuntime(nn.Module):
    def __init__(self, lstm: Any, *, int8: bool) -> None:
        super().__init__()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core has a batch of its own
        with tempfile.TemporaryDirectory() as folder:
            path, example = Path(folder, "lstm.onnx"), (torch.zeros(1, 9, lstm.input_size),)
            axes = {"inputs": [0, 1]}
            torch.onnx.export(
                lstm, example, path, input_names=["inputs"], dynamic_axes=axes, dynamo=False
            )
            if int8:
                quantize_dynamic(path, path, per_channel=True, reduce_range=True)
            self.session = onnxruntime.InferenceSession(path, options)

    def forward(self, inputs: Tensor) -> list[Tensor]:
        return [torch.from_numpy(a) for a in self.session.run(None, {"inputs": inputs.numpy()})]


FORMATS: dict[str, Any] = {
    "float32": lambda lstm: lstm,
    "int8": lambda lstm: torch.ao.quantization.quantize_dynamic(nn.Sequential(lstm))[0],
    "onnx runtime float32": partial(OnOnnxRuntime, int8=False),
    "onnx runtime int8": partial(OnOnnxRuntime, int8=True),
}


def measure(data: Path) -> Results:
    texts = Texts(hotel_reviews(data, REVIEWS).text)
    taken, ratings = {}, {}
    for name, convert in FORMATS.items():
        model = FixedModel.load(read_manifest("hotels"))
        for direction in (model.network.encoder.ahead, model.network.encoder.back):
            direction[0] = convert(direction[0])
        read = partial(model.encode, texts)
        with torch.inference_mode():
            ratings[name] = model.logits(read().summary).argmax(-1)
        taken[name] = seconds(read)
    return {
        name: {
            "times_float32": taken["float32"] / taken[name],
            "ratings_changed": (ratings[name] != ratings["float32"]).float().mean().item(),
        }
        for name in FORMATS
    }


if __name__ == "__main__":
    main(measure)
