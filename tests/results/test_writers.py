import csv
import gc
import io
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from makers import HOSTILE

from dmsc_core.errors import InputError, StorageError
from dmsc_core.intake import read_table
from dmsc_core.results.writers import table_bytes, workbook_bytes, write_table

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


def sheets_of(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def test_rows_past_a_sheets_end_go_on_to_another(monkeypatch):
    monkeypatch.setattr("dmsc_core.results.writers.EXCEL_ROWS", 3)
    assert sheets_of(table_bytes(pd.DataFrame({"n": range(4)}), "xlsx")) == {
        "Results": [["n"], [0], [1]],
        "Results 2": [["n"], [2], [3]],
    }


def test_a_workbook_keeps_long_ids_numbers_and_dates():
    ids = pd.DataFrame({"id": pd.array([947871269024436489, 7], "Int64"), "x": [0.5, np.inf]})
    days = pd.DataFrame({"day": pd.to_datetime(["2024-03-05"])})
    assert sheets_of(workbook_bytes({"Ids": ids, "Days": days})) == {
        "Ids": [["id", "x"], ["947871269024436489", 0.5], [7, "inf"]],
        "Days": [["day"], [pd.Timestamp("2024-03-05")]],
    }


def test_infinity_stays_valid_json():
    table = read_table(b'{"text": "a", "x": Infinity}\n{"text": "b", "x": NaN}').frame
    assert table_bytes(table, "jsonl").split(b"\n")[:2] == [
        b'{"text": "a", "x": "Infinity"}',
        b'{"text": "b", "x": null}',
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("rows", [1, 5_000])
def test_a_full_disk_gives_one_message_and_leaves_nothing(rows, tmp_path, monkeypatch):
    import resource

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "unraisablehook", (ignored := []).append)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, before[1]))
    try:
        with pytest.raises(StorageError, match="Nothing was changed"):
            write_table([pd.DataFrame({"n": range(rows)})], tmp_path / "out.xlsx")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    gc.collect()
    assert [path.name for path in tmp_path.iterdir() if path.name != "workspace"] == []
    assert [repr(lost.exc_value) for lost in ignored] == []


def test_text_that_looks_like_excels_rich_text_stays_text():
    cell = "<r><t>Great</t> & more</r>"
    book = openpyxl.load_workbook(io.BytesIO(table_bytes(pd.DataFrame({"text": [cell]}), "xlsx")))
    assert book.active["A2"].value == cell
