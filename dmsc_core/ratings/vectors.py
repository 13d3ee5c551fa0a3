"""Pretrained word vectors: a tokenizer and the frozen table it indexes."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor

from dmsc_core.errors import InputError
from dmsc_core.runtime.weights import quantize

SPREAD = 0.6  # the standard deviation that tables are scaled to, to suit the LSTM's start
MOST_WORDS = 200_000


@dataclass(frozen=True, eq=False)
class Vectors:
    tokenizer: Tokenizer
    table: Tensor


def as_stored(table: Tensor) -> Tensor:
    """Return a table scaled and rounded as a checkpoint will be, so training sees what is saved."""
    numbers, scale = quantize((table * SPREAD / table.std()).numpy())
    return torch.from_numpy(numbers * scale)


def from_glove(path: Path) -> Vectors:
    """Return the first `MOST_WORDS` lines of a GloVe text file: a word, then its numbers."""
    rows: dict[str, np.ndarray] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(itertools.islice(lines, MOST_WORDS), start=1):
                parts = line.rstrip().split(" ")
                if not line.strip() or (number == 1 and len(parts) == 2):  # word2vec's header
                    continue
                width = width or len(parts) - 1
                vector = np.array(parts[-width:], dtype=np.float32)
                if len(parts) <= width or not np.isfinite(vector).all():
                    raise ValueError
                rows.setdefault(" ".join(parts[:-width]).lower(), vector)
    except OSError as error:
        raise InputError(f"Could not open the vectors {path}: {error.strerror}.") from error
    except ValueError:
        raise InputError(
            f"Line {number} of {path.name} is not a word followed by {width} numbers. "
            "Vectors must be in GloVe's text format."
        ) from None
    if len(rows) < 2:
        raise InputError(f"{path.name} holds no vectors. They must be in GloVe's text format.")
    rows = {"[UNK]": np.zeros(width, dtype=np.float32)} | rows
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(rows)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return Vectors(tokenizer, as_stored(torch.from_numpy(np.stack(list(rows.values())))))
