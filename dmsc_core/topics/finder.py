"""From a dataset's passages to the statement that each says."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.paths import CHECKPOINTS
from dmsc_core.records import from_data
from dmsc_core.schema import Array
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.topics.brands import rests_on_brand
from dmsc_core.topics.catalogue import NONE, OTHER, Part, Statement, catalogue_files, read_catalogue
from dmsc_core.topics.discovery import discover
from dmsc_core.topics.index import Embed, WordingIndex
from dmsc_core.topics.judge import Judge, JudgeWeights
from dmsc_core.topics.parts import applicable_parts, centres, lines_of
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.twins import find_twins

JUDGE = CHECKPOINTS / "judge"
INDEX, WEIGHTS = "wordings.safetensors", ("statements.json", "questions.json", "urgent.json")
COUNTED = 0.4  # the chance from which a passage is counted, chosen on the dev censuses
GROUPED = 0.1  # the same under a statement of the kind `other`, which only sorts messages


@lru_cache(maxsize=256)
def _digest(path: Path, _changed: int) -> bytes:
    return hashlib.sha256(path.name.encode() + path.read_bytes()).digest()


def files_version() -> str:
    """Returns a hash of the catalogue's files, the user's included, and of the judge's weights."""
    files = [*catalogue_files(), *(JUDGE / name for name in (INDEX, *WEIGHTS))]
    digests = (_digest(path, path.stat().st_mtime_ns) for path in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@dataclass(frozen=True)
class StatementList:
    """The statements that a dataset is judged against. It holds no vector and no row.

    Attributes:
        parts: The parts of the catalogue that apply. Later exports only add to them.
        added: The statements that were found in the file, or that the user wrote.
        dropped: The keys of the statements that the user has replaced.
        asked: The questions that the user saved. They take no passage from the others. See `ask`.
        twins: Pairs of keys. The first statement's wordings count for the second. See `find_twins`.
    """

    parts: tuple[str, ...] = ()
    added: tuple[Statement, ...] = ()
    dropped: tuple[str, ...] = ()
    asked: tuple[Statement, ...] = ()
    twins: tuple[tuple[str, str], ...] = ()

    def replacing(self, keys: Sequence[str], new: Sequence[Statement]) -> StatementList:
        """Returns the list with `new` in the place of the statements that have these keys."""
        kept = (statement for statement in self.added if statement.key not in keys)
        added = (*kept, *(statement.masked() for statement in new))
        asked = tuple(statement for statement in self.asked if statement.key not in keys)
        dropped = tuple(dict.fromkeys([*self.dropped, *keys]))
        return replace(self, added=added, dropped=dropped, asked=asked)


@dataclass(frozen=True, eq=False)
class TopicFinder:
    """The catalogue, its vectors and the judge's weights, which are the same for every dataset.

    Attributes:
        question_weights: Those for a typed text, which has few wordings and few rivals.
        urgent_weights: Those for the reasons why a review needs an answer.
    """

    catalogue: Mapping[str, Part]
    index: WordingIndex
    weights: JudgeWeights
    question_weights: JudgeWeights
    urgent_weights: JudgeWeights

    @classmethod
    def load(cls, embed: Embed, folder: Path = JUDGE) -> TopicFinder:
        """`embed` must be of the encoder that the folder's index was made with."""
        weights = (from_data(JudgeWeights, json.loads((folder / n).read_bytes())) for n in WEIGHTS)
        return cls(read_catalogue(), WordingIndex(embed, folder / INDEX), *weights)

    @cached_property
    def every_statement(self) -> tuple[list[Statement], Array]:
        """The statements of all the catalogue's parts, and their centres."""
        lines = [s for part in self.catalogue.values() for s in part.statements if s.kind != NONE]
        return lines, centres(lines, self.index)

    @lru_cache(maxsize=1)  # noqa: B019  (every use of a list asks, and twins are found by vectors)
    def _lines_of(self, parts: tuple[str, ...]) -> list[Statement]:
        own = (name for name, part in self.catalogue.items() if part.always_applies)
        return lines_of(list(dict.fromkeys([*parts, *own])), self.catalogue, self.index)

    def lines(self, listed: StatementList) -> list[Statement]:
        """Returns the statements that apply, with the lines that state nothing."""
        kept = {line.key: line for line in self._lines_of(listed.parts)}
        for twin, key in listed.twins:
            if twin in kept and key in kept:
                phrasings = (*kept[key].phrasings, *kept.pop(twin).wordings)
                kept[key] = replace(kept[key], phrasings=phrasings)
        return [*(line for key, line in kept.items() if key not in listed.dropped), *listed.added]

    def statements(self, listed: StatementList) -> list[Statement]:
        """Returns every statement that a passage may be counted under."""
        return [line for line in self.lines(listed) if line.kind != NONE]

    def judge(self, corpus: Corpus, listed: StatementList) -> Judge:
        return Judge(corpus, self.lines(listed), self.index, self.weights)

    def with_parts(self, corpus: Corpus, listed: StatementList) -> StatementList:
        parts = applicable_parts(corpus, self.catalogue, *self.every_statement)
        return replace(listed, parts=tuple(dict.fromkeys([*listed.parts, *parts])))

    def extend(self, corpus: Corpus, listed: StatementList) -> StatementList:
        """Returns the list with the parts that now apply, and the statements that are new."""
        if not len(corpus.distinct):
            return listed
        settled = {statement.key for statement in self.statements(listed)}
        listed = self.with_parts(corpus, listed)
        judge, sample = self.judge(corpus, listed), corpus.distinct[:30_000]
        candidates, chances = judge.chances(sample)
        counted = chances.max(1) >= COUNTED
        twins = find_twins(judge.statements, candidates[counted], chances[counted], settled)
        listed = replace(listed, twins=(*listed.twins, *twins))
        found = discover(judge, sample[~counted])
        known = {*listed.dropped, *(statement.key for statement in listed.added)}
        return listed.replacing([], [s for s in found if s.key not in known])

    def assign(self, corpus: Corpus, listed: StatementList) -> pd.DataFrame:
        """Returns each passage's likeliest `statement` (a key), its `chance`, and `counted`."""
        keys, chance = np.full(len(corpus.passages), "", object), np.zeros(len(corpus.passages))
        least = np.full(len(corpus.passages), COUNTED)
        if len(at := corpus.distinct):
            judge = self.judge(corpus, listed)
            best, chance[at] = judge(at)
            keys[at] = np.array([statement.key for statement in judge.statements])[best]
            least[at[judge.kinds[best] == PASSAGE_KINDS.index(OTHER)]] = GROUPED
            praise = judge.praises[best] & (chance[at] >= COUNTED)
            vague = rests_on_brand(corpus, at[praise], judge.centres[best[praise]], self.index)
            chance[at[praise][vague]] = 0
        chance = chance[corpus.first].astype(np.float32)
        counted = (chance >= least[corpus.first]) & ~corpus.copied
        return pd.DataFrame({"statement": keys[corpus.first], "chance": chance, "counted": counted})
