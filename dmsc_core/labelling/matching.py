"""Which review each record of an imported file is. The text decides, since ids can be reused."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from dmsc_core.errors import InputError
from dmsc_core.labelling.label_files import Record
from dmsc_core.results.writers import as_text
from dmsc_core.schema import Reviews


def _plain(text: str) -> str:
    """Without what a spreadsheet changes: spacing, and the apostrophe before a formula."""
    return " ".join(text.replace("'", "").split())


def _spoiled(text: str) -> str:
    """As a spreadsheet leaves it when its encoding lacks a letter."""
    return re.sub(r"(?:[^ -~]|\?)+", "?", text)


def _rows_by_id(ids: Sequence[str]) -> dict[str, int]:
    """Also under the spelling that a CSV export or Excel gives an id, where that is unambiguous."""
    altered: dict[str, list[int]] = {}
    for row, review_id in enumerate(ids):
        digits = review_id.lstrip("0") if review_id.isdigit() else review_id.strip()
        for spelling in {as_text(review_id), digits}:
            altered.setdefault(spelling, []).append(row)
    rows = {spelling: found[0] for spelling, found in altered.items() if len(found) == 1}
    return rows | {review_id: row for row, review_id in enumerate(ids)}


def _counts_rows(ids: Sequence[str]) -> bool:
    """As 1, 2, 3 or R001, R002 do, which the next export starts again."""
    found = [re.fullmatch(r"\D*(\d{1,7})", review_id.strip()) for review_id in ids]
    numbers = [int(match[1]) for match in found if match]
    return len(numbers) == len(ids) and max(numbers, default=0) <= 2 * len(ids)


def _texts(records: Sequence[Record], columns: Sequence[str], known: dict[str, int]) -> list[str]:
    """From the cells that hold this dataset's texts: those named so, or else those that match."""

    def joined(names: Sequence[str]) -> list[str]:
        return [_plain(" ".join(r.cells.get(name, "") for name in names)) for r in records]

    present = {name for record in records for name in record.cells}
    for names in (columns, ["text"]):
        if present.issuperset(names):
            return joined(names)
    hits = Counter(
        name
        for record in records
        for name, cell in record.cells.items()
        if " " in (text := _plain(cell)) and text in known
    )
    return joined([name for name, _ in hits.most_common(1)])


def match(records: Sequence[Record], reviews: Reviews, name: str) -> list[int | str]:
    """Each record's row, or else why it has none."""
    own = [_plain(text) for text in reviews.texts]
    by_text = {text: row for row, text in reversed(list(enumerate(own))) if text}
    by_id, numbered = _rows_by_id(reviews.ids), _counts_rows(reviews.ids)
    texts = _texts(records, reviews.columns.text, by_text)
    if not any(texts) and (numbered or not any(record.review_id for record in records)):
        lack = (
            "only row numbers, which differ from export to export,"
            if numbered
            else "no review_id column"
        )
        raise InputError(
            f"{name} has {lack} and none of this dataset's texts, so its labels cannot be matched "
            "to reviews. Fill in a queue exported from here, and keep its columns."
        )

    def find(review_id: str, text: str) -> int | str:
        row = by_id.get(review_id) if review_id else None
        if row is not None and text and own[row] == text:
            return row
        if text in by_text:
            return by_text[text]
        if row is None:
            return f"No review in this dataset has that {'id or text' if text else 'id'}."
        made_from_text = reviews.columns.id is None
        if not numbered and (made_from_text or not text or _spoiled(text) == _spoiled(own[row])):
            return row
        return "The review with that id has another text: it was edited, or is another export's."

    return [find(record.review_id, text) for record, text in zip(records, texts, strict=True)]
