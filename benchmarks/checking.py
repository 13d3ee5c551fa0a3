"""Checking a count, in simulation: python -m benchmarks.checking DATA OUT.json [dev|test]

Each of a file's ten largest problems is paired with a census entry, and gets up to 30 answers from
the census: yes if the passage's review states that entry. The baseline is the list with no answers.
"""

import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from benchmarks.problems import as_scored, census_files
from dmsc_core.insights.count_ranges import estimate
from dmsc_core.models import load_general_model
from dmsc_core.topics import edits
from dmsc_core.topics.check import ENOUGH, Check
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import Topics
from dmsc_core.topics.state import (
    Answer,
    TopicState,
    check_of,
    describe,
    extend,
    tabulate,
    with_answers,
)
from recipes.censuses import Census

Scorer = dict[str, Any]


def _listed(topics: Topics, ids: Iterable[int]) -> list[tuple[str, list[int]]]:
    return [("", topics.quotes(number).row.tolist()) for number in ids]


def _answered(
    state: TopicState, topics: Topics, corpus: Corpus, number: int, truth: set[int]
) -> TopicState:
    topic = topics.by_id[number]
    check = check_of(topic, topics, state, corpus)
    while check.answered < ENOUGH and len(waiting := check.waiting()):
        at = waiting.iloc[0]
        state = edits.answer(state, topic, Answer(at.statement, int(at.key), at.row in truth, True))
        check = Check(check.pool, state.drawn_answers(topic))
    return state


def simulate(
    scorer: Scorer, census: Census, corpus: Corpus, state: TopicState, before: Topics, kind: str
) -> pd.DataFrame:
    """Returns a row for each topic, before and after its answers. Its pairing does not change."""
    stated = scorer["stated"](as_scored(census))
    stated = {key: rows for key, rows in stated.items() if census.statements[key].kind != "praise"}
    ids = before.listed(kind).topic[:10].tolist()
    pairs = scorer["pair"](_listed(before, ids), stated)
    truths: dict[int, set[int]] = {
        n: stated[key] if shared else set() for n, (key, shared) in zip(ids, pairs, strict=True)
    }
    for number, truth in truths.items():
        state = _answered(state, before, corpus, number, truth)
    after, found = with_answers(before, state, corpus), []
    for stage, topics in ("before", before), ("after", after):
        for number, truth in truths.items():
            rows = topics.quotes(number).row
            count = estimate(len(rows), topics.read, check=topics.checks.get(number))
            sizes = {"counted": len(rows), "right": rows.isin(truth).sum(), "true": len(truth)}
            unread = rows[~rows.isin(after.checks[number].reviews.says.dropna().index)]
            sizes |= {"unread": len(unread), "unread_right": unread.isin(truth).sum()}
            found.append({"stage": stage} | sizes | count._asdict())
    return pd.DataFrame(found)


def scores(table: pd.DataFrame) -> Results:
    def of_stage(own: pd.DataFrame) -> Results:
        return {
            "right": 100 * own.right.sum() / max(own.counted.sum(), 1),
            "right, of the unanswered": 100 * own.unread_right.sum() / max(own.unread.sum(), 1),
            "recall": 100 * own.right.sum() / max(own.true.sum(), 1),
            "topics": len(own),
            "true count in range": int(own.true.between(own.low, own.high).sum()),
            "read to the end": int(own.exact.sum()),
            "mean width of the range": (own.high - own.low).mean(),
            "mean error": (own.value - own.true).abs().mean(),
        }

    return {stage: of_stage(own) for stage, own in table.groupby("stage", sort=False)}


def measure(data: Path, split: str = "test") -> Results:
    scorer = runpy.run_path(str(data.parent / "score_census.py"))
    finder, tables = TopicFinder.load(load_general_model().reader.embed), {}
    for file, _, kind in census_files(data, split, finder):
        state, read = (
            extend(TopicState(), file.corpus, finder),
            np.ones(len(file.census.texts), bool),
        )
        topics = describe(tabulate(state, file.corpus, finder), state, read)
        tables[file.census.name] = simulate(scorer, file.census, file.corpus, state, topics, kind)
    tables["all"] = every = pd.concat(tables.values(), ignore_index=True)
    unfinished = ~every.exact[every.stage == "after"].to_numpy()
    tables["sampled"] = pd.concat(own[unfinished] for _, own in every.groupby("stage", sort=False))
    return {name: scores(table) for name, table in tables.items()}


if __name__ == "__main__":
    main(measure)
