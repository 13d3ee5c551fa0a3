"""Weights on disk: large matrices as int8 with a scale a row, the rest as fp16."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor, nn

from dmsc_core.errors import DmscWarning
from dmsc_core.files import whole_folder
from dmsc_core.records import to_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import EMBEDDINGS, WEIGHTS

LARGE = 100_000
_SCALE = ".int8_scale"


def quantize(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(-1, keepdim=True).clamp(min=1e-8) / 127
    return (matrix / scale).round().to(torch.int8), scale


def dequantize(numbers: Tensor, scale: Tensor) -> Tensor:
    return numbers.float().mul_(scale)


def _pack(tensors: dict[str, Tensor]) -> bytes:
    packed = {}
    for name, tensor in tensors.items():
        tensor = tensor.detach().cpu().contiguous()
        if tensor.ndim == 2 and tensor.numel() >= LARGE:
            packed[name], packed[name + _SCALE] = quantize(tensor)
        else:
            packed[name] = tensor.half()
    return save(packed)


def save_model(
    folder: Path, state: dict[str, Tensor], tokenizer: Tokenizer, config: object, card: str
) -> None:
    """Save a model. Its word table gets a file of its own, so that git stores a shared one once."""
    checkpoint.check_destination(folder)
    tables = {
        n: t for n, t in state.items() if n.endswith(("embedding.weight", "word_embeddings.weight"))
    }
    with whole_folder(folder) as draft:
        (draft / EMBEDDINGS).write_bytes(_pack(tables))
        (draft / WEIGHTS).write_bytes(_pack({n: t for n, t in state.items() if n not in tables}))
        (draft / checkpoint.TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
        (draft / checkpoint.CARD).write_text(card, encoding="utf-8")
        checkpoint.write_config(draft, to_data(config))


def load_tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / checkpoint.TOKENIZER))


class PackedEmbedding(nn.Embedding):
    """A model's word table, left as it is stored. In float32 it would be most of the model."""

    scale: Tensor

    def __init__(self, folder: Path) -> None:
        packed = load_file(folder / EMBEDDINGS)
        name = min(packed, key=len)
        rows, width = packed[name].shape
        super().__init__(rows, width, _weight=packed[name], _freeze=True)
        self.register_buffer("scale", packed.get(name + _SCALE, torch.ones(rows, 1)))

    def forward(self, pieces: Tensor) -> Tensor:
        return dequantize(self.weight[pieces], self.scale[pieces])


def load_weights(folder: Path, files: Sequence[str] = (EMBEDDINGS, WEIGHTS)) -> dict[str, Tensor]:
    packed = {name: own for file in files for name, own in load_file(folder / file).items()}
    return {
        name: dequantize(t, packed[name + _SCALE]) if t.dtype == torch.int8 else t.float()
        for name, t in packed.items()
        if not name.endswith(_SCALE)
    }


@cache
def best_device() -> torch.device:
    """Return the GPU if it works. torch also sees one that is too old, full, or in use."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    try:
        torch.ones(2, 2, device="cuda").matrix_power(2).cpu()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        warnings.warn(f"The GPU cannot be used ({cause}), so the CPU is.", DmscWarning, 2)
        return torch.device("cpu")
    # TF32 rounding varies with the kernel picked, which would tie a result to its batch.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")
