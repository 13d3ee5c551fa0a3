"""Reads the answers out of a filled-in sheet, or a Label Studio or Argilla export."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.intake import read_table
from dmsc_core.labelling.controls import (
    LABEL_STUDIO_KEYS,
    TASK_KEYS,
    control_names,
    version_1_names,
)
from dmsc_core.results.tables import NOT_MENTIONED, SENTIMENTS, SUFFIX
from dmsc_core.schema import Aspect
from dmsc_core.text.column_names import aspect_key

_QUEUE_COLUMNS = ("review_id", "uncertainty", "pred_", "suggested_")
"""The beginnings of a queue's own column names, whose cells may look like labels."""


@dataclass(frozen=True)
class Record:
    """One review in the file.

    Attributes:
        place: Its row or record, as its user would find it.
        cells: Its plain values by name, among which its text may be.
        answers: For each aspect, what each labeller wrote.
        unread: The columns or controls that seem to hold a label, but are no aspect's.
    """

    place: str
    review_id: str
    cells: dict[str, str]
    answers: list[list[Any]]
    unread: list[str]


def _rows(content: bytes, name: str) -> list[tuple[str, Any]]:
    """Return each record with its place. JSON stays nested, and the rest is read as a table."""
    if content.lstrip(b"\xef\xbb\xbf \r\n\t")[:1] in (b"[", b"{"):
        try:
            parsed = json.loads(content)
        except (ValueError, RecursionError):
            parsed = None
        if isinstance(parsed, dict) and all(isinstance(cells, list) for cells in parsed.values()):
            parsed = [
                dict(zip(parsed, row, strict=False)) for row in zip(*parsed.values(), strict=False)
            ]
        if isinstance(parsed, list):
            return [(f"record {number}", record) for number, record in enumerate(parsed, start=1)]
    table = read_table(content, name=name)
    rows = table.frame.astype(object).where(table.frame.notna(), None).to_dict("records")
    return [(f"row {n}", row) for n, row in enumerate(rows, start=(table.header_row or 0) + 1)]


def last_named(row: Mapping[str, Any], name: str) -> Any:
    """Return the cell of our column, which has a suffix if the input had one of its name."""
    while name + SUFFIX in row:
        name += SUFFIX
    return row.get(name)


def _unpacked(value: Any) -> list[Any]:
    """Return the answers in a cell, which a tool may have wrapped in JSON, lists and objects."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        try:
            value = json.loads(value.replace("'", '"'))
        except ValueError:
            return [value]
    if isinstance(value, dict):
        inner = next((value[key] for key in ("choices", "rating", "value") if key in value), None)
        return [str(value)] if inner is None else _unpacked(inner)
    if isinstance(value, list | np.ndarray):
        return [answer for item in value for answer in _unpacked(item)]
    return [] if value is None or str(value).strip() == "" else [value]


def _is_argilla(row: Mapping[str, Any]) -> bool:
    return any(str(key).endswith((".responses", ".suggestion", "_server_id")) for key in row)


def _is_label_column(name: str) -> bool:
    return aspect_key(name).startswith("label")


def _by_control(row: Mapping[str, Any], controls: set[str]) -> dict[str, list[Any]] | None:
    """Return the finished answers in a tool's record, or None if it is a row of a sheet."""
    found: dict[str, list[Any]] = {}
    if isinstance(row.get("annotations"), list):  # Label Studio's full JSON
        for annotation in row["annotations"]:
            for result in [] if annotation.get("was_cancelled") else annotation["result"]:
                found.setdefault(result.get("from_name"), []).append(result["value"])
    elif isinstance(row.get("responses"), dict):  # Argilla, nested
        done = "submitted" if row.get("status") == "completed" else "draft"
        for name, given in row["responses"].items():
            found[name] = [one for one in given or [] if one.get("status", done) == "submitted"]
    elif _is_argilla(row):
        for name in (key.removesuffix(".responses") for key in row if key.endswith(".responses")):
            answers = _unpacked(row.get(f"{name}.responses"))
            pairs = zip(answers, _unpacked(row.get(f"{name}.responses.status")), strict=True)
            found[name] = [answer for answer, status in pairs if status == "submitted"]
    elif "annotation_id" not in row and any(map(_is_label_column, row.keys() - controls)):
        return None
    else:
        ours = TASK_KEYS | LABEL_STUDIO_KEYS
        found = {name: [cell] for name, cell in row.items() if name not in ours}
    return {name: _unpacked(given) for name, given in found.items()}


def _looks_like_label(name: str, answers: Sequence[Any]) -> bool:
    """Return whether a column that is no aspect's should be reported as unread."""
    if not answers or name.startswith(_QUEUE_COLUMNS):
        return False
    said = str(answers[0]).strip().lower()
    is_rating = said in SENTIMENTS or said == NOT_MENTIONED or re.fullmatch(r"-?\d\d?(\.0)?", said)
    return bool(is_rating) or _is_label_column(name)


class _Headers:
    """Says which aspect a sheet's column or a tool's control is for, however it is spelled."""

    def __init__(self, aspects: Sequence[Aspect], input_columns: Collection[str]) -> None:
        self.count, self.input_columns = len(aspects), input_columns
        names = [aspect.name for aspect in aspects]
        self.columns = {f"label_{name}": k for k, name in enumerate(names)}
        self.controls = {
            name: k
            for spellings in (names, version_1_names(aspects), control_names(aspects))
            for k, name in enumerate(spellings)
        }
        self._column_keys = {aspect_key(name): k for name, k in self.columns.items()}
        self._control_keys = {aspect_key(name): k for name, k in self.controls.items()}
        self._key = cache(aspect_key)

    def of_column(self, name: str) -> int | None:
        name = re.sub(f"({SUFFIX})+$", "", name)
        return self.columns.get(name, self._column_keys.get(self._key(name)))

    def of_control(self, name: str) -> int | None:
        return self.controls.get(name, self._control_keys.get(self._key(name)))


def _record(place: str, row: Any, headers: _Headers) -> Record:
    owners = [row, *(row.get(key) for key in ("data", "fields", "metadata"))]
    owners = [owner for owner in owners if isinstance(owner, dict)]
    ids = [last_named(owner, "review_id") for owner in owners]
    ids.append(row.get("id") if _is_argilla(row) or "responses" in row else None)
    cells = {k: str(v) for o in owners for k, v in o.items() if isinstance(v, str | int | float)}
    said, aspect_of = _by_control(row, set(headers.controls)), headers.of_control
    if said is None:  # a column of the input is the reviewer's own, and ours then has a suffix
        said = {name: _unpacked(cell) for name, cell in row.items() if name + SUFFIX not in row}
        aspect_of = headers.of_column
    answers, unread = [list[Any]() for _ in range(headers.count)], []
    for name, given in said.items():
        if (k := aspect_of(name)) is not None:
            answers[k] += given
        elif name not in headers.input_columns and _looks_like_label(name, given):
            unread.append(name)
    review_id = str(next((i for i in ids if i is not None), "")).strip()
    return Record(place, review_id, cells, answers, unread)


def read_records(
    content: bytes, name: str, aspects: Sequence[Aspect], input_columns: Collection[str]
) -> list[Record]:
    """Return the file's records. `input_columns` are the dataset's own, which hold no labels."""
    records, headers = [], _Headers(aspects, input_columns)
    for place, row in _rows(content, name):
        try:
            records.append(_record(place, row, headers))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{name}: {place} is not laid out as Label Studio or Argilla export it. "
                "Export it again as JSON or CSV."
            ) from None
    return records


def overwritten(records: Sequence[Record], aspects: Sequence[Aspect]) -> list[Aspect]:
    """Return the aspects whose answers a flat Label Studio export has written over."""
    flat = [record for record in records if "annotation_id" in record.cells]
    return [
        aspect
        for k, (aspect, old) in enumerate(zip(aspects, version_1_names(aspects), strict=True))
        if flat and old in LABEL_STUDIO_KEYS and not any(record.answers[k] for record in flat)
    ]
