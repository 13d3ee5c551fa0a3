"""Weights on disk: large matrices as int8 with a scale a row, the rest as fp16.

Only the functions that return tensors or a device import torch.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from dmsc_core.errors import DmscWarning
from dmsc_core.files import whole_folder
from dmsc_core.records import to_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import EMBEDDINGS, WEIGHTS
from dmsc_core.schema import Array

if TYPE_CHECKING:
    import torch
    from torch import Tensor

LARGE = 100_000
_SCALE = ".int8_scale"


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    """Return a copy of a state dict, which further training leaves alone."""
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


def as_tensors(arrays: Mapping[str, Array]) -> dict[str, Tensor]:
    import torch

    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def quantize(matrix: Array) -> tuple[Array, Array]:
    """Return a matrix as int8, and the scale of each row that restores it."""
    scale = np.abs(matrix).max(-1, keepdims=True).clip(min=1e-8) / 127
    return (matrix / scale).round().astype(np.int8), scale


def _pack(tensors: Mapping[str, Tensor]) -> bytes:
    packed = {}
    for name, array in as_arrays(tensors).items():
        if array.ndim == 2 and array.size >= LARGE:
            packed[name], packed[name + _SCALE] = quantize(array)
        else:
            packed[name] = array.astype(np.float16)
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


def load_table(folder: Path) -> tuple[Array, Array]:
    """Return a model's word table as it is stored, and the scale of each row."""
    packed = load_file(folder / EMBEDDINGS)
    name = min(packed, key=len)
    return packed[name], packed.get(name + _SCALE, np.ones((len(packed[name]), 1), np.float32))


def load_arrays(folder: Path, files: Sequence[str] = (EMBEDDINGS, WEIGHTS)) -> dict[str, Array]:
    packed = {name: own for file in files for name, own in load_file(folder / file).items()}
    return {
        name: array * packed[name + _SCALE] if array.dtype == np.int8 else array.astype(np.float32)
        for name, array in packed.items()
        if not name.endswith(_SCALE)
    }


def load_weights(folder: Path, files: Sequence[str] = (EMBEDDINGS, WEIGHTS)) -> dict[str, Tensor]:
    return as_tensors(load_arrays(folder, files))


@cache
def best_device() -> torch.device:
    """Return the GPU if it works. torch also sees one that is too old, full, or in use."""
    import torch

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
