"""Topics of banking77's test messages, which are mostly questions.

The number of topics is not given. A message is scored by the topic of its surest counted passage,
and each message with none is a topic of its own.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from benchmarks.common import Results, main
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.schema import Array
from dmsc_core.topics.finder import StatementList
from recipes.judge import corpus_of


def scores(truth: Array, found: Array) -> Results:
    alone = np.where(found < 0, -1 - np.arange(len(found)), found)
    return {
        "nmi": 100 * normalized_mutual_info_score(truth, alone),
        "ari": 100 * adjusted_rand_score(truth, alone),
        "unplaced": 100 * (found < 0).mean(),
        "topics": len(set(found) - {-1}),
    }


def measure(data: Path) -> Results:
    table, model = pd.read_csv(data / "topics/banking77_test.csv"), load_general_model()
    corpus, finder = corpus_of(table.text.tolist(), model), finder_of(model)
    judged = finder.assign(corpus, finder.extend(corpus, StatementList()))
    counted = judged.assign(row=corpus.passages.row)[judged.counted].sort_values("chance")
    surest = counted.groupby("row").statement.last().reindex(range(len(table)))
    truth = table.category.to_numpy()
    return {
        "ours": scores(truth, pd.factorize(surest)[0]),
        "a topic for each message": scores(truth, np.full(len(truth), -1)),
    }


if __name__ == "__main__":
    main(measure)
