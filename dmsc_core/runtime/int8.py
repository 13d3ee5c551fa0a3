"""Linear layers that multiply in int8 on any CPU, through ONNX Runtime."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

GRAPH = Path(__file__).with_name("int8_product.onnx")
_GELU_ZERO, _GELU_STEPS = 15, 112
_LEAST_GELU_PEAK = 1.3  # so that the 15 steps below zero reach GELU's minimum, -0.17


@cache
def _session() -> Any:
    """One for all layers and threads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the runtime starts
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows's own tracing ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a batch of its own
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # batches differ in shape
    return onnxruntime.InferenceSession(GRAPH, options, providers=["CPUExecutionProvider"])


class Int8Linear(nn.Module):
    """Scales each token by its own peak, so that a result does not depend on its batch.

    ONNX Runtime's own dynamic quantization takes one scale for the whole batch. Without VNNI, x86
    sums pairs of products in 16 bits, so one side must make do with seven bits: the inputs if they
    come `after_gelu`, as they hardly need a sign, and otherwise the weights.
    """

    def __init__(self, linear: nn.Linear, *, after_gelu: bool = False) -> None:
        super().__init__()
        weight = linear.weight.detach().numpy().T
        weight_step = np.abs(weight).max(0).clip(min=1e-8) / (127 if after_gelu else 63)
        self.bias = linear.bias.detach()
        self.constants = {
            "least_peak": np.array(_LEAST_GELU_PEAK if after_gelu else 1e-6, np.float32),
            "step": np.array(1 / (_GELU_STEPS if after_gelu else 127), np.float32),
            "zero": np.array(_GELU_ZERO if after_gelu else 128, np.uint8),
            "weight": (weight / weight_step).round().astype(np.int8, order="C"),
            "weight_step": weight_step,
        }

    def forward(self, inputs: Tensor) -> Tensor:
        tokens = inputs.detach().reshape(-1, inputs.shape[-1]).numpy()
        found = _session().run(None, self.constants | {"inputs": tokens})
        product, peak = map(torch.from_numpy, found)
        return torch.addcmul(self.bias, product, peak, out=product).unflatten(0, inputs.shape[:-1])


def to_int8(encoder: Any) -> None:
    """Swap the linear layers of a Hugging Face encoder on the CPU, in place, for inference."""
    gelu = getattr(encoder.config, "hidden_act", None) == "gelu"
    for name, layer in list(encoder.named_modules()):
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            narrows = name.endswith("output.dense") and layer.in_features > layer.out_features
            encoder.set_submodule(name, Int8Linear(layer, after_gelu=gelu and narrows))
