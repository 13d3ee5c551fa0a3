import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, Table, spelled_out, to_reviews
from dmsc_core.intake.ids import numbers_rows
from dmsc_core.workspace.merging import merge

ROLES = {"text": ("review",), "overall": "stars", "date": "date", "segments": ("shop",)}


def export(numbers):
    """Every fourth review is only "Great"."""
    rows = [
        {
            "review_id": f"id-{n * 7919:x}",
            "author": f"Person {n}",
            "date": str(np.datetime64("2025-01-13") + n),
            "shop": ("North", "South")[n % 2],
            "stars": str(1 + n % 5),
            "likes": str(n % 3),
            "review": f"Order {n} " + " ".join(f"word{n}x{k}" for k in range(9))
            if n % 4
            else "Great",
        }
        for n in numbers
    ]
    return pd.DataFrame(rows, dtype="str")


def merged(old, new, **chosen):
    roles = {role: name for role, name in ROLES.items() if set(np.ravel(name)) <= set(old)}
    saved = to_reviews(old, ReadOptions(**roles), known=np.full(len(old), "en"))
    return merge(saved, spelled_out(saved), Table(new, "later", "csv"), ReadOptions(**chosen))


@pytest.mark.parametrize("seed", range(12))
def test_reviews_are_recognised_in_any_order_and_layout(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.permutation(np.arange(rng.integers(0, 30), 70))
    old, new = export(range(50)), export(numbers)
    kind = seed % 4
    if kind == 1:
        old, new = (table.drop(columns="review_id") for table in (old, new))
    elif kind == 2:
        old, new = (table.assign(review_id=(table.index + 1).astype("str")) for table in (old, new))
    elif kind == 3:
        new["review_id"] += "-again"
    new["likes"] = rng.integers(9, size=len(new))
    new["review"] = new.review.str.replace(" ", "\r\n", n=1) + " "
    new["date"] = pd.to_datetime(new.date).dt.strftime("%d %B %Y")
    new["reply"] = "Thank you"
    renamed = {
        "review": "Content",
        "stars": "Score",
        "author": "by",
        "shop": "Branch",
        "date": "At",
    }
    new = new.rename(columns={a: b for a, b in renamed.items() if rng.random() < 0.6})
    found = merged(old, new[rng.permutation(new.columns)])
    assert found.rows.tolist() == [n if n < 50 else -1 for n in numbers]
    assert not found.edited.any()
    assert list(found.table) == [*old, "reply"]
    assert found.table.review[:50].tolist() == old.review.tolist()
    assert found.table.author[50:].tolist() == [f"Person {n}" for n in numbers if n >= 50]
    assert not merged(found.table, new).changes


def test_the_same_short_text_is_new_from_another_day_or_author():
    for dropped in (["review_id", "author"], ["review_id", "date", "stars", "shop"]):
        old, new = (export(n).drop(columns=dropped) for n in (range(20), range(20, 40)))
        assert merged(old, new).counts == (20, 0, 0)


def test_repeats_that_nothing_tells_apart_are_counted():
    old, new = (pd.DataFrame({"review": ["Great"] * n + ["Poor"]}) for n in (2, 3))
    assert merged(old, new).rows.tolist() == [0, 1, -1, 2]


def test_an_id_finds_a_review_whose_text_or_rating_was_edited():
    old, new = export(range(10)), export([2, 1, 11])
    new.loc[0, "review"] += " Update: it broke."
    new.loc[1, "stars"] = "5"
    found = merged(old, new)
    assert (found.rows.tolist(), found.counts) == ([2, 1, -1], (1, 0, 2))
    assert (found.table.review[2], found.table.stars[1]) == (new.review[0], "5")


@pytest.mark.parametrize("spelling", ["{}", "row-{}"])
def test_ids_that_number_each_export_s_rows_join_no_reviews(spelling):
    def numbered(numbers):
        table = export(numbers)
        return table.assign(review_id=[spelling.format(row + 1) for row in table.index])

    assert merged(numbered(range(20)), numbered(range(20, 40))).counts == (20, 0, 0)
    shifted = merged(numbered(range(20)), numbered([*range(17), 18, 19, 21]))
    assert shifted.rows.tolist() == [*range(17), 18, 19, -1]
    assert merged(numbered(range(20)), numbered([*range(19), 20])).counts == (1, 19, 0)


@pytest.mark.parametrize(
    ("cells", "counts"),
    [([2, 0, 1], True), ([1, 2, 4], True), ([501, 502, 503], False), (["a", "b"], False)],
)
def test_what_numbers_rows(cells, counts):
    assert numbers_rows(pd.Series(cells)) == counts


def test_an_id_that_became_a_float_is_the_same_id():
    old = pd.DataFrame({"id": ["1040", "1057"], "review": ["Great", "Poor"]})
    assert merged(old, old.assign(id=old.id + ".0")).counts == (0, 2, 0)


def test_a_file_without_the_titles_still_matches_and_keeps_them():
    old = export(range(10)).assign(title="A title")
    saved = to_reviews(old, ReadOptions(text=("title", "review")))
    found = merge(
        saved, spelled_out(saved), Table(export(range(5, 12)), "later", "csv"), ReadOptions()
    )
    assert found.counts == (2, 5, 0)
    assert found.table.title.tolist() == ["A title"] * 10 + [""] * 2
    assert "This file has no 'title', so its new reviews are blank there." in found.notes


def test_a_file_with_no_reviews_is_refused_and_its_text_can_be_named():
    new = pd.DataFrame({"a": ["1", "2"], "b": ["3", "4"]})
    with pytest.raises(InputError, match="reviews are in 'review'.*it has 'a', 'b'"):
        merged(export(range(5)), new)
    assert merged(export(range(5)), new, text=("b",)).table.review[5:].tolist() == ["3", "4"]
