"""Highlights against the spans that people marked for an aspect, word by word.

The spans hold the target and the opinion on it, but those of `hotels` (OATS) only the target.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from dmsc_core.keywords.highlights import highlight, stands_out
from dmsc_core.keywords.lexicon import is_negator
from dmsc_core.models import RatingModel, load_general_model, load_rating_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import Words
from dmsc_core.schema import Span
from dmsc_core.text import clauses, is_word, tokenize
from dmsc_core.training.metrics import ratio_interval

TESTS = {
    "general": ("unseen/shoes", "unseen/books", "seen/restaurants", "seen/laptops", "seen/hotels"),
    "hotels": ("seen/rentals", "seen/hotels"),
}
AS_HOTEL_ASPECT = {"host": "service", "price": "value", "comfort": "room"}
METHODS = ("attention", "highlights", "clause")


def _marks(text: str, words: Words, row: int, k: int, marked: list[Span]) -> pd.DataFrame:
    """Return a row for each word of a text: whether people marked it, and whether each way does."""
    tokens, own = tokenize([text]), words.of(row)
    start, attention = words.start[own], words.attention[own, k].astype(float)
    found, clause = highlight(text, start, attention[None]), clauses(tokens)
    attended = np.isin(tokens.start, start[stands_out(attention)])
    marks = {
        "row": row,
        "true": np.any([(a <= tokens.start) & (tokens.start < b) for a, b in marked], axis=0),
        "negator": tokens.where(is_negator),
        "attention": attended,
        "highlights": found.share[0, found.start.searchsorted(tokens.start, "right") - 1] > 0,
        "clause": np.isin(clause, clause[attended]),
    }
    return pd.DataFrame(marks)[tokens.where(is_word)]


def _scores(marks: pd.DataFrame, method: str) -> Results:
    true, said = marks.true, marks[method]
    right, both = (x.groupby(marks.row).sum().to_numpy() for x in (true & said, 1 * true + said))
    return {
        "precision": true[said].mean(),
        "recall": said[true].mean(),
        "f1": 2 * right.sum() / both.sum(),
        "f1_interval": ratio_interval(2 * right, both),
        "negators_found": said[true & marks.negator].sum(),
    }


def _test(name: str, path: Path, split: str) -> Results:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    kept = [row for row in rows if row["split"] == split and row["evidence"]]
    model: RatingModel
    if name == GENERAL_MODEL:
        aspects = sorted({aspect for row in kept for aspect in row["evidence"]})
        model, renamed = load_general_model(name).about(list(map(AspectSpec, aspects))), {}
    else:
        model, renamed = load_rating_model(name), AS_HOTEL_ASPECT
    names = [aspect.name for aspect in model.aspects]
    words = model.read([row["text"] for row in kept]).words
    marks = pd.concat(
        _marks(row["text"], words, number, names.index(own), marked)
        for number, row in enumerate(kept)
        for aspect, marked in row["evidence"].items()
        if (own := renamed.get(aspect, aspect)) in names
    ).reset_index()
    counts = {"rows": marks.row.nunique(), "negators": (marks.true & marks.negator).sum()}
    return counts | {method: _scores(marks, method) for method in METHODS}


def measure(data: Path, split: str = "test") -> Results:
    return {
        f"{model} on {file}": _test(model, data / f"aspects/{file}.jsonl", split)
        for model, files in TESTS.items()
        for file in files
    }


if __name__ == "__main__":
    main(measure)
