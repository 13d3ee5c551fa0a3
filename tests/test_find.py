"""`dmsc find`, with the shipped model."""

import pandas as pd
import pytest

import dmsc_core

TEXTS = ["I love the screen. The delivery was two weeks late.", "", "Lovely colours.", "Awful."]
LATE, SOUP = "my order was delivered late", "The soup tastes of soap"


def test_each_review_has_its_best_passage_for_each_statement(dmsc):
    pd.DataFrame({"review": TEXTS, "stars": [2, 3, 5, 1]}).to_csv("in.csv", index=False)
    printed = dmsc("find", "in.csv", "--says", LATE, "--says", SOUP, "-o", "out.csv")
    table = pd.read_csv("out.csv")
    assert list(table) == ["statement", "row", "start", "end", "chance"]
    assert table.groupby("statement").row.agg(sorted).tolist() == [[0, 2, 3]] * 2
    (said,) = table[table.chance >= 0.5].itertuples()
    assert (said.statement, TEXTS[said.row][said.start : said.end]) == (LATE, TEXTS[0][19:])
    assert f"{SOUP}: none of 3 reviews" in printed.out + printed.err
    pd.testing.assert_frame_equal(dmsc_core.find("in.csv", [LATE, SOUP]), table, check_dtype=False)


@pytest.mark.parametrize(("says", "message"), [([], "Give a statement"), ("", "no words")])
def test_nothing_to_find_is_refused(says, message):
    with pytest.raises(dmsc_core.DmscError, match=message):
        dmsc_core.find(TEXTS[:1], says)
