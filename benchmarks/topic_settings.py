"""What the settings of topics are chosen on. None of it is banking77.

Short sentences with one labelled category or term are grouped under each setting in turn. Run it
again after a change of encoder.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.common import Results, main
from benchmarks.topics import ours
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import passages_of
from dmsc_core.schema import Array
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.grouping import SETTINGS
from dmsc_core.topics.standing import MOOD_ALONE

TRIED = {
    "style_axes": (0, 10, 20, 40, 60),
    "neighbours": (0, 5, 10, 15),
    "fineness": (1.25, 1.5, 2.0, 2.5, 3.0),
    "same": (0.75, 0.9, 1.0, 1.1),
    "fit": (0.2, 0.3, 0.4),
}
MIXED = ("hotels", "services", "courses", "clothing", "groceries", "phones")
GENERAL = {"hotels": "HOTEL#GENERAL", "food": "FOOD#RECOMMENDATION", "courses": "COURSE#GENERAL"}


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _categories(data: Path, *domains: str) -> Iterator[tuple[str, str]]:
    for domain in domains:
        for row in _lines(data / f"aspects/seen/{domain}.jsonl"):
            if len(row["labels"]) == 1:
                yield row["text"], next(iter(row["labels"]))


def _opinions(data: Path) -> Iterator[tuple[str, str, dict]]:
    for domain in GENERAL:
        for row in _lines(data / f"terms/oats/{domain}.jsonl"):
            if len(row["opinions"]) == 1:
                yield domain, row["text"], row["opinions"][0]


def labelled(data: Path) -> dict[str, pd.DataFrame]:
    """Columns `text` and `label`. In `moods`, whether the sentence judges only the whole."""

    def drawn(pairs: Iterator[tuple[str, object]], most: int, words: int = 16) -> pd.DataFrame:
        table = pd.DataFrame(pairs, columns=["text", "label"]).sample(frac=1, random_state=0)
        table = table[table.text.str.split().str.len() <= words].drop_duplicates("text")
        return table[table.groupby("label").text.transform("size") >= 8].groupby("label").head(most)

    terms = (
        (text, text[own["start"] : own["end"]].lower().rstrip("s"))
        for _, text, own in _opinions(data)
        if own["start"] is not None
    )
    verdicts = (
        (text, own["category"] == GENERAL[domain])
        for domain, text, own in _opinions(data)
        if own["category"] != "FOOD#GENERAL"  # which holds tastes too
    )
    return {
        "laptops": drawn(_categories(data, "laptops"), 35),
        "mixed": drawn(_categories(data, *MIXED), 25),
        "terms": drawn(terms, 25),
        "moods": drawn(verdicts, 200, words=12),
    }


def encode(data: Path) -> dict[str, tuple[Corpus, Array]]:
    model, found = load_general_model(), {}
    for name, table in labelled(data).items():
        reviews = read_reviews(table.text.tolist())
        passages = passages_of(model.encode(reviews.texts), model)
        found[name] = Corpus(passages, reviews), table.label.to_numpy()
    return found


def compare(sets: dict[str, tuple[Corpus, Array]]) -> Results:
    verdicts, is_mood = sets["moods"]
    mood, is_mood = verdicts.passages.mood, is_mood[verdicts.passages.row].astype(bool)
    results: Results = {
        "moods": {
            "auc": roc_auc_score(is_mood, mood),
            "found": (mood[is_mood] >= MOOD_ALONE).mean(),
            "reasons lost": (mood[~is_mood] >= MOOD_ALONE).mean(),
        }
    }
    # The labels know no polarity, so every passage counts as a complaint here.
    flat = [
        (replace(own, passages=replace(own.passages, tone=0 * own.passages.tone + [1, 0])), truth)
        for name, (own, truth) in sets.items()
        if name != "moods"
    ]
    for name, values in TRIED.items():
        for value in values:
            change: dict[str, Any] = {name: value}
            settings = replace(SETTINGS, **change)
            runs = pd.DataFrame(ours(replace(own, settings=settings), truth) for own, truth in flat)
            results[f"{name} {value}"] = np.round(runs.drop(columns="seconds").mean(), 1).to_dict()
    return results


if __name__ == "__main__":
    main(lambda data: compare(encode(data)))
