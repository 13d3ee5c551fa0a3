"""The zero-shot NLI model that a user would otherwise pick: one pass a text and an aspect."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dmsc_core.schema import Array

PEER = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
HYPOTHESIS = "This review mentions {}."


@cache
def load_peer() -> Any:
    import torch
    from transformers import pipeline

    return pipeline("zero-shot-classification", PEER, dtype=torch.float32, device="cpu")


def score(text: str, names: Sequence[str]) -> list[float]:
    found = load_peer()(
        text, list(names), hypothesis_template=HYPOTHESIS, multi_label=True, batch_size=len(names)
    )
    return [found["scores"][found["labels"].index(name)] for name in names]


def saved_scores(texts: Sequence[str], names: Sequence[str], path: Path) -> Array:
    """Return the peer's (N, K) scores, cached in `path` because it takes seconds a review."""
    scores = json.loads(path.read_text()) if path.exists() else []
    for text in texts[len(scores) :]:
        scores.append(score(text, names))
        path.write_text(json.dumps(scores))
    return np.array(scores[: len(texts)])
