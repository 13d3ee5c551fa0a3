"""Weights on disk: large matrices as int8 with a scale a row, the rest as fp16."""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from dmsc_core.runtime.checkpoint import EMBEDDINGS, WEIGHTS

LARGE = 100_000
_SCALE = ".int8_scale"


def quantize(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(-1, keepdim=True).clamp(min=1e-8) / 127
    return (matrix / scale).round().to(torch.int8), scale


def dequantize(numbers: Tensor, scale: Tensor) -> Tensor:
    return numbers.float() * scale


def _pack(tensors: dict[str, Tensor]) -> bytes:
    packed = {}
    for name, tensor in tensors.items():
        tensor = tensor.detach().cpu().contiguous()
        if tensor.ndim == 2 and tensor.numel() >= LARGE:
            packed[name], packed[name + _SCALE] = quantize(tensor)
        else:
            packed[name] = tensor.half()
    return save(packed)


def save_weights(folder: Path, state: dict[str, Tensor]) -> None:
    """The embedding table gets its own file: models that share a table share those bytes."""
    tables = {
        n: t for n, t in state.items() if n.endswith(("embedding.weight", "word_embeddings.weight"))
    }
    (folder / EMBEDDINGS).write_bytes(_pack(tables))
    (folder / WEIGHTS).write_bytes(_pack({n: t for n, t in state.items() if n not in tables}))


def load_weights(folder: Path) -> dict[str, Tensor]:
    packed = load_file(folder / EMBEDDINGS) | load_file(folder / WEIGHTS)
    return {
        name: dequantize(t, packed[name + _SCALE]) if t.dtype == torch.int8 else t.float()
        for name, t in packed.items()
        if not name.endswith(_SCALE)
    }


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # TF32 rounding varies with the kernel picked, which would tie a result to its batch.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")
