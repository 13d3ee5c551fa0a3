"""Nested JSON as flat records, one a review."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from dmsc_core.intake import names

Record = dict[str, Any]
_DEPTH = 5
_SAMPLE = 50
_NAME_KEYS = ("name", "label", "category", "description", "title", "question", "type")
_VALUE_KEYS = ("value", "score", "rating")
_TEXT = names.BODY - {"description", "reviews", "message"}
_DATA_KEY = re.compile(r"\d\D*\d\D*\d")


def flat_reviews(documents: Iterable[Record], depth: int = _DEPTH) -> Iterator[Record]:
    """If the documents wrap lists of reviews, as pages or places do, the reviews in those."""
    documents = iter(documents)
    head = list(islice(documents, _SAMPLE))
    if len(head) == 1 and (table := _as_table(head[0])):
        return flat_reviews(table, depth)
    flat = map(_flatten, chain(head, documents))
    path = _list_of_reviews([_flatten(record) for record in head]) if depth else None
    if path is None:
        return flat
    return flat_reviews(_unwrap(flat, path, with_parent=len(head) > 1), depth - 1)


def _as_table(document: Record) -> list[Record] | None:
    """Reviews keyed by their ids, or pandas' columns keyed by row, or a list for each column."""
    parts = list(document.values())
    if all(isinstance(part, list) and not _is_records(part) for part in parts):
        if len({len(part) for part in parts}) == 1 and len(parts[0]) > 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    elif all(isinstance(part, dict) for part in parts):
        if len(parts[0]) > 1 and all(map(str.isdigit, parts[0])) and not _is_keyed(parts[0]):
            return [{name: part.get(row) for name, part in document.items()} for row in parts[0]]
        if _is_keyed(document):
            return [{"key": key} | part for key, part in document.items()]
    return None


def _is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _is_keyed(value: Record) -> bool:
    parts = list(value.values())
    if len(parts) < 2 or not _is_records(parts):
        return False
    alike = len(parts[0].keys() & parts[1].keys()) > 1
    return alike and (len(parts) > 2 or any(map(str.isdigit, "".join(value))))


def _flatten(record: Record, prefix: str = "", depth: int = _DEPTH) -> Record:
    """`{"user": {"name": ...}}` gives `user.name`, and a list of named scores a field for each."""
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, list):
            value = _named_scores(value) or value
        if not isinstance(value, dict) or not depth:
            flat[prefix + key] = value
        elif any(map(_DATA_KEY.search, value)):  # each id would become a column
            flat[prefix + key] = list(value.values()) if _is_keyed(value) else value
        else:
            flat |= _flatten(value, f"{prefix}{key}.", depth - 1)
    return flat


def _named_scores(items: list[Any]) -> Record | None:
    if not _is_records(items) or len(items) > 30:
        return None
    scores = {}
    for item in items:
        name = next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), "")
        value = next((item[key] for key in _VALUE_KEYS if key in item), None)
        is_review = any(names.words(key) & _TEXT for key in item)
        if is_review or not 0 < len(name.split()) <= 4 or not re.fullmatch(r"[\d.]+", str(value)):
            return None
        scores[name] = value
    return scores


def _list_of_reviews(records: list[Record]) -> str | None:
    """The list with the most prose, if the records themselves have little."""
    own, lists = 0, Counter[str]()
    for record in records:
        for key, value in record.items():
            if not _is_records(value):
                own += _prose(value)
            elif not names.words(key) & names.REPLY:
                lists[key] += _prose(value[:_SAMPLE]) * (1 + 9 * _names_reviews(key))
    path, prose = max(lists.items(), key=lambda item: item[1], default=("", 0))
    if len(records) == 1 or _names_reviews(path):
        return path if prose > own else None
    if any(names.words(key) & _TEXT for record in records for key in record.keys() - lists.keys()):
        return None  # reviews, with other people's comments on them
    return path if prose > 5 * own else None


def _names_reviews(key: str) -> bool:
    return bool(names.words(key.rpartition(".")[2]) & {"reviews", "review"})


def _prose(value: object, depth: int = 2 * _DEPTH) -> int:
    """Characters of text, counting little for what has no spaces."""
    if isinstance(value, str):
        return 0 if "//" in value[:8] else len(value) if " " in value else 1
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(_prose(part, depth - 1) for part in parts) if depth else 0


def _unwrap(records: Iterable[Record], path: str, *, with_parent: bool) -> Iterator[Record]:
    for record in records:
        plain = {k: v for k, v in record.items() if not isinstance(v, list | dict) and k != path}
        parent = {f"parent.{key}": value for key, value in plain.items()} if with_parent else {}
        items = record.get(path)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                yield item | parent
