"""Time and memory from the vectors of 100,000 reviews to named topics, and to add 1,000 more.

The vectors are made up: 300 problems of unequal size in noise, six passages a review.
"""

from __future__ import annotations

import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import Results, main
from dmsc_core.schema import OK, Columns, Reviews
from dmsc_core.topics import moods, standing
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import Passages, blocks, unit

REVIEWS, ADDED, EACH, PROBLEMS, WIDTH = 100_000, 1000, 6, 300, 384
PASSAGE = "Some words about one thing. "


def measure(_: Path) -> Results:
    rng, count = np.random.default_rng(0), REVIEWS + ADDED
    size, weights = count * EACH, 1 / np.arange(10, PROBLEMS + 10)
    truth = rng.choice(PROBLEMS, size, p=weights / weights.sum())
    centres, meaning = rng.standard_normal((PROBLEMS, WIDTH)), np.zeros((size, WIDTH), np.int8)
    for at in blocks(np.arange(size)):
        meaning[at] = 15 * (centres[truth[at]] + rng.standard_normal((len(at), WIDTH), np.float32))
    start = np.arange(size) % EACH * len(PASSAGE)
    passages = Passages(
        row=np.arange(size) // EACH,
        start=start,
        end=start + len(PASSAGE),
        key=rng.permutation(size),
        words=np.full(size, 5),
        tone=np.eye(2, dtype=np.float16)[truth % 2],
        meaning=meaning,
        examples=unit(rng.standard_normal((len(moods.EXAMPLES), WIDTH))),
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
    results: Results = {"passages": REVIEWS * EACH}
    stands = standing.Standing()
    for step, rows in (("grouping", REVIEWS), ("adding", count)):
        began, corpus = time.process_time(), Corpus(passages.take(slice(rows * EACH)), reviews)
        stands = standing.extend(stands, corpus)
        table = standing.tabulate(stands, corpus)
        found = standing.describe(table, stands.topics, np.arange(count) < rows).passages.topic
        results[step] = {
            "seconds": time.process_time() - began,
            "topics": len(stands.topics),
            "unplaced": 100 * (found < 0).mean(),
            "nmi": 100 * normalized_mutual_info_score(truth[: len(found)], found),
        }
    return results | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


if __name__ == "__main__":
    main(measure)
