"""One encoder pass over the reviews: ratings, mentions, attention and LEAD."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from dmsc_core.errors import InputError, ModelError
from dmsc_core.keywords.lexicon import NO_KEYWORDS, find_keywords
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.ratings import lead
from dmsc_core.ratings.fedar import Reading
from dmsc_core.ratings.fixed_model import RatingModel
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.results.analysis import Analysis, Words, concatenate
from dmsc_core.runtime.batching import by_length, pad, ranges
from dmsc_core.runtime.cores import infer
from dmsc_core.schema import Array, Progress, Reviews
from dmsc_core.text import Tokens, tokenize

CHUNK_ROWS, CHUNK_CHARACTERS = 10_000, 12_000_000
BATCH_TOKENS = 6000  # larger batches fall out of the cache, and are slower


@dataclass(frozen=True, eq=False)
class Pass:
    """The encoder's output for N texts with M attended words in all."""

    summary: Tensor  # (N, K, H)
    mention: Tensor  # (N, K) logits, not yet calibrated
    focus: Array  # (N, K) a word's number within its text
    attention: Array  # (M, K)


def _focus(reading: Reading, sentence: Tensor) -> Tensor:
    """The strongest word of the sentence that best joins attention and being about the aspect."""
    attention = reading.attention
    index = (sentence - sentence[:, :1]).clamp(min=0)[:, None].expand_as(attention)
    empty = attention.new_zeros(*attention.shape[:2], int(index.max()) + 1)
    mass = empty.scatter_add(2, index, attention)
    about = empty.scatter_reduce(2, index, reading.mention.sigmoid(), "amax")
    return (attention * (index == (mass * about).argmax(-1, keepdim=True))).argmax(-1)


@torch.inference_mode()
def encode(
    model: RatingModel, tokens: Tokens, pieces: Pieces, progress: Progress | None = None
) -> Pass:
    texts, aspects, device = len(pieces.lengths), len(model.aspects), model.device
    summary = torch.zeros(texts, aspects, model.network.config.state_dim, device=device)
    mention = torch.zeros(texts, aspects, device=device)
    focus = np.zeros((texts, aspects), dtype=np.int64)
    attention = np.zeros((len(pieces.token), aspects), dtype=np.float16)
    sentence = tokens.sentence[pieces.token].astype(np.int64)

    def read(rows: Array) -> int:
        batch = pieces.batch(rows, device)
        reading = model.network(batch)
        summary[rows], mention[rows] = reading.summary, reading.mention.amax(-1)
        words = pieces.words_of(rows)
        attention[ranges(*words)] = reading.attention.transpose(1, 2)[batch.mask].cpu().numpy()
        focus[rows] = _focus(reading, torch.from_numpy(pad(sentence, *words)[0]).to(device)).cpu()
        return int(batch.lengths.sum())

    batches = by_length(pieces.lengths, budget=BATCH_TOKENS, most=512)
    for done in accumulate(infer(read, batches, device)):
        if progress:
            progress(done, len(pieces.ids))
    return Pass(summary, mention, focus, attention)


def overall_input(reviews: Reviews, model: RatingModel) -> Array:
    """Each overall rating as a position on its scale, which is how a model takes it."""
    if reviews.overall is None:
        raise InputError("No overall rating column was found. Name it with --overall.")
    if not model.network.config.overall:
        raise ModelError("This model was trained without the overall rating. Leave --overall out.")
    return reviews.overall.scale.position(reviews.overall.values).astype(np.float32)


@torch.inference_mode()
def _analyze_chunk(
    reviews: Reviews,
    model: RatingModel,
    *,
    use_overall: bool,
    tagger: str | None,
    rivals: bool,
    audience: str | None,
    progress: Progress,
) -> Analysis:
    read = np.flatnonzero(reviews.readable)

    def spread(values: Tensor | Array, blank: float = np.nan) -> Array:
        found = values.cpu().numpy() if isinstance(values, Tensor) else values
        whole = np.full((len(reviews), *found.shape[1:]), blank, dtype=found.dtype)
        whole[read] = found
        return whole

    overall = None
    if use_overall:
        overall = torch.from_numpy(overall_input(reviews, model)[read]).to(model.device)
    listeners = lead.audiences(model, audience)
    pipeline = load_tagger(tagger) if tagger else None
    tokens = tokenize([reviews.texts[row] for row in read])
    pieces = model.pieces(tokens)
    found = encode(model, tokens, pieces, progress)

    logits = model.logits(found.summary, overall)
    heard = lead.hear(model, listeners, found.summary, overall)
    psi = lead.doubts(logits, heard)
    votes = heard.argmax(-1, keepdim=True) == torch.arange(logits.shape[-1], device=model.device)
    others = {}
    if rivals:
        others = lead.rivals(model, found.summary, overall)
        others["Random"] = torch.from_numpy(lead.at_random([reviews.ids[row] for row in read]))

    start = tokens.start[pieces.token]
    keyword, vocabulary = np.full(len(start), -1, dtype=np.int32), NO_KEYWORDS
    if pipeline is not None:
        keyword, vocabulary = find_keywords(pipeline, tokens, pieces.token)
    row = read[tokens.text[pieces.token]].astype(np.int32)
    return Analysis(
        aspects=model.aspects,
        probabilities=spread(logits.softmax(-1)),
        text_only=spread(model.logits(found.summary).softmax(-1)),
        mentioned=spread(model.mention_scaling(found.mention).sigmoid()),
        focus=spread(start[pieces.word_bounds[:-1, None] + found.focus], 0),
        uncertainty=spread(lead.lead(psi)),
        doubt=spread(psi.mean(0)),
        votes=spread(votes.sum(0).to(torch.uint8), 0),
        rivals={name: spread(score) for name, score in others.items()},
        words=Words(row, start, tokens.end[pieces.token], found.attention, keyword, vocabulary),
    )


def chunks(reviews: Reviews) -> Iterator[Reviews]:
    """Runs of rows small enough to work on in bounded memory; one empty run if there are none."""
    sizes = np.cumsum([0, *map(len, reviews.texts)])
    first = 0
    while True:
        fits = int(np.searchsorted(sizes, sizes[first] + CHUNK_CHARACTERS))
        last = min(first + CHUNK_ROWS, fits, len(reviews))
        yield reviews if last - first == len(reviews) else reviews.take(np.arange(first, last))
        if (first := last) == len(reviews):
            return


def analyze(
    reviews: Reviews,
    model: RatingModel,
    *,
    use_overall: bool = False,
    tagger: str | None = None,
    rivals: bool = False,
    audience: str | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Rate every readable review.

    Args:
        use_overall: Give the model the reviewer's overall rating as an input.
        tagger: A spaCy pipeline's name, to prepare keywords too.
        rivals: Also compute the uncertainty scores that LEAD is compared with.
        audience: LEAD's kind of audience, if not the model's default.
    """
    parts: list[Analysis] = []
    for chunk in chunks(reviews):
        before = sum(map(len, parts))

        def advance(done: int, total: int, before: int = before, rows: int = len(chunk)) -> None:
            if progress:
                progress(before + rows * done // total, len(reviews))

        parts.append(
            _analyze_chunk(
                chunk,
                model,
                use_overall=use_overall,
                tagger=tagger,
                rivals=rivals,
                audience=audience,
                progress=advance,
            )
        )
    return concatenate(parts)
