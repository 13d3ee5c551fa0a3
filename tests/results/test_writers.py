import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from makers import HOSTILE

from dmsc_core.errors import InputError, StorageError
from dmsc_core.results.writers import table_bytes, write_table

FORMULAS = [HOSTILE[0], "+cmd|x", "-2+3", "@SUM(1)", "\t=1", " =1", "{=1}", "http://a.example"]
TABLE = pd.DataFrame({"=name": [*FORMULAS, "café ☕", "-4.5", "007"]})


def test_csv_opens_in_excel_with_accents_and_without_formulas():
    content = table_bytes(TABLE, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    cells = [row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))]
    assert cells[:7] == ["'" + cell for cell in ["=name", *FORMULAS[:6]]]
    assert cells[-3:] == ["café ☕", "-4.5", "007"]


def test_every_xlsx_text_cell_is_a_string_and_unchanged():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(TABLE, "xlsx"))).active
    cells = [row[0] for row in sheet.iter_rows()]
    assert [cell.value for cell in cells] == ["=name", *TABLE["=name"]]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_cell_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match="Row 1 has 40,000 characters"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "xlsx")


def test_json_lines_has_one_line_a_row_and_null_for_missing():
    table = pd.DataFrame({"a": ["x\u2028y", None], "b": pd.array([1, None], dtype="Int64")})
    lines = table_bytes(table, "jsonl").decode().splitlines()
    assert [json.loads(line) for line in lines] == [
        {"a": "x\u2028y", "b": 1},
        {"a": None, "b": None},
    ]


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_file_appears_whole_or_not_at_all(form, tmp_path):
    def chunks():
        yield TABLE
        raise KeyboardInterrupt

    path = tmp_path / "out" / f"results.{form}"
    write_table([TABLE], path)
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_table(chunks(), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="Could not save .*out.csv"):
        write_table([TABLE], tmp_path / "file" / "out.csv")
