import numpy as np
import pandas as pd
import pytest
from makers import cafes, tiny_model

import dmsc_core
from dmsc_core.errors import DmscWarning, InputError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, from_files, rated_texts
from dmsc_core.results.verdicts import Labels
from dmsc_core.runtime.checkpoint import TRAINED_ON, read_manifest
from dmsc_core.runtime.held_out import fingerprints, is_held_out, trained_on
from dmsc_core.runtime.scores import Comparison, Score
from dmsc_core.schema import Aspect

OPTIONS, COFFEE = ReadOptions(text=("review",), aspects=("coffee",)), [Aspect("coffee")]


def read(table):
    return read_reviews(table, options=OPTIONS)


def side(data, *splits):
    return set(data.part(*splits).texts)


def test_the_hash_never_changes_and_ignores_case_and_spacing():
    # SHA-256 of "abc" begins ba 78 16 bf 8f 01 cf ea.
    assert fingerprints(["abc", " ABC\r\n"]).tolist() == [0xEACF018FBF1678BA] * 2


def test_a_review_keeps_its_side_whatever_is_added_reordered_repeated_or_labelled():
    table = cafes(500)
    first = rated_texts(read(table[:300]), COFFEE)
    grown = read(pd.concat([table, table[:100]]).sample(frac=1, random_state=0))
    labels = Labels.none(600, 1)
    labels.given[::2], labels.rating[::2] = True, 3
    for later in (rated_texts(grown, COFFEE), rated_texts(grown, COFFEE, labels=labels)):
        assert side(first, TEST) <= side(later, TEST)
        assert side(first, TRAIN, DEV) <= side(later, TRAIN, DEV)
        assert not side(later, TEST) & side(later, TRAIN, DEV)
    whole = rated_texts(read(table), COFFEE)
    assert 80 < len(side(whole, TEST)) < 120
    assert 30 < len(side(whole, DEV)) < 70


def test_a_held_out_label_is_scored_only_if_it_was_asked_for_at_random():
    reviews, labels = read_reviews(cafes(30)[["review"]]), Labels.none(30, 1)
    apart = is_held_out(reviews.texts)
    (drawn, doubted, *_), (moved, learned, *_) = np.flatnonzero(apart), np.flatnonzero(~apart)
    labels.given[[drawn, doubted, moved, learned]] = True
    labels.rating[[drawn, doubted, moved]] = 5
    data = rated_texts(reviews, COFFEE, labels=labels, audit=np.isin(range(30), [drawn, moved]))
    assert side(data, TEST) == {reviews.texts[drawn], reviews.texts[moved]}
    assert side(data, TRAIN) == {reviews.texts[learned]}
    assert data.part(TRAIN).mentioned.tolist() == [[0]]
    assert reviews.texts[doubted] not in data.texts


def test_a_test_file_is_never_trained_on():
    table = cafes(30)
    with pytest.raises(InputError, match="also in the test file"):
        from_files(read(table), test=read(table[::-1]))
    data = from_files(read(table[:20]), dev=read(table[10:]), test=read(table[15:25]))
    wanted = table.review[:15], table.review[25:], table.review[15:25]
    assert [side(data, split) for split in (TRAIN, DEV, TEST)] == list(map(set, wanted))
    assert data.notes == ("Left out of training, as the test file has them too: 5 of the texts.",)


def test_a_retrained_model_inherits_the_record_and_is_not_scored_on_it(tmp_path):
    table = cafes(80).rename(columns={"coffee": "room", "seating": "staff"})
    apart, options = is_held_out(table.review), ReadOptions(aspects=("room", "staff"))
    tiny_model().save(tmp_path / "old", "")

    def train(rows, start, name, **more):
        more |= {"start": tmp_path / start, "epochs": 1, "options": options}
        return dmsc_core.train(rows, tmp_path / name, **more)

    train(table[:40], "old", "first", test=table[70:])  # on its held-out fifth too
    second = train(table[20:], "first", "second")
    assert second["held_out"]["reviews"] == apart[40:].sum()
    said = " ".join(second["warnings"])
    assert f"trained on {apart[20:40].sum()} of the held-out texts" in said
    assert "kept no record" in said
    assert "Too few to tell: that takes 30" in said
    seen = trained_on(read_manifest(tmp_path / "second")).holds(table.review)
    assert seen.tolist() == (~apart | (table.index < 40)).tolist()
    assert (tmp_path / "second" / TRAINED_ON).stat().st_size < 8 * seen.sum() + 200  # no text
    with pytest.warns(DmscWarning, match=f"trained on {seen.sum()} of these 80"):
        dmsc_core.evaluate(read_reviews(table, options=options), tmp_path / "second")


def test_a_few_reviews_name_no_winner():
    old, new = Score(0.1, 1, 0.1), Score(1, 0, 1)
    assert [Comparison(n, old, new, (0.5, 1)).winner for n in (29, 30)] == [None, new]
