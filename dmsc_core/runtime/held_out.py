"""Which texts are held out, and which a model was trained on. Both go by a hash of the text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from dmsc_core.errors import InputError
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Mask

HELD_OUT = 0.2


def fingerprints(texts: Iterable[str]) -> Array:
    """Return a 64-bit hash of each text, whatever its case and spacing.

    Models store these, so the rule must never change.
    """
    plain = (" ".join(text.casefold().split()).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in plain), "<u8")


def hash_fractions(texts: Iterable[str]) -> Array:
    """Return a pseudo-random number from 0 to 1 for each text, from its hash alone."""
    return fingerprints(texts) / 2.0**64


def is_held_out(texts: Iterable[str]) -> Mask:
    return hash_fractions(texts) < HELD_OUT


def overlap_with_test(
    texts: Sequence[str], test: Sequence[str], among: Mask | bool = True
) -> tuple[Mask, list[str]]:
    """Return the labelled (`among`) training texts that `test` also has, and a warning if any."""
    shared = np.isin(fingerprints(texts), fingerprints(test))
    count = int((shared & among).sum())
    if count and not (~shared & among).any():
        raise InputError(
            "Every text to train on is also in the test file, so none would be held out. "
            "Give --test other reviews, or leave it out and a fifth is held out for you."
        )
    note = f"Left out of training, as the test file has them too: {count:,} of the texts."
    return shared, [note] * bool(count)


@dataclass(frozen=True, eq=False)
class TrainedOn:
    """The fingerprints of the texts that a model, or any that it started from, learned from.

    Attributes:
        complete: False if one of those models kept no record.
    """

    marks: Array = field(default_factory=lambda: fingerprints([]))
    complete: bool = True

    def holds(self, texts: Iterable[str]) -> Mask:
        return np.isin(fingerprints(texts), self.marks)

    def plus(self, texts: Iterable[str]) -> TrainedOn:
        return replace(self, marks=np.union1d(self.marks, fingerprints(texts)))

    def write(self, folder: Path) -> None:
        arrays = {"marks": self.marks, "complete": np.array([self.complete])}
        (folder / checkpoint.TRAINED_ON).write_bytes(save(arrays))

    def warnings(self, dropped: int) -> list[str]:
        """Return the warnings for a training from this model, whose test lost `dropped` texts."""
        seen = (
            f"The start model was trained on {dropped:,} of the held-out texts, "
            "so those are not scored."
        )
        unknown = (
            "An earlier model that this one comes from kept no record of what it was trained on. "
            "If that included held-out texts, these scores are too high."
        )
        return [seen] * bool(dropped) + [unknown] * (not self.complete)


def trained_on(model: Manifest) -> TrainedOn:
    """Return the texts that a model learned from. Shipped models have seen none of a user's."""
    path = model.folder / checkpoint.TRAINED_ON
    if not path.exists():
        shipped = model.folder.resolve().parent == CHECKPOINTS.resolve()
        return TrainedOn(complete=shipped or model.takes_names)
    with checkpoint.reading(model.folder):
        arrays = load_file(path)
        return TrainedOn(arrays["marks"], bool(arrays["complete"][0]))


def leakage_warnings(model: Path | str, texts: Sequence[str]) -> list[str]:
    """Return a warning if a model is to be scored on texts that it was trained on."""
    count = int(trained_on(checkpoint.read_manifest(model)).holds(texts).sum())
    note = (
        f"This model was trained on {count:,} of these {len(texts):,} texts, so its scores here "
        "are too high. Score it on other reviews."
    )
    return [note] * bool(count)
