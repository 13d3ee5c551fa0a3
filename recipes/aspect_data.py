"""Texts labelled with named aspects: the public sets, and the model-written sentences."""

from __future__ import annotations

import json
import re
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import special
from sklearn.metrics import f1_score

from dmsc_core.schema import Array

WRITTEN = Path(__file__).with_name("written")
WORDINGS = Path(__file__).with_name("wordings.toml")
SHORT = 150
_TAGGED = re.compile(r"\[([^\[\] ]+) ([^\[\]]+)\]")
_JOINTS = (" ", " ", " but ", " and ", ", ", " / ", " though ")
_POLARITY = {"+": "positive", "-": "negative", "~": "neutral"}


@dataclass(frozen=True)
class Row:
    """An aspect of the domain that is in neither `labels` nor `unknown` is not mentioned."""

    text: str
    split: str
    labels: dict[str, str]
    evidence: dict[str, list[list[int]]] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Domain:
    """`wordings` lists the ways to name each aspect. `a.b` is a narrow problem within `a`."""

    name: str
    wordings: dict[str, list[str]]
    rows: list[Row]

    @property
    def names(self) -> list[str]:
        return [name for names in self.wordings.values() for name in names]

    def part(self, split: str, *, short: bool | None = None) -> list[Row]:
        """With `short`, only the rows of up to `SHORT` words, or only the others."""
        rows = (row for row in self.rows if row.split == split and row.text.strip())
        return [row for row in rows if short in (None, len(row.text.split()) <= SHORT)]

    def labels(self, rows: Sequence[Row]) -> Array:
        """(N, K) each aspect's label, blank where it is not mentioned."""
        return np.array([[row.labels.get(aspect, "") for aspect in self.wordings] for row in rows])


def public(data: Path, folder: str) -> list[Domain]:
    """The domains of `seen`, `unseen` or `languages`."""
    place = data / "aspects" / folder
    others = tomllib.loads(WORDINGS.read_text("utf-8")) if folder == "seen" else {}
    domains = []
    for name, aspects in json.loads((place / "aspects.json").read_text("utf-8")).items():
        with (place / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [Row(**json.loads(line)) for line in lines]
        wordings = {a: [a, *others.get(name, {}).get(a, [])] for a in aspects}
        domains.append(Domain(name, wordings, rows))
    return domains


def untag(line: str) -> tuple[str, list[tuple[int, int, str]]]:
    """Returns a line without its `[a,b brackets]`, and the start and end of each tag's span."""
    text, spans, parts = "", [], _TAGGED.split(line)
    for before, tags, clause in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        text += before + clause
        spans += [(len(text) - len(clause), len(text), tag) for tag in tags.split(",")]
    return text + parts[-1], spans


def parse_line(line: str, split: str) -> Row:
    """`[seat.tight- No legroom] but [crew+ a kind crew].` labels `seat` too."""
    text, spans = untag(line)
    tones, evidence = dict[str, set[str]](), dict[str, list[list[int]]]()
    for start, end, tag in spans:
        for aspect in dict.fromkeys([tag[:-1].partition(".")[0], tag[:-1]]):
            tones.setdefault(aspect, set()).add(_POLARITY[tag[-1]])
            evidence.setdefault(aspect, []).append([start, end])
    labels = {}
    for aspect, found in tones.items():
        sides = found - {"neutral"} or found
        labels[aspect] = "mixed" if len(sides) > 1 else sides.pop()
    return Row(text, split, labels, evidence)


def written() -> Iterator[Domain]:
    """A whole domain is train, dev or test, by a hash of its name. Sets on polarity are train."""
    for path in sorted(WRITTEN.glob("*.txt")):
        header, body = path.read_text("utf-8").split("\n---\n")
        pairs = (line.split(" = ") for line in header.splitlines())
        split = {0: "test", 1: "dev"}.get(zlib.crc32(path.stem.encode()) % 16, "train")
        if path.stem.startswith(("short_", "sides_", "tone_", "verdicts_", "everyday_")):
            split = "train"
        yield Domain(
            path.stem,
            {aspect: names.split(" | ") for aspect, names in pairs},
            [parse_line(line, split) for line in body.splitlines()],
        )


def with_joined(domain: Domain, count: int, rng: np.random.Generator) -> Domain:
    """Returns the domain with rows made of two of its marked spans, mostly on opposite sides."""
    spans: dict[str, dict[str, str]] = {}
    for row in domain.part("train"):
        for aspect, label in row.labels.items():
            for start, end in row.evidence[aspect]:
                spans.setdefault(row.text[start:end], {})[aspect] = label
    short = [
        s
        for s in spans
        if s.isascii() and 1 < len(s.split()) < 9 and "mixed" not in spans[s].values()
    ]
    made: list[Row] = []
    for one, other in rng.integers(len(short), size=(20 * count, 2)) if short else ():
        first, second = short[one], short[other]
        alike = set(spans[first].values()) == set(spans[second].values())
        if (
            len(made) == count
            or spans[first].keys() & spans[second].keys()
            or (alike and rng.random() < 0.8)
        ):
            continue
        text = first + _JOINTS[rng.integers(len(_JOINTS))] + second
        evidence = {aspect: [[0, len(first)]] for aspect in spans[first]}
        evidence |= {aspect: [[len(text) - len(second), len(text)]] for aspect in spans[second]}
        made.append(Row(text.lower(), "train", spans[first] | spans[second], evidence))
    return replace(domain, rows=domain.rows + made)


def mention_f1(truth: Array, found: Array) -> float:
    """Pooled over every row and aspect."""
    return float(f1_score(truth.ravel(), found.ravel(), zero_division=0))


def best_thresholds(chances: Sequence[Array], truth: Sequence[Array], within: float = 0) -> Array:
    """Returns the thresholds, lowest first, whose mean F1 over domains is `within` the best."""

    def merit(threshold: float) -> float:
        pairs = zip(chances, truth, strict=True)
        return float(np.mean([mention_f1(t, c >= threshold) for c, t in pairs]))

    thresholds = special.expit(np.arange(-8, 8, 0.25))
    merits = np.array([merit(threshold) for threshold in thresholds])
    return thresholds[merits >= merits.max() - within]
