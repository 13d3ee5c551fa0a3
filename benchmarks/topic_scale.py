"""Time and memory from passages' vectors to topics and to an answer, at two sizes.

The vectors are made up: the hotel catalogue's wordings in noise, six passages a review.
"""

from __future__ import annotations

import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.schema import OK, Array, Columns, Reviews
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.topics.ask import ask
from dmsc_core.topics.passages import Corpus, Passages, to_int8
from dmsc_core.topics.state import TopicState, extend, tabulate

EACH, NOISE = 6, 0.05
PASSAGE = "Some words about one thing. "


def made_up(count: int, wordings: Array) -> Corpus:
    rng, size = np.random.default_rng(0), count * EACH
    blocks = (wordings[rng.integers(len(wordings), size=size // 100)] for _ in range(100))
    start = np.arange(size) % EACH * len(PASSAGE)
    passages = Passages(
        row=np.arange(size) // EACH,
        start=start,
        end=start + len(PASSAGE),
        key=rng.permutation(size),
        words=np.full(size, 5),
        kinds=np.eye(len(PASSAGE_KINDS), dtype=np.float16)[rng.integers(4, size=size)],
        vectors=np.concatenate([to_int8(rng.normal(block, NOISE)) for block in blocks]),
    )
    texts = [PASSAGE * EACH + str(row) for row in range(count)]
    reviews = Reviews(
        pd.DataFrame({"text": texts}),
        Columns(("text",)),
        texts,
        ids=list(map(str, range(count))),
        status=np.full(count, OK),
        duplicate=np.zeros(count, dtype=bool),
        language=np.full(count, "en"),
    )
    return Corpus(passages, reviews)


def measure(_: Path) -> Results:
    finder, results = finder_of(load_general_model()), Results()
    lines = finder.catalogue["hotels"].statements
    wordings = finder.index([wording for line in lines for wording in line.wordings])
    for count in (10_000, 100_000):
        corpus, began = made_up(count, wordings), time.process_time()
        tabulate(state := extend(TopicState(), corpus, finder), corpus, finder)
        results[f"seconds for {count}"] = time.process_time() - began
        began = time.process_time()
        ask(corpus, finder, state.statements, "Is the room too small?")
        results[f"seconds to ask {count}"] = time.process_time() - began
    return results | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


if __name__ == "__main__":
    main(measure)
