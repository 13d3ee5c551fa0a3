"""Nested JSON as flat records, one a review."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from dmsc_core.intake import names
from dmsc_core.intake.dates import is_date

Record = dict[str, Any]
_SAMPLE = 50
_NAME_KEYS = ("name", "label", "category", "description", "title", "question", "type")
_VALUE_KEYS = ("value", "score", "rating")
_TEXT = names.BODY - {"description", "reviews", "message"}
_LIST_NAMES = names.REPLY | {"review", "reviews"}
_DATA_KEY = re.compile(r"\d\D*\d\D*\d")


def flat_reviews(documents: Iterable[Record]) -> Iterator[Record]:
    """Return the documents as flat records, or the reviews that they wrap, as a page does."""
    documents = iter(documents)
    head = list(islice(documents, _SAMPLE))
    if (merged := list(map(_merge_groups, head))) != head:
        head, documents = merged, map(_merge_groups, documents)
    if len(head) == 1 and (table := _as_table(head[0])):
        head = table
    flat = map(_flatten, chain(head, documents))
    path = _list_of_reviews([_flatten(record) for record in head[:_SAMPLE]])
    return flat if path is None else flat_reviews(_unwrap(flat, path, with_parent=len(head) > 1))


def _merge_groups(record: Record) -> Record:
    """Return the record with its groups of reviews, such as one an app or a day, as one list.

    A group's key is data, so it becomes a field of each review: `day` if a date, or else `group`.
    """
    if _is_review(record):
        return record
    record = {k: _merge_groups(v) if isinstance(v, dict) else v for k, v in record.items()}
    groups = {k: found for k, v in record.items() if (found := _reviews_in(v))}
    if not groups or any(_is_field_name(key) for key in groups):
        return record
    fields = [{name for review in own[:_SAMPLE] for name in review} for own in groups.values()]
    alike = all(2 * len(own & fields[0]) >= len(own | fields[0]) for own in fields)
    by_day = all(map(is_date, groups))
    if not (by_day or (alike and len(groups) > 1)):
        return record
    column = names.free_name("day" if by_day else "group", set().union(*fields))
    # Earlier columns are preferred: a review's own date to the day, and the group to the rest.
    reviews = [
        review | {column: key} if by_day else {column: key} | review
        for key, own in groups.items()
        for review in own
    ]
    return {key: value for key, value in record.items() if key not in groups} | {"reviews": reviews}


def _is_review(record: Record) -> bool:
    return any(isinstance(value, str) and names.words(key) & _TEXT for key, value in record.items())


def _is_field_name(key: str) -> bool:
    """Return whether the key says what a list is, as `reviews` does, and so names no group."""
    return names.words(key) <= _LIST_NAMES and bool(names.words(key))


def _reviews_in(value: object) -> list[Record]:
    """Return the reviews of a list, or of an object that wraps one. Anything else has none."""
    if isinstance(value, dict) and not _is_review(value):
        flat = [_flatten(value)]
        path = _list_of_reviews(flat)
        return list(_unwrap(flat, path, with_parent=True)) if path else []
    if isinstance(value, list) and _is_records(value):
        return value if any(_is_review(_flatten(item)) for item in value[:_SAMPLE]) else []
    return []


def _as_table(document: Record) -> list[Record] | None:
    """Return the rows of an object that is keyed by review id or by column, and else None."""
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


def _flatten(record: Record, prefix: str = "") -> Record:
    """Return the record with fields such as `user.name`, and one for each of its named scores."""
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, list):
            value = _named_scores(value) or value
        if not isinstance(value, dict):
            flat[prefix + key] = value
        elif any(map(_DATA_KEY.search, value)):  # each id would become a column
            flat[prefix + key] = list(value.values()) if _is_keyed(value) else value
        else:
            flat |= _flatten(value, f"{prefix}{key}.")
    return flat


def _named_scores(items: list[Any]) -> Record | None:
    if not _is_records(items) or len(items) > 30:
        return None
    scores = {}
    for item in items:
        name = next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), "")
        value = next((item[key] for key in _VALUE_KEYS if key in item), None)
        is_review = name.endswith((".", "!")) or any(names.words(key) & _TEXT for key in item)
        if is_review or not 0 < len(name.split()) <= 4 or not re.fullmatch(r"[\d.]+", str(value)):
            return None
        scores[name] = value
    return scores


def _list_of_reviews(records: list[Record]) -> str | None:
    """Return the key of the list with the most prose, if the records themselves have little."""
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


def _prose(value: object) -> int:
    """Return how many characters of text a value holds, counting little for what has no spaces."""
    if isinstance(value, str):
        return 0 if "//" in value[:8] else len(value) if " " in value else 1
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(map(_prose, parts))


def _unwrap(records: Iterable[Record], path: str, *, with_parent: bool) -> Iterator[Record]:
    for record in records:
        plain = {k: v for k, v in record.items() if not isinstance(v, list | dict) and k != path}
        parent = {f"parent.{key}": value for key, value in plain.items()} if with_parent else {}
        items = record.get(path)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                yield item | parent
