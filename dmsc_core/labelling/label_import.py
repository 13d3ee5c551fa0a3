"""Labels coming back from a spreadsheet, Label Studio or Argilla."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.intake import read_table
from dmsc_core.labelling.label_export import control_names
from dmsc_core.results.style import rating_name
from dmsc_core.results.tables import NOT_MENTIONED, SENTIMENTS, SILENT, SUFFIX
from dmsc_core.results.verdicts import Label, Labels
from dmsc_core.results.writers import as_text
from dmsc_core.schema import SENTIMENT, Aspect, Reviews, Scale


@dataclass(frozen=True)
class Answer:
    """One value in the file. `place` names its row or record as its user would find it."""

    place: str
    review_id: str
    aspect: int
    value: Any


@dataclass(frozen=True)
class Problem:
    place: str
    review_id: str
    problem: str


@dataclass(frozen=True)
class ImportPlan:
    """What importing a file would do. Nothing has been saved.

    Attributes:
        replacements: Labels that differ from saved ones; `conflicts` describes each.
        unchanged: How many labels are already saved as the file has them.
    """

    new: list[Label] = field(default_factory=list)
    replacements: list[Label] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    rejected: list[Problem] = field(default_factory=list)
    unchanged: int = 0


def _records(content: bytes, name: str) -> list[tuple[str, Any]]:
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


def _last_named(record: Mapping[str, Any], name: str) -> Any:
    """Our column, which carries a suffix if the user's file had one of the same name."""
    while name + SUFFIX in record:
        name += SUFFIX
    return record.get(name)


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


def _values(record: Mapping[str, Any], aspect: Aspect, control: str) -> list[Any]:
    if isinstance(record.get("annotations"), list):  # Label Studio's full JSON
        kept = [a for a in record["annotations"] if not a.get("was_cancelled")]
        return _unpacked(
            [r["value"] for a in kept for r in a["result"] if r.get("from_name") == control]
        )
    if f"{control}.responses" in record:  # Argilla, flat
        answers = _unpacked(record[f"{control}.responses"])
        statuses = _unpacked(record.get(f"{control}.responses.status"))
        return [a for a, status in zip(answers, statuses, strict=True) if status == "submitted"]
    if isinstance(record.get("responses"), dict):  # Argilla, nested
        given = record["responses"].get(control) or []
        done = "submitted" if record.get("status") == "completed" else "draft"
        return _unpacked([answer for answer in given if answer.get("status", done) == "submitted"])
    if f"label_{aspect.name}" in record:
        return _unpacked(_last_named(record, f"label_{aspect.name}"))
    if any(str(key).startswith("label_") for key in record):
        return []  # our sheet: a column named after the aspect is the reviewer's own rating
    return _unpacked(record.get(control, record.get(aspect.name)))


def _review_id(record: Mapping[str, Any]) -> Any:
    owners = (record, record.get("data"), record.get("metadata"))
    ids = (_last_named(owner, "review_id") for owner in owners if isinstance(owner, dict))
    is_argilla = any(str(key).endswith("responses") for key in record)
    return next((i for i in ids if i is not None), record.get("id") if is_argilla else None)


def _answers(content: bytes, name: str, aspects: Sequence[Aspect]) -> Iterator[Answer]:
    controls, identified = control_names(aspects), False
    for place, record in _records(content, name):
        try:
            review_id = _review_id(record)
            values = [_values(record, a, c) for a, c in zip(aspects, controls, strict=True)]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{name}: {place} is not laid out as Label Studio or Argilla export it. "
                "Export it again as JSON or CSV."
            ) from None
        identified |= review_id is not None
        for k, own in enumerate(values):
            yield from (Answer(place, str(review_id or "").strip(), k, value) for value in own)
    if not identified:
        raise InputError(
            f"{name} has no review_id column, so its labels cannot be matched to reviews. "
            "Fill in a queue exported from here, and keep that column."
        )


def parse_rating(value: Any, aspect: Aspect) -> int | None:
    """A rating, or None for "not mentioned". Raises ValueError for anything else."""
    text = str(value).strip().lower().removeprefix("'").replace("−", "-")
    if text in SILENT:
        return None
    if aspect.scale == SENTIMENT and text in SENTIMENTS:
        return SENTIMENTS[text]
    whole = re.fullmatch(rf"([-+]?\d+)(?:[.,]0*)?(?:\s*/\s*{aspect.scale.high})?", text)
    if not whole or int(whole[1]) not in aspect.scale.values:
        wanted = (
            "negative, neutral, mixed, positive"
            if aspect.scale == SENTIMENT
            else f"a whole number in {aspect.scale}"
        )
        raise ValueError(
            f"'{str(value)[:40]}' is not a rating of {aspect.name}. "
            f"Use {wanted}, or '{NOT_MENTIONED}'."
        )
    return int(whole[1])


def _said(rating: float | None, scale: Scale) -> str:
    return NOT_MENTIONED if rating is None or np.isnan(rating) else rating_name(rating, scale)


def _rows_by_id(ids: Sequence[str]) -> dict[str, int]:
    """Also under the spelling that a CSV export or Excel gives an id, where that is unambiguous."""
    altered: dict[str, list[int]] = {}
    for row, review_id in enumerate(ids):
        digits = review_id.lstrip("0") if review_id.isdigit() else review_id.strip()
        for spelling in {as_text(review_id), digits}:
            altered.setdefault(spelling, []).append(row)
    rows = {spelling: found[0] for spelling, found in altered.items() if len(found) == 1}
    return rows | {review_id: row for row, review_id in enumerate(ids)}


def plan_import(
    content: bytes, name: str, reviews: Reviews, aspects: Sequence[Aspect], saved: Labels
) -> ImportPlan:
    """Sort a file's labels into new, unchanged, conflicting and unusable."""
    rows = _rows_by_id(reviews.ids)
    rejected: list[Problem] = []
    cells: dict[tuple[int, int], dict[int | None, Answer]] = {}
    for answer in _answers(content, name, aspects):
        try:
            if not answer.review_id or answer.review_id not in rows:
                raise ValueError("No review in this dataset has that id.")
            rating = parse_rating(answer.value, aspects[answer.aspect])
            cells.setdefault((rows[answer.review_id], answer.aspect), {}).setdefault(rating, answer)
        except ValueError as error:
            rejected.append(Problem(answer.place, answer.review_id, str(error)))
    if not cells and not rejected:
        wanted = ", ".join(f"label_{aspect.name}" for aspect in aspects)
        raise InputError(f"{name} holds no finished labels. In a spreadsheet, fill in {wanted}.")

    new, replacements, conflicts, unchanged = [], [], [], 0
    for (row, k), answers in cells.items():
        (rating, first), *others = answers.items()
        label, aspect = Label(row, aspects[k], rating), aspects[k].name
        say = partial(_said, scale=aspects[k].scale)
        if others:
            said = ", ".join(f"{say(r)} in {answer.place}" for r, answer in answers.items())
            problem = f"The file disagrees with itself on {aspect}: {said}. Keep one."
            rejected.append(Problem(first.place, first.review_id, problem))
        elif not saved.given[row, k]:
            new.append(label)
        elif say(rating) == say(saved.rating[row, k]):
            unchanged += 1
        else:
            replacements.append(label)
            problem = f"{aspect} is {say(rating)} here, and {say(saved.rating[row, k])} is saved."
            conflicts.append(Problem(first.place, first.review_id, problem))
    return ImportPlan(new, replacements, conflicts, list(dict.fromkeys(rejected)), unchanged)
