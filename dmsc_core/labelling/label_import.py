"""Labels coming back from a spreadsheet, Label Studio or Argilla."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dmsc_core.errors import InputError
from dmsc_core.labelling import sheets
from dmsc_core.labelling.label_files import Record, last_named, overwritten, read_records
from dmsc_core.labelling.matching import match
from dmsc_core.results.tables import NOT_MENTIONED, SENTIMENTS, SILENT
from dmsc_core.results.verdicts import Label, Labels
from dmsc_core.schema import SENTIMENT, Aspect, Reviews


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


def parse_rating(value: Any, aspect: Aspect) -> int | None:
    """A rating, or None for "not mentioned". Raises ValueError for anything else."""
    text = str(value).strip().lower().removeprefix("'").replace("−", "-")
    if text in SILENT:
        return None
    if aspect.scale == SENTIMENT and text in SENTIMENTS:
        return SENTIMENTS[text]
    whole = re.fullmatch(rf"([-+]?\d+)(?:[.,]0*)?(?:\s*/\s*{aspect.scale.high})?", text)
    if not whole or int(whole[1]) not in aspect.scale.values:
        raise ValueError(
            f"'{str(value)[:40]}' is not a rating of {aspect.name}. "
            f"Use {sheets.choices(aspect.scale)}, or '{NOT_MENTIONED}'."
        )
    return int(whole[1])


def _check_scales(records: Sequence[Record], aspects: Sequence[Aspect], name: str) -> None:
    """A 1 is the worst on one scale and the best on another."""
    for k, aspect in enumerate(aspects):
        rules = {last_named(r.cells, sheets.RULE_COLUMN) or "" for r in records if r.answers[k]}
        if any(sheets.states_another_scale(stated, aspect) for stated in rules):
            raise InputError(
                f"{name} rates {aspect.name} on another scale than the one in use, which is "
                f"{sheets.choices(aspect.scale)}. Choose the scale or the model that it was "
                "exported with, and import it again."
            )


def plan_import(
    content: bytes, name: str, reviews: Reviews, aspects: Sequence[Aspect], saved: Labels
) -> ImportPlan:
    """Sort a file's labels into new, unchanged, conflicting and unusable."""
    records = read_records(content, name, aspects)
    _check_scales(records, aspects, name)
    lost = "has no answers: Label Studio may have written over them. Export as full JSON."
    rejected = [Problem("all", "", f"{a.name} {lost}") for a in overwritten(records, aspects)]
    cells: dict[tuple[int, int], dict[int | None, Record]] = {}
    for record, row in zip(records, match(records, reviews, name), strict=True):
        for k, value in ((k, value) for k, own in enumerate(record.answers) for value in own):
            try:
                if isinstance(row, str):
                    raise ValueError(row)
                rating = parse_rating(value, aspects[k])
                cells.setdefault((row, k), {}).setdefault(rating, record)
            except ValueError as error:
                rejected.append(Problem(record.place, record.review_id, str(error)))
    if not cells and not rejected:
        wanted = ", ".join(f"label_{aspect.name}" for aspect in aspects)
        raise InputError(f"{name} holds no finished labels. In a spreadsheet, fill in {wanted}.")

    new, replacements, conflicts, unchanged = [], [], [], 0
    for (row, k), answers in cells.items():
        (rating, first), *others = answers.items()
        label, aspect = Label(row, aspects[k], rating), aspects[k].name
        say = partial(sheets.answer, scale=aspects[k].scale)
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
