"""JSON Lines, and a JSON array of the same records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.grid import ColumnBuilder
from dmsc_core.intake.table import Table, frame_of

_FIX = 'Write each review as one object, such as {"text": "..."}.'


def is_json(text: Text) -> bool:
    """Also after a comment or a code fence, so that the refusal speaks of JSON."""
    return bool(re.match(r'\s*((#|//|```).*\n\s*)?(\[\s*)?\{\s*["}]', text.start()))


def read_json(text: Text, name: str) -> Table:
    """Numbers and booleans keep their types; nested values and mixed columns become JSON text."""
    is_array = text.start().lstrip().startswith("[")
    frame, notes = _frame(_items(text) if is_array else _lines(text))
    kind = "json" if is_array else "jsonl"
    return Table(frame, name, kind, encoding=text.encoding, notes=(*text.notes, *notes))


def _parse(document: str, first_line: int) -> object:
    try:
        return json.loads(document, strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "a value is too long or too deeply nested")
        raise InputError(f"Line {line} is not valid JSON ({cause}). {_FIX}") from error


def _lines(text: Text) -> Iterator[dict[str, object]]:
    for number, line in enumerate(text.lines(), 1):
        if line.strip():
            yield _record(_parse(line.strip(), number), f"Line {number}")


def _items(text: Text) -> Iterator[dict[str, object]]:
    items = _parse(text.whole(), 1)
    assert isinstance(items, list)
    for number, item in enumerate(items, 1):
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
    unique, notes = names.make_unique(types)
    return frame_of(unique, columns), notes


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
