"""Ratings and dates."""

import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import (
    ReadOptions,
    segment_order,
    spelled_out,
    to_reviews,
)
from dmsc_core.intake.dates import is_ambiguous
from dmsc_core.schema import Scale

NAN = np.nan


def read(name, cells, **options):
    frame = pd.DataFrame({"text": [f"Review {n} was good" for n in range(len(cells))], name: cells})
    return to_reviews(frame, ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "values", "scale"),
    [
        (["4", "4.0", "4,5", " 3 ", "４．５", "4.5E+00"], [4, 4, 4.5, 3, 4.5, 4.5], "1-5"),
        (["4/5", "4.0 out of 5 stars", "Overall5", "1 star"], [4, 4, 5, 1], "1-5"),
        (["★★★★☆", "★★★½☆", "⭐⭐", "Five Stars", "2 - Poor"], [4, 3.5, 2, 5, 2], "1-5"),
        (["40", "50", "35", "10"], [4, 5, 3.5, 1], "1-5"),
        (["3", "4", "5"], [3, 4, 5], "1-5"),
        (["1", "2", "1"], [1, 2, 1], "1-5"),
        (["0.5", "4.5"], [1, 4.5], "1-5"),
        (["8.7", "10", "3"], [8.7, 10, 3], "1-10"),
        (["3/10", "4/10"], [3, 4], "1-10"),
        (["4/5", "2/5", "8/10"], [4, 2, 4], "1-5"),
        (["17", "9", "20"], [17, 9, 20], "1-20"),
        (["87", "40", "100"], [87, 40, 100], "1-100"),
        (["80%", "20%"], [80, 20], "1-100"),
        (["", "NA", "-1", "0", "4", "2"], [NAN, NAN, NAN, NAN, 4, 2], "1-5"),
        (["4", "2", "99", "5", "3"], [4, 2, NAN, 5, 3], "1-5"),
        (["0", "10", "7"], [0, 10, 7], "0-10"),
        (["0/10", "3/10"], [0, 3], "0-10"),
        (["0%", "20%"], [0, 20], "0-100"),
        (["0.8", "1", "0.35"], [80, 100, 35], "1-100"),
        ([0.8, 0.0, 0.6], [80, 0, 60], "0-100"),
        (["5 bintang", "1 bintang"], [5, 1], "1-5"),
        (["星5つ", "星2つ"], [5, 2], "1-5"),
        (["4 tähteä", "1 tähti"], [4, 1], "1-5"),
        (["Diberi rating 8 dari 10", "Diberi rating 3 dari 10"], [8, 3], "1-10"),
        (["0", "1", "1"], [0, 1, 1], "0-1"),
        ([4.5, None, 2.0], [4.5, NAN, 2], "1-5"),
    ],
)
def test_ratings(cells, values, scale):
    reviews = read("rating", cells)
    for found in (reviews, to_reviews(reviews.table, spelled_out(reviews))):
        np.testing.assert_array_equal(found.overall.values, values)
        assert str(found.overall.scale) == scale


def test_a_number_with_a_word_is_a_rating_unless_it_counts_something():
    assert read("penilaian", ["5 sao", "2 sao", "4 sao"]).overall.values.tolist() == [5, 2, 4]
    for cells in (["5 nights", "2 nights", "1 night"], ["Tier 5", "Tier 2"], ["5 hari lalu"] * 2):
        assert read("other", cells).overall is None


def test_a_models_scores_are_no_percentages():
    assert read("sentiment_score", ["0.8", "0.25", "0.6"]).overall is None
    assert read("score", ["0.8123", "0.2519", "0.6"]).overall is None


def test_what_a_zero_was_taken_for_travels_with_the_ratings():
    cells = ["0", "4", "5", "0"]
    assert read("rating", cells).assumptions == ("A 0 in 'rating' is taken as not rated.",)
    told = read("rating", cells, scales={"rating": Scale(0, 5)})
    assert told.overall.values.mean() == 2.25
    assert told.assumptions == ("A 0 in 'rating' is taken as the lowest rating.",)


def test_an_aspects_zeros_from_pleased_reviewers_are_skipped_questions():
    reviews = dated(rating=[9, 10, 2, 8], room=[0, 0, 3, 9], staff=[9, 9, 0, 7])
    np.testing.assert_array_equal(reviews.ratings["room"].values, [NAN, NAN, 3, 9])
    assert reviews.ratings["staff"].values.tolist() == [9, 9, 0, 7]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [(pair, [1, 0]) for pair in (["1", "0"], ["2", "1"], ["Yes", "no"], [True, False])],
)
def test_a_named_aspect_may_be_binary(cells, classes):
    ratings = read("spoke_up", cells, aspects=("spoke_up",)).ratings["spoke_up"]
    assert ratings.scale.size == 2
    assert ratings.scale.classes(ratings.values).tolist() == classes


def test_unreadable_ratings_are_counted():
    reviews = read("rating", ["4", "5", "lovely", "3", "2", "#REF!"])
    assert "2 rows (first: data row 3, 'lovely')" in reviews.warnings[0]


def test_a_stray_rating_does_not_stretch_the_scale():
    reviews = read("rating", ["4", "5", "2"] * 10 + ["9"])
    assert reviews.overall.scale == Scale(1, 5)
    assert np.isnan(reviews.overall.values[-1])
    assert "--scale rating=" in reviews.warnings[0]


def test_a_given_scale_wins():
    overall = read("rating", ["0", "4"], scales={"rating": Scale(0, 10)}).overall
    assert (overall.values.tolist(), overall.scale) == ([0, 4], Scale(0, 10))
    with pytest.raises(InputError, match="--scale"):
        read("rating", ["4"], scales={"rating": Scale(5, 5)})


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("31-Jul-18", "2018-07-31"),
        ("19th November 2023", "2023-11-19"),
        ("Stayed in February 2025", "2025-02-01"),
        ("Reviewed in the United States on March 5, 2024", "2024-03-05"),
        ("12 febbraio 2020", "2020-02-12"),
        ("5. Mrz 24", "2024-03-05"),
        ("12 de out. de 2020", "2020-10-12"),
        ("1er août 2023", "2023-08-01"),
        ("Jul-18", "2018-07-01"),
        ("2024年3月5日", "2024-03-05"),
        ("Tue Mar 05 2024 10:00:00 GMT+0100 (CET)", "2024-03-05T10:00"),
        ("2024-03-05T23:30:00-02:00", "2024-03-05T23:30"),
        ("2024-01-01T00:00+01:00", "2024-01-01"),
        ("2024-03-05T10:00:00.123Z", "2024-03-05T10:00"),
        ("Tue Mar 05 10:00:00 +0000 2024", "2024-03-05T10:00"),
        ("3/25/24 1:05 PM", "2024-03-25T13:05"),
        ("25.03.2024", "2024-03-25"),
        ("20240305", "2024-03-05"),
        ("1709632800", "2024-03-05T10:00"),
        ("45356", "2024-03-05"),
        (pd.Timestamp("2024-03-05 11:00+01:00"), "2024-03-05T11:00"),
    ],
)
def test_dates(cell, moment):
    dates = read("date", [cell, None]).dates
    assert dates.dtype == "datetime64[s]"
    assert dates[0] == np.datetime64(moment)
    assert np.isnat(dates[1])


@pytest.mark.parametrize(
    ("other", "day_first", "day"),
    [
        ("25/04/2024", None, "2024-04-03"),
        ("04/25/2024", None, "2024-03-04"),
        ("05/06/2024", True, "2024-04-03"),
        ("05/06/2024", False, "2024-03-04"),
    ],
)
def test_the_column_or_the_user_decides_the_order(other, day_first, day):
    assert read("date", ["03/04/2024", other], day_first=day_first).dates[0] == np.datetime64(day)


def days(reviews):
    return reviews.dates.astype("datetime64[D]").astype(str).tolist()


def test_an_undecidable_order_is_asked():
    reviews = read("date", ["03/04/2024", "05/06/2024"])
    assert reviews.dates is None
    assert "--day-first or --month-first" in reviews.warnings[0]
    assert "so they were not read" in reviews.assumptions[0]


def test_one_odd_date_alone_is_in_doubt():
    reviews = read("date", ["13/02/2024", "03/02/2024", "02/20/2024", "21/02/2024"])
    assert days(reviews) == ["2024-02-13", "2024-02-03", "NaT", "2024-02-21"]
    assert "data row 3, '02/20/2024'" in reviews.warnings[0]


def test_where_both_orders_are_common_only_the_ambiguous_dates_wait_for_an_answer():
    cells = ["25/04/2024", "04/26/2024", "03/04/2024"]
    assert days(read("date", cells)) == ["2024-04-25", "2024-04-26", "NaT"]
    assert days(read("date", cells, day_first=True)) == ["2024-04-25", "2024-04-26", "2024-04-03"]


@pytest.mark.parametrize(
    "cell", ["8 out of 10", "45 days ago", "Jul 18", "2023-24", "0001-01-01", "04/25/2024"]
)
def test_what_is_no_date(cell):
    assert np.isnat(read("date", ["2024-03-05", cell], date="date", day_first=True).dates[1])


def test_unreadable_dates_are_counted():
    reviews = read("date", ["2024-03-05", "2024-02-31", "2024-03-06"])
    assert "data row 2, '2024-02-31'" in reviews.warnings[0]
    assert not is_ambiguous(reviews.table.date)


@pytest.mark.parametrize(
    "cells",
    [
        "Poor|Fair|Good|Very good|Excellent",
        "Terrible|Poor|Average|Very Good|Excellent",
        "Very poor|Poor|OK|Good|Very good",
        "Not at all likely|Not so likely|Somewhat likely|Very likely|Extremely likely",
        "Very bad (1)|Bad (2)|Neutral (3)|Good (4)|Very good (5)",
        "Muy insatisfecho|Insatisfecho|Ni satisfecho ni insatisfecho|Satisfecho|Muy satisfecho",
        "Pas du tout satisfait|Peu satisfait|Neutre|Plutôt satisfait|Très satisfait",
        "Sehr unzufrieden|Unzufrieden|Teils/teils|Zufrieden|Sehr zufrieden",
        "Pessimo|Scarso|Nella media|Molto buono|Eccellente",
        "Péssimo|Ruim|Regular|Bom|Ótimo",
        "Zeer ontevreden|Ontevreden|Neutraal|Tevreden|Zeer tevreden",
        "Bardzo źle|Źle|Średnio|Dobrze|Bardzo dobrze",
        "Velmi nespokojen|Spíše nespokojen|Neutrální|Spíše spokojen|Velmi spokojen",
        "Ужасно|Плохо|Нормально|Хорошо|Отлично",
        "Çok kötü|Kötü|Orta|İyi|Çok iyi",
        "1,0 von 5 Sternen|Noté 2 sur 5|3 из 5|5 yıldız üzerinden 4,0|5 gwiazdek",
        "10 of 50|20 of 50|30 of 50|40 of 50|50 of 50",
        "10|20|30|40|50",
    ],
)
def test_five_steps_read_the_same_again_when_spelled_out(cells):
    reviews = read("rating", cells.split("|"))
    for found in (reviews, to_reviews(reviews.table, spelled_out(reviews))):
        assert (found.overall.values.tolist(), found.overall.scale) == (
            [1, 2, 3, 4, 5],
            Scale(1, 5),
        )


@pytest.mark.parametrize(
    "cells", ["Nicht empfohlen|Empfohlen", "Нет|Да", "Thumbs down|Thumbs up", "Non|Oui", "0|1"]
)
def test_two_way_answers(cells):
    reviews = read("Would you recommend us?", cells.split("|"))
    assert reviews.recommend.values.tolist() == reviews.overall.values.tolist() == [0, 1]


def test_a_name_may_state_the_scale():
    assert read("Rating (0-10)", ["0", "4"]).overall.scale == Scale(0, 10)


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("5 marca 2024 r.", "2024-03-05"),
        ("5. července 2024", "2024-07-05"),
        ("5. června 2024", "2024-06-05"),
        ("5 мая 2024 г.", "2024-05-05"),
        ("5 KASIM 2024", "2024-11-05"),
        ("5 de marzo del 2024", "2024-03-05"),
        ("01/02/70", "1970-02-01"),
        ("1 Feb 68", "2068-02-01"),
    ],
)
def test_more_dates(cell, day):
    assert read("date", [cell], day_first=True).dates[0] == np.datetime64(day)


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (["March 2024", "2024-01"], "month"),
        (["2023", "2024"], "year"),
        (["2024-03-01", "2024-03-02"], "day"),
    ],
)
def test_how_fine_the_dates_are(cells, unit):
    assert read("date", cells, date="date").date_unit == unit


def dated(options=None, **columns):
    days = np.datetime64("2024-01-01") + np.arange(len(next(iter(columns.values()))))
    frame = pd.DataFrame({"text": "It was a stay", "date": days.astype(str), **columns})
    return to_reviews(frame, options or ReadOptions())


def test_a_scale_that_changes_part_way():
    fives, tens = [1, 2, 3, 4, 5] * 12, [8, 2, 10, 4, 6] * 4
    reviews = dated(rating=fives + tens)
    assert reviews.overall.values.tolist() == fives + [4, 1, 5, 2, 3] * 4
    assert "out of 10 from 1 March 2024" in reviews.assumptions[0]
    again = to_reviews(reviews.table, spelled_out(reviews))
    assert again.overall.values.tolist() == reviews.overall.values.tolist()
    assert "until 20 January 2024" in dated(rating=tens + fives).assumptions[0]

    as_stored = dated(ReadOptions(scales={"rating": Scale(1, 5)}), rating=fives + tens)
    np.testing.assert_array_equal(as_stored.overall.values[60:63], [NAN, 2, NAN])
    assert "use --rescale" in as_stored.warnings[-1]
    assert dated(ReadOptions(rescale=False), rating=fives + tens).overall.values[60] == 8


@pytest.mark.parametrize("ratings", [[1, 9, 5, 3, 10] * 16, [1, 2, 3] * 20 + [8, 10] * 10])
def test_ratings_out_of_ten_are_left_alone(ratings):
    reviews = dated(rating=ratings)
    assert (reviews.overall.values.tolist(), reviews.assumptions) == (ratings, ())


def test_a_time_when_nobody_was_asked_to_recommend():
    reviews = dated(rating=[5, 1] * 60, recommended=[0] * 60 + [1, 0] * 30)
    np.testing.assert_array_equal(reviews.recommend.values, [NAN] * 60 + [1, 0] * 30)
    assert "only from 1 March 2024" in reviews.assumptions[0]


@pytest.mark.parametrize(
    "ordered", [["2", "9", "10"], ["1.9.0", "1.10.2", "2.0"], ["Detractor", "Passive", "Promoter"]]
)
def test_segments_in_order(ordered):
    assert segment_order(pd.Series([ordered[1], *reversed(ordered), ""])) == ordered
