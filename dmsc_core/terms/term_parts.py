"""A file's terms, a part at a time, with the lemmas and opinion words that themes need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dmsc_core.intake import language_name
from dmsc_core.keywords.hiding import is_hidden, phrase_pattern
from dmsc_core.keywords.lexicon import find_keywords
from dmsc_core.keywords.tagger import OPINION, load_tagger, look_up
from dmsc_core.schema import ENGLISH, Array, Rows
from dmsc_core.terms.term_results import Terms
from dmsc_core.text import Tokens, boilerplate, clauses, is_word, sentence_spans, tokenize
from dmsc_core.text.masking import in_details

_TEXTS_AT_ONCE = 5000
_AS_OPINION = " (as an opinion)"  # ends a hidden word that is to stay a term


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

    def without(self, texts: Sequence[str], hidden: Collection[str]) -> TermPart:
        """Return the part without the terms and opinion words that the user has hidden."""
        if not hidden:
            return self
        terms, cues = self.terms, self.cues
        row, term = terms.row.to_numpy(), cues.term.to_numpy()
        kept = ~is_hidden(texts, hidden, terms.lemma, row, terms.start.to_numpy())
        words = [entry.removesuffix(_AS_OPINION) for entry in hidden]
        said = kept[term] & ~is_hidden(texts, words, cues.word, row[term], cues.start.to_numpy())
        cues = cues.assign(term=(np.cumsum(kept) - 1)[term])[said]
        return replace(self, terms=terms[kept].reset_index(drop=True), cues=cues)

    def hiding_entry(self, word: str) -> str:
        """Return the entry for the hidden words that hides an opinion word, and no term."""
        in_a_term = any(map(phrase_pattern([word]).search, self.lemmas))
        return word + _AS_OPINION * in_a_term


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
    """Return each term in lower case, its last word lemmatised: "Crab Cakes" is "crab cake"."""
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


def _opinion_words(tagger: str, texts: Sequence[str], tokens: Tokens, found: Terms) -> pd.DataFrame:
    """Return the cues in each term's clause, unless a term of another polarity is nearer."""
    terms = found.table
    term, slot = np.nonzero(found.cue_start >= 0)
    place = tokens.at(terms.row.to_numpy(), terms.start.to_numpy())
    token = tokens.at(terms.row.to_numpy()[term], found.cue_start[term, slot])
    clause = clauses(tokens)
    usable = ~boilerplate(tokens)[token] & ~in_details(
        texts, tokens.text[token], tokens.start[token]
    )
    cues = pd.DataFrame(
        {
            "term": term,
            "start": tokens.start[token],
            "end": tokens.end[token],
            "weight": found.cue_weight[term, slot],
            "token": token,
            "away": np.abs(token - place[term]),
            "polarity": terms.polarity.to_numpy()[term],
        }
    )[(clause[token] == clause[place[term]]) & usable]
    nearest = cues.sort_values("away", kind="stable").groupby("token").polarity.transform("first")
    cues = cues[cues.polarity == nearest.reindex(cues.index)]
    keyword, vocabulary = find_keywords(load_tagger(tagger), tokens, cues.token.to_numpy())
    cues = cues[["term", "start", "end", "weight"]].assign(
        word=vocabulary.form.reindex(keyword).array
    )
    return cues[(vocabulary.kind == OPINION).reindex(keyword, fill_value=False).to_numpy()]


def to_part(found: Terms, texts: Sequence[str], rows: Rows, tagger: str) -> TermPart:
    """Return the `TermPart` of the terms `found` in the `texts` of these `rows`."""
    tokens = tokenize(texts)
    lemma = pd.array(_lemmas(tagger, tokens, found.table), dtype="str")
    means = pd.DataFrame(found.vectors).groupby(lemma).mean()
    return TermPart(
        rows=rows,
        terms=found.table.assign(row=rows[found.table.row.to_numpy()], lemma=lemma),
        cues=_opinion_words(tagger, texts, tokens, found).reset_index(drop=True),
        lemmas=means.index.to_numpy(dtype=object),
        vectors=means.to_numpy(np.float16),
    )


def sentences_of(terms: pd.DataFrame, texts: Sequence[str]) -> pd.Series:
    """Return the sentence that each term is in."""
    found = pd.Series("", terms.index, "str")
    for _, own in terms.groupby(terms.row // _TEXTS_AT_ONCE):
        rows, text = np.unique(own.row, return_inverse=True)
        tokens = tokenize([texts[row] for row in rows])
        number = tokens.sentence[tokens.at(text, own.start.to_numpy())]
        _, start, end = (edges[number].tolist() for edges in sentence_spans(tokens))
        found[own.index] = [
            texts[r][a:b].strip() for r, a, b in zip(own.row, start, end, strict=True)
        ]
    return found


def skipped(languages: Array) -> str | None:
    """Return a warning of the reviews that a term model leaves out, as it reads only English."""
    counts = Counter(code for code in languages.tolist() if code not in ("", ENGLISH))
    if not counts:
        return None
    named = ", ".join(f"{n:,} {language_name(code)}" for code, n in counts.most_common(3))
    return (
        f"Terms are found only in English, so {counts.total():,} of {len(languages):,} reviews "
        f"were skipped ({named}{', and others' * (len(counts) > 3)})."
    )
