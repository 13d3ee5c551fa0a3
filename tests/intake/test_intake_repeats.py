"""Each review counts once, and each of several files is read on its own terms."""

from pathlib import Path

import numpy as np
import pytest

from dmsc_core.intake import ReadOptions, combine, read_files, read_reviews, read_table
from dmsc_core.schema import Scale

CASES = Path(__file__).with_name("cases")
LEAKS = "It leaks from the spout whenever I pour."


def repeats(*lines):
    return read_reviews("\n".join(lines).encode()).repeat.nonzero()[0].tolist()


def together(*names, answers=None):
    return read_files(combine([read_table(CASES / name) for name in names]), answers=answers)


def test_a_zero_is_a_rating_out_of_ten():
    assert read_reviews(CASES / "zero_to_ten.csv").overall.values.mean() == 4.9
    reviews = read_reviews(CASES / "nps_score_one_zero.csv")
    assert (
        reviews.nps.values.tolist() == reviews.overall.values.tolist() == [10, 0, 8, 9, 6, 7, 2, 9]
    )
    assert "net promoter score" in reviews.assumptions[0]


def test_stars_in_indonesian():
    reviews = read_reviews(CASES / "stars_indonesian.csv")
    assert reviews.overall.values.tolist() == [5, 2, 4, 1, 3, 5]
    assert (reviews.columns.text, reviews.columns.segments) == (("review_text",), ())


@pytest.mark.parametrize("options", [ReadOptions(), ReadOptions(id="", segments=())])
def test_pages_that_were_scraped_twice(options):
    reviews = read_reviews(CASES / "repeated_pages.csv", options=options)
    assert (len(reviews), reviews.count, len(set(reviews.ids))) == (8, 6, 8)
    assert reviews.read_in(["en"]).status[5:].tolist() == ["ok", "repeat", "repeat"]
    assert reviews.assumptions == ("2 rows repeat another review. Each review counts once.",)
    assert (reviews.columns.id, reviews.columns.segments) == (
        None if options.id == "" else "reviewId",
        (),
    )


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (["text,date", "Great,2025-01-20", "Great,2025-01-20"], []),
        (["text,date", "Great,2025-01-20 10:15:07", "Great,2025-01-20 10:15:07"], [1]),
        (["text,date", "Great,2025-01-20 10:15:07", "Great,2025-01-20 10:15:09"], []),
        (["text,author,date", "Great,Ann,2025-01-20 10:15", "Great,Bo,2025-01-20 10:15"], []),
        (["text,author,date", "Great,Ann,2025-01-20", "Great,Ann,2025-01-20"], [1]),
        (["text,author,date", *["Great,A Google user,2025-01-20"] * 2], []),
        (["text,date,likes", f"{LEAKS},2025-01-20,3", f"{LEAKS},2025-01-20,4"], [1]),
        (["text,date", f"{LEAKS},2025-01-20", f"{LEAKS},2025-01-21"], []),
        (["text", LEAKS, LEAKS], []),
        (["id,text,date", "a7,Great,2025-01-20", "b9,Great,2025-01-20"], []),
        (["id,text", "a7,Great", "b9,Poor", "a7,Great"], [2]),
        (["id,text,date", "a7,It broke,2025-02-20", "b9,Ok,2025-01-20", "a7,Fine,2025-01-20"], [2]),
        (["id,text", "1,Great", "2,Poor", "3,Fine", "4,Good", "1,Too loud"], []),
        (["id,text,start,end", *[f"s1,{LEAKS},{a},{b}" for a, b in ((3, 8), (18, 23))]], []),
    ],
)
def test_which_rows_are_the_same_review(lines, rows):
    assert repeats(*lines) == rows


def test_a_products_id_joins_no_reviews():
    lines = [f"p{n % 3}x,Review number {n} was good" for n in range(12)]
    assert repeats("id,text", *lines) == []


@pytest.mark.parametrize("order", [1, -1])
def test_of_overlapping_files_the_later_version_counts(order):
    reviews, questions = together(*["may.csv", "june_edited.csv"][::order])
    counted = np.array(reviews.texts)[~reviews.repeat]
    assert (len(counted), len(set(counted)), questions) == (11, 11, [])
    assert sum(text.endswith("still going strong.") for text in counted) == 1


def test_files_chosen_together_keep_their_own_date_order_and_scale():
    reviews, _ = together("may.csv", "june_month_first.csv")
    assert [str(day)[:10] for day in reviews.dates[[0, 10]]] == ["2025-05-13", "2025-06-13"]
    assert str(together("june_early.csv", "may.csv")[0].dates[0])[:10] == "2025-06-01"
    reviews, _ = together("may.csv", "june_out_of_ten.csv")
    assert reviews.overall.values[9:].tolist() == [5, 2, 5, 1.5, 4]


def test_a_second_file_that_fits_two_scales_raises_a_question():
    (question,) = together("june_out_of_ten.csv", "may.csv")[1]
    assert (question.file, list(question.choices)) == (1, [Scale(1, 10), Scale(1, 5)])
    answers = {(1, "rating"): Scale(1, 5)}
    reviews, questions = together("june_out_of_ten.csv", "may.csv", answers=answers)
    assert (reviews.overall.values[:6].tolist(), questions) == ([4, 10, 3, 8, 10, 4], [])
