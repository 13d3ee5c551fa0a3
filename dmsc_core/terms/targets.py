"""Targets that the user chose: a list of terms, or spans in the file's own columns."""

from collections.abc import Sequence

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.keywords.hiding import phrase_pattern
from dmsc_core.schema import Reviews, Span


def listed_spans(texts: Sequence[str], terms: Sequence[str]) -> list[list[Span]]:
    """Return every whole-word occurrence of the terms, in any case, singular or plural."""
    if not any(map(str.strip, terms)):
        raise InputError("The list of terms is empty. Give at least one word.")
    pattern = phrase_pattern(terms)
    return [[found.span() for found in pattern.finditer(text)] for text in texts]


def column_spans(reviews: Reviews, *, first_row: int = 0) -> list[list[Span]] | None:
    """Return each row's span from its `start` and `end` columns, or None if there are none."""
    table = reviews.table.rename(columns=lambda name: str(name).strip().lower())
    if not {"start", "end"} <= set(table.columns):
        return None
    cells = table.loc[:, ~table.columns.duplicated()][["start", "end"]]
    blank = (cells.isna() | (cells.astype("str") == "")).all(axis=1).tolist()
    numbers = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=float("nan"))
    if len(numbers) and pd.isna(numbers).all():
        return None  # such as a survey's start and end times
    spans: list[list[Span]] = []
    for row, ((start, end), text) in enumerate(zip(numbers.tolist(), reviews.texts, strict=True)):
        whole = start.is_integer() and end.is_integer()
        if blank[row]:
            spans.append([])
        elif whole and 0 <= start < end <= len(text) and text[int(start) : int(end)].strip():
            spans.append([(int(start), int(end))])
        else:
            raise InputError(
                f"Data row {first_row + row + 1} has start {cells.iat[row, 0]} and end "
                f"{cells.iat[row, 1]}, which mark no word of its {len(text)}-character text. "
                "Give character offsets counted from 0, with the end just past the term."
            )
    return spans
