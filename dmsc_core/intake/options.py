"""The user's overrides of the reader's guesses."""

from dataclasses import dataclass, field, replace
from typing import Any

from dmsc_core.schema import Columns, Reviews, Scale


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Every default means "guess".

    Attributes:
        overall: A column's name, or "" for none. So are `date`, `id`, `recommend` (a yes
            or no) and `nps` (how likely to recommend, from 0 to 10).
        aspects: Columns' names, or () for none. So is `segments`.
        scales: The scale of a rating column, by its name.
        header_row: Counted from 1, empty rows included; 0 means that there is no header.
        rescale: Whether a rating that moves between 5 and 10 points part-way is put on one scale.
            By default it is, unless its scale is given.

    >>> from dmsc_core import read_reviews
    >>> read_reviews(b"title,body\\nNice,A quiet room", options=ReadOptions(text=("body",))).texts
    ['A quiet room']
    """

    text: tuple[str, ...] | None = None
    overall: str | None = None
    aspects: tuple[str, ...] | None = None
    date: str | None = None
    id: str | None = None
    segments: tuple[str, ...] | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    day_first: bool | None = None
    header_row: int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    recommend: str | None = None
    nps: str | None = None
    rescale: bool | None = None


GUESS = ReadOptions()


def spelled_out(reviews: Reviews) -> ReadOptions:
    """Return the options that read the same table in the same way again, with no guess left."""
    options = ReadOptions(
        scales={name: ratings.scale for name, ratings in reviews.rating_columns.items()},
        day_first=reviews.day_first,
        rescale=reviews.rescaled or None,
    )
    return with_roles(options, reviews.columns)


def with_roles(options: ReadOptions, columns: Columns) -> ReadOptions:
    """Return the options with every column's role given."""
    roles: dict[str, Any] = {
        role: "" if name is None else name for role, name in vars(columns).items()
    }
    return replace(options, **roles)
