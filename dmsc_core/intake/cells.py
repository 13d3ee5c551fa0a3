"""Cells as text, whatever a column's type."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from dmsc_core.schema import Array

STRING = pd.StringDtype("pyarrow", na_value=np.nan)
_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "null", "nil", "none", "\\n", "?", "."}
    | {"-", "--", "–", "—", "not rated", "unrated", "no rating", "not applicable", "unknown"}
    | {"not mentioned", "offered", "unoffered", "don't know", "no opinion", "no answer"}
)


def is_missing(cell: str) -> bool:
    """Return whether a rating's or a date's cell is blank, or a placeholder such as "n/a"."""
    return cell.strip().lower() in _MISSING


def arrow_strings(cells: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(cells, pa.large_string())
    except UnicodeEncodeError:  # half an emoji, as JSON cut at a fixed length has
        return arrow_strings([cell and _without_surrogates(cell) for cell in cells])


def _without_surrogates(cell: str) -> str:
    return cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def string_column(chunks: Iterable[pa.Array]) -> pd.Series:
    return pd.Series(pd.array(pa.chunked_array(chunks, pa.large_string()), dtype=STRING))


def as_text(column: pd.Series) -> pd.Series:
    """Return every cell as a string, with "" for null."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("") if column.hasnans else column
    cells = zip(column.tolist(), column.isna(), strict=True)
    return string_column([arrow_strings(["" if null else cell_text(cell) for cell, null in cells])])


def cell_text(cell: object) -> str:
    """Return a typed cell as a spreadsheet shows it."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def distinct(column: pd.Series) -> tuple[Array, list[str]]:
    """Return each row's index into the distinct cells, and those cells, to parse each once."""
    codes, cells = pd.factorize(as_text(column))
    return codes, cells.tolist()


def count_rows(flags: Array, column: pd.Series | None = None) -> str:
    """Return a count for a message, such as "3 rows (first: data row 7, 'five')"."""
    count, first = int(flags.sum()), int(flags.argmax())
    example = f"data row {first + 1:,}"
    if column is not None:
        example += f", '{cell_text(column.iloc[first])[:40]}'"
    return f"1 row ({example})" if count == 1 else f"{count:,} rows (first: {example})"


def quoted(names: Sequence[str], at_most: int = 30) -> str:
    shown = ", ".join(f"'{name[:60]}'" for name in names[:at_most])
    return shown + (", ..." if len(names) > at_most else "")
