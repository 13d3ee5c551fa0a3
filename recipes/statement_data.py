"""Passages labelled with the statements that they say, from the catalogue and the censuses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.ratings.passages import split
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.topics.catalogue import COMMON, NONE, Part, Statement, read_catalogue, read_urgent
from recipes.censuses import VAGUE, Census, labelled, read_census, urgent_passages, written_reviews

ANY_KIND = frozenset(PASSAGE_KINDS)
NO_PROBLEM = frozenset({"praise", "pleased", "displeased", "other"})
KIND_OF_LINE = {
    "common/mood_positive": {"pleased"},
    "common/mood_negative": {"displeased"},
    "common/next_steps": {"displeased"},
    "common/advertising": {"advertising"},
    "common/no_complaint": {"pleased", "other"},
}
"""The other lines that state nothing are of the kind `other`."""


@dataclass(frozen=True)
class Example:
    """A passage says the statements in `keys`, and is of one of the `kinds`."""

    text: str
    keys: frozenset[str]
    kinds: frozenset[str]
    about_nothing: bool = False


@dataclass(frozen=True)
class StatementSet:
    """The examples of one industry or census. `statements` may include some with no example."""

    name: str
    statements: dict[str, Statement]
    examples: list[Example]


def _of_parts(name: str, parts: list[Part]) -> StatementSet:
    lines = [line for part in parts for line in part.statements]
    examples = [
        Example(
            text,
            frozenset(() if line.kind == NONE else [line.key]),
            frozenset(KIND_OF_LINE.get(line.key, {"other" if line.kind == NONE else line.kind})),
            about_nothing=line.key.startswith(f"{COMMON}/") and "questions" not in line.key,
        )
        for line in lines
        for text in line.phrasings
    ]
    return StatementSet(name, {line.key: line for line in lines if line.kind != NONE}, examples)


def catalogue_sets() -> Iterator[StatementSet]:
    """Yield each industry, with the shared parts that it uses."""
    parts = read_catalogue()
    for part in parts.values():
        if part.uses is not None:
            yield _of_parts(
                f"catalogue {part.name}", [part, parts[COMMON], *(parts[n] for n in part.uses)]
            )


def passage_keys(census: Census, row: np.ndarray, start: np.ndarray, end: np.ndarray) -> list[set]:
    """Return each passage's labels. A span goes to the passage that holds most of it."""
    found: list[set] = [set() for _ in row]
    for number, spans in enumerate(census.spans):
        own = np.flatnonzero(row == number)
        for low, high, key in spans:
            overlap = np.minimum(end[own], high) - np.maximum(start[own], low)
            for at in own[(overlap == overlap.max()) | (overlap > 0.6 * (end - start)[own])]:
                found[at].add(key)
    return found


def census_set(census: Census) -> StatementSet:
    cut, examples = split(census.texts), []
    unlabelled = frozenset({"other"}) if census.complete else NO_PROBLEM
    for text, keys in zip(
        cut.strings, passage_keys(census, cut.row, cut.start, cut.end), strict=True
    ):
        kinds = frozenset(VAGUE.get(key) or census.statements[key].kind for key in keys)
        if text:
            examples.append(Example(text, frozenset(keys - set(VAGUE)), kinds or unlabelled))
    return StatementSet(census.name, census.statements, examples)


def census_sets(data: Path) -> Iterator[StatementSet]:
    for path in sorted((data / "problems/train").glob("*.json")):
        yield census_set(replace(read_census(path), name=f"given {path.stem}"))
    yield from map(census_set, labelled(data, "train"))
    yield from (census_set(own) for own in written_reviews() if own.name != "written urgent")


def urgent_set(data: Path) -> StatementSet:
    """Return the urgent statements' examples, among passages that only look urgent.

    They teach no kind, since a threat to leave is urgent and states no problem.
    """
    lines = read_urgent().statements
    urgent = {line.key: line for line in lines if line.kind != NONE}
    written = next(own for own in written_reviews() if own.name == "written urgent")
    said = [(example.text, example.keys) for example in census_set(written).examples]
    said += [(text, frozenset([line.key])) for line in lines for text in line.phrasings]
    said += [(p.text, frozenset([p.key])) for p in urgent_passages(data, "train").itertuples()]
    examples = [Example(text, keys.intersection(urgent), ANY_KIND) for text, keys in said]
    return StatementSet("urgent", urgent, examples)


def _huawei_reviews(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "problems/human/kinds_huawei.csv").dropna(subset="text")


def dev_reviews_with_kinds(data: Path) -> pd.DataFrame:
    """Return Mini-BAR's reviews that this project's dev censuses hold."""
    table = _huawei_reviews(data)
    return table[table.text.isin({t for census in labelled(data, "dev") for t in census.texts})]


def reviews_with_kinds(data: Path) -> pd.DataFrame:
    """Return Mini-BAR's short training reviews, without those that the dev censuses hold."""
    table = _huawei_reviews(data)
    held = [*labelled(data, "dev"), *map(read_census, data.glob("problems/human/*_huawei.json"))]
    table = table[~table.text.isin({text for census in held for text in census.texts})]
    return table[table.text.str.split().str.len().between(1, 70)]
