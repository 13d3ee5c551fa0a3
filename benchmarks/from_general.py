"""Training from `general` beside training from `hotels`, on the same rows of airport lounges."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import Results, main
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.general_training import encode_in_blocks, to_train, train_heads
from dmsc_core.ratings.mention_targets import estimate
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, UNUSED, RatedTexts, from_files
from dmsc_core.records import to_data
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scores import Metrics
from dmsc_core.text import tokenize
from dmsc_core.training.settings import TrainSettings

ASPECTS = "comfort cleanliness bar_beverages catering washrooms wifi_connectivity staff_service"
ROWS = {"test": slice(0, 1000), "dev": slice(-700, None)}  # settings were chosen on the latter
FEW = (10, 100)


def lounges(data: Path, split: str) -> RatedTexts:
    options = ReadOptions(aspects=tuple(f"{name}_rating" for name in ASPECTS.split()))
    reviews = read_reviews(data / "other/lounges.csv", options=options)
    return from_files(reviews.take(np.random.default_rng(0).permutation(len(reviews))[ROWS[split]]))


def with_only(data: RatedTexts, count: int) -> RatedTexts:
    """Return the data with only `count` training reviews rated, and the same test."""
    kept = data.split == TEST
    kept[np.flatnonzero(data.split == TRAIN)[:count]] = True
    ratings = np.where(kept[:, None], data.ratings, np.nan)
    return replace(data, ratings=ratings, split=np.where(kept, data.split, UNUSED))


def _scores(metrics: Metrics, began: float) -> Results:
    held_out = to_data(metrics)["held_out"]
    del held_out["aspects"]
    return held_out | {"cpu_seconds": time.process_time() - began}


def measure(data: Path, split: str = "test", cache: str | None = None) -> Results:
    """Train from both models. With `cache`, a second run does not encode the reviews again."""
    whole, settings = lounges(data, split), TrainSettings(start="general")
    model, began = to_train(whole, (), settings), time.process_time()
    encodings = list(encode_in_blocks(model, whole.texts, Path(cache) if cache else None, None))
    results: Results = {"reviews": len(whole.texts), "encoding": time.process_time() - began}
    seen, began = whole.part(TRAIN, DEV, UNUSED).texts, time.process_time()
    vectors = FixedModel.load(read_manifest("hotels")).vectors
    targets = estimate(seen, tokenize(seen), [aspect.name for aspect in whole.aspects], vectors)
    results["mention_targets"] = time.process_time() - began
    for rated in (*(with_only(whole, count) for count in FEW), whole):
        began = time.process_time()
        general = _scores(train_heads(model, rated, encodings, settings).metrics, began)
        began = time.process_time()
        hotels = _scores(train_fixed(rated, TrainSettings(), targets=targets).model.metrics, began)
        count = np.isin(rated.split, (TRAIN, DEV)).sum()
        results[f"{count} rated"] = {"general": general, "hotels": hotels}
    return results


if __name__ == "__main__":
    main(measure)
