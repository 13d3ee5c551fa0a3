"""What the tone network learns from: opinions that people marked, and reviews' stars."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from recipes.aspect_data import Row, public, written

SIDES = {"negative": (0,), "positive": (1,), "mixed": (0, 1)}
OATS_SETS = ("hotels", "courses", "food")
HELD_OUT = 4  # every fourth of OATS's hotel reviews is kept for dev, and for `recipes.polarity`
# The same sentences as in OATS, with fewer of their opinions.
_IN_OATS = ("hotels", "courses", "groceries")
# Each set's columns of stars, and the mean position on their scales that is low, and high.
_STARS = {
    "hotels": ({"overall": 5}, 0.3, 1.0),
    "doctors": ({"helpfulness": 5, "staff": 5, "punctuality": 5}, 0.3, 1.0),
    "beer": ({"taste": 10, "smell": 10}, 0.34, 0.75),
}
MOST_RATED, LONGEST_RATED = 5000, 130  # reviews of each set and side, and their words
_DEGREE = "very|really|so|quite|a bit|extremely|too"
_VERDICT = re.compile(rf"(.{{3,70}}\b(?:is|are|was|were)) (?:(?:{_DEGREE}) )?([a-z]{{3,}}) ?[.!]*")
_NEGATIONS = ("{} not {}.", "{} not {} at all.", "{}n't {}.", "{} not at all {}", "{} never {}.")


@dataclass(frozen=True)
class Example:
    """A text, and what is known of its tone.

    Attributes:
        sides: Whether some clause complains, and whether some praises. NaN is unknown.
        spans: (start, end, side) where that is known.
        liked: For a review that has only stars: whether they are high.
    """

    text: str
    sides: tuple[float, float] = (np.nan, np.nan)
    spans: tuple[tuple[int, int, int], ...] = ()
    liked: float = np.nan


def _example(text: str, opinions: list[tuple[str, int | None, int | None]]) -> Example:
    found = [(a, b, side) for tone, a, b in opinions for side in SIDES.get(tone, ())]
    complains, praises = (float(any(own == side for *_, own in found)) for side in (0, 1))
    if len(text) % 2:  # the sets write "did n't", and reviewers do not
        text = text.replace(" n't", "n't ")
    spans = tuple((a, b, side) for a, b, side in found if a is not None and b is not None)
    return Example(text, (complains, praises), spans)


def _from_row(row: Row) -> Example:
    opinions: list[tuple[str, int | None, int | None]] = []
    for aspect, tone in row.labels.items():
        spans = row.evidence.get(aspect, []) if tone != "mixed" else []
        opinions += [(tone, None, None), *((tone, a, b) for a, b in spans)]
    return _example(row.text, opinions)


def oats(data: Path, *, held_out: bool) -> Iterator[Example]:
    """Yield OATS's examples. It marks every opinion, so a sentence with none is neutral."""
    for name in OATS_SETS:
        with (data / f"terms/oats/{name}.jsonl").open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if held_out == (name == "hotels" and row["review"] % HELD_OUT == 0):
                    opinions = [(o["polarity"], o["start"], o["end"]) for o in row["opinions"]]
                    yield _example(row["text"], opinions)


def _negated(examples: list[Example]) -> Iterator[Example]:
    """Yield short verdicts negated, as few real sentences say "not dirty"."""
    for number, example in enumerate(examples):
        if sum(example.sides) == 1 and (found := _VERDICT.fullmatch(example.text)):
            if re.search(r"\b(not|no|never|but|and)\b|n't|,", example.text):
                continue
            sides = (0.0, np.nan) if example.sides[0] else (1.0, 0.0)
            for turn in range(5 if example.sides[0] else 1):
                wording = _NEGATIONS[(number + turn) % len(_NEGATIONS)]
                yield Example(wording.format(*found.groups()), sides)


def marked(data: Path) -> list[Example]:
    domains = [d for d in (*public(data, "seen"), *written()) if d.name not in _IN_OATS]
    rows = (row for domain in domains for row in domain.part("train", short=True))
    examples = [
        _from_row(row) for row in rows if row.labels and "mentioned" not in row.labels.values()
    ]
    examples += oats(data, held_out=False)
    return [*examples, *_negated(examples)]


def rated(data: Path) -> Iterator[Example]:
    """Yield short reviews from the shipped models' training sets, as many low as high."""
    for name, (columns, low, high) in _STARS.items():
        table = pd.read_parquet(data / name / "train.parquet", columns=["text", *columns])
        table = table[table.text.str.count(" ").between(2, LONGEST_RATED)]
        mean = ((table[list(columns)] - 1) / (pd.Series(columns) - 1)).mean(axis=1)
        sides = [table.text[(mean <= low).fillna(False)], table.text[(mean >= high).fillna(False)]]
        for liked, texts in enumerate(sides):
            chosen = texts.sample(min(MOST_RATED, *map(len, sides)), random_state=0)
            yield from (Example(text, liked=liked) for text in chosen)
