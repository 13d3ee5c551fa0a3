"""JSON Lines, and JSON documents that hold the same records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.grid import ColumnBuilder
from dmsc_core.intake.nested import flat_reviews
from dmsc_core.intake.table import Table, frame_of

_FIX = 'Write each review as one object, such as {"text": "..."}.'
_DECODER = json.JSONDecoder(strict=False)
_TWO_LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*[^\s,\]}]")
_NOT_SPACE = re.compile(r"\S")


def is_json(text: Text) -> bool:
    """Also after a comment or a code fence, so that the refusal speaks of JSON."""
    return bool(re.match(r'\s*((#|//|```).*\n\s*)?(\[\s*)?\{\s*["}]', text.start()))


def read_json(text: Text, name: str) -> Table:
    """Numbers and booleans keep their types; lists and mixed columns become JSON text."""
    in_lines = bool(_TWO_LINES.match(text.start(limits.MAX_LINE_CHARS)))
    frame, notes = _frame(flat_reviews(_lines(text) if in_lines else _documents(text.whole())))
    kind = "jsonl" if in_lines else "json"
    return Table(frame, name, kind, encoding=text.encoding, notes=(*text.notes, *notes))


@contextmanager
def _parsing(first_line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "a value is too long or too deeply nested")
        raise InputError(f"Line {line} is not valid JSON ({cause}). {_FIX}") from error


def _lines(text: Text) -> Iterator[dict[str, object]]:
    for number, line in enumerate(text.lines(), 1):
        if line.strip():
            with _parsing(number):
                value = _DECODER.decode(line.strip())
            yield _record(value, f"Line {number}")


def _documents(whole: str) -> Iterator[dict[str, object]]:
    """One object or array, or several one after another."""
    end = 0
    while start := _NOT_SPACE.search(whole, end):
        with _parsing(1):
            value, end = _DECODER.raw_decode(whole, start.start())
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            yield _record(item, f"Item {number}")


def _record(value: object, where: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise InputError(f"{where} is not a JSON object. {_FIX}")
    return value


def _frame(records: Iterable[dict[str, object]]) -> tuple[pd.DataFrame, list[str]]:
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
