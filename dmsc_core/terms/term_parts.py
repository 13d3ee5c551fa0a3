"""A file's terms, a part at a time, with the lemmas and opinion words that themes need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.keywords.lexicon import find_keywords
from dmsc_core.keywords.tagger import OPINION, load_tagger, look_up
from dmsc_core.schema import Array, Rows
from dmsc_core.terms.term_results import Terms
from dmsc_core.text import Tokens, is_word, tokenize


@dataclass(frozen=True, eq=False)
class TermPart:
    """The terms of some reviews.

    Attributes:
        rows: The reviews that were read, whether or not they hold a term.
        terms: Columns `row`, `start`, `end`, `term`, `polarity`, `confidence` and `lemma`.
        cues: The opinion words that weigh on each term: columns `term` (a position in `terms`),
            `start`, `end`, `word` and `weight`.
        vectors: The mean of `Terms.vectors` for each of `lemmas`.
    """

    rows: Rows
    terms: pd.DataFrame
    cues: pd.DataFrame
    lemmas: Array
    vectors: Array


def join_parts(parts: Sequence[TermPart]) -> TermPart:
    firsts = np.cumsum([0] + [len(part.terms) for part in parts])
    cues = [p.cues.assign(term=p.cues.term + at) for p, at in zip(parts, firsts, strict=False)]
    terms = pd.concat([part.terms for part in parts], ignore_index=True)
    counts = terms.lemma.value_counts()
    sums = np.zeros((len(counts), parts[0].vectors.shape[1]), dtype=np.float32)
    for part in parts:
        own = part.terms.lemma.value_counts().reindex(part.lemmas).to_numpy(np.float32)
        sums[counts.index.get_indexer(part.lemmas)] += part.vectors * own[:, None]
    return TermPart(
        np.concatenate([part.rows for part in parts]),
        terms,
        pd.concat(cues, ignore_index=True),
        counts.index.to_numpy(dtype=object),
        (sums / counts.to_numpy()[:, None]).astype(np.float16),
    )


def _lemmas(tagger: str, tokens: Tokens, terms: pd.DataFrame) -> list[str]:
    """Each term in lower case with its last word lemmatised: "Crab Cakes" is "crab cake"."""
    rows = terms.row.to_numpy()
    first = tokens.at(rows, terms.start.to_numpy())
    last = tokens.at(rows, terms.end.to_numpy() - 1)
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
    token = tokens.at(found.table.row.to_numpy()[term], found.cue_start[term, slot])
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


def to_part(found: Terms, texts: Sequence[str], rows: Rows, tagger: str) -> TermPart:
    """`found` in the `texts` of these `rows`."""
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
