"""Reviews with model-labelled complaints and praise, for domains that have no sentence labels."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.schema import Aspect, Mask

LOUNGES = "other/lounges.csv"
SIDES = ("complaint", "praise")


def read_labels(
    data: Path, name: str, split: str, aspects: Sequence[Aspect]
) -> tuple[list[str], Mask]:
    """Return the texts, and (N, K, 2) whether each complains of an aspect, and praises it."""
    labels = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name][split]
    if name == "lounges":
        texts = pd.read_csv(data / LOUNGES).content
    else:
        texts = pd.read_parquet(data / name / f"{split}.parquet").text
    rows = labels["rows"]
    truth = [[np.isin(rows, labels[side][aspect.name]) for aspect in aspects] for side in SIDES]
    return texts[rows].tolist(), np.array(truth).T
