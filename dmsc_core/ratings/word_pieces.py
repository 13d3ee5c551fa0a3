"""Word pieces of tokens, and the padded batches of them that FEDAR reads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer

from dmsc_core.ratings.fedar_weights import Batch
from dmsc_core.runtime.batching import pad, piece_ids, ranges
from dmsc_core.schema import Array
from dmsc_core.text import FUNCTION_WORDS, Tokens, is_word

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, eq=False)
class Pieces:
    """Texts as word pieces, end to end, and the words among them that attention may rest on.

    Attributes:
        bounds: Text i owns `ids[bounds[i]:bounds[i + 1]]`.
        token: Each attended word's index in the `Tokens`.
        first, last: The positions of its pieces within its text.
        word_bounds: Text i owns words `word_bounds[i]:word_bounds[i + 1]`.
    """

    ids: Array
    bounds: Array
    token: Array
    first: Array
    last: Array
    word_bounds: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def words_of(self, rows: Array) -> tuple[Array, Array]:
        """Return the index of each text's first attended word, and its number of them."""
        return self.word_bounds[rows], self.word_bounds[rows + 1] - self.word_bounds[rows]

    def padded(self, rows: Array) -> Batch[Array]:
        lengths = self.bounds[rows + 1] - self.bounds[rows]
        ids, _ = pad(self.ids, self.bounds[rows], lengths)
        first, mask = pad(self.first, *self.words_of(rows))
        last, _ = pad(self.last, *self.words_of(rows))
        return Batch._make([*(a.astype(np.int64) for a in (ids, lengths, first, last)), mask])

    def batch(self, rows: Array, device: torch.device) -> Batch[torch.Tensor]:
        import torch

        return Batch(
            *(torch.from_numpy(a).to(device, non_blocking=True) for a in self.padded(rows))
        )


def spell(tokens: Tokens, tokenizer: Tokenizer) -> tuple[Array, Array]:
    """Return the tokens' piece ids, end to end, and how many pieces each token has."""
    unknown = [tokenizer.token_to_id("[UNK]")]
    spelled = [ids or unknown for ids in piece_ids(tokenizer, [f or " " for f in tokens.forms])]
    sizes = np.array([len(ids) for ids in spelled], dtype=np.int32)
    flat = np.array([piece for ids in spelled for piece in ids], dtype=np.int32)
    size = sizes[tokens.form]
    return flat[ranges((np.cumsum(sizes) - sizes)[tokens.form], size)], size


def to_pieces(tokens: Tokens, tokenizer: Tokenizer, *, skip_function_words: bool) -> Pieces:
    """Return the texts as word pieces. Every text must hold a token."""
    ids, size = spell(tokens, tokenizer)
    edges = np.concatenate([[0], np.cumsum(size)])
    bounds = edges[tokens.bounds]

    skipped = FUNCTION_WORDS if skip_function_words else frozenset()
    attended = tokens.where(lambda form: is_word(form) and form.lower() not in skipped)
    has_any = np.bincount(tokens.text[attended], minlength=len(bounds) - 1) > 0
    token = np.flatnonzero(attended | ~has_any[tokens.text])
    first = (edges[token] - bounds[tokens.text[token]]).astype(np.int32)
    return Pieces(
        ids=ids,
        bounds=bounds,
        token=token,
        first=first,
        last=first + size[token] - 1,
        word_bounds=np.searchsorted(token, tokens.bounds),
    )
