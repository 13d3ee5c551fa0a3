"""The vectors of statements' wordings. Those of the shipped catalogue are made ahead of time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from dmsc_core.schema import Array
from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.passages import text_key, to_int8, unit

Embed = Callable[[Sequence[str]], Array]
"""Returns the statement vector of each text, read as one passage."""


def by_statement(vectors: Array, statements: Sequence[Statement]) -> list[Array]:
    """Returns each statement's rows of `vectors`, which starts with all their wordings in order."""
    ends = np.cumsum([len(statement.wordings) for statement in statements])
    return np.split(vectors, ends)[:-1]


class WordingIndex:
    """Gives any wording's vector, and asks the encoder only for those that it does not hold."""

    def __init__(self, embed: Embed, stored: Path | None = None) -> None:
        self.embed, self.vectors = embed, dict[int, Array]()
        if stored:
            arrays = load_file(stored)
            self.vectors = dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))

    def __call__(self, wordings: Sequence[str]) -> Array:
        keys = [text_key(wording) for wording in wordings]
        if new := {k: w for k, w in zip(keys, wordings, strict=True) if k not in self.vectors}:
            self.vectors.update(zip(new, to_int8(self.embed(list(new.values()))), strict=True))
        return unit(np.array([self.vectors[key] for key in keys]))

    def save(self, path: Path) -> None:
        keys, vectors = np.array(list(self.vectors)), np.array(list(self.vectors.values()))
        save_file({"keys": keys, "vectors": vectors}, path)
