"""A large chat model's lists of problems: python -m benchmarks.reader DATA OUT.json [FOLDER]

The product's own requests are answered from `data/reader/`, which holds each reply under the hash
of its request, with offsets in place of quotes. It also holds what the built-in reader offered for
the proposal, so that the requests do not change with the catalogue or the weights.

A request that has no reply is written to FOLDER as NAME.request.json. Put a model's reply beside
it as NAME.reply.json, and run this again: once for the proposals, and once for the judgements.
"""

import json
import runpy
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from benchmarks.common import TEST_SETS, Results, main
from benchmarks.problems import as_scored, counts
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.pipeline import cache
from dmsc_core.pipeline.reader_pass import ChatReader, Reading
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.reader import prompts, reading
from dmsc_core.reader.client import ChatModel, R
from dmsc_core.reader.quotes import locate
from dmsc_core.text.masking import mask
from dmsc_core.topics.catalogue import PROBLEM, Statement
from dmsc_core.topics.finder import StatementList
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.state import TopicState, describe
from recipes.censuses import read_census
from recipes.judge import corpus_of

TESTS = ("watch_app", "lounges")
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _without_text(reply: dict[str, Any], sent: Any) -> Any:
    """Returns a judgement as [id, [statement, start, end], ...]. A made-up quote has no offsets."""
    if "reviews" not in reply:
        return reply
    texts = {review["id"]: review["text"] for review in sent}

    def said(text: str, quote: str, statement: int) -> list[int]:
        return [statement, *(locate(quote, text) or ())]

    return [[r["id"], *(said(texts[r["id"]], **s) for s in r["says"])] for r in reply["reviews"]]


def _with_text(stored: Any, sent: Any) -> dict[str, Any]:
    if isinstance(stored, dict):
        return stored
    texts = {review["id"]: review["text"] for review in sent}

    def said(text: str, statement: int, start: int = 0, end: int = 0) -> dict[str, Any]:
        return {"quote": text[start:end], "statement": statement}

    return {"reviews": [{"id": n, "says": [said(texts[n], *s) for s in own]} for n, *own in stored]}


@dataclass(frozen=True)
class Replay(ChatModel):
    """Answers from `replies`, and else from the `folder`. `log` has each request and its reply."""

    replies: dict[str, Any] = field(default_factory=dict)
    folder: Path | None = None
    log: list[tuple[prompts.Messages, str | None]] = field(default_factory=list)

    def _record(self, messages: prompts.Messages, form: type[R], sent: Any) -> None:
        if self.folder is None:
            raise SystemExit("A request has no recorded reply. Give a FOLDER, to record it.")
        role = "judge" if form is prompts.Judgement else "propose"
        name = f"{self.name}-{role}-{cache.key(messages)}"
        request = {"messages": messages, "schema": form.model_json_schema()}
        (self.folder / f"{name}.request.json").write_text(json.dumps(request), "utf-8")
        if (given := self.folder / f"{name}.reply.json").exists():
            reply = form.model_validate_json(given.read_bytes()).model_dump()
            self.replies[cache.key(messages)] = _without_text(reply, sent)

    def complete(self, messages: prompts.Messages, form: type[R]) -> R:
        key, sent = cache.key(messages), json.loads(messages[1]["content"])
        if key not in self.replies:
            self._record(messages, form, sent)
        blank = [[r["id"]] for r in sent] if form is prompts.Judgement else {"statements": []}
        reply = form.model_validate(_with_text(self.replies.get(key, blank), sent))
        self.log.append((messages, reply.model_dump_json() if key in self.replies else None))
        return reply


def _offer(reviews: Sequence[str], texts: list[str], joined: str) -> dict[str, Any]:
    """Returns the catalogue's lines for a file, and offsets into `joined` of the found passages."""
    finder = finder_of(load_general_model())
    corpus = corpus_of(reviews, load_general_model())
    lines = finder.statements(finder.extend(corpus, StatementList()))
    groups = reading.excerpts([line for line in lines if line.from_file], texts)
    return {
        "catalogue": [[s.key, s.kind, s.aspect, s.text] for s in lines if not s.from_file],
        "found": [[[at := joined.index(w), at + len(w)] for w in group] for group in groups],
    }


def reading_of(reader: ChatReader, corpus: Corpus) -> Reading:
    return Reading(reader, corpus.reviews, corpus.passages.row)


def problems(reader: ChatReader, corpus: Corpus) -> list[tuple[str, list[int]]]:
    """Returns each problem's name and reviews, the largest first, as the pipeline counts them."""
    finder, every = finder_of(load_general_model()), np.ones(len(corpus.reviews), bool)
    state = TopicState(finder.with_parts(corpus, StatementList()))
    topics = describe(
        *reading_of(reader, corpus).tabulate(state, corpus, finder, lambda *_: None), every
    )
    listed = topics.listed(PROBLEM).itertuples()
    return [(own.name, topics.quotes(own.topic).row.tolist()) for own in listed]


def _tokens(log: list[tuple[prompts.Messages, Any]], reviews: int) -> Results:
    """Returns the tokens for 1,000 such reviews. The proposal, which is first, is made once."""
    tokenizer, total = Tokenizer.from_pretrained(TOKENIZER), Counter[str]()
    for number, (messages, reply) in enumerate(log):
        for way, text in ("in", "".join(m["content"] for m in messages)), ("out", reply):
            total[way] += round(len(tokenizer.encode(text)) * (1000 / reviews if number else 1))
    return dict(total)


def _measure(data: Path, name: str, folder: Path | None, scratch: Path) -> Results:
    census = read_census(data / f"problems/test/{name}.json")
    path = TEST_SETS / f"reader/{name}.json"
    order = reading.sample(census.texts, np.arange(len(census.texts)), None)
    texts = list(dict.fromkeys(mask(census.texts[row]) for row in order))
    joined = " ".join(" ".join(texts).split())
    stored = json.loads(path.read_bytes()) if path.exists() else _offer(census.texts, texts, joined)
    model = Replay("http://127.0.0.1/v1", name, None, stored.setdefault("replies", {}), folder)
    reader = ChatReader(model, scratch)
    work = Reading(reader, read_reviews(list(census.texts)), order)
    results: Results = {"notice": work.notice()}
    found = [[joined[start:end] for start, end in group] for group in stored["found"]]
    if listed := reading.propose(model, texts, found, [Statement(*s) for s in stored["catalogue"]]):
        work.verdicts.add_list(listed, texts)
        reading.judge(model, {tuple(listed): texts}, work.verdicts)
    if folder:
        path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", "utf-8")
    if waiting := sum(reply is None for _, reply in model.log):
        return {"requests that wait for a reply": waiting}
    corpus = corpus_of(census.texts, load_general_model())
    scorer, topics = runpy.run_path(str(data.parent / "score_census.py")), problems(reader, corpus)
    scores = scorer["score"](as_scored(census), topics)
    entries, first = scorer["stated"](as_scored(census)).values(), [own for _, own in topics[:10]]
    best = sum(max(len(entry.intersection(rows)) for entry in entries) for rows in first)
    return results | {
        **dict(zip(("right", "found", "quotes"), scores, strict=True)),
        "right, if topics may share an entry": 100 * best / sum(map(len, first)),
        "counted and true": counts(scorer, census, topics),
        "requests": len(model.log),
        "tokens for 1,000 reviews": _tokens(model.log, len(census.texts)),
    }


def measure(data: Path, folder: str = "") -> Results:
    with tempfile.TemporaryDirectory() as scratch:
        replies = Path(folder) if folder else None
        return {name: _measure(data, name, replies, Path(scratch)) for name in TESTS}


if __name__ == "__main__":
    main(measure)
