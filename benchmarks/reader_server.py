"""A small served model as the judge: python -m benchmarks.reader_server DATA OUT.json URL NAME

It judges a random few of the watch app's reviews against the catalogue's problems, and the built-in
reader reads the same ones. A small model often loops, so it gets one review a request, and a short
reply.
"""

import runpy
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import Results, main
from benchmarks.problems import as_scored, listed
from benchmarks.reader import problems, reading_of
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.reader_pass import ChatReader
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.reader import client, reading
from dmsc_core.reader.client import ChatModel
from dmsc_core.topics.catalogue import PROBLEM
from dmsc_core.topics.finder import StatementList
from recipes.censuses import read_census
from recipes.judge import corpus_of

REVIEWS, REPLY_TOKENS, PARTS = 36, 100, ("fitness_watches", "app")


def measure(data: Path, url: str, name: str) -> Results:
    client.MOST_REPLY_TOKENS, reading.BATCH_TEXTS = REPLY_TOKENS, 1
    census, general = read_census(data / "problems/test/watch_app.json"), load_general_model()
    rows = reading.sample(census.texts, np.arange(len(census.texts)), REVIEWS)
    texts = [census.texts[row] for row in rows]
    part = as_scored(replace(census, texts=texts, spans=[census.spans[row] for row in rows]))
    corpus, finder, notes = corpus_of(texts, general), finder_of(general), list[str]()
    lines = [line for line in finder.statements(StatementList(PARTS)) if line.kind == PROBLEM]
    with tempfile.TemporaryDirectory() as folder:
        reader = ChatReader(ChatModel(url, name), Path(folder), notes.append)
        work = reading_of(reader, corpus)
        work.verdicts.add_list(lines, work.texts)
        lists = {name: problems(reader, corpus), "built-in": listed(finder, corpus, PROBLEM)}
    score = runpy.run_path(str(data.parent / "score_census.py"))["score"]
    results: Results = {"notes": notes}
    for who, topics in lists.items():
        results[who] = dict(zip(("right", "found"), score(part, topics), strict=False))
        results[who]["verdicts"] = sum(len(own) for _, own in topics)
    return results


if __name__ == "__main__":
    main(measure)
