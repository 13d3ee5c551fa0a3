"""From texts and character spans to the windows of word pieces that PW-MHA reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer

from dmsc_core.schema import Array
from dmsc_core.terms.pwmha import Sentences
from dmsc_core.text import sentence_spans, tokenize, transcribe

WINDOW = 110
SHORT_TEXT = 48  # pieces; a text this short is read as one sentence


@dataclass(frozen=True, eq=False)
class PieceText:
    """One text as word pieces.

    Attributes:
        start, end: Each piece's characters.
        opens: Whether a piece is the first of its word.
        breaks: The first piece of each sentence, and last the number of pieces.
        edges: The special tokens that go before and after a passage.
    """

    ids: Array
    start: Array
    end: Array
    opens: Array
    breaks: Array
    edges: tuple[int, int]

    def pieces_of(self, start: int, end: int) -> tuple[int, int]:
        """Return the pieces that overlap a character span, or the nearest one if none does."""
        first = min(int(np.searchsorted(self.end, start, side="right")), len(self.ids) - 1)
        return first, max(int(np.searchsorted(self.start, end)), first + 1)

    def passages(self) -> list[Passage]:
        """Return the text's sentences, with long ones cut between words into equal parts."""
        cuts = [0]
        for end in self.breaks[1:].tolist():
            while end - cuts[-1] > WINDOW:
                left = end - cuts[-1]
                goal = cuts[-1] + left // -(-left // WINDOW)
                words = np.flatnonzero(self.opens[cuts[-1] + 1 : goal + 1])
                cuts.append(cuts[-1] + 1 + int(words[-1]) if len(words) else goal)
            cuts.append(end)
        return [Passage(self, a, b) for a, b in zip(cuts, cuts[1:], strict=False) if a < b]

    def around(self, first: int, last: int) -> Passage:
        """Return the sentences that hold pieces `first:last`, or a window centred on them."""
        low = int(self.breaks[np.searchsorted(self.breaks, first, side="right") - 1])
        high = int(self.breaks[np.searchsorted(self.breaks, last)])
        if high - low > WINDOW:
            low = int(np.clip((first + last - WINDOW) // 2, low, high - WINDOW))
            high = low + WINDOW
        return Passage(self, low, high)


@dataclass(frozen=True)
class Passage:
    """Pieces `low:high` of a text. In a batch, piece `low` is at position 1."""

    whole: PieceText
    low: int
    high: int

    def __len__(self) -> int:
        return self.high - self.low + 2

    def place(self, first: int, last: int) -> slice:
        """Return where pieces `first:last` of the text lie in a batch row."""
        return slice(max(first, self.low) - self.low + 1, min(last, self.high) - self.low + 1)


def split_pieces(tokenizer: Tokenizer, texts: Sequence[str]) -> list[PieceText]:
    tokens = tokenize(texts)
    (text, start, _), read = sentence_spans(tokens), transcribe(tokens)
    bounds = np.searchsorted(text, np.arange(len(texts) + 1))
    wholes = []
    for row, found in enumerate(tokenizer.encode_batch([one.text for one in read])):
        ids = found.ids
        begins, ends = np.array(found.offsets, dtype=np.int64)[1:-1].T
        # SentencePiece counts the space before a word as part of its first piece.
        solid = np.flatnonzero([*(not c.isspace() for c in read[row].text), True])
        begins = np.minimum(solid[solid.searchsorted(begins)], ends - 1)
        begins, ends = read[row].start[begins], read[row].end[ends - 1]
        opens = np.diff(np.array(found.word_ids[1:-1], dtype=np.int64), prepend=-1) != 0
        breaks = np.array([0, len(begins)])
        if len(begins) > SHORT_TEXT:
            firsts = np.searchsorted(ends, start[bounds[row] : bounds[row + 1]], side="right")
            breaks = np.union1d(breaks, firsts)
        inner = np.array(ids[1:-1], dtype=np.int64)
        wholes.append(PieceText(inner, begins, ends, opens, breaks, (ids[0], ids[-1])))
    return wholes


def to_sentences(passages: Sequence[Passage], device: torch.device) -> Sentences:
    lengths = np.array([len(passage) for passage in passages])
    pieces = np.zeros((len(passages), lengths.max()), dtype=np.int64)
    for row, passage in zip(pieces, passages, strict=True):
        opening, closing = passage.whole.edges
        row[: len(passage)] = [opening, *passage.whole.ids[passage.low : passage.high], closing]
    mask = np.arange(pieces.shape[1]) < lengths[:, None]
    return Sentences(torch.from_numpy(pieces).to(device), torch.from_numpy(mask).to(device))
