"""A served chat model's score: python -m benchmarks.reader_server DATA OUT.json URL NAME [TOKENS]

It reads a random few of the watch app's reviews, and so does the built-in reader. If it cannot
propose statements, it is given the catalogue's. TOKENS caps a reply, as small models often loop.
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
from dmsc_core.pipeline.reader_trial import run_trial
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.reader import client, reading
from dmsc_core.reader.client import ChatModel, ReaderError
from dmsc_core.text.masking import mask
from dmsc_core.topics.catalogue import PROBLEM
from dmsc_core.topics.finder import StatementList
from recipes.censuses import read_census
from recipes.judge import corpus_of

REVIEWS = 36


def measure(data: Path, url: str, name: str, tokens: str = "") -> Results:
    client.MOST_REPLY_TOKENS = int(tokens or client.MOST_REPLY_TOKENS)
    census, general = read_census(data / "problems/test/watch_app.json"), load_general_model()
    rows = reading.sample(census.texts, np.arange(len(census.texts)), REVIEWS)
    texts = [census.texts[row] for row in rows]
    part = as_scored(replace(census, texts=texts, spans=[census.spans[row] for row in rows]))
    corpus, finder, notes = corpus_of(texts, general), finder_of(general), list[str]()
    lists = {"built-in": listed(finder, corpus, PROBLEM)}
    with tempfile.TemporaryDirectory() as folder:
        reader = ChatReader(ChatModel(url, name), Path(folder), notes.append)
        for attempt in ("its own statements", "the catalogue's statements"):
            try:
                lists[attempt] = problems(reader, corpus)
                break
            except ReaderError as error:
                notes.append(f"With {attempt}: {error}")
                lines = finder.statements(finder.with_parts(corpus, StatementList()))
                reading_of(reader, corpus).verdicts.add_list(lines, list(map(mask, texts)))
    score = runpy.run_path(str(data.parent / "score_census.py"))["score"]
    results: Results = {name: score(part, topics)[:2] for name, topics in lists.items()}
    try:
        results["Test this model, and the built-in"] = run_trial(reader.model, general)
    except ReaderError as error:
        notes.append(f"Test this model: {error}")
    return results | {"notes": notes}


if __name__ == "__main__":
    main(measure)
