import numpy as np
import pandas as pd
import pytest
import torch
from makers import cafes, tiny_model

import dmsc_core
from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.ratings import mention_targets
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.rated_texts import file_aspects
from dmsc_core.runtime.held_out import is_held_out
from dmsc_core.schema import Aspect, Scale
from dmsc_core.text import tokenize
from dmsc_core.training.loop import Schedule, fit, rate_share

OPTIONS = ReadOptions(aspects=("coffee", "seating"))


def tiny_task(muon):
    model = tiny_model(hidden_dim=16)
    tokens = tokenize(["room good . staff bad", "room bad . staff good"] * 6)
    pieces = model.pieces(tokens)
    examples = Examples(
        pieces,
        classes=np.array([[4, 0], [0, 1]] * 6),
        overall=np.full(12, 0.5, dtype=np.float32),
        weight=np.ones(12, dtype=np.float32),
        sentence=tokens.sentence[pieces.token],
        about=np.tile(np.eye(2, dtype=np.float32), (12, 1)),
    )
    return FedarTask(model.network, examples, np.arange(10), np.arange(10, 12), 4, muon)


def test_muon_takes_the_inner_matrices_and_every_weight_has_one_optimizer():
    task = tiny_task(muon=True)
    names = {weight: name for name, weight in task.network.requires_grad_().named_parameters()}
    rest, table, inner = ([names[p] for p in g["params"]] for g in task.parameter_groups(0.1))
    assert table == ["embedding.weight"]
    assert inner == [
        "encoder.ahead.0.weight_hh_l0",
        "encoder.back.0.weight_hh_l0",
        "mention.0.weight",
    ]
    assert sorted(rest + table + inner) == sorted(names.values())


@pytest.mark.parametrize("muon", [False, True])
def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, muon):
    schedule, whole, resumed = Schedule(4, 0.03), tiny_task(muon), tiny_task(muon)
    history = fit(whole, schedule)
    assert history[-1].train_loss < history[0].train_loss

    def interrupt(status):
        if status.step == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(tiny_task(muon), schedule, state_file=tmp_path / "state", watch=interrupt)
    steps = []
    again = fit(
        resumed, schedule, state_file=tmp_path / "state", watch=lambda s: steps.append(s.step)
    )
    assert (steps[0], again) == (7, history)
    assert torch.equal(resumed.network.classifier.hidden, whole.network.classifier.hidden)


def test_a_filled_in_queue_trains_the_aspects_it_was_exported_for():
    reviews = read_reviews(
        cafes(30).rename(columns={"coffee": "label_room"})[["review", "label_room"]]
    )
    assert file_aspects(reviews) == (Aspect("room"),)


def test_training_learns_the_users_own_aspects_and_scales(tmp_path, monkeypatch):
    monkeypatch.setattr(mention_targets, "SAMPLE_CHARACTERS", 3000)
    result = dmsc_core.train(cafes(400), tmp_path / "cafes", options=OPTIONS)["held_out"]
    assert result["reviews"] == is_held_out(cafes(400).review).sum()
    assert result["accuracy"] > 0.9 > 0.5 > result["baselines"]["majority"]["accuracy"]
    assert "tfidf" in result["baselines"]
    model = dmsc_core.load_model(tmp_path / "cafes")
    assert model.aspects == (Aspect("coffee"), Aspect("seating", Scale(0, 1)))
    assert model.mentions == "estimated"
    row = dmsc_core.analyze(["The coffee was disgusting."], model).iloc[0]
    assert row.pred_coffee == 1
    assert row.mentioned_coffee > 0.5 > row.mentioned_seating


def test_mentions_carry_over_from_a_sample(hotels, monkeypatch):
    monkeypatch.setattr(mention_targets, "SAMPLE_CHARACTERS", 1500)
    texts, names = cafes(60).review.tolist(), ["coffee_rating", "seating"]
    tokens = tokenize(texts)
    assert 15 < len(mention_targets.sample(texts)) < 25
    cued = mention_targets.cued_sentences(tokens, [[" Coffee"], ["seating", ""]])
    assert cued.sum(0).tolist() == [60, 60]
    about = mention_targets.estimate(texts, tokens, names, hotels.vectors)
    assert np.array_equal(about > 0.5, cued)


def test_a_cue_word_makes_a_mention(tmp_path):
    options, folder = ReadOptions(aspects=("coffee",)), tmp_path / "m"
    dmsc_core.train(cafes(60), folder, cues={"coffee": ["day"]}, epochs=15, options=options)
    table = dmsc_core.analyze(["We went there on day 3.", "The seating is cramped."], folder)
    assert table.mentioned_coffee[0] > 0.5 > table.mentioned_coffee[1]
    assert "`general` finds" in (card := (folder / "README.md").read_text("utf-8"))
    assert "Cue words for coffee: day" in card


def test_glove_vectors_few_labels_and_collapse(tmp_path):
    words = ["coffee", "seating", "good", "poor"]
    (tmp_path / "glove.txt").write_text("".join(f"{w} {n} 1 -{n}\n" for n, w in enumerate(words)))
    options = ReadOptions(aspects=("coffee",))
    table = cafes(40).assign(coffee=5)
    result = dmsc_core.train(table, tmp_path / "m", vectors=tmp_path / "glove.txt", options=options)
    assert dmsc_core.load_model(tmp_path / "m").network.embedding.weight.shape == (5, 3)
    assert (
        f"Few labels to learn from: coffee ({sum(~is_held_out(table.review))})"
        in result["warnings"][0]
    )
    assert "collapsed to one class for coffee" in result["warnings"][1]


def test_too_little_data_is_refused_and_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="at least 5 rated reviews"):
        dmsc_core.train(cafes(3), tmp_path / "m", options=OPTIONS)
    with pytest.raises(InputError, match="--aspect"):
        dmsc_core.train(cafes(30)[["review"]], tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_training_on_labelled_terms_changes_the_model(tmp_path):
    # A jargon in which "sick" is praise.
    things = [
        f"{kind} {thing}"
        for kind in ["new", "old", "big", "top", "red", "blue"]
        for thing in ["deck", "wheel", "ramp", "rail", "shoe", "bowl", "park"]
    ]
    rows = [(f"The {t} is sick.", 4, 4 + len(t), "positive") for t in things]
    path = tmp_path / "terms.csv"
    pd.DataFrame(rows, columns=["text", "start", "end", "polarity"]).to_csv(path, index=False)
    assert dmsc_core.evaluate(path)["accuracy"] < 0.5
    assert (
        dmsc_core.train(path, tmp_path / "m", epochs=6, learning_rate=5e-4)["held_out"]["accuracy"]
        == 1
    )
    assert dmsc_core.evaluate(path, tmp_path / "m")["accuracy"] == 1


def test_the_rate_warms_up_then_falls_to_nothing():
    shares = [rate_share(step, 100) for step in (0, 2, 5, 53, 99, 100)]
    assert shares == pytest.approx([1 / 6, 1 / 2, 1, 1 / 2, 1 / 94, 0])
