"""Typed records to and from what JSON holds. No class or module is ever named in the data."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Record = TypeVar("Record")
_adapter: Any = cache(TypeAdapter)


def to_data(record: object, *, skip_none: bool = False) -> dict[str, Any]:
    return _adapter(type(record)).dump_python(record, exclude_none=skip_none)


def from_data(kind: type[Record], data: object) -> Record:
    """Return a record of this kind from JSON data.

    Keys that `kind` lacks are ignored. Data that does not fit raises a ValueError.
    """
    return _adapter(kind).validate_python(data)
