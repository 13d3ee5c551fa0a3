import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from makers import cafes

import dmsc_core
from dmsc_core.errors import InputError, ModelError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.pipeline.fitting import train_ratings
from dmsc_core.ratings.about import Answer, AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.ratings.rated_texts import from_files
from dmsc_core.runtime.held_out import is_held_out
from dmsc_core.schema import SENTIMENT, Aspect, Scale
from dmsc_core.training.settings import TrainSettings

OPTIONS = ReadOptions(aspects=("coffee", "seating"))
TEXTS = ["The coffee was disgusting. The seating is comfortable and roomy.", "Lovely cake!"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cafes")
    return folder, dmsc_core.train(cafes(100), folder, start="general", options=OPTIONS)


def test_untrained_heads_rate_as_the_general_network_does(general):
    plain = general.about([AspectSpec("coffee"), AspectSpec("seating", ("chairs",))])
    heads = replace(plain, own={"coffee": plain.new_heads().weights(0)})
    before, after = plain.read(TEXTS), heads.read(TEXTS)
    assert np.allclose(after.probabilities, before.probabilities, atol=1e-4)
    assert np.allclose(after.words.attention, before.words.attention, atol=1e-3)


def test_it_learns_the_files_own_scales(trained):
    folder, result = trained
    held_out, model = result["held_out"], dmsc_core.load_model(folder)
    assert held_out["accuracy"] > 0.8 > 0.6 > held_out["baselines"]["majority"]["accuracy"]
    assert model.aspects == (Aspect("coffee"), Aspect("seating", Scale(0, 1)))
    table = cafes(100)
    again = dmsc_core.evaluate(table[is_held_out(table.review)], model, options=OPTIONS)
    assert again["accuracy"] == held_out["accuracy"]
    assert again["calibration_error"] == pytest.approx(held_out["calibration_error"], abs=0.01)
    assert "| tfidf |" in (folder / "README.md").read_text("utf-8")

    found, seen = model.read(TEXTS), model.explain(TEXTS[0])
    grades = ["disgusting", "poor", "average", "good", "outstanding"]
    graded = model.read([TEXTS[0].replace(grades[0], word) for word in grades])
    assert (np.diff(graded.expected[:, 0]) > 0).all()
    as_trained = [f"{TEXTS[0].replace(grades[0], word)} We went on day 7." for word in grades]
    assert model.read(as_trained).ratings[:, 0].tolist() == [1, 2, 3, 4, 5]
    assert (graded.ratings[:, 1] == 1).all()
    assert (found.votes.sum(-1)[0] == 20).all()
    assert np.allclose(seen.deliberate_attention.sum(1), 1)
    assert np.allclose(seen.probabilities, found.probabilities[0], atol=1e-3)


def test_a_trained_model_still_takes_other_names(trained, general):
    table = dmsc_core.analyze(TEXTS, trained[0], about=["cake", "coffee"])
    alone = dmsc_core.analyze(TEXTS, general, about=["cake"])
    assert np.allclose(table.mean_cake, alone.mean_cake, atol=1e-3)
    assert np.allclose(table.mean_coffee, dmsc_core.analyze(TEXTS, trained[0]).mean_coffee)


def test_damaged_heads_are_named(trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    (folder / "heads.safetensors").write_bytes(b"")
    with pytest.raises(ModelError, match="heads.safetensors does not match"):
        dmsc_core.load_model(folder)


def test_a_filled_in_queue_teaches_mentions_and_a_few_labels_do_no_harm(general, tmp_path):
    good, bad = ["huge", "perfect", "great", "ideal"], ["terrible", "awful", "bad", "dreadful"]
    rows = [(f"The size is {word}.", "Positive" if word in good else -1) for word in good + bad]
    rows += [(f"The font size is {word}.", "not mentioned") for word in good + bad]
    pd.DataFrame(rows, columns=["review", "label_size"]).to_csv(path := tmp_path / "queue.csv")
    about = ["size=dimensions", "price"]
    dmsc_core.train(path, tmp_path / "m", about=about)
    model = dmsc_core.load_model(tmp_path / "m")
    assert model.aspects == (Aspect("size", SENTIMENT), Aspect("price", SENTIMENT))
    assert model.settings.aspects[0].phrases == ("dimensions",)

    texts = ["The font size is poor.", "The size is wonderful, but the price is horrible."]
    before, after = dmsc_core.analyze(texts, general, about=about), dmsc_core.analyze(texts, model)
    assert after.mentioned_size[0] < before.mentioned_size[0] - 0.1
    assert (after.pred_size[1], after.mentioned_size[1] > 0.5) == (1, True)
    assert np.allclose(after.mean_price, before.mean_price, atol=1e-3)
    assert dmsc_core.evaluate(path, general, about=about)["reviews"] == 8


def test_a_resumed_run_encodes_nothing_again_and_keeps_its_lessons(tmp_path, monkeypatch):
    data = from_files(read_reviews(cafes(15), options=OPTIONS))
    settings = TrainSettings(start="general", epochs=3)
    about = [AspectSpec("coffee", answers=(Answer("The tea was weak.", True),))]
    whole = train_ratings(data, settings, about).model

    def interrupt(status):
        if status.step == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_ratings(data, settings, about, state_file=tmp_path / "state", watch=interrupt)
    monkeypatch.delattr(GeneralModel, "encode")
    resumed = train_ratings(data, settings, about, state_file=tmp_path / "state").model
    assert torch.equal(resumed.own["coffee"]["gist"], whole.own["coffee"]["gist"])
    assert [aspect.lesson is None for aspect in resumed.settings.aspects] == [False, True]
    assert not (tmp_path / "encoded").exists()


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="'label_tea'.*: coffee, seating"):
        dmsc_core.train(cafes(20), tmp_path / "m", about=["tea"], options=OPTIONS)
    with pytest.raises(InputError, match="afresh"):
        dmsc_core.train(
            cafes(20), tmp_path / "m", about=["coffee"], paper_size=True, options=OPTIONS
        )
