"""Several uploads as one table."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.cells import STRING, as_text, quoted
from dmsc_core.intake.columns import guess_text
from dmsc_core.intake.table import Table, frame_of


def combine(tables: Sequence[Table]) -> Table:
    """The rows in order, under the union of the columns, and a last column naming each file."""
    if not tables:
        raise InputError("There is no file to read. Add one.")
    if len(tables) == 1:
        return tables[0]
    _check_fit(tables)
    union = list(dict.fromkeys(name for table in tables for name in table.frame))
    limits.check_shape(sum(len(table.frame) for table in tables), len(union))
    size = sum(int(table.frame.memory_usage().sum()) for table in tables)
    limits.check_size(size, limits.MAX_UNPACKED_BYTES, "The files' size together")

    frame = frame_of(union, [_stack(tables, name) for name in union])
    frame.attrs = tables[0].frame.attrs
    origin = names.free_name("file", set(union))
    files = pd.Series([table.name for table in tables], dtype=STRING)
    frame[origin] = files.repeat([len(table.frame) for table in tables]).array

    notes = [f"{table.name}: {note}" for table in tables for note in table.notes]
    for table in tables:
        if absent := [name for name in union if name not in table.frame]:
            notes.append(f"{table.name} has no {quoted(absent)}; its rows are blank there.")
    formats = ", ".join(dict.fromkeys(table.format for table in tables))
    return Table(frame, f"{tables[0].name} and {len(tables) - 1} more", formats, notes=tuple(notes))


def _check_fit(tables: Sequence[Table]) -> None:
    first, *others = tables
    text = guess_text(first.frame)
    for table in others:
        if not any(name in table.frame for name in text or first.frame):
            raise InputError(
                f"{table.name} does not fit {first.name}: it has {quoted(list(table.frame))} "
                f"and not {quoted(text or list(first.frame))}. "
                "Give the text columns the same name, or load the files one at a time."
            )


def _stack(tables: Sequence[Table], name: str) -> pd.Series:
    types = {table.frame[name].dtype for table in tables if name in table.frame}
    parts = [
        table.frame.get(name, pd.Series("", index=table.frame.index, dtype=STRING))
        for table in tables
    ]
    same = len(types) == 1 and all(name in table.frame for table in tables)
    return pd.concat(parts if same else [as_text(part) for part in parts], ignore_index=True)
