"""The terms in each text, and the sentiment toward each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from dmsc_core.models.passages import Passage, Spelling, spell, to_sentences
from dmsc_core.models.pieces import by_length
from dmsc_core.models.pwmha import BEGIN, INSIDE, OUTSIDE
from dmsc_core.models.term_model import TermModel
from dmsc_core.schema import POLARITIES, Array, Progress

Span = tuple[int, int]
BATCH_PIECES = 500  # larger batches fall out of the cache, and are slower
CUES = 4
"""How many of the words that weigh most on a term's sentiment are kept with it."""


@dataclass(frozen=True, eq=False)
class Terms:
    """T terms, in the order of their texts.

    Attributes:
        table: Columns `row`, `start`, `end`, `term`, `polarity` and `confidence`.
        cue_start: (T, CUES) where the words start that weigh most on each term; -1 if fewer.
        cue_weight: (T, CUES) their attention times their position weight.
        vectors: For telling which terms are alike: each one's state in context, and beside it the
            mean embedding of its pieces.
    """

    table: pd.DataFrame
    cue_start: Array
    cue_weight: Array
    vectors: Array


@dataclass(frozen=True, eq=False)
class TermView:
    """One target's passage, word by word. The words' arrays are (W,)."""

    start: Array
    end: Array
    is_target: Array
    position: Array
    attention: Array  # (heads, W)
    probabilities: Array  # (3,) in the order of POLARITIES
    without_position: Array


def decode(logits: Array, passage: Passage, outside_bias: float) -> list[Span]:
    """Character spans from one passage's (T, 3) tag logits, by the best valid path over words."""
    spelling = passage.spelling
    firsts = np.flatnonzero(spelling.opens[passage.low : passage.high])
    scores = logits[firsts + 1] + np.array([outside_bias, 0, 0])
    if not len(firsts) or (scores.argmax(1) == OUTSIDE).all():
        return []
    best, paths = [0.0, -np.inf, -np.inf], [[], [], []]  # type: list[float], list[list[int]]
    for row in scores.tolist():
        free = best.index(max(best))
        open_term = BEGIN if best[BEGIN] >= best[INSIDE] else INSIDE
        came = (free, free, open_term)
        best = [best[came[tag]] + row[tag] for tag in range(3)]
        paths = [[*paths[came[tag]], tag] for tag in range(3)]
    starts = spelling.start[passage.low + firsts].tolist()
    ends = spelling.end[
        passage.low + np.append(firsts[1:], passage.high - passage.low) - 1
    ].tolist()
    spans: list[Span] = []
    for tag, start, end in zip(paths[best.index(max(best))], starts, ends, strict=True):
        if tag == BEGIN:
            spans.append((start, end))
        elif tag == INSIDE:
            spans[-1] = (spans[-1][0], end)
    return spans


def _by_word(passage: Passage, values: Array) -> tuple[Array, Array]:
    """Sum (..., T) values over each word's pieces. Also gives each word's first piece."""
    opens = passage.spelling.opens[passage.low : passage.high]
    firsts = np.union1d(0, np.flatnonzero(opens))
    return np.add.reduceat(values[..., 1 : len(passage) - 1], firsts, axis=-1), passage.low + firsts


def _cues(text: str, passage: Passage, span: Span, weights: Array) -> tuple[Array, Array]:
    sums, firsts = _by_word(passage, weights)
    starts = passage.spelling.start[firsts]
    usable = [text[at].isalpha() and not span[0] <= at < span[1] for at in starts.tolist()]
    top = np.argsort(-sums * usable, kind="stable")[: min(CUES, sum(usable))]
    start, weight = np.full(CUES, -1), np.zeros(CUES)
    start[: len(top)], weight[: len(top)] = starts[top], sums[top]
    return start, weight


def _batches(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    lengths = np.array([len(passage) for passage in passages])
    for rows in by_length(lengths, budget=BATCH_PIECES, most=128):
        yield [passages[row] for row in rows]


@torch.inference_mode()
def find_terms(
    model: TermModel,
    texts: Sequence[str],
    targets: Sequence[Sequence[Span]] | None = None,
    progress: Progress | None = None,
) -> Terms:
    """Judge the `targets` of each text, or without them the terms that the tagger finds."""
    spellings = spell(model.tokenizer, texts)
    row_of: dict[Spelling, int] = {spelling: row for row, spelling in enumerate(spellings)}
    asked: dict[Passage, list[Span]] = defaultdict(list)
    for row, spelling in enumerate(spellings):
        if targets is None:
            asked |= {passage: [] for passage in spelling.passages()}
        elif len(spelling.ids):
            for span in targets[row]:
                asked[spelling.around(*spelling.pieces_of(*span))].append(span)

    records, cues = [], []
    vectors: list[Tensor] = []
    embedding = model.network.encoder.get_input_embeddings()
    centre = embedding.weight[::20].mean(0)
    done, total = 0, sum(map(len, asked))
    for passages in _batches(list(asked)):
        if progress:
            progress(len(texts) * done // total, len(texts))
        done += sum(map(len, passages))
        sentences = to_sentences(passages, model.device)
        states = model.network.read(sentences)
        if targets is None:
            tags = model.network.tag(states, sentences.mask).cpu().numpy()
            for passage, logits in zip(passages, tags, strict=True):
                text = texts[row_of[passage.spelling]]
                spans = decode(logits, passage, model.outside_bias)
                asked[passage] = [(a, b) for a, b in spans if any(map(str.isalnum, text[a:b]))]
        found = [(at, p, span) for at, p in enumerate(passages) for span in asked[p]]
        places = [(at, p.place(*p.spelling.pieces_of(*span))) for at, p, span in found]
        if not found:
            continue
        verdict = model.judge(sentences, states, places)
        weights = (verdict.attention.mean(1) * verdict.position).cpu().numpy()
        confidence, polarity = (t.tolist() for t in verdict.logits.softmax(-1).max(-1))
        both = torch.cat([states, embedding(sentences.pieces) - centre], -1)
        vectors += [both[at, place].mean(0) for at, place in places]
        for number, (_, passage, span) in enumerate(found):
            row = row_of[passage.spelling]
            term = texts[row][span[0] : span[1]]
            records.append((row, *span, term, POLARITIES[polarity[number]], confidence[number]))
            cues.append(_cues(texts[row], passage, span, weights[number]))

    types = {
        "row": int,
        "start": int,
        "end": int,
        "term": "str",
        "polarity": "str",
        "confidence": float,
    }
    table = pd.DataFrame(records, columns=list(types)).astype(types)
    order = table.sort_values(["row", "start", "end"], kind="stable").index.to_numpy()
    width = len(model.network.marker) + len(centre)
    return Terms(
        table.iloc[order].reset_index(drop=True),
        cue_start=np.array([start for start, _ in cues], dtype=int).reshape(-1, CUES)[order],
        cue_weight=np.array([weight for _, weight in cues]).reshape(-1, CUES)[order],
        vectors=(torch.stack(vectors).cpu().numpy() if vectors else np.zeros((0, width)))[order],
    )


@torch.inference_mode()
def view_term(model: TermModel, text: str, span: Span) -> TermView:
    """Everything that PW-MHA computes for one target. `text` must hold a word."""
    spelling = spell(model.tokenizer, [text])[0]
    first, last = spelling.pieces_of(*span)
    passage = spelling.around(first, last)
    sentences = to_sentences([passage], model.device)
    states, target = model.network.read(sentences), [(0, passage.place(first, last))]
    verdict = model.judge(sentences, states, target)
    unweighted = model.judge(sentences, states, target, weigh=False)
    attention, firsts = _by_word(passage, verdict.attention[0].cpu().numpy())
    lasts = np.append(firsts[1:], passage.high)
    return TermView(
        start=spelling.start[firsts],
        end=spelling.end[lasts - 1],
        is_target=(firsts < last) & (lasts > first),
        position=_by_word(passage, verdict.position[0].cpu().numpy())[0] / (lasts - firsts),
        attention=attention,
        probabilities=verdict.logits[0].softmax(-1).cpu().numpy(),
        without_position=unweighted.logits[0].softmax(-1).cpu().numpy(),
    )
