"""Plans the import of labels from a spreadsheet, Label Studio or Argilla."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dmsc_core.errors import InputError
from dmsc_core.labelling import sheets
from dmsc_core.labelling.label_files import Record, last_named, overwritten, read_records
from dmsc_core.labelling.matching import match
from dmsc_core.results.tables import NOT_MENTIONED, SENTIMENTS, SILENT
from dmsc_core.results.verdicts import Label, Labels, on_scale
from dmsc_core.schema import SENTIMENT, Aspect, Reviews


@dataclass(frozen=True)
class Problem:
    """Something in the file that its user should look at, and where it is."""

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


def _parse_label(value: Any, row: int, aspect: Aspect) -> Label:
    """Return the label in a cell, or raise a ValueError. A word stays on the sentiment scale."""
    text = str(value).strip().lower().removeprefix("'").replace("−", "-")
    if text in SILENT:
        return Label(row, aspect, None)
    if text in SENTIMENTS:
        return Label(row, Aspect(aspect.name, SENTIMENT), SENTIMENTS[text])
    whole = re.fullmatch(rf"([-+]?\d+)(?:[.,]0*)?(?:\s*/\s*{aspect.scale.high})?", text)
    if not whole or int(whole[1]) not in aspect.scale.values:
        raise ValueError(
            f"'{str(value)[:40]}' is not a rating of {aspect.name}. "
            f"Use {sheets.choices(aspect.scale)}, or '{NOT_MENTIONED}'."
        )
    return Label(row, aspect, int(whole[1]))


def _in_words(label: Label, aspect: Aspect) -> str:
    rating, margin = on_scale(label, aspect.scale)
    return sheets.answer(rating, aspect.scale, margin)


def _check_scales(records: Sequence[Record], aspects: Sequence[Aspect], name: str) -> None:
    """Refuse a sheet made for another scale: 1 is the worst on one, and the best on another."""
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
    records = read_records(content, name, aspects, set(reviews.table))
    _check_scales(records, aspects, name)
    lost = "has no answers: Label Studio may have written over them. Export as full JSON."
    rejected = [Problem("all", "", f"{a.name} {lost}") for a in overwritten(records, aspects)]
    cells: dict[tuple[int, int], dict[str, tuple[Label, Record]]] = {}
    for record, row in zip(records, match(records, reviews, name), strict=True):
        for k, value in ((k, value) for k, own in enumerate(record.answers) for value in own):
            try:
                if isinstance(row, str):
                    raise ValueError(row)
                label = _parse_label(value, row, aspects[k])
                answers = cells.setdefault((row, k), {})
                answers.setdefault(_in_words(label, aspects[k]), (label, record))
            except ValueError as error:
                rejected.append(Problem(record.place, record.review_id, str(error)))
    wanted = ", ".join(f"label_{aspect.name}" for aspect in aspects)
    unread = Counter(column for record in records for column in record.unread)
    if not cells and not rejected:
        hint = f" These columns were not read: {', '.join(unread)}." if unread else ""
        raise InputError(
            f"{name} holds no finished labels. In a spreadsheet, fill in {wanted}.{hint}"
        )
    for column, count in unread.items():
        problem = (
            f"Not read ({count:,} filled in): it names no aspect in use. Rename it like "
            f"label_{aspects[0].name}, or add the aspect."
        )
        rejected.append(Problem(f"column {column}", "", problem))

    new, replacements, conflicts, unchanged = [], [], [], 0
    for (row, k), answers in cells.items():
        (here, (label, first)), *others = answers.items()
        aspect = aspects[k].name
        there = sheets.answer(saved.rating[row, k], aspects[k].scale, saved.margin[row, k])
        rating, margin = on_scale(label, aspects[k].scale)
        if others:
            said = ", ".join(f"{words} in {record.place}" for words, (_, record) in answers.items())
            problem = f"The file disagrees with itself on {aspect}: {said}. Keep one."
            rejected.append(Problem(first.place, first.review_id, problem))
        elif not saved.given[row, k]:
            new.append(label)
        elif here == there or abs(saved.rating[row, k] - rating) <= margin:
            unchanged += 1
        else:
            replacements.append(label)
            problem = f"{aspect} is {here} here, and {there} is saved."
            conflicts.append(Problem(first.place, first.review_id, problem))
    return ImportPlan(new, replacements, conflicts, list(dict.fromkeys(rejected)), unchanged)
