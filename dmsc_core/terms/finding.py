"""The terms in each text, and the sentiment toward each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from dmsc_core.runtime.batching import by_length
from dmsc_core.runtime.cores import infer
from dmsc_core.schema import POLARITIES, Array, Progress
from dmsc_core.terms.passages import Passage, spell, to_sentences
from dmsc_core.terms.pwmha import BEGIN, INSIDE, OUTSIDE
from dmsc_core.terms.term_model import TermModel

Span = tuple[int, int]
BATCH_PIECES = 500  # larger batches fall out of the cache, and are slower
CUES = 4
"""How many of the words that weigh most on a term's sentiment are kept with it."""
_COLUMNS = {
    "row": int,
    "start": int,
    "end": int,
    "term": "str",
    "polarity": "str",
    "confidence": float,
}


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


class _Found(NamedTuple):
    row: int
    span: Span
    polarity: str
    confidence: float
    cue_start: Array
    cue_weight: Array
    vector: Array


class _Question(NamedTuple):
    """A passage of text number `row`, and its targets: None if they are to be found."""

    row: int
    text: str
    passage: Passage
    spans: list[Span] | None


def _questions(
    model: TermModel, texts: Sequence[str], targets: Sequence[Sequence[Span]] | None
) -> Iterator[_Question]:
    for row, spelling in enumerate(spell(model.tokenizer, texts)):
        if targets is None:
            yield from (_Question(row, texts[row], one, None) for one in spelling.passages())
        elif len(spelling.ids):
            asked: dict[Passage, list[Span]] = defaultdict(list)
            for span in targets[row]:
                asked[spelling.around(*spelling.pieces_of(*span))].append(span)
            yield from (_Question(row, texts[row], *pair) for pair in asked.items())


def _answer(model: TermModel, centre: Tensor, batch: list[_Question]) -> list[_Found]:
    sentences = to_sentences([question.passage for question in batch], model.device)
    states = model.network.read(sentences)
    found = [(at, q, span) for at, q in enumerate(batch) for span in q.spans or ()]
    if batch[0].spans is None:
        tags = model.network.tag(states, sentences.mask).cpu().numpy()
        found = [
            (at, q, (start, end))
            for at, q in enumerate(batch)
            for start, end in decode(tags[at], q.passage, model.outside_bias)
            if any(map(str.isalnum, q.text[start:end]))
        ]
    if not found:
        return []
    places = [(at, q.passage.place(*q.passage.spelling.pieces_of(*span))) for at, q, span in found]
    verdict = model.judge(sentences, states, places)
    weights = (verdict.attention.mean(1) * verdict.position).cpu().numpy()
    confidence, polarity = (t.tolist() for t in verdict.logits.softmax(-1).max(-1))
    embedded = model.network.encoder.get_input_embeddings()(sentences.pieces)
    both = torch.cat([states, embedded - centre], -1).cpu().numpy()
    return [
        _Found(
            q.row,
            span,
            POLARITIES[polarity[number]],
            confidence[number],
            *_cues(q.text, q.passage, span, weights[number]),
            both[places[number]].mean(0),
        )
        for number, (_, q, span) in enumerate(found)
    ]


@torch.inference_mode()
def find_terms(
    model: TermModel,
    texts: Sequence[str],
    targets: Sequence[Sequence[Span]] | None = None,
    progress: Progress | None = None,
) -> Terms:
    """Judge the `targets` of each text, or without them the terms that the tagger finds."""
    questions = list(_questions(model, texts, targets))
    lengths = np.array([len(question.passage) for question in questions])
    groups = by_length(lengths, budget=BATCH_PIECES, most=128)
    batches = [[questions[at] for at in group] for group in groups]
    centre = model.network.encoder.get_input_embeddings().weight[::20].mean(0)
    found: list[_Found] = []
    for done, answers in enumerate(infer(partial(_answer, model, centre), batches, model.device)):
        found += answers
        if progress:
            progress(len(texts) * (done + 1) // len(batches), len(texts))

    found.sort(key=lambda term: (term.row, term.span))
    records = [
        (t.row, *t.span, texts[t.row][slice(*t.span)], t.polarity, t.confidence) for t in found
    ]
    width = len(model.network.marker) + len(centre)
    return Terms(
        pd.DataFrame(records, columns=list(_COLUMNS)).astype(_COLUMNS),
        cue_start=np.array([term.cue_start for term in found], dtype=int).reshape(-1, CUES),
        cue_weight=np.array([term.cue_weight for term in found]).reshape(-1, CUES),
        vectors=np.array([term.vector for term in found], dtype=np.float32).reshape(-1, width),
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
