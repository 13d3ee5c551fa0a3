from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from makers import cafes, tiny_model

from dmsc_core.intake import read_reviews, read_table
from dmsc_core.labelling import queue
from dmsc_core.results.verdicts import Label
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.held_out import TrainedOn
from dmsc_core.runtime.scores import Metrics, Origin
from dmsc_core.schema import Aspect
from dmsc_core.workspace import additions, audits, datasets, labels, training_data

ROOM = Aspect("room")
TABLE = cafes(120)[["review"]].assign(review_id=[f"k{7 * n}x" for n in range(120)])


@pytest.fixture
def dataset(workspace):
    return datasets.add(workspace, "cafes.csv", read_reviews(TABLE[:60]))


def opened(workspace, dataset):
    dataset = datasets.get(workspace, dataset.id)
    reviews = datasets.load_reviews(workspace, dataset)
    return dataset, reviews, audits.load(workspace, dataset, reviews)


def grow(workspace, dataset, table=TABLE):
    additions.add(workspace, dataset.id, read_table(table.to_csv(index=False).encode()))
    return opened(workspace, dataset)


def test_only_labels_drawn_at_random_count_and_they_stay_as_reviews_are_added(workspace, dataset):
    *_, first = opened(workspace, dataset)
    audits.draw(workspace, dataset.id, first, [first.pool[2]])
    labels.save(workspace, dataset.id, [Label(row, ROOM, 3) for row in first.pool[[0, 2, 5]]])
    dataset, _, audit = grow(workspace, dataset)
    assert audit.pool[:3].tolist() == first.pool[:3].tolist()
    assert set(audit.pool[audit.pool < 60]) == set(first.pool) < set(audit.pool)
    assert audit.count(labels.load(workspace, dataset, [ROOM])) == 2


def test_an_import_advances_the_audit_up_to_the_first_gap(workspace, dataset):
    def imported(places):
        *_, audit = opened(workspace, dataset)
        given = [Label(row, ROOM, 3) for row in audit.pool[places]]
        audits.import_labels(workspace, dataset, audit, given, "sheet.csv")
        return opened(workspace, dataset)[2].count(labels.load(workspace, dataset, [ROOM]))

    assert [imported([0, 1, 3]), imported([2])] == [2, 4]


def test_undoing_an_import_takes_its_reviews_out_of_the_audit(workspace, dataset):
    *_, audit = opened(workspace, dataset)
    labels.save(workspace, dataset.id, [Label(audit.pool[0], ROOM, 1)])
    audits.import_labels(workspace, dataset, audit, [Label(audit.pool[1], ROOM, 3)], "sheet.csv")
    assert opened(workspace, dataset)[2].drawn.sum() == 2
    (imported,) = labels.imports(workspace, dataset.id)
    assert (imported.name, imported.labels) == ("sheet.csv", 1)
    labels.undo(workspace, imported.save)
    assert not opened(workspace, dataset)[2].drawn.any()
    assert labels.load(workspace, dataset, [ROOM]).done.nonzero()[0].tolist() == [audit.pool[0]]


def test_the_audit_of_version_1_survives_an_addition(workspace, dataset):
    then = audits.version_1_pool(datasets.load_reviews(workspace, dataset))[:4]
    datasets.update(workspace, dataset.id, audit_drawn=4)
    *_, audit = grow(workspace, dataset)
    assert set(np.flatnonzero(audit.drawn)) == set(audit.pool[:4]) == set(then)


def test_a_model_has_seen_a_review_that_was_edited_since(workspace, dataset, tmp_path):
    tiny_model().save(tmp_path / "m", "")
    TrainedOn().plus(TABLE.review[:2]).write(tmp_path / "m")
    edited = TABLE.assign(
        review=TABLE.review.where(~TABLE.index.isin([1, 2]), TABLE.review + " Ok.")
    )
    dataset, reviews, _ = grow(workspace, dataset, edited)
    seen = training_data.seen_by(workspace, dataset, reviews, read_manifest(tmp_path / "m"))
    assert np.flatnonzero(seen.holds(reviews.texts)).tolist() == [0, 1]


def test_a_model_of_version_1_has_seen_its_upload_but_for_the_audit(workspace, dataset, tmp_path):
    replace(tiny_model(), metrics=Metrics(origin=Origin(dataset.id, "hotels"))).save(
        tmp_path / "m", ""
    )
    pool = audits.version_1_pool(datasets.load_reviews(workspace, dataset))
    dataset, reviews, _ = grow(workspace, dataset)
    seen = training_data.seen_by(workspace, dataset, reviews, read_manifest(tmp_path / "m"))
    assert set(np.flatnonzero(~seen.holds(reviews.texts))) == {*pool, *range(60, 120)}


def test_the_queue_the_audit_and_training_take_every_language_of_the_model(workspace):
    spanish = [f"La habitación número {n} estaba muy sucia y no pudimos dormir." for n in range(30)]
    reviews = read_reviews(pd.DataFrame({"review": [*TABLE.review[:30], *spanish]}))
    dataset = datasets.add(workspace, "mixed.csv", reviews)
    labels.save(workspace, dataset.id, [Label(row, ROOM, 1) for row in range(60)])
    for name, reads in (("hotels", False), ("general", True)):
        model = read_manifest(name)
        assert (queue.audit_pool(reviews.read_in(model.languages)) >= 30).any() == reads
        data = training_data.load(workspace, dataset, reviews, [ROOM], model)
        assert bool(set(data.texts) & set(spanish)) == reads
