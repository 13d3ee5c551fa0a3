"""Ways to guess which sentences speak of an aspect, against sentences that people labelled."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.common import Results, main
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.mention_targets import ask_general, carry_over, cued_sentences, sample
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import SENTIMENT, Array, Aspect
from dmsc_core.text import sentence_spans, tokenize
from recipes import hotel_evidence
from recipes.aspect_data import Row, public
from recipes.cue_words import find_cues

ROWS = {"shoes": 250, "books": 500, "keyboards": 64}  # of each split
RATED_HOTELS = 3000
RATING = {"negative": -1, "positive": 1}


@dataclass(frozen=True)
class Corpus:
    """Texts with ratings, some of which have marked evidence.

    `rows` have marked evidence. The cue words learn from all the `texts` and their `ratings`.
    """

    aspects: list[Aspect]
    rows: list[Row]
    texts: list[str]
    ratings: Array


def hotels(data: Path) -> Corpus:
    names, rows = list(hotel_evidence.ASPECTS), []
    for split in ("dev", "test"):
        for review in hotel_evidence.read_evidence(data, split):
            spans = {a: [[s, e] for s, e, about in review.sentences if a in about] for a in names}
            rows.append(Row(review.text, split, {}, spans))
    rated = pd.read_parquet(data / "hotels/train.parquet").sample(RATED_HOTELS, random_state=0)
    ratings = rated[names].to_numpy(float, na_value=np.nan)
    ratings = np.vstack([np.full((len(rows), len(names)), np.nan), ratings])
    return Corpus(list(map(Aspect, names)), rows, [*(r.text for r in rows), *rated.text], ratings)


def corpora(data: Path) -> dict[str, Corpus]:
    """Return each domain's corpus. Outside hotels, labelled polarities stand for ratings."""
    found = {"hotels": hotels(data)}
    for domain in (domain for domain in public(data, "unseen") if domain.name in ROWS):
        parts, size = [domain.part(split) for split in ("dev", "test")], ROWS[domain.name]
        rows = [row for part in parts for row in part[:size]]
        every = rows + [row for part in parts for row in part[size:]]
        ratings = [[RATING.get(x, 0) if x else np.nan for x in own] for own in domain.labels(every)]
        aspects = [Aspect(name, SENTIMENT) for name in domain.wordings]
        found[domain.name] = Corpus(aspects, rows, [row.text for row in every], np.array(ratings))
    return found


def labelled(corpus: Corpus) -> tuple[Array, Array]:
    """Return the sentences' (S, K) truth, NaN where a label has no span, and their splits."""
    truth, splits, tokens = [], [], tokenize([row.text for row in corpus.rows])
    for at, start, end in zip(*sentence_spans(tokens), strict=True):
        row = corpus.rows[at]
        unknown = {*row.unknown, *(name for name in row.labels if not row.evidence.get(name))}
        marked = {a for a, spans in row.evidence.items() for s, e in spans if s < end and start < e}
        truth.append([np.nan if a.name in unknown else a.name in marked for a in corpus.aspects])
        splits.append(row.split)
    return np.array(truth, dtype=float), np.array(splits)


def _scores(truth: Array, targets: Array) -> Results:
    known = ~np.isnan(truth)
    found = precision_recall_fscore_support(truth[known], targets[known] >= 0.5, average="binary")
    return dict(zip(("precision", "recall", "f1"), found, strict=False))


def _compare(corpus: Corpus, split: str, vectors: Vectors) -> Results:
    """Score each source. `carried_over` is fitted to `general`'s view of other texts."""
    (truth, splits), tokens = labelled(corpus), tokenize(corpus.texts)
    names, scored = [aspect.name for aspect in corpus.aspects], np.flatnonzero(splits == split)
    own = np.flatnonzero([row.split == split for row in corpus.rows])
    others = np.setdiff1d(np.arange(len(corpus.texts)), own)
    drawn = others[sample([corpus.texts[row] for row in others])]
    cues = find_cues(tokens, corpus.aspects, corpus.ratings, vectors, {})
    of_others = ask_general(corpus.texts, tokens, drawn, names)
    targets = {
        "always": np.ones(truth.shape),
        "cue_words": cued_sentences(tokens, list(cues.values())),
        "general": ask_general(corpus.texts, tokens, own, names),
        "carried_over": carry_over(of_others, tokens, names, vectors),
    }
    scores = {name: _scores(truth[scored], found[scored]) for name, found in targets.items()}
    return {"sentences": len(scored)} | scores


def measure(data: Path, split: str = "test") -> Results:
    vectors = FixedModel.load(read_manifest("hotels")).vectors
    return {name: _compare(corpus, split, vectors) for name, corpus in corpora(data).items()}


if __name__ == "__main__":
    main(measure)
