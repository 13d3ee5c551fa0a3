"""Archives, older workbooks, feeds and grouped JSON give the reviews that they hold."""

import gzip
import io
import json
import struct
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, read_reviews, read_table
from dmsc_core.intake.folders import files_in

CASES = Path(__file__).with_name("cases")
CSV = b"text,rating\nThe room was clean.,5\nThe staff were rude.,1\n"
TEXTS = ["The room was clean.", "The staff were rude."]
GOOD, BAD = {"text": TEXTS[0], "rating": 5}, {"text": TEXTS[1], "rating": 1}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods_cell(value, repeat=1):
    kind = 'office:value-type="string"'
    if isinstance(value, int):
        kind = f'office:value-type="float" office:value="{value}"'
    opening = f'<table:table-cell table:number-columns-repeated="{repeat}"'
    if value is None:
        return f"{opening}/>"
    return f"{opening} {kind}><text:p>{value}</text:p></table:table-cell>"


def ods_row(cells, repeat=1):
    return f'<table:table-row table:number-rows-repeated="{repeat}">{cells}</table:table-row>'


def ods(rows):
    """With blank cells and rows to the sheet's far end, as LibreOffice writes them."""
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{prefix}:{name}:1.0"' for name in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Reviews">{rows}{ods_row(ods_cell(None, 16_384), 1_048_000)}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<m/>"})


def six_reviews(name):
    if name != "made.ods":
        return (CASES / name).read_bytes()
    table = pd.DataFrame(
        json.loads(zipfile.Path(CASES / "one_file.zip", "reviews.json").read_text())
    )
    rows = [list(table), *table.to_numpy().tolist()]
    return ods("".join(ods_row("".join(map(ods_cell, r)) + ods_cell(None, 1019)) for r in rows))


SIX = ["one_file.zip", "old_excel.xls", "apple_feed.xml", "made.ods", "keyed_by_app_and_day.json"]


@pytest.mark.parametrize("name", SIX)
def test_each_format_gives_the_same_six_reviews(name, tmp_path):
    (tmp_path / name).write_bytes(six_reviews(name))
    (found,) = files_in(tmp_path)
    reviews = read_reviews(found)
    assert reviews.texts[0] == "Crashes\nIt closes as soon as I open a note."
    assert list(reviews.ids) == [str(number) for number in range(900, 906)]
    assert reviews.overall.values.tolist() == [1, 5, 2, 4, 1, 3]
    assert pd.DatetimeIndex(reviews.dates).day.tolist() == [14, 14, 15, 15, 16, 16]


@pytest.mark.parametrize("name", SIX)
@pytest.mark.parametrize(
    ("limit", "value"), [("FILE_BYTES", 100), ("ROWS", 5), ("COLUMNS", 4), ("CELLS", 29)]
)
def test_each_format_is_under_the_limits(name, limit, value, monkeypatch):
    data = six_reviews(name)
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    with pytest.raises(InputError, match="over the limit"):
        read_table(data)


@pytest.mark.parametrize("name", ["one_file.zip", "old_excel.xls", "made.ods"])
def test_the_unpacked_size_is_under_its_limit(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 200)
    with pytest.raises(InputError, match="unpacked size is over the limit"):
        read_table(six_reviews(name))


@pytest.mark.parametrize(
    "rows",
    [
        ods_row(ods_cell("a", 900), 900_000),
        ods_row(ods_cell("a" * 10_000), 900_000),
        ods_row(ods_cell('a<text:s text:c="2000000000"/>')),
        ods_row(ods_cell("a")) + ods_row("", 900_000) + ods_row(ods_cell(None, 900) + ods_cell(1)),
    ],
    ids=["cells", "texts", "spaces", "far corner"],
)
def test_a_small_ods_file_that_unfolds_too_far_is_refused(rows):
    with pytest.raises(InputError, match="over the limit"):
        read_table(ods(rows))


def test_an_xls_file_whose_sectors_loop_is_refused():
    data = bytearray(six_reviews("old_excel.xls"))
    (table,), added = struct.unpack_from("<i", data, 76), len(data) // 512 - 1
    # Every stream is made a short one, and a new sector of zeros is the table of their chains.
    struct.pack_into("<iii", data, 56, 10**6, added, 1)
    struct.pack_into("<i", data, 512 * (table + 1) + 4 * added, -2)
    (directory,) = struct.unpack_from("<i", data, 48)
    struct.pack_into("<i", data, 512 * (directory + 1) + 120, 64)  # the short streams' total size
    with pytest.raises(InputError, match="damaged.*loop"):
        read_table(bytes(data) + bytes(512))


@pytest.mark.parametrize("name", SIX)
@given(data=st.data())
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_damaged_file_is_read_or_refused_with_a_message(name, data):
    damaged = bytearray(six_reviews(name))
    for at in data.draw(st.lists(st.integers(0, len(damaged) - 1), min_size=1, max_size=3)):
        damaged[at] = data.draw(st.integers(0, 255))
    try:
        assert len(read_table(bytes(damaged)).frame)
    except InputError as error:
        assert str(error).startswith("upload: ")


@pytest.mark.parametrize(
    "files",
    [
        {"export/": "", "export/a.csv": CSV, "__MACOSX/export/._a.csv": "x", "README.txt": "Hello"},
        {"a.csv.gz": gzip.compress(CSV), "logo.png": "x"},
        {"a.ods": ods("".join(ods_row(ods_cell(text)) for text in ["text", *TEXTS]))},
    ],
)
def test_an_archive_gives_its_one_review_file(files):
    assert read_reviews(zipped(files)).texts == TEXTS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"a.csv": CSV, "b.csv": CSV}), "holds 2 review files: 'a.csv', 'b.csv'"),
        (zipped({"logo.png": "x"}), "holds no review file"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "nested archive"),
        (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "a document"),
        (zipped({"a.csv": CSV})[:-30], "damaged or cut short"),
        ((CASES / "old_excel.xls").read_bytes()[:3000], "damaged"),
        (b"<html><table><tr><td>Good</td></tr></table></html>", "saved as HTML"),
        (b'<?xml version="1.0"?>\n<?mso-application a="b"?>\n<Workbook/>', "saved as HTML or XML"),
        (b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        (b"<reviews><review>Good</reviews>", "XML is damaged.*line 1"),
        (b"<level>" * 5000 + b"</level>" * 5000, "limit of 50 levels"),
        (b"[" * 100_000 + b"]" * 100_000, "limit of 50 levels"),
        (b"[" * 5000 + b'"Good"' + b"]" * 5000, "limit of 50 levels"),
        (b'{"a":' * 51 + b"1" + b"}" * 51, "limit of 50 levels"),
        (b'{"text": "a"}\n' + b'{"a":' * 900 + b"1" + b"}" * 900, "limit of 50 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("piece", ["word ", "A whole line.\n"])
@pytest.mark.parametrize("length", [150_000, 2_500_000])
def test_a_review_over_the_limit_names_that_limit(quote, piece, length):
    review = (piece if quote else piece.strip()) * (length // len(piece))
    with pytest.raises(InputError, match="100,000 characters") as refusal:
        read_reviews(f"text,rating\nFine,3\n{quote}{review}{quote},4\n".encode())
    assert "unclosed" not in str(refusal.value)


def test_reviews_keyed_by_app_and_day_have_the_app_as_a_segment():
    reviews = read_reviews(CASES / "keyed_by_app_and_day.json")
    assert reviews.columns.segments[0] == "group"
    assert reviews.table.group.tolist() == ["Notes app"] * 4 + ["Timer app"] * 2


@pytest.mark.parametrize(
    ("document", "column", "keys"),
    [
        ({"Notes": [GOOD], "Timer": [BAD], "Clock": [], "exported": "today"}, "group", None),
        ({"Notes": {"reviews": [GOOD]}, "Timer": {"reviews": [BAD]}}, "group", None),
        ({"apps": {"Notes": {"us": [GOOD]}, "Timer": {"us": [BAD]}}}, "group", None),
        ({"Notes": {"2025-07-14": [GOOD, BAD]}}, "day", ["2025-07-14"] * 2),
        (
            [{"app": "Notes", "by_day": {"2025-07-14": [GOOD]}}]
            + [{"app": "Timer", "by_day": {"2025-07-15": [BAD]}}],
            "parent.app",
            None,
        ),
        ({"reviews": [GOOD, BAD], "featured": [GOOD]}, "rating", [5, 1]),
        ({"a1": GOOD | {"comments": [BAD]}, "a2": BAD | {"comments": [GOOD]}}, "key", ["a1", "a2"]),
        ([[GOOD], [BAD]], "rating", [5, 1]),
        (TEXTS, "text", TEXTS),
        (json.loads('{"a":' * 20 + json.dumps([GOOD, BAD]) + "}" * 20), "rating", [5, 1]),
    ],
)
def test_json_gives_every_review_once_however_it_is_grouped(document, column, keys):
    frame = read_table(json.dumps(document).encode()).frame
    assert frame.text.tolist() == TEXTS
    assert frame[column].tolist() == (keys or ["Notes", "Timer"])


@pytest.mark.parametrize(
    "entry",
    [
        '<entry><author><name>Ann</name></author><content type="text">{text}</content>'
        '<link href="https://example.com"/><rating>{rating}</rating>'
        '<content type="html">&lt;p&gt;{text}&lt;/p&gt;</content></entry>',
        '<review rating="{rating}">{text}</review>',
        '<row text="{text}" rating="{rating}"/>',
        "<item><description><![CDATA[{text}]]></description><rating>{rating}</rating></item>",
    ],
)
def test_xml_gives_its_repeated_elements(entry):
    entries = "".join(entry.format(**review) for review in (GOOD, BAD))
    reviews = read_reviews(f"<feed>\n<title>Our reviews</title>{entries}</feed>".encode())
    assert (reviews.texts, reviews.overall.values.tolist()) == (TEXTS, [5, 1])


def test_reviews_that_open_with_tags_are_not_xml():
    lines = ["<p><b>Great</b> stay</p>", "<p>A dirty room</p>"]
    assert read_reviews("\n".join(lines).encode()).texts == lines


RUSSIAN = "text\nНомер был чистый.\nЗавтрак нам совсем не понравился.\nОчень шумно.\n"


@given(at=st.integers(5, len(RUSSIAN.encode()) - 2), byte=st.sampled_from([b"", b"\xff", b"\xd0"]))
@settings(derandomize=True, deadline=None)
def test_utf8_with_one_broken_byte_is_still_utf8(at, byte):
    data = RUSSIAN.encode()
    table = read_table(data[:at] + byte + data[at + 1 :])
    assert table.encoding == "utf-8"
    assert len(set(" ".join(table.frame.text).split()) & set(RUSSIAN.split())) >= 8


def test_a_surveys_choice_is_a_segment_and_its_comments_are_the_text():
    columns = read_reviews(CASES / "forms_choice_as_text.xlsx").columns
    assert columns.text == ("Would you like to leave any comments or suggestions?",)
    assert columns.segments == ("Which of the following areas need improvement?",)


@pytest.mark.parametrize("between", ["", ";The price of the monthly plan"])
def test_a_choice_is_known_by_its_repeats_whatever_the_question(between):
    options = ["The time that it took to arrive", "The way that it was packed"]
    answers = [f"It came {days} days late and nobody told us." for days in range(2, 10)]
    choices = [options[row % 2] + between * (row > 3) for row in range(8)]
    table = pd.DataFrame({"What mattered most to you?": choices, "What happened?": answers})
    columns = read_reviews(table).columns
    assert (columns.text, columns.segments) == (("What happened?",), (table.columns[0],))
