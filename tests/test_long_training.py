"""Training until dev stops improving, on a tiny network."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from dmsc_core.ratings.fedar import Fedar, FedarConfig
from dmsc_core.ratings.fedar_task import Examples
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.training.loop import DevScore
from recipes import long_training
from recipes.long_training import LongTask, Plan, TrainingSet, chances, learn
from recipes.runs import kept

CONFIG = FedarConfig(hidden_dim=4, attention_dim=4, classifier_dim=8, dropout=0, mentions=False)
PLAN = Plan(CONFIG, learning_rate=0.1, decay=1, blanked=0, most_epochs=8)
WORD = np.arange(12) % 2


@pytest.fixture
def training_set(monkeypatch):
    """Texts of one word, which is also their class."""
    monkeypatch.setattr(long_training, "BATCH_SIZE", 1)
    monkeypatch.setattr(long_training, "WARM_UP_STEPS", 1)
    bounds, zeros, ones = np.arange(13), np.zeros(12, dtype=int), np.ones(12, dtype=np.float32)
    pieces = Pieces(WORD + 1, bounds, bounds[:-1], zeros, zeros, bounds)
    examples = Examples(pieces, WORD[:, None], ones, ones, np.zeros(0), np.zeros(0))
    return TrainingSet(examples, [2], np.arange(8), np.arange(8, 12))


def network():
    torch.manual_seed(0)
    return Fedar(CONFIG, 3 * torch.eye(3), [2])


@pytest.mark.parametrize(("losses", "best"), [([3, 2, 2.5, 1], 1), ([3, 2, 1.999, 1], 2)])
def test_training_stops_when_dev_gains_too_little_and_keeps_the_best(
    training_set, monkeypatch, losses, best
):
    losses, judged = iter(losses), []

    def check(task):
        judged.append(task.network.classifier.output.clone())
        return DevScore(next(losses), 0, 0)

    monkeypatch.setattr(LongTask, "check", check)
    run = learn(training_set, PLAN, network())
    same = [torch.equal(run.network.classifier.output, weights) for weights in judged]
    assert same == [at == best for at in range(3)]


def test_a_student_learns_its_teachers_and_not_the_ratings(training_set):
    contrary = np.eye(2, dtype=np.float32)[1 - WORD][:, None, None].repeat(2, 1)
    classes = np.where(np.arange(12) < 8, WORD, 1 - WORD)[:, None]
    taught = replace(
        training_set, examples=replace(training_set.examples, classes=classes), taught=contrary
    )
    student = learn(taught, PLAN, network()).network
    assert chances(student, taught, np.arange(2)).argmax(-1).ravel().tolist() == [1, 1, 0, 0]


def test_a_kept_run_is_not_run_again(tmp_path):
    found = [kept(tmp_path, name, lambda n=n: n) for n, name in enumerate(["w/o", "w/o", "new"])]
    assert found == [0, 0, 2]
