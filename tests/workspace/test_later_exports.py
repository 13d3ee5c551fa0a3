"""A later export is read on its own terms, and changes nothing in how the others were read."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, combine, read_files, read_reviews, read_table
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect, Scale
from dmsc_core.workspace import additions, datasets, labels

CASES = Path(__file__).parents[1] / "intake" / "cases"
HEADER = "date,rating,review"
WOBBLES, LID = "The base wobbles on a flat worktop.", "The lid came loose after two weeks of use."


def table(source):
    """A case by its name, or a file by its lines."""
    if isinstance(source, str):
        return read_table(CASES / source)
    return read_table("\n".join(source).encode(), name="later.csv")


class Growing:
    def __init__(self, workspace, source="may.csv", **options):
        self.workspace = workspace
        self.first = read_files(table(source), ReadOptions(**options))[0]
        self.id = datasets.add(workspace, "kettle", self.first).id

    def add(self, source, **options):
        return additions.add(self.workspace, self.id, table(source), ReadOptions(**options)).counts

    @property
    def dataset(self):
        return datasets.get(self.workspace, self.id)

    @property
    def reviews(self):
        return datasets.load_reviews(self.workspace, self.dataset)

    @property
    def days(self):
        return self.reviews.dates.astype("datetime64[D]").astype(str).tolist()

    @property
    def ratings(self):
        return self.reviews.overall.values.tolist()


@pytest.fixture
def may(workspace):
    return Growing(workspace)


@pytest.mark.parametrize(
    ("source", "day"),
    [
        ("june_early.csv", "2025-06-01"),
        ("june_month_first.csv", "2025-06-13"),
        ([HEADER, f",2,{WOBBLES}"], "NaT"),
        ([HEADER, f"6 days ago,2,{WOBBLES}"], "NaT"),
        (["rating,review", f"2,{WOBBLES}"], "NaT"),
    ],
)
def test_dates(may, source, day):
    before = may.days
    may.add(source)
    assert may.days[:11] == [*before, day]


def test_an_undated_review_gets_its_date_later_and_never_loses_it(may):
    undated = [HEADER, f"6 days ago,2,{WOBBLES}"]
    may.add(undated)
    assert may.add("june_month_first.csv") == (3, 1, 0)
    assert may.add(undated) == (0, 1, 0)
    assert may.days[10] == "2025-06-13"


def test_shared_reviews_show_the_order_of_an_ambiguous_file(may):
    may.add("june_early.csv")
    assert may.add([HEADER, f"06/01/2025,2,{WOBBLES}", "06/05/2025,5,Very good"]) == (1, 1, 0)
    assert may.days[-1] == "2025-06-05"
    assert "In june_early.csv, 'date' is taken to have the day first." in may.reviews.assumptions


def test_a_week_that_would_be_scattered_over_the_year_is_asked_about(may):
    with pytest.raises(InputError, match="--day-first or --month-first"):
        may.add([HEADER, *(f"06/0{day}/2025,4,Good on day {day}" for day in (1, 2, 3))])


def test_ratings_out_of_ten_are_converted_and_it_is_said(may):
    before = may.ratings
    may.add("june_out_of_ten.csv")
    assert may.ratings == [*before, 2, 5, 1.5, 4]
    assert may.reviews.table.rating[10:].tolist() == ["4", "10", "3", "8"]
    assert may.reviews.assumptions == (
        "In june_out_of_ten.csv, the ratings in 'rating' are on 1-10, and were converted to 1-5.",
    )
    assert may.add("june_out_of_ten.csv") == (0, 4, 0)


@pytest.mark.parametrize(
    ("first", "later", "ratings"),
    [
        ("2|5", "5|10", [2, 5, 2.5, 5]),
        ("2|5", "0.8|0.25", [2, 5, 4, 1.25]),
        ("2|5", "Yes|No", [2, 5, 5, 1]),
        ("2|9", "0|8", [2, 9, 0, 8]),
        ("2|9", "3/5|5/5", [2, 9, 6, 10]),
        ("20|50", "10|20", [2, 5, 1, 2]),
        ("0|4|5", "0|3", [np.nan, 4, 5, np.nan, 3]),
        ("Excellent|Very good|Poor", "Very good|Poor", [5, 4, 2, 4, 2]),
        ("Very good|Good|Poor", "Excellent|Poor", [5, 4, 2, 5, 2]),
    ],
)
def test_each_file_keeps_its_way_of_rating(workspace, first, later, ratings):
    def lines(cells, word):
        return ["rating,review", *(f"{c},{word} stay {n}" for n, c in enumerate(cells.split("|")))]

    grown = Growing(workspace, lines(first, "Good"))
    grown.add(lines(later, "Later"))
    np.testing.assert_array_equal(grown.ratings, ratings)


def test_zeros_stay_ratings_in_every_file_after_the_first_that_has_one(workspace):
    grown = Growing(workspace, "june_out_of_ten.csv")
    for n in range(2):
        grown.add(["rating,review", f"0,Bad stay {n}", f"9,Good stay {n}"])
    assert (grown.ratings[4:], grown.reviews.overall.scale) == ([0, 9, 0, 9], Scale(0, 10))


@pytest.mark.parametrize(
    ("first", "later", "flags", "last"),
    [
        ("june_out_of_ten.csv", "14/07/2025,4", ["--scale", "rating=1-5"], ("2025-07-14", 8)),
        ("may.csv", "14/07/2025,6", ["--scale", "rating=1-10"], ("2025-07-14", 3)),
        ("may.csv", "14/07/2025,0", ["--scale", "rating=0-5"], ("2025-07-14", 0)),
        ([HEADER, f"2025-05-13,2,{LID}"], "06/07/2025,4", ["--month-first"], ("2025-06-07", 4)),
    ],
)
def test_the_command_names_the_flag_that_it_needs(
    workspace, dmsc, monkeypatch, first, later, flags, last
):
    monkeypatch.setattr("dmsc_core.workspace.requests.due", lambda *_: [])
    grown = Growing(workspace, first)
    Path("later.csv").write_text(f"{HEADER}\n{later},It hums a little.\n")
    assert " ".join(flags) in " ".join(
        dmsc("add", "later.csv", "--to", "kettle", code=2).err.split()
    )
    assert grown.dataset.edition == ""
    assert dmsc("add", "later.csv", "--to", "kettle", *flags).out.startswith("1 new")
    assert (grown.days[-1], grown.ratings[-1]) == last


def test_an_edited_review_counts_once_without_ids(may):
    assert may.add("june_edited.csv") == (1, 1, 1)
    assert may.add("may.csv") == (0, 10, 0)
    assert may.reviews.texts[0].endswith("still going strong.")


@pytest.mark.parametrize(
    ("row", "counts"),
    [
        (f"14/05/2025,1,{LID}", (0, 0, 1)),
        (f"14/05/2025,1,Edit: avoid it. {LID}", (0, 0, 1)),
        (f"14/05/2025,2,{LID.replace('loose', 'looose')}", (0, 0, 1)),
        ("14/05/2025,2,The lid came loose on the very first day.", (1, 0, 0)),
        (f"24/06/2025,2,{LID}", (1, 0, 0)),
    ],
)
def test_what_is_an_edit(may, row, counts):
    assert may.add([HEADER, row]) == counts


@pytest.mark.parametrize("said", ["1,Great", "1,It broke after all"])
def test_the_same_author_at_the_same_time_is_the_same_review(workspace, said):
    header, time = "author,at,rating,review", "2025-05-13 10:15:07"
    grown = Growing(workspace, [header, f"Ann,{time},5,Great", f"Bo,{time},4,Fine"])
    assert grown.add([header, f"Ann,{time},{said}", f"Cy,{time},5,Great"]) == (1, 0, 1)
    assert grown.ratings == [1, 4, 5]


@pytest.mark.parametrize("spelling", ["R{:04}", "{}"])
def test_ids_chosen_by_hand_hold_when_a_review_is_rewritten(workspace, spelling):
    texts = read_reviews(CASES / "may.csv").texts

    def lines(texts):
        return ["ref,review", *(f'{spelling.format(n)},"{t}"' for n, t in enumerate(texts, 1))]

    grown = Growing(workspace, lines(texts), id="ref")
    assert grown.add(lines([texts[0], "Sent it back.", *texts[2:], WOBBLES])) == (1, 9, 1)
    assert grown.reviews.ids == [spelling.format(n) for n in range(1, 12)]


def test_overlapping_files_added_at_once(may):
    both = combine([table("june_month_first.csv"), table("june_out_of_ten.csv")])
    assert additions.add(may.workspace, may.id, both).counts == (4, 0, 0)
    assert sorted(may.days[10:]) == [f"2025-06-{day}" for day in range(13, 17)]


def test_how_files_chosen_together_were_read_is_stored(workspace):
    reviews = read_files(combine([table("may.csv"), table("june_out_of_ten.csv")]))[0]
    dataset = datasets.add(workspace, "both", reviews)
    for folder in datasets.folder(workspace, dataset.id).glob("*/"):
        shutil.rmtree(folder)
    again = datasets.load_reviews(workspace, dataset)
    assert again.overall.values.tolist() == reviews.overall.values.tolist()
    assert again.table.equals(reviews.table)


def test_repeats_stay_repeats_as_a_dataset_grows(workspace):
    grown = Growing(workspace, "repeated_pages.csv")
    later = [
        "reviewId,content,score,at",
        "g900,Fixed now.,4,2025-07-20",
        *["g906,Good,5,2025-07-21"] * 2,
    ]
    assert grown.add(later) == (1, 0, 1)
    assert (grown.reviews.count, grown.reviews.repeat.nonzero()[0].tolist()) == (7, [6, 7])


def test_a_label_returns_to_a_review_that_was_undone_and_then_edited(may):
    base = Aspect("base")
    may.add("june_early.csv")
    labels.save(may.workspace, may.id, [Label(10, base, 2)])
    additions.undo(may.workspace, may.id, additions.latest(may.workspace, may.dataset))
    may.add([HEADER, "20/06/2025,5,Very good", f"01/06/2025,1,{WOBBLES} Update: it fell over."])
    assert labels.load(may.workspace, may.dataset, [base]).done.nonzero()[0].tolist() == [11]
    assert additions.edited_since_labelled(may.workspace, may.dataset) == {11: WOBBLES}


@pytest.mark.parametrize(
    "header",
    [
        "Rating (1-10)",
        "rating/10",
        "score_out_of_10",
        "ratingOutOf10",
        "rating_1_10",
        "Note sur 10",
    ],
)
def test_low_ratings_are_out_of_ten_if_the_columns_name_says_so(may, header):
    may.add([f"date,{header},review", f"14/06/2025,4,{WOBBLES}", f"15/06/2025,5,{LID}"])
    assert may.ratings[10:] == [2, 2.5]
    assert "are on 1-10, and were converted to 1-5" in may.reviews.assumptions[0]


def test_low_ratings_are_out_of_ten_if_their_cells_say_so_and_one_such_cell_is_asked_about(may):
    rows = [f"14/06/2025,4/10,{WOBBLES}", f"15/06/2025,5,{LID}", "16/06/2025,3,Poor"]
    with pytest.raises(InputError, match="--scale rating=1-10 or --scale rating=1-5"):
        may.add([HEADER, *rows])
    may.add([HEADER, rows[0], f"15/06/2025,5/10,{LID}"])
    assert may.ratings[10:] == [2, 2.5]
