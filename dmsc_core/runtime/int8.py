"""Linear layers that multiply in int8 on a CPU."""

from __future__ import annotations

import warnings
from typing import Any

import torch
from torch import Tensor, nn

from dmsc_core.runtime.weights import quantize

_GELU_ZERO, _GELU_STEPS = 15, 112
_LEAST_GELU_PEAK = 1.3  # so that the 15 steps below zero reach GELU's minimum, -0.17


class Int8Linear(nn.Module):
    """Scales each token by its own peak, so that a result does not depend on its batch.

    PyTorch's own dynamic quantization takes one scale for the whole batch. Without VNNI, x86 sums
    pairs of products in 16 bits, so one side must make do with seven bits: the inputs if they
    come `after_gelu`, as they hardly need a sign, and otherwise the weights.
    """

    def __init__(self, linear: nn.Linear, *, after_gelu: bool = False) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scale = quantize(weight)[1].flatten().double() * (1 if after_gelu else 127 / 63)
        zeros = torch.zeros(len(scale), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):
            rounded = torch.quantize_per_channel(weight, scale, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(rounded, None)
        self.bias, self.after_gelu = linear.bias.detach(), after_gelu

    def forward(self, inputs: Tensor) -> Tensor:
        if self.after_gelu:
            peak = inputs.amax(-1, keepdim=True).clamp_(min=_LEAST_GELU_PEAK)
            step, zero = 1 / _GELU_STEPS, _GELU_ZERO
        else:
            peak = inputs.abs().amax(-1, keepdim=True).clamp_(min=1e-6)
            step, zero = 1 / 127, 128
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            inputs / peak, step, zero, self.packed
        )
        return torch.addcmul(self.bias, product, peak, out=product)


def to_int8(encoder: Any) -> None:
    """Swap a Hugging Face encoder's linear layers in place, where PyTorch has x86 int8 kernels."""
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    gelu = getattr(encoder.config, "hidden_act", None) == "gelu"
    for name, layer in list(encoder.named_modules()):
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            narrows = name.endswith("output.dense") and layer.in_features > layer.out_features
            encoder.set_submodule(name, Int8Linear(layer, after_gelu=gelu and narrows))
