"""Matches an imported file's records to reviews. The text decides, since ids can be reused."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from dmsc_core.errors import InputError
from dmsc_core.intake.ids import plain_id
from dmsc_core.labelling.label_files import Record
from dmsc_core.labelling.sheets import shared_id
from dmsc_core.results.writers import as_text
from dmsc_core.schema import Reviews
from dmsc_core.text.masking import mask


def _plain(text: str) -> str:
    """Return the text without what a spreadsheet changes: spacing and apostrophes."""
    return " ".join(text.replace("'", "").split())


def _spoiled(text: str) -> str:
    """Return the text as a spreadsheet leaves it when its encoding lacks a letter."""
    return re.sub(r"(?:[^ -~]|\?)+", "?", text)


def _rows_by_id(ids: Sequence[str]) -> dict[str, int]:
    """Return each id's row, also under the spelling that an export gives it, if unique."""
    altered: dict[str, list[int]] = {}
    for row, review_id in enumerate(ids):
        digits = review_id.lstrip("0") if review_id.isdigit() else plain_id(review_id)
        for spelling in {as_text(review_id), digits, shared_id(review_id)}:
            altered.setdefault(spelling, []).append(row)
    rows = {spelling: found[0] for spelling, found in altered.items() if len(found) == 1}
    return rows | {review_id: row for row, review_id in enumerate(ids)}


def _counts_rows(ids: Sequence[str]) -> bool:
    """Return whether the ids only number the rows, as R001 and R002 do in every export."""
    found = [re.fullmatch(r"\D*(\d{1,7})", plain_id(review_id)) for review_id in ids]
    numbers = [int(match[1]) for match in found if match]
    return len(numbers) == len(ids) and max(numbers, default=0) <= 2 * len(ids)


def _texts(records: Sequence[Record], columns: Sequence[str], known: dict[str, int]) -> list[str]:
    """Return each record's text, from the columns named as the dataset's or that match it."""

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
    """Return each record's row, or else why it has none. Its text may be whole or masked."""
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

    @cache
    def masked(row: int) -> str:
        return _plain(mask(reviews.texts[row]))

    @cache
    def by_masked() -> dict[str, int]:
        """Return the rows by masked text. It is slow, so it is built only if an id fails."""
        return {masked(row): row for row in reversed(range(len(reviews)))}

    def find(review_id: str, text: str) -> int | str:
        row = by_id.get(review_id, by_id.get(plain_id(review_id))) if review_id else None
        # A sheet's title and body were masked apart, and together they may show more to mask.
        forms = (text, _plain(mask(text))) if "[" in text else ()
        if row is not None and text and (own[row] == text or (forms and masked(row) in forms)):
            return row
        if text in by_text:
            return by_text[text]
        for form in forms:
            if form in by_masked():
                return by_masked()[form]
        if row is None:
            return f"No review in this dataset has that {'id or text' if text else 'id'}."
        made_from_text = reviews.columns.id is None
        spoiled = _spoiled(text) in (_spoiled(own[row]), _spoiled(masked(row)))
        if not numbered and (made_from_text or not text or spoiled):
            return row
        return "The review with that id has another text: it was edited, or is another export's."

    return [find(record.review_id, text) for record, text in zip(records, texts, strict=True)]
