"""Lists of problems against censuses: python -m benchmarks.problems DATA OUT.json [dev|test]

The scorer, `score_census.py`, lies beside the data folder. Each file is scored with the whole
catalogue, and again without its own industry. The trivial baseline gives each passage to the
statement with which it shares the most character n-grams.
"""

from __future__ import annotations

import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common import Results, main
from dmsc_core.insights.count_ranges import count_range
from dmsc_core.models import load_general_model
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.passages import Corpus
from recipes.censuses import Census, read_census
from recipes.judge import Labelled, corpus_of, dev_files, independent_files, without

TESTS = {
    "test/watch_app": ("fitness_watches", "problem"),
    "test/lounges": ("lounges", "problem"),
    "human/problems_garmin": ("fitness_watches", "problem"),
    "human/requests_garmin": ("fitness_watches", "request"),
}
Listed = list[tuple[str, list[int]]]
"""Each topic's name and its reviews, the surest first. The largest topic comes first."""


def as_scored(census: Census) -> dict[str, Any]:
    """Returns a census in the form that the scorer reads."""
    return {
        "entries": {key: {"kind": s.kind} for key, s in census.statements.items()},
        "reviews": [{"states": [{"key": span[2]} for span in own]} for own in census.spans],
    }


def _listed(table: pd.DataFrame, names: dict[str, str]) -> Listed:
    table = table[table.counted & table.statement.isin(names)]
    groups = table.sort_values("chance", ascending=False).groupby("statement").row
    return sorted(((names[k], list(rows.unique())) for k, rows in groups), key=lambda t: -len(t[1]))


def listed(finder: TopicFinder, corpus: Corpus, kind: str) -> Listed:
    statements = finder.extend(corpus, StatementList())
    names = {s.key: s.text for s in finder.judge(corpus, statements).statements if s.kind == kind}
    return _listed(finder.assign(corpus, statements).assign(row=corpus.passages.row), names)


def by_letters(finder: TopicFinder, corpus: Corpus, kind: str) -> Listed:
    judge = finder.judge(corpus, finder.with_parts(corpus, StatementList()))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    spellings = vectorizer.fit_transform(" ".join(s.wordings) for s in judge.statements)
    passages = vectorizer.transform(corpus.texts(np.arange(len(corpus.passages))))
    alike = (passages @ spellings.T).toarray()
    keys = [judge.statements[at].key for at in alike.argmax(1)]
    table = pd.DataFrame({"statement": keys, "chance": alike.max(1), "row": corpus.passages.row})
    names = {s.key: s.text for s in judge.statements if s.kind == kind}
    return _listed(table.assign(counted=True), names)


def counts(scorer: dict[str, Any], census: Census, topics: Listed) -> list[tuple[int, int]]:
    """Returns the counted and the true number of reviews of each of the first ten topics."""
    stated = scorer["stated"](as_scored(census))
    truth = {key: rows for key, rows in stated.items() if census.statements[key].kind != "praise"}
    pairs = zip(topics, scorer["pair"](topics[:10], truth), strict=False)
    return [(len(rows), len(truth[key]) if shared else 0) for (_, rows), (key, shared) in pairs]


def census_files(
    data: Path, split: str, finder: TopicFinder
) -> Iterator[tuple[Labelled, str, str]]:
    model = load_general_model()
    if split == "dev":
        for file, industry in independent_files(data, dev_files(data, model), finder):
            yield file, industry, "problem"
        return
    for name, (industry, kind) in TESTS.items():
        census = read_census(data / f"problems/{name}.json")
        yield Labelled(census, corpus_of(census.texts, model)), industry, kind


def measure(data: Path, split: str = "test") -> Results:
    scorer = runpy.run_path(str(data.parent / "score_census.py"))
    finder, results = TopicFinder.load(load_general_model().reader.embed), Results()
    for file, industry, kind in census_files(data, split, finder):
        lists = {
            "whole catalogue": listed(finder, file.corpus, kind),
            "industry taken out": listed(without(finder, industry), file.corpus, kind),
            "shared letters": by_letters(finder, file.corpus, kind),
        }
        census, own = as_scored(file.census), Results()
        for name, topics in lists.items():
            scores = scorer["score"](census, topics, kind)
            own[name] = dict(zip(("right", "found", "quotes"), scores, strict=True))
        own["counted and true"] = sizes = counts(scorer, file.census, lists["whole catalogue"])
        ranges = [(count_range(counted), true) for counted, true in sizes]
        own["true count in range"] = sum(low <= true <= high for (low, high), true in ranges)
        results[file.census.name] = own
    return results


if __name__ == "__main__":
    main(measure)
