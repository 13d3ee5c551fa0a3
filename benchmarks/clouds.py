"""Whether a cloud's words have the cloud's polarity, by VADER's lexicon (Hutto and Gilbert, 2014).

Needs the package vaderSentiment. A word that the lexicon lacks, such as "spacious", is neither
right nor wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from spacy.tokens import Doc
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.common import Results, main
from dmsc_core.intake import read_reviews
from dmsc_core.keywords import akr
from dmsc_core.keywords.tagger import COMPLAINT, KINDS, OTHER, PRAISE, SHIPPED, load_tagger
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline.passes import AnalyzeOptions, analyze
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts, decide, true_ratings
from dmsc_core.schema import Mask
from dmsc_core.text import tokenize

TOP, SMALL_FILE, TAGGED = 20, 200, 200


def _clouds(
    words: Words, said: Verdicts, rows: Mask, plain: bool
) -> Iterator[tuple[str, int, pd.DataFrame]]:
    """Yield each cloud's view, polarity and ranked words."""
    for k, aspect in enumerate(said.aspects):
        tally_of, scale = akr.tallier(words, said, k, rows, plain=plain), aspect.scale
        yield "sides", 1, akr.cloud(PRAISE, scale, tally_of).ranked()
        yield "sides", -1, akr.cloud(COMPLAINT, scale, tally_of).ranked()
        yield "end_ratings", 1, akr.cloud(scale.high, scale, tally_of).ranked()
        yield "end_ratings", -1, akr.cloud(scale.low, scale, tally_of).ranked()


def _scores(words: Words, said: Verdicts, rows: Mask, plain: bool) -> Results:
    """Return the mean scores over the clouds of each view."""
    lexicon, records = SentimentIntensityAnalyzer().lexicon, []
    for view, polarity, ranked in _clouds(words, said, rows, plain):
        top = ranked.word.head(TOP)
        tone = np.sign(top.str.removeprefix("not ").map(lexicon).astype(float).fillna(0))
        tone *= np.where(top.str.startswith("not "), -polarity, polarity)
        records.append((view, (tone > 0).sum(), (tone < 0).sum(), len(top)))
    table = pd.DataFrame(records, columns=["view", "right", "wrong", "words"])
    return table.groupby("view").mean().round(2).to_dict("index")


def _same_class(words: Words, texts: list[str]) -> float:
    """Return how often a keyword has the class that the tagger gives it in its whole review."""
    tagger, tokens = load_tagger(), tokenize(texts[:TAGGED])
    forms = np.array([form or "." for form in tokens.forms], dtype=object)[tokens.form]
    docs = (Doc(tagger.vocab, own.tolist()) for own in np.split(forms, tokens.bounds[1:-1]))
    true = np.array([KINDS.get(token.pos_, OTHER) for doc in tagger.pipe(docs) for token in doc])
    kept = (words.row < TAGGED) & (words.keyword >= 0)
    given = words.vocabulary.kind.to_numpy()[words.keyword[kept]]
    return float((given == true[tokens.at(words.row[kept], words.start[kept])]).mean())


def measure(data: Path, split: str = "test") -> Results:
    reviews = read_reviews(pd.read_parquet(data / f"hotels/{split}.parquet"))
    found = analyze(reviews, load_rating_model("hotels"), AnalyzeOptions(tagger=SHIPPED))
    said = decide(found, truth=true_ratings(reviews, found.aspects))
    few = np.random.default_rng(0).permutation(len(reviews)) < SMALL_FILE
    results: Results = {"same_class": _same_class(found.words, reviews.texts)}
    for rows in (found.read, found.read & few):
        results[f"{rows.sum()} reviews"] = {
            "plain": _scores(found.words, said, rows, plain=True),
            "default": _scores(found.words, said, rows, plain=False),
        }
    return results


if __name__ == "__main__":
    main(measure)
