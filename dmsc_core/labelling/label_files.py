"""Reading the answers out of a filled-in sheet, or a Label Studio or Argilla export."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
from dmsc_core.results.tables import SUFFIX
from dmsc_core.schema import Aspect


@dataclass(frozen=True)
class Record:
    """One review in the file.

    Attributes:
        place: Its row or record, as its user would find it.
        cells: Its plain values by name, among which its text may be.
        answers: For each aspect, what each labeller wrote.
    """

    place: str
    review_id: str
    cells: dict[str, str]
    answers: list[list[Any]]


def _rows(content: bytes, name: str) -> list[tuple[str, Any]]:
    """A JSON export as it is nested; anything else through the table reader."""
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
    """Our column, which carries a suffix if the user's file had one of the same name."""
    while name + SUFFIX in row:
        name += SUFFIX
    return row.get(name)


def _unpacked(value: Any) -> list[Any]:
    """The answers in one cell, which the tools may have wrapped in JSON, lists and objects."""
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


def _by_control(row: Mapping[str, Any], controls: set[str]) -> dict[str, list[Any]] | None:
    """The finished answers of a tool's record. None for a row of our sheet."""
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
        for name in controls:
            answers = _unpacked(row.get(f"{name}.responses"))
            pairs = zip(answers, _unpacked(row.get(f"{name}.responses.status")), strict=True)
            found[name] = [answer for answer, status in pairs if status == "submitted"]
    elif "annotation_id" not in row and any(
        str(key).startswith("label_") for key in row.keys() - controls
    ):
        return None
    else:
        found = {name: [row.get(name)] for name in controls - LABEL_STUDIO_KEYS}
    return {name: _unpacked(given) for name, given in found.items()}


def _record(place: str, row: Any, aspects: Sequence[Aspect], names: list[list[str]]) -> Record:
    owners = [row, *(row.get(key) for key in ("data", "fields", "metadata"))]
    owners = [owner for owner in owners if isinstance(owner, dict)]
    ids = [last_named(owner, "review_id") for owner in owners]
    ids.append(row.get("id") if _is_argilla(row) or "responses" in row else None)
    cells = {k: str(v) for o in owners for k, v in o.items() if isinstance(v, str | int | float)}
    said = _by_control(row, {name for own in names for name in own})
    if said is None:  # where a column named after the aspect is the reviewer's own rating
        answers = [_unpacked(last_named(row, f"label_{aspect.name}")) for aspect in aspects]
    else:
        answers = [[answer for name in own for answer in said.get(name, [])] for own in names]
    return Record(place, str(next((i for i in ids if i is not None), "")).strip(), cells, answers)


def _names(aspects: Sequence[Aspect]) -> list[list[str]]:
    """Each aspect's control, and what else it may be called, unless that is another's control."""
    now = control_names(aspects)
    return [
        [name, *({old, aspect.name} - {*now, *TASK_KEYS})]
        for aspect, name, old in zip(aspects, now, version_1_names(aspects), strict=True)
    ]


def read_records(content: bytes, name: str, aspects: Sequence[Aspect]) -> list[Record]:
    records, names = [], _names(aspects)
    for place, row in _rows(content, name):
        try:
            records.append(_record(place, row, aspects, names))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{name}: {place} is not laid out as Label Studio or Argilla export it. "
                "Export it again as JSON or CSV."
            ) from None
    return records


def overwritten(records: Sequence[Record], aspects: Sequence[Aspect]) -> list[Aspect]:
    """Those with no answer in a flat export, where Label Studio has a column of their old name."""
    flat = [record for record in records if "annotation_id" in record.cells]
    return [
        aspect
        for k, (aspect, old) in enumerate(zip(aspects, version_1_names(aspects), strict=True))
        if flat and old in LABEL_STUDIO_KEYS and not any(record.answers[k] for record in flat)
    ]
