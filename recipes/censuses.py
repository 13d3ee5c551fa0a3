"""Real reviews whose passages are model-labelled with the statements that they say.

`recipes/labelled/` holds rows of the data folder and offsets into them, and none of their
text. The data folder's own censuses, in `problems/`, are read into the same form, and so are the
model-written reviews in `recipes/written_reviews/`.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from dmsc_core.topics.catalogue import Statement, read_catalogue, read_urgent
from recipes.aspect_data import untag

LABELLED = Path(__file__).with_name("labelled")
WRITTEN = Path(__file__).with_name("written_reviews")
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
SHORT_TAGS = {
    "P": "other_problem",
    "R": "other_request",
    "G": "other_praise",
    "-": "displeased",
    "+": "pleased",
}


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
    """Yield this project's censuses of a split, which is a folder of `recipes/labelled/`.

    `train` and `dev` use the catalogue's statements. `independent` has dev reviews again, with
    entries of their own. `narrow` has them with narrow claims, and `narrow_test` has other reviews.
    """
    known = {s.key: s for part in read_catalogue().values() for s in part.statements}
    for path in sorted((LABELLED / split).glob("*.json")):
        stored = json.loads(path.read_text("utf-8"))
        added = {key: Statement(key, *line) for key, line in stored["statements"].items()}
        texts = source_texts(data, stored["source"], stored["column"])
        spans = [[tuple(span) for span in own] for own in stored["rows"].values()]
        used = sorted({span[2] for own in spans for span in own} - set(VAGUE))
        statements = {key: added.get(key) or known[key] for key in used}
        own = [texts[int(row)] for row in stored["rows"]]
        yield Census(path.stem, statements, own, spans, complete=split in ("train", "dev"))


def parse_review(line: str, keys: dict[str, str]) -> tuple[str, list[tuple[int, int, str]]]:
    """Return the text and spans of `We came in May. [room_cramped No space to turn round.]`."""
    text, spans = untag(line)
    return text, [(start, end, keys[tag]) for start, end, tag in spans]


def written_reviews() -> Iterator[Census]:
    """Yield each file, whose tags name the statements of its part and of those that it uses."""
    parts = read_catalogue() | {"urgent": read_urgent()}
    for path in sorted(WRITTEN.glob("*.txt")):
        names = [*reversed(parts[path.stem].uses or ()), path.stem]
        known = {s.key: s for name in names for s in parts[name].statements}
        keys = {key.partition("/")[2]: key for key in known} | SHORT_TAGS
        reviews = [parse_review(line, keys) for line in path.read_text("utf-8").splitlines()]
        texts, spans = map(list, zip(*reviews, strict=True))
        used = sorted({span[2] for own in spans for span in own} - set(VAGUE))
        yield Census(f"written {path.stem}", {key: known[key] for key in used}, texts, spans, True)


def labelled_passages(data: Path, name: str) -> pd.DataFrame:
    """Return a table of labels for real passages, with each one's `text` and whole `review`."""
    table = pd.read_csv(LABELLED / name, sep="\t", comment="#", keep_default_na=False)
    table["review"] = [source_texts(data, p.source, p.column)[p.row] for p in table.itertuples()]
    return table.assign(text=[p.review[p.start : p.end] for p in table.itertuples()])


def urgent_passages(data: Path, split: str) -> pd.DataFrame:
    """Return the `text` of real passages that looked urgent, and the `key` of those that are."""
    table = labelled_passages(data, "urgent.tsv")
    return table[table.split == split]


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
