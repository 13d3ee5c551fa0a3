"""A label stays with its aspect under any spelling, and says no more than it did when given."""

import math

import numpy as np
import pytest
import torch
from makers import cafes

from dmsc_core.intake import read_reviews
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.labelling.sheets import saved_labels
from dmsc_core.pipeline.fitting import train_ratings
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.fedar_task import rating_loss
from dmsc_core.ratings.rated_texts import rated_texts
from dmsc_core.results.verdicts import Label, Labels, decide, on_scale
from dmsc_core.results.writers import table_bytes
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import SENTIMENT, Aspect, Scale
from dmsc_core.text.column_names import aspect_key
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import aspect_lists, datasets, labels, versions

STARS, TEN, BINARY = Scale(1, 5), Scale(1, 10), Scale(0, 1)
ROOM, ROOM_IN_WORDS = Aspect("room"), Aspect("room", SENTIMENT)


@pytest.fixture
def dataset(workspace, sample):
    return datasets.add(workspace, "stays.csv", sample, model="hotels")


def test_an_aspects_identity_ignores_case_and_separators_and_nothing_else():
    assert (
        len(set(map(aspect_key, ["check_in", "Check-in", "check in", "CheckIn", "ＣＨＥＣＫ IN"])))
        == 1
    )
    assert aspect_key("qualité") == aspect_key("qualite\u0301")
    different = ["check in", "check out", "room 1", "room 2", "काम", "कीम", "价格"]
    assert len(set(map(aspect_key, different))) == len(different)


@pytest.mark.parametrize("listed", [(), ("Check-in", "wifi")])
def test_all_seven_hotel_aspects_keep_their_labels_under_general(workspace, dataset, listed):
    seven = read_manifest("hotels").aspects
    aspect_lists.save(workspace, dataset.id, list(map(AspectSpec, listed)))
    labels.save(workspace, dataset.id, [Label(0, aspect, 1) for aspect in seven])
    named = versions.promote(workspace, dataset, "general")
    aspects = [Aspect(aspect.name, SENTIMENT) for aspect in named.about]
    found = labels.load(workspace, named, aspects)
    assert found.rating[found.given].tolist() == [-1] * 7
    assert len(aspects) == 7 + ("wifi" in listed)


def test_a_renamed_aspect_takes_the_labels_of_every_spelling(workspace, dataset):
    labels.save(workspace, dataset.id, [Label(0, Aspect("check_in"), 2)])
    aspect_lists.save(workspace, dataset.id, [AspectSpec("check in")])
    aspect_lists.rename(workspace, dataset.id, "check in", AspectSpec("arrival"))
    assert labels.load(workspace, dataset, [Aspect("arrival")]).rating[0, 0] == 2


@pytest.mark.parametrize(
    ("rating", "given", "wanted", "lowest", "highest"),
    [
        (1, SENTIMENT, STARS, 4, 5),
        (0, SENTIMENT, STARS, 3, 3),
        (-1, SENTIMENT, TEN, 1, 5),
        (0, SENTIMENT, TEN, 5, 6),
        (0, SENTIMENT, BINARY, 0, 1),
        (1, BINARY, STARS, 4, 5),
        (1, Scale(1, 3), STARS, 1, 2),
        (2, STARS, Scale(1, 3), 1, 1),
        (4, STARS, SENTIMENT, 1, 1),
        (2, STARS, TEN, 3, 3),
    ],
)
def test_a_label_on_another_scale(rating, given, wanted, lowest, highest):
    middle, margin = on_scale(Label(0, Aspect("room", given), rating), wanted)
    assert (middle - margin, middle + margin) == (lowest, highest)


def test_positive_is_shown_as_the_models_choice_between_four_and_five(workspace, dataset, analysed):
    k = analysed.aspects.index(ROOM)
    row = int(np.nanargmin(analysed.expected[:, k]))
    labels.save(workspace, dataset.id, [Label(row, ROOM_IN_WORDS, 1)])
    given = labels.load(workspace, dataset, analysed.aspects)
    said, (four, five) = decide(analysed, given), analysed.probabilities[row, k, 3:]
    assert said.mean[row, k] == pytest.approx(4 + five / (four + five), abs=1e-3)
    assert said.confidence[row, k] == pytest.approx(max(four, five) / (four + five), abs=1e-3)
    assert said.rating[row, k] == 4 + (five > four)
    assert (said.praise[row, k], said.complaint[row, k], said.chance[row, k]) == (1, 0, 1)
    for in_file, truth in ((4, 4), (2, np.nan)):
        found = decide(analysed, given, np.full(given.rating.shape, in_file)).truth
        np.testing.assert_equal(found[row, k], truth)


def test_positive_confirms_an_earlier_five_and_replaces_an_earlier_two(workspace, dataset):
    labels.save(workspace, dataset.id, [Label(0, ROOM, 5), Label(1, ROOM, 2)])
    labels.save(workspace, dataset.id, [Label(row, ROOM_IN_WORDS, 1) for row in (0, 1)])
    found = labels.load(workspace, dataset, [ROOM])
    assert (found.rating[:2, 0].tolist(), found.side_only[:2, 0].tolist()) == ([5, 4.5], [0, 1])


def test_positive_leaves_and_returns_as_a_word_on_a_star_scale(workspace, dataset, sample):
    labels.save(workspace, dataset.id, [Label(3, ROOM_IN_WORDS, 1)])
    saved = labels.load(workspace, dataset, [ROOM])
    sheet = saved_labels(sample, [ROOM], saved)
    assert sheet.label_room.tolist() == ["positive"]
    content = table_bytes(sheet, "csv")
    assert plan_import(content, "a.csv", sample, [ROOM], saved).unchanged == 1
    fresh = plan_import(content, "a.csv", sample, [ROOM], Labels.none(len(sample), 1))
    assert fresh.new == [Label(3, ROOM_IN_WORDS, 1)]


def test_the_loss_of_a_side_is_that_of_its_classes_together():
    logits = torch.tensor([[[0.1, 0.1, 0.2, 0.4, 0.2]]] * 3).log()
    allowed = torch.zeros(3, 1, 5, dtype=torch.bool)
    allowed[0, 0, 3:] = True
    loss = rating_loss(logits, torch.tensor([[-1], [0], [-1]]), torch.ones(3), allowed)
    assert loss.item() == pytest.approx(-(math.log(0.6) + math.log(0.1)) / 2)


@pytest.mark.parametrize("start", ["general", "hotels"])
def test_sides_alone_train_a_star_scale(workspace, start):
    """The labels say the opposite of the texts, so only training can make the model agree."""
    table = cafes(40).query("coffee != 3")
    reviews, aspect = read_reviews(table[["review"]]), Aspect("coffee")
    dataset, sides = datasets.add(workspace, "cafes.csv", reviews), np.sign(3 - table.coffee)
    given = [Label(row, Aspect("coffee", SENTIMENT), int(s)) for row, s in enumerate(sides)]
    labels.save(workspace, dataset.id, given)
    found = labels.load(workspace, dataset, [aspect])
    data = rated_texts(reviews, [aspect], labels=found, hold_out=False)
    assert np.isnan(data.ratings).all()
    assert data.allowed[:, 0].tolist() == [[s < 0, s < 0, False, s > 0, s > 0] for s in sides]
    model = train_ratings(data, TrainSettings(start, epochs=20)).model
    assert (STARS.side(model.read(reviews.texts).ratings[:, 0]) == sides).mean() > 0.8
