"""A file's rows and columns, before any has a role."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

QUESTIONS = "questions"
"""The key in a frame's `attrs` for what a survey asked in each column."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table and the choices made in reading it.

    Attributes:
        frame: Indexed from 0, with unique column names. Cells of delimited text and workbooks are
            strings as written, "" if blank.
        format: `csv`, `tsv`, `text`, `xlsx`, `xls`, `ods`, `jsonl`, `json`, `xml`, `parquet`, or a
            paper's data set.
        header_row: Counted from 1; 0 if there is no header; None if the format names its columns.
        sheets: All of a workbook's sheets, of which `sheet` was read.
    """

    frame: pd.DataFrame
    name: str
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: tuple[str, ...] = ()


def frame_of(names: Sequence[str], columns: Sequence[pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
