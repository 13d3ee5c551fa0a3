"""Small files, each after a real export that was once misread."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dmsc_core.intake import for_dashboard, read_reviews

CASES = Path(__file__).with_name("cases")


def read(name):
    return read_reviews(CASES / name)


@pytest.mark.parametrize(
    ("name", "text", "overall", "scale", "empty"),
    [
        ("short_rows.csv", ["comment"], [5, 4, 3, 2, np.nan], "1-5", 1),
        ("wrapped_pretty.json", ["text"], [5, 3, 1], "1-5", 0),
        ("wrapped_one_line.json", ["text"], [5, 3, 1], "1-5", 0),
        ("nested_text.json", ["review_text.en"], [5, 4, 3, 2, 1], "1-5", 2),
        ("apify.json", ["text"], [5, 4, 3, 2, 1, 5], "1-5", 2),
        ("percent_columns.csv", ["Review Comment"], [5, 4, 3, 2, 1, 5], "1-5", 0),
        ("joined_twice.csv", ["review_text_liked", "review_text_disliked"], [9, 8, 7], "1-10", 0),
        ("recommended.csv", ["ReviewText"], [1, 0, 1, 0], "0-1", 0),
        ("likert.csv", ["Any comments?"], [5, 2, 4, 1, 3, 2], "1-5", 0),
        ("na_text.csv", ["comment"], [5, 4, 2, 3, 5, 4, 1, 3], "1-5", 4),
    ],
)
def test_text_and_rating(name, text, overall, scale, empty):
    reviews = read(name)
    assert (list(reviews.columns.text), reviews.columns.aspects) == (text, ())
    np.testing.assert_array_equal(reviews.overall.values, overall)
    assert (str(reviews.overall.scale), (reviews.status == "empty").sum()) == (scale, empty)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("short_rows.csv", "1 row has too few cells (first: Row 6, 'Birch Bank')"),
        ("ten_point_ends_at_7.csv", "1-7 is a guess"),
        ("relative_dates.csv", "'6 days ago', which gives no date"),
    ],
)
def test_warnings(name, warning):
    assert warning in read(name).warnings[0]


def test_a_placeholder_keeps_its_cell():
    assert read("na_text.csv").table.comment[[1, 3, 4, 7]].tolist() == ["NA", "N/A", "null", "#N/A"]


def test_prose_under_a_ratings_name():
    assert read("overall_prose.csv").columns.text == ("Overall", "Pros", "Cons")


def test_a_surveys_matrix():
    reviews = read("surveymonkey_matrix.csv")
    assert reviews.columns.aspects == ("Room", "Staff", "Breakfast")
    assert reviews.columns.text == ("What did you like most?", "What could we do better?")
    assert reviews.nps.values.tolist() == [10, 0, 7, 3, 9, 6]


def test_inspect_on_a_narrow_console_and_without_torch():
    code = "import sys, atexit; atexit.register(lambda: print('torch' in sys.modules)); "
    code += "from dmsc_core.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "inspect", CASES / "emoji_header.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert b"aspects: Q1 \\U0001f600" in done.stdout
    assert done.stdout.split()[-1] == b"False"


def test_no_message_names_a_flag_in_the_dashboard():
    package = Path(sys.modules[read_reviews.__module__].__file__).parent
    for source in set(package.glob("*.py")) - {package / "controls.py"}:
        for node in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not re.search("--[a-z]", for_dashboard(node.value)), source
    said = for_dashboard("If the scale is another, use --scale my score=LOW-HIGH.")
    assert said == "If the scale is another, use “Rating scales”."
