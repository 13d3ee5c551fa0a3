"""Files as people save them give the same table as a clean one, or a message."""

import csv
import gzip
import io
import json
from datetime import date

import pandas as pd
import pytest
import xlsxwriter

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, combine, read_reviews, read_table

HEADER = ["id", "review", "rating"]
ROWS = [
    ["007", 'The café was "fine", really; no more', "4"],
    ["008", "Two lines\nof text | with a bar", "2"],
    ["009", "None", "5"],
    ["010", "N/A", "1"],
]


def written(rows, delimiter=",", newline="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=newline).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


CLEAN = written([HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAME = {
    "csv": CLEAN.encode(),
    "semicolon": written([HEADER, *ROWS], ";").encode(),
    "tab": written([HEADER, *ROWS], "\t").encode(),
    "pipe": written([HEADER, *ROWS], "|").encode(),
    "sep line": ("sep=;\r\n" + written([HEADER, *ROWS], ";")).encode(),
    "crlf": written([HEADER, *ROWS], newline="\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "backslashes": CLEAN.replace('""', '\\"').encode(),
    "titles": ("Guest reviews\nExported:,2024-03-05\n\n" + CLEAN).encode(),
    "code fence": f"```csv\n{CLEAN}```\n".encode(),
    "padded titles": ("Guest reviews,,\n,,\n" + CLEAN).encode(),
    "empty rows": written([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], []]).encode(),
    "trailing delimiters": written([[*row, ""] for row in (HEADER, *ROWS)]).encode(),
    "repeated header": written([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]).encode(),
    "totals": written([HEADER, *ROWS, ["Total", "", "12"]]).encode(),
    "units": written([HEADER, ["", "", "(1-5)"], *ROWS]).encode(),
    "qualtrics": written(
        [HEADER, ["Response ID", "How was it?", "Rate us"], ['{"ImportId":"QID1"}'] * 3, *ROWS]
    ).encode(),
    "surveymonkey": written([HEADER, ["", "Open-Ended Response", "Response"], *ROWS]).encode(),
    "jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS).encode(),
    "json": json.dumps(RECORDS, indent=2).encode(),
    "parquet": pd.DataFrame(RECORDS).to_parquet(),
    "xlsx": workbook(Reviews=[HEADER, *ROWS]),
    "xlsx with a cover": workbook(Cover=[["Report"]], Data=[["Reviews 2024"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", SAME)
def test_same_table_as_a_clean_file(form):
    frame = read_table(SAME[form]).frame
    assert list(frame) == HEADER
    assert frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("titles", "2 title rows"),
        ("empty rows", "2 empty rows"),
        ("qualtrics", "rows 2 and 3"),
        ("totals", "row 6"),
        ("repeated header", "repeating the header"),
        ("cp1252", "--encoding"),
        ("xlsx with a cover", "--sheet"),
    ],
)
def test_choices_are_shown(form, note):
    assert note in " ".join(read_reviews(SAME[form]).warnings)


def test_no_header():
    table = read_table(written(ROWS).encode())
    assert table.header_row == 0
    assert list(table.frame) == ["column_1", "column_2", "column_3"]
    assert table.frame.to_numpy().tolist() == ROWS


def test_names_that_read_like_ratings_are_a_header():
    assert read_table(b"text,score_1,Rating 2\nA good stay,4,5\n").header_row == 1
    assert read_table(b"Royal,A good stay,Overall5\nRoyal,A bad stay,Overall1\n").header_row == 0


def test_choices_can_be_changed():
    assert len(read_table(SAME["csv"], options=ReadOptions(header_row=0)).frame) == 5
    assert read_table(SAME["titles"]).header_row == 4
    assert list(read_table(SAME["titles"], options=ReadOptions(header_row=4)).frame) == HEADER
    told = ReadOptions(encoding="mac_roman", delimiter="tab")
    data = written([HEADER, *ROWS], "\t").encode("mac_roman")
    assert read_table(data, options=told).frame.to_numpy().tolist() == ROWS
    book = workbook(A=[HEADER, *ROWS], B=[HEADER, ROWS[0]])
    assert len(read_table(book, options=ReadOptions(sheet="B")).frame) == 1


def test_repeated_and_blank_names():
    table = read_table(b"text,,text,text_2\nNice place,a,b,c\n")
    assert list(table.frame) == ["text", "column_2", "text_3", "text_2"]
    assert "text_3" in table.notes[0]


@pytest.mark.parametrize("header", ["", "review\n"])
@pytest.mark.parametrize(
    "lines", [["Good, but loud", "Bad, sadly", "Fine, thanks"], ['"Great" they said', "It was ok"]]
)
def test_one_review_a_line(header, lines):
    assert read_reviews((header + "\n".join(lines)).encode()).texts == lines


def test_an_empty_review_in_one_column_stays():
    assert read_reviews(b'text\nGood\n""\nBad\n').texts == ["Good", "", "Bad"]


def test_a_first_review_with_blank_cells_is_no_title():
    data = b"Nice enough for a night,,\nA very good stay,5,2024-03-05\nIt was dirty,1,2024-03-06\n"
    assert len(read_table(data).frame) == 3


def test_tsv_without_quoting():
    table = read_table(b'text\trating\n"Best" is too kind\t2\nA 5" screen\t4\n')
    assert table.frame["text"].tolist() == ['"Best" is too kind', 'A 5" screen']


def test_a_bad_byte_in_utf8_spares_the_other_accents():
    table = read_table("text\nCafé crème\nNaïve\nOnly £5\n".encode() + b"cut \xc3\n")
    assert table.frame["text"].tolist() == ["Café crème", "Naïve", "Only £5", "cut \ufffd"]
    assert "line 5" in table.notes[0]


def test_a_bad_byte_among_the_first_accents_spares_them_too():
    table = read_table("text\nCafé crème\n".encode() + b"cut \xc3\n")
    assert table.frame["text"].tolist() == ["Café crème", "cut \ufffd"]
    assert "line 3" in table.notes[0]


def test_the_papers_formats_are_utf8_despite_a_bad_byte():
    data = "4 3 2 -1 5 1 5 2\t\tthe café be good".encode() + b" \xc3 .\n"
    assert read_reviews(data).texts == ["the café be good \ufffd ."]


@pytest.mark.parametrize(
    ("encoding", "review"),
    [
        ("cp1251", "Номер был чистый, но завтрак нам совсем не понравился"),
        ("cp1254", "Oda çok temizdi ama kahvaltı soğuktu ve çalışanlar ilgisizdi"),
        ("cp932", "部屋はとてもきれいでしたが、朝食は残念でした。"),
    ],
)
def test_other_encodings(encoding, review):
    assert read_reviews(written([HEADER, ["1", review, "3"]]).encode(encoding)).texts == [review]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_late(encoding):
    data = ("text\n" + ("The room was fine. " * 50 + "\n") * 500 + "A café\n").encode(encoding)
    assert read_table(data).frame["text"].iloc[-1] == "A café"


def test_typed_cells_of_a_workbook_become_text():
    book = workbook(A=[["text", "rating", "date"], ["Good", 4, date(2024, 4, 3)], ["Bad", 1.5]])
    cells = read_table(book).frame.to_numpy().tolist()
    assert cells == [["Good", "4", "2024-04-03"], ["Bad", "1.5", ""]]


def test_json_values_survive():
    frame = read_table(
        b'{"text": "cut \\ud83d", "id": "007", "n": 9007199254740993, "mixed": 1, "ok": true}\n'
        b'{"text": "b", "n": null, "mixed": "x", "tags": ["a"], "mean": 0.5}\n'
    ).frame
    assert frame.loc[0, ["text", "id", "n", "ok"]].tolist() == [
        "cut \ufffd",
        "007",
        2**53 + 1,
        True,
    ]
    assert frame.loc[1, ["mixed", "tags", "mean"]].tolist() == ["x", '["a"]', 0.5]
    assert frame.loc[1, ["id", "n", "ok"]].isna().all()


def test_parquet_keeps_its_types():
    frame = pd.DataFrame({"text": ["a b", "c d"], "room": pd.array([4, None], "Int8")})
    frame["hotel"] = pd.Categorical(["Royal", "Royal"])
    pd.testing.assert_frame_equal(read_table(frame.to_parquet()).frame, frame)


def test_nested_and_binary_parquet_columns_become_plain_ones(tmp_path):
    frame = pd.DataFrame({"text": ["a b", "c d"], "tags": [["x"], []], "by": [{"n": "A"}, None]})
    table = read_reviews(frame.assign(raw=[b"ok", b"\xff"]).to_parquet()).table
    table.to_parquet(tmp_path / "stored.parquet")
    assert pd.read_parquet(tmp_path / "stored.parquet").fillna("").to_dict("list") == {
        "text": ["a b", "c d"],
        "tags": ['["x"]', "[]"],
        "by.n": ["A", ""],
        "raw": ["ok", "\\xff"],
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'text,rating\nGood,5\n"Never closed,1\nFine,3\n', "Row 3 has an unclosed"),
        (b'text,rating\n"Never closed,1\n"Fine, really",3\n', "Row 2 has an unclosed"),
        (b'text,rating\n"a\nb",5\nGood, really,5\nBad,1\n', r"Row 3 \(line 4\) has 3 cells"),
        (b"text,rating\nGood, really,5\nBad, sadly,1\n", "Row 2 has 3 cells"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"text,rating\n", "no rows"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (bytes(range(256)), "not text|binary"),
        (b'{"text": "a"}\n{"text": \n', "Line 2 is not valid JSON"),
        (b'// export\n{"text": "a"}\n', "Line 1 is not valid JSON"),
        (b'{"text": "a"}\n[1]\n', "Line 2 is not a JSON object"),
        (SAME["gzip"][:-9], "gzip file is damaged"),
        (SAME["xlsx"][:-99], "workbook is damaged"),
        (SAME["parquet"][:-9], "Parquet file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(data, message):
    with pytest.raises(InputError, match=f"^reviews.csv: .*({message})"):
        read_table(data, name="reviews.csv")


@pytest.mark.parametrize(
    ("form", "options", "flag"),
    [
        ("csv", ReadOptions(encoding="klingon"), "--encoding"),
        ("csv", ReadOptions(encoding="hex"), "--encoding"),
        ("csv", ReadOptions(encoding="utf-16"), "--encoding"),
        ("csv", ReadOptions(delimiter="::"), "--delimiter"),
        ("csv", ReadOptions(header_row=99), "--header-row"),
        ("csv", ReadOptions(header_row=-1), "--header-row"),
        ("xlsx", ReadOptions(sheet="Nope"), "--sheet"),
        ("csv", ReadOptions(text=("nope",)), "--text"),
        ("csv", ReadOptions(aspects=("nope",)), "--aspect"),
    ],
)
def test_bad_options_name_their_flag(form, options, flag):
    with pytest.raises(InputError, match=flag):
        read_reviews(SAME[form], options=options)


def test_bad_paths(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


def test_combine():
    first = read_table(b"text,rating,file\nGood,5,x\n", name="a.csv")
    second = read_table(b'{"text": "Bad", "rating": 1, "room": 2}', name="b.jsonl")
    assert combine([first]) is first
    assert combine([first, second]).frame.to_dict("list") == {
        "text": ["Good", "Bad"],
        "rating": ["5", "1"],
        "file": ["x", ""],
        "room": ["", "2"],
        "file_2": ["a.csv", "b.jsonl"],
    }
    with pytest.raises(InputError, match="c.csv does not fit a.csv"):
        combine([first, read_table(b"body,rating\nFine,3\n", name="c.csv")])


@pytest.mark.parametrize(
    ("line", "overall", "aspects"),
    [
        ("4 3 2 -1 5 1 5 2\t\t{}", 4, {"value": 3, "room": 2, "check_in": 1, "business": 2}),
        ("u\t\tp\t\t7 9 3 2 8\t\t{}", 8, {"look": 7, "smell": 9, "feel": 3, "taste": 2}),
        ("1 2 1 1 2 \t\t\tbeer\tdark\t\thead\tthin\t\t\t{}", 1, {"feel": 2, "look": 1, "taste": 2}),
    ],
)
def test_research_formats(line, overall, aspects):
    reviews = read_reviews(line.format("it be good .<ssssss>-lrb- very -rrb-\n").encode())
    assert reviews.texts == ["it be good . ( very )"]
    assert reviews.overall.values[0] == overall
    assert {name: reviews.ratings[name].values[0] for name in aspects} == aspects
    with pytest.raises(InputError, match="Line 2"):
        read_table(line.format("good\nstray line").encode())
