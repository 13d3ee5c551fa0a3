"""Real reviews whose passages are model-labelled with the statements that they say.

`recipes/labelled/` holds rows of the data folder and offsets into them, and none of their
text. The data folder's own censuses, in `problems/`, are read into the same form.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from dmsc_core.topics.catalogue import Statement, read_catalogue

LABELLED = Path(__file__).with_name("labelled")
VAGUE = {
    "other_problem": "problem",
    "broken_unspecified": "problem",
    "other_request": "request",
    "other_praise": "praise",
    "displeased": "displeased",
    "pleased": "pleased",
    "spam": "advertising",
}
"""The labels that name no statement, with the kind of passage that each stands for."""


@dataclass(frozen=True)
class Census:
    """
    Attributes:
        spans: For each text, the start, end and key of everything that it says.
        complete: Whether praise and moods are labelled too, so that the rest says nothing.
    """

    name: str
    statements: dict[str, Statement]
    texts: list[str]
    spans: list[list[tuple[int, int, str]]]
    complete: bool

    def rows(self, key: str) -> set[int]:
        return {row for row, spans in enumerate(self.spans) if any(s[2] == key for s in spans)}


@cache
def source_texts(data: Path, source: str, column: str) -> list[str]:
    path = data / source
    if path.suffix == ".jsonl":
        table = pd.read_json(path, lines=True)
    elif path.suffix == ".parquet":
        table = pd.read_parquet(path, columns=[column])
    else:
        table = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")
    return list(table[column].fillna("").astype(str))


def labelled(data: Path, split: str) -> Iterator[Census]:
    """Yield this project's censuses of the split `train` or `dev`."""
    known = {s.key: s for part in read_catalogue().values() for s in part.statements}
    for path in sorted((LABELLED / split).glob("*.json")):
        stored = json.loads(path.read_text("utf-8"))
        added = {key: Statement(key, *line) for key, line in stored["statements"].items()}
        texts = source_texts(data, stored["source"], stored["column"])
        spans = [[tuple(span) for span in own] for own in stored["rows"].values()]
        used = sorted({span[2] for own in spans for span in own} - set(VAGUE))
        statements = {key: added.get(key) or known[key] for key in used}
        yield Census(path.stem, statements, [texts[int(r)] for r in stored["rows"]], spans, True)


def read_census(path: Path) -> Census:
    """Return one of the data folder's censuses."""
    stored = json.loads(path.read_text("utf-8"))
    statements = {
        key: Statement(key, entry["kind"], entry.get("theme", ""), entry.get("statement", ""))
        for key, entry in stored["entries"].items()
        if key not in VAGUE
    }
    reviews = stored["reviews"]
    spans = [
        [(s.get("start", 0), s.get("end", len(r["text"])), s["key"]) for s in r["states"]]
        for r in reviews
    ]
    return Census(path.stem, statements, [review["text"] for review in reviews], spans, False)


def read_questions(path: Path) -> dict[str, dict[str, list[str]]]:
    """Return the ways to ask for some statements, by the census's name and the statement's key."""
    found: dict[str, dict[str, list[str]]] = {}
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            census, key, *wordings = line.split("\t")
            found.setdefault(census, {})[key] = wordings
    return found
