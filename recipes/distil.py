"""Teach a rating model what several seeds agree on: python -m recipes.distil DATA NAME OUT RUNS

It starts from the shipped model NAME, whose own mentions are its targets, so that it keeps them.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dmsc_core
from dmsc_core.ratings.fedar import FedarConfig
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.fixed_calibration import calibrate
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.fixed_training import sentence_mentions
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Array, Scale
from dmsc_core.text import tokenize
from recipes.common import card_in, record
from recipes.long_training import STUDENT, Plan, TrainingSet, chances, learn
from recipes.runs import kept

OVERALL = {"hotels": Scale(1, 5), "beer": Scale(1, 20)}
FROZEN = FedarConfig(mentions=False)
TUNED = replace(FROZEN, freeze_embeddings=False)
TEACHERS = {
    "hotels": [Plan(TUNED, seed=1, decay=0.35, most_epochs=2)],
    "beer": [Plan(config, seed=seed) for seed, config in enumerate([TUNED, FROZEN, TUNED])],
}


def read_training_set(data: Path, name: str, model: FixedModel) -> TrainingSet:
    train, dev = (pd.read_parquet(data / name / f"{part}.parquet") for part in ("train", "dev"))
    rated = pd.concat([train, dev], ignore_index=True)

    def column(title: str) -> Array:
        return rated[title].to_numpy(np.float32, na_value=np.nan)

    tokens = tokenize(rated.text.tolist())
    pieces = model.pieces(tokens)
    examples = Examples(
        pieces,
        classes=np.column_stack([a.scale.classes(column(a.name)) for a in model.aspects]),
        overall=OVERALL[name].position(column("overall")).astype(np.float32),
        weight=rated.reindex(columns=["weight"]).weight.fillna(1).to_numpy(np.float32),
        sentence=tokens.sentence[pieces.token],
        about=sentence_mentions(model, tokens, pieces),
    )
    rows, sizes = np.arange(len(rated)), [aspect.scale.size for aspect in model.aspects]
    return TrainingSet(examples, sizes, rows[: len(train)], rows[len(train) :])


def _show_dev(name: str, on_dev: Array, training_set: TrainingSet) -> None:
    classes = training_set.examples.classes[training_set.dev]
    right = (on_dev.argmax(-1) == classes[:, None]).sum((0, 2)) / (classes >= 0).sum()
    print(f"dev accuracy of {name}, from text and with the overall:", right, flush=True)


def _record_test(data: Path, name: str, out: Path) -> None:
    """Record the model's test scores, beside the baselines that the first training fitted."""
    old = read_manifest(name).config["metrics"]["held_out"]
    new = dmsc_core.evaluate(data / name / "test.parquet", out)
    for scores, before in zip([new, *new["aspects"]], [old, *old["aspects"]], strict=True):
        scores["baselines"] = before["baselines"]
    record(out, held_out=new)


def main(data: Path, name: str, out: Path, runs: Path) -> None:
    model = FixedModel.load(read_manifest(name))
    training_set = read_training_set(data, name, model)
    teachers = {"the start": model.network}
    for plan in TEACHERS[name]:
        title = f"{name} {plan.seed}"
        teachers[title] = kept(runs, title, partial(learn, training_set, plan)).network
    every = np.concatenate([training_set.train, training_set.dev])
    said = {teacher: chances(network, training_set, every) for teacher, network in teachers.items()}
    said["them together"] = taught = np.mean(list(said.values()), axis=0)
    for teacher, found in said.items():
        _show_dev(teacher, found[training_set.dev], training_set)

    model.network.embedding.requires_grad_(True)  # the best teachers tuned theirs
    student = learn(replace(training_set, taught=taught), STUDENT, model.network).network
    student.embedding.requires_grad_(False)
    _show_dev("the student", chances(student, training_set, training_set.dev), training_set)
    task = FedarTask(student, training_set.examples, training_set.train, training_set.dev)
    calibrate(model, task).save(out, card_in(read_manifest(name).folder))
    _record_test(data, name, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
