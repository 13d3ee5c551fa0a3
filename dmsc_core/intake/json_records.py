"""JSON Lines, and JSON documents that hold the same records."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.grid import ColumnBuilder
from dmsc_core.intake.nested import Record, flat_reviews
from dmsc_core.intake.table import Table, frame_of

_FIX = 'Write each review as one object, such as {"text": "..."}.'
_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(
    r"""\s*((\#|//|```).*\n\s*)?
    ( (\[\s*)* \{\s*["}]  # an object
    | (\[\s*)+ "([^"\\]|\\.)*"\s*[,\]]  # a list of texts
    | (\[\s*){3} )""",
    re.VERBOSE,
)
_TWO_LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*[^\s,\]}]")
_NOT_SPACE = re.compile(r"\S")


def is_json(text: Text) -> bool:
    """Return whether the text opens as JSON, even after a comment, so that a refusal names JSON."""
    return bool(_OPENING.match(text.start()))


def read_json(text: Text, name: str) -> Table:
    if _TWO_LINES.match(text.start(limits.MAX_LINE_CHARS)):
        return records_table(_lines(text), name, "jsonl", text)
    return records_table(_documents(text.whole()), name, "json", text)


def records_table(documents: Iterable[Record], name: str, file_format: str, text: Text) -> Table:
    """Return the reviews in some nested documents as a table.

    Numbers and booleans keep their types. Lists, and columns of mixed types, become JSON text.
    """
    frame, notes = _frame(flat_reviews(documents))
    return Table(frame, name, file_format, encoding=text.encoding, notes=(*text.notes, *notes))


@contextmanager
def _parsing(first_line: int) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        limits.check_depth(math.inf)
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "a number is too long")
        raise InputError(f"Line {line} is not valid JSON ({cause}). {_FIX}") from error


def _lines(text: Text) -> Iterator[Record]:
    for number, line in enumerate(text.lines(), 1):
        if line.strip():
            with _parsing(number):
                value = _DECODER.decode(line.strip())
            if line.count("{") + line.count("[") > limits.MAX_DEPTH:
                limits.check_depth(_depth(value))
            yield _record(value, f"Line {number}")


def _documents(whole: str) -> Iterator[Record]:
    """Yield the objects of one JSON value, or of several that follow one another."""
    end = 0
    while start := _NOT_SPACE.search(whole, end):
        with _parsing(1):
            value, end = _DECODER.raw_decode(whole, start.start())
        limits.check_depth(_depth(value))
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            if isinstance(item, str):
                item = {"text": item}
            for one in item if isinstance(item, list) else [item]:  # a list for each page
                yield _record(one, f"Item {number}")


def _depth(value: object) -> int:
    """Return how many levels of lists and objects a value has."""
    depth, level = 0, [value]
    while nested := [one for one in level if isinstance(one, dict | list)]:
        depth += 1
        level = [
            part for one in nested for part in (one.values() if isinstance(one, dict) else one)
        ]
    return depth


def _record(value: object, where: str) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{where} is not a JSON object. {_FIX}")
    return value


def _frame(records: Iterable[Record]) -> tuple[pd.DataFrame, list[str]]:
    # Not pandas.json_normalize, which rounds long ids beside a null and fails on half an emoji.
    builder = ColumnBuilder(0)
    types: dict[str, set[type]] = {}
    for record in records:
        for key, value in record.items():
            if key not in types:
                builder.widen()
                types[key] = set()
            if value is not None:
                types[key].add(type(value))
        builder.add([_cell(record.get(key)) for key in types])
    if not types:
        raise InputError(f"The file's objects are all empty. {_FIX}")
    columns = [_typed(*pair) for pair in zip(builder.finish(), types.values(), strict=True)]
    # A null where other rows have an object is no column.
    parents = {key[:at] for key in types for at, mark in enumerate(key) if mark == "."}
    kept = {k: c for k, c in zip(types, columns, strict=True) if types[k] or k not in parents}
    unique, notes = names.make_unique(kept)
    return frame_of(unique, list(kept.values())), notes


def _cell(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _typed(column: pd.Series, types: set[type]) -> pd.Series:
    if types == {bool}:
        arrow, dtype = pa.bool_(), pd.BooleanDtype()
    elif types == {int}:
        arrow, dtype = pa.int64(), pd.Int64Dtype()
    elif types in ({float}, {int, float}):
        arrow, dtype = pa.float64(), None
    else:
        return column
    try:
        return pa.array(column).cast(arrow).to_pandas(types_mapper=lambda _: dtype)
    except pa.ArrowInvalid:  # an integer beyond 64 bits
        return column
