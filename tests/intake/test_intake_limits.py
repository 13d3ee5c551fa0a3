"""Past a limit the reader refuses. Most limits are lowered here, to keep the files small."""

import gzip
import io

import pandas as pd
import pytest
import xlsxwriter

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, read_reviews, read_table


def workbook(frame):
    out = io.BytesIO()
    frame.to_excel(out, index=False, engine="xlsxwriter")
    return out.getvalue()


WRITERS = {
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "jsonl": lambda frame: gzip.compress(frame.to_json(orient="records", lines=True).encode()),
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": workbook,
}
# XLSX and Parquet store the repeated text once, so its unpacked size shows nowhere in the file.
FRAME = pd.DataFrame({"text": ["word " * 1000] * 50, "rating": 4, "room": 3})


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILE_BYTES", 100, "The file is over the limit"),
        ("MAX_UNPACKED_BYTES", 100_000, "unpacked size is over the limit of 0.1 MB"),
        ("MAX_ROWS", 49, "limit of 49 rows"),
        ("MAX_COLUMNS", 2, "limit of 2 columns"),
        ("MAX_CELLS", 149, "limit of 149 cells"),
        ("MAX_REVIEW_CHARS", 4_999, "limit of 4,999 characters.*data row 1"),
    ],
)
def test_limits(monkeypatch, form, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read_reviews(WRITERS[form](FRAME))


@pytest.mark.parametrize("form", WRITERS)
def test_a_file_at_the_limits_is_read(monkeypatch, form):
    for limit, value in {"ROWS": 50, "COLUMNS": 3, "CELLS": 150, "REVIEW_CHARS": 5_000}.items():
        monkeypatch.setattr(limits, f"MAX_{limit}", value)
    assert len(read_reviews(WRITERS[form](FRAME))) == 50


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_table(tmp_path / "huge.csv")


@pytest.mark.parametrize("length", [limits.MAX_REVIEW_CHARS + 1, 200_000, limits.MAX_LINE_CHARS])
def test_a_huge_review_is_refused(length):
    with pytest.raises(InputError, match="over the limit of .* characters"):
        read_reviews(b"text,rating\n" + b"a" * length + b",4\n")


def test_a_stray_cell_in_a_sheets_far_corner():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD100000", "x")
    with pytest.raises(InputError, match="over the limit"):
        read_table(out.getvalue())
