"""A file's terms, a part at a time, with the lemmas and opinion words that themes need."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dmsc_core.keywords.lexicon import find_keywords
from dmsc_core.keywords.tagger import OPINION, load_tagger, look_up
from dmsc_core.schema import Array, Progress, Reviews
from dmsc_core.terms.finding import Terms, find_terms
from dmsc_core.terms.targets import listed_spans
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.themes import TermPart
from dmsc_core.text import Tokens, is_word, tokenize

_ROW = 1 << 32


def sample_order(reviews: Reviews) -> Array:
    """The readable rows in a seeded random order."""
    return np.random.default_rng(0).permutation(np.flatnonzero(reviews.readable))


def _token_at(tokens: Tokens, rows: Array, offsets: Array) -> Array:
    places = tokens.text.astype(np.int64) * _ROW + tokens.start
    return np.searchsorted(places, rows * _ROW + offsets, side="right") - 1


def _lemmas(tagger: str, tokens: Tokens, terms: pd.DataFrame) -> list[str]:
    """Each term in lower case with its last word lemmatised: "Crab Cakes" is "crab cake"."""
    rows = terms.row.to_numpy()
    first = _token_at(tokens, rows, terms.start.to_numpy())
    last = _token_at(tokens, rows, terms.end.to_numpy() - 1)
    index, entries = look_up(load_tagger(tagger), tokens, last)
    lemmas = []
    for a, b, entry in zip(first, last, index, strict=True):
        *words, head = (tokens.forms[form].lower() for form in tokens.form[a : b + 1])
        # Only plurals are undone: "seating" and "priced" are better names than "seat" and "price".
        head = entries[entry].lemma if head.endswith("s") else head
        lemmas.append(" ".join(filter(is_word, [*words, head])) or head)
    return lemmas


def _opinion_words(tagger: str, tokens: Tokens, found: Terms) -> pd.DataFrame:
    term, slot = np.nonzero(found.cue_start >= 0)
    token = _token_at(tokens, found.table.row.to_numpy()[term], found.cue_start[term, slot])
    keyword, vocabulary = find_keywords(load_tagger(tagger), tokens, token)
    cues = pd.DataFrame(
        {
            "term": term,
            "start": tokens.start[token],
            "end": tokens.end[token],
            "word": vocabulary.word.reindex(keyword).array,
            "weight": found.cue_weight[term, slot],
        }
    )
    return cues[(vocabulary.kind == OPINION).reindex(keyword, fill_value=False).to_numpy()]


def read_part(
    model: TermModel,
    reviews: Reviews,
    rows: Array,
    tagger: str,
    listed: Sequence[str] = (),
    progress: Progress | None = None,
) -> TermPart:
    """The terms of some rows: those `listed`, or else those that the model finds."""
    texts = [reviews.texts[row] for row in rows]
    found = find_terms(model, texts, listed_spans(texts, listed) if listed else None, progress)
    tokens = tokenize(texts)
    lemma = pd.array(_lemmas(tagger, tokens, found.table), dtype="str")
    means = pd.DataFrame(found.vectors).groupby(lemma).mean()
    return TermPart(
        rows=rows,
        terms=found.table.assign(row=rows[found.table.row.to_numpy()], lemma=lemma),
        cues=_opinion_words(tagger, tokens, found).reset_index(drop=True),
        lemmas=means.index.to_numpy(dtype=object),
        vectors=means.to_numpy(np.float16),
    )
