"""Long trainings: the number format that makes them affordable, and a folder that keeps each."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import joblib
import torch

from dmsc_core.files import whole_file
from dmsc_core.runtime.weights import best_device

Result = TypeVar("Result")


def mixed_precision() -> torch.autocast:
    """Return a bfloat16 context, if the processor has it. Emulating it is ten times slower."""
    device = best_device().type
    native = device == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device, torch.bfloat16, enabled=native)


def kept(folder: Path, name: str, job: Callable[[], Result]) -> Result:
    """Return `job`'s result, cached in `folder` so that a stopped benchmark carries on."""
    file = folder / f"{name.replace('/', '')}.run"
    if not file.exists():
        result = job()
        with whole_file(file) as draft:
            joblib.dump(result, draft)
    return joblib.load(file)
