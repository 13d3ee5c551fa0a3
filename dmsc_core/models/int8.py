"""Linear layers that multiply in int8 on a CPU."""

from __future__ import annotations

import warnings

import torch
from torch import Tensor, nn

from dmsc_core.models.weights import quantize


class Int8Linear(nn.Module):
    """Scales each token by its own largest value, so a result does not depend on its batch.

    PyTorch's dynamic quantization takes one scale for the whole batch, and so does.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        # Seven-bit weights: without VNNI, x86 sums pairs of products in 16 bits and would overflow.
        scale = quantize(weight)[1].flatten().double() * 127 / 63
        zeros = torch.zeros(len(scale), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):
            rounded = torch.quantize_per_channel(weight, scale, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(rounded, None)
        self.bias = linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        peak = inputs.abs().amax(-1, keepdim=True).clamp_(min=1e-6)
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            inputs / peak, 1 / 127, 128, self.packed
        )
        return torch.addcmul(self.bias, product, peak, out=product)


def to_int8(module: nn.Module) -> None:
    """Swap the linear layers in place. Nothing changes where PyTorch has no x86 int8 kernels."""
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child.bias is not None:
                setattr(parent, name, Int8Linear(child))
