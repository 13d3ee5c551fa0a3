"""All that one chat model has been paid to say: a file for each reply, with no review's text."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from dmsc_core.files import whole_file
from dmsc_core.records import from_data, to_data
from dmsc_core.schema import Span
from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.passages import text_key

T = TypeVar("T")


@dataclass(frozen=True)
class _Proposed:
    """A list of statements, and the hashes of the texts that it was drawn up for."""

    statements: tuple[Statement, ...]
    texts: tuple[int, ...]


@dataclass(frozen=True)
class _Judged:
    """The hashes of some statements, and by each text's hash the quotes of those that it says."""

    statements: tuple[int, ...]
    quotes: dict[int, dict[int, Span]]


def _key(statement: Statement) -> int:
    return text_key(statement.text)


class Verdicts:
    """One model's verdicts, by masked text and by statement, and the lists that it proposed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._asked: dict[int, list[frozenset[int]]] = {}
        self._quotes: dict[int, dict[int, Span]] = {}
        for judged in self._load("judged", _Judged):
            self._remember(judged)

    def _load(self, name: str, kind: type[T]) -> Iterator[T]:
        for path in sorted(self.folder.glob(f"{name}-*.json")):
            with suppress(OSError, ValueError):  # what a damaged file held is asked again
                yield from_data(kind, json.loads(path.read_bytes()))

    def _save(self, name: str, record: object) -> None:
        with whole_file(self.folder / f"{name}-{uuid.uuid4().hex}.json") as draft:
            draft.write_text(json.dumps(to_data(record)), encoding="utf-8")

    def _remember(self, judged: _Judged) -> None:
        asked = frozenset(judged.statements)
        for text, quotes in judged.quotes.items():
            self._asked.setdefault(text, []).append(asked)
            self._quotes.setdefault(text, {}).update(quotes)

    def add(self, asked: Sequence[Statement], said: Mapping[str, Mapping[Statement, Span]]) -> None:
        quotes = {text_key(t): {_key(s): at for s, at in own.items()} for t, own in said.items()}
        judged = _Judged(tuple(map(_key, asked)), quotes)
        self._save("judged", judged)
        self._remember(judged)

    def missing(
        self, texts: Sequence[str], statements: Sequence[Statement]
    ) -> dict[tuple[Statement, ...], list[str]]:
        """Returns the distinct texts that lack a verdict, by the statements that they lack."""
        keys, groups = list(map(_key, statements)), dict[frozenset[int], list[str]]()
        for text in dict.fromkeys(texts):
            if lacking := frozenset(keys).difference(*self._asked.get(text_key(text), ())):
                groups.setdefault(lacking, []).append(text)
        return {
            tuple(s for s, key in zip(statements, keys, strict=True) if key in lacking): own
            for lacking, own in groups.items()
        }

    def has_any(self, statements: Sequence[Statement]) -> bool:
        keys = set(map(_key, statements))
        return any(keys & asked for own in self._asked.values() for asked in own)

    def said(
        self, texts: Sequence[str], statements: Sequence[Statement]
    ) -> Iterator[tuple[int, Statement, Span]]:
        """Yields a text's number, a statement that it says, and its quote."""
        keyed = [(_key(statement), statement) for statement in statements]
        for number, text in enumerate(texts):
            quotes = self._quotes.get(text_key(text), {})
            yield from (
                (number, statement, quotes[key]) for key, statement in keyed if key in quotes
            )

    def add_list(self, statements: Sequence[Statement], texts: Sequence[str]) -> None:
        self._save("proposed", _Proposed(tuple(statements), tuple(map(text_key, texts))))

    def list_for(self, texts: Sequence[str]) -> tuple[tuple[Statement, ...], list[str]]:
        """Returns the list that was drawn up for much the same texts, and those that are new to it.

        So a file keeps its list as it grows, under any name and in any order.
        """
        keys, best, most = {text_key(text): text for text in texts}, _Proposed((), ()), (0, 0)
        for earlier in self._load("proposed", _Proposed):
            shared = len(keys.keys() & earlier.texts)
            merit = shared, len(earlier.statements)
            if 4 * shared >= min(len(keys), len(earlier.texts)) and merit > most:
                best, most = earlier, merit
        seen = set(best.texts)
        return best.statements, [text for key, text in keys.items() if key not in seen]
