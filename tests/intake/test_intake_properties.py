"""Seeded properties: what is written is read back, and nothing else escapes but our error."""

import csv
import gzip
import io
import json
from contextlib import suppress

import pandas as pd
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dmsc_core.errors import InputError
from dmsc_core.intake import read_reviews, read_table, read_terms

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)

HEADER = ["id", "review", "rating", "hotel"]
cells = st.text(alphabet="ab Z09,;|\t\n\"'\\=é€’", max_size=20)
tables = st.lists(
    st.tuples(st.sampled_from(["007", "1", "a-1"]), cells, st.sampled_from("12345"), cells).map(
        list
    ),
    min_size=1,
    max_size=6,
)


def as_csv(rows, delimiter=",", newline="\r\n", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=newline, quoting=quoting)
    writer.writerows([HEADER, *rows])
    return out.getvalue()


def as_jsonl(rows):
    return "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows).encode()


def as_parquet(rows):
    return pd.DataFrame(rows, columns=HEADER).to_parquet()


def as_xlsx(rows):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *rows]):
            sheet.write_row(number, 0, row)
    return out.getvalue()


def assert_reads_back(data, rows):
    frame = read_table(data).frame
    assert list(frame) == HEADER
    assert frame.to_numpy().tolist() == rows


def read_or_refuse(data):
    for read in (read_reviews, read_terms):
        with suppress(InputError):
            read(data)


@seeded
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    st.sampled_from(["", "sep={}\n", "Our reviews\n\n"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_delimited_text_reads_back(rows, delimiter, newline, quoting, encoding, preamble, pack):
    text = preamble.format(delimiter) + as_csv(rows, delimiter, newline, quoting)
    assert_reads_back(pack(text.encode(encoding)), rows)


@seeded
@given(tables, st.sampled_from([as_jsonl, as_parquet, as_xlsx]))
def test_other_formats_read_back(rows, write):
    assert_reads_back(write(rows), rows)


@seeded
@given(
    st.sampled_from([b"", b"\xff\xfe", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b'{"', b"<sentences>"]),
    st.binary(max_size=200),
)
def test_arbitrary_bytes(start, rest):
    read_or_refuse(start + rest)


@seeded
@given(
    st.lists(
        st.sampled_from(
            [*',,;\t"\n\n\n\r 05²', "text", "rating", "date", "id", "4/5", "1/2/24", "a b", "$T$"]
        )
        | st.text(max_size=3),
        max_size=30,
    )
)
def test_arbitrary_text(pieces):
    read_or_refuse("".join(pieces).encode())


@seeded
@given(
    st.sampled_from([lambda rows: as_csv(rows).encode(), as_jsonl, as_parquet, as_xlsx]),
    st.floats(0, 1, exclude_max=True),
    st.binary(min_size=1, max_size=4),
)
def test_damaged_files(write, place, damage):
    data = write([["1", "A good stay", "4", "Royal"], ["2", "A bad stay", "1", "Seaview"]])
    start = int(place * len(data))
    read_or_refuse(data[:start] + damage + data[start + len(damage) :])
