"""Trains rating heads on the general model. Texts are encoded once, and the encoder is frozen."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from dmsc_core.errors import InputError
from dmsc_core.files import whole_file
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.aspect_heads import HeadInputs, Heads, calibrated
from dmsc_core.ratings.evaluation import card_ending, training_metrics
from dmsc_core.ratings.fedar_task import rating_loss
from dmsc_core.ratings.general_model import GeneralModel, blocks
from dmsc_core.ratings.passages import Encoding
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, RatedTexts
from dmsc_core.ratings.teaching import fit_adapter_to_texts
from dmsc_core.results.analysis import likeliest
from dmsc_core.results.verdicts import name_words
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scaling import Scaling
from dmsc_core.schema import SENTIMENT, Array, Progress, Rows, within
from dmsc_core.training.calibration import fit_scaling
from dmsc_core.training.loop import DevScore, Schedule, Watcher, fit
from dmsc_core.training.settings import Trained, TrainSettings

BATCH, STEPS, FEWEST_EPOCHS, MOST_EPOCHS, LEARNING_RATE = 16, 200, 3, 30, 0.1
OWN_SPREAD = 0.2  # of an aspect's own change, against the change that its scale shares
SPREADS = {
    "deliberate": 0.02,
    "deliberate_bias": 0.02,
    "blend": 1.0,
    "gist": 0.6,
    "classifier.hidden": 0.15,
    "classifier.hidden_bias": 0.05,
    "classifier.output": 0.6,
    "classifier.output_bias": 1.0,
}
"""How far each weight is expected to move: the standard deviation of a prior round its start."""


class _Change(nn.Module):
    """A weight as its start, plus a change that aspects on one scale share, plus each one's own."""

    def __init__(self, start: Tensor, scales: list[int], spread: float) -> None:
        super().__init__()
        self.scales, self.spread = scales, spread
        self.shared = nn.Parameter(torch.zeros_like(start))
        self.own = nn.Parameter(torch.zeros_like(start))

    def forward(self, start: Tensor) -> Tensor:
        return start + self.spread * (self.shared[self.scales] + OWN_SPREAD * self.own)


@dataclass(eq=False)
class HeadsTask:
    """The heads' training task. Its prior has a fixed weight, so a few ratings change little."""

    network: Heads
    inputs: HeadInputs
    data: RatedTexts
    train: Rows
    dev: Rows

    @cached_property
    def _train_ratings(self) -> int:
        return int(self.data.rated[self.train].sum())

    @cached_property
    def classes(self) -> Array:
        return self.data.classes

    def _changes(self) -> list[Tensor]:
        return [weight for weight in self.network.parameters() if weight.requires_grad]

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        return [{"params": self._changes(), "lr": learning_rate}]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        return np.array_split(rng.permutation(self.train), -(-len(self.train) // BATCH))

    def _loss(self, logits: Tensor, rows: Rows) -> Tensor:
        classes = torch.from_numpy(self.classes[rows]).to(logits.device)
        allowed = torch.from_numpy(self.data.allowed[rows]).to(logits.device)
        return rating_loss(logits, classes, logits.new_ones(len(rows)), allowed)

    def loss(self, rows: Array) -> Tensor:
        logits = self.network.classifier(self.network(self.inputs, rows)[0])
        prior = sum(change.square().sum() for change in self._changes()) / 2
        return self._loss(logits, rows) + prior / self._train_ratings

    @torch.no_grad()
    def logits(self, rows: Rows) -> Tensor:
        with parametrize.cached():
            return self.network.classifier(self.network.read(self.inputs, rows)[0])

    def check(self) -> DevScore | None:
        if not len(self.dev):
            return None
        logits, classes = self.logits(self.dev), self.classes[self.dev]
        right = (logits.argmax(-1).cpu().numpy() == classes)[classes >= 0]
        loss = self._loss(logits, self.dev).item()
        return DevScore(loss, float(right.mean()), merit=-loss)


def encode_in_blocks(
    model: GeneralModel, texts: Sequence[str], kept_in: Path | None, progress: Progress | None
) -> Iterator[Encoding]:
    """Yield the texts' encodings, reading back any block that an interrupted run left."""
    weights = read_manifest(model.folder).config["sha256"]
    names = [field.name for field in fields(Encoding)]  # another release may store other arrays
    for block in blocks(texts, len(model.aspects)):
        passages = model.reader.split(texts[block])
        key = hashlib.sha256(json.dumps([weights, names, passages.strings]).encode()).hexdigest()
        place = kept_in / f"{key[:16]}.npz" if kept_in else None
        if place and place.exists():
            with np.load(place) as arrays:
                found = Encoding(passages, **arrays)
        else:
            found = model.reader.encode(passages, within(progress, block.start, len(texts)))
            if place:
                with whole_file(place) as draft, draft.open("wb") as file:
                    np.savez(file, embedding=found.embedding, keys=found.keys, states=found.states)
        yield found


def to_train(
    data: RatedTexts, about: Sequence[AspectSpec], settings: TrainSettings
) -> GeneralModel:
    """Return the start model with the data's aspects and scales, and cue words as phrases."""
    if settings.afresh:
        raise InputError(
            "--paper-size and --vectors train FEDAR afresh, so they do not go with named aspects."
        )
    start = GeneralModel.load(read_manifest(settings.start))
    given = {a.name: AspectSpec(a.name) for a in start.aspects} | {a.name: a for a in about}
    model = start.about([given.get(a.name, AspectSpec(a.name)) for a in data.aspects])
    listed = []
    for own, aspect in zip(model.settings.aspects, data.aspects, strict=True):
        cues = filter(None, map(str.strip, settings.cues.get(own.name, ())))
        own = replace(
            own, phrases=tuple(dict.fromkeys([*own.phrases, *cues])), **vars(aspect.scale)
        )
        if own.name not in given:  # a column's name: `wifi_rating`
            own = replace(own, asked_as=" ".join(name_words(own.name)))
        listed.append(own)
    return model.with_aspects(listed)


def train_heads(
    model: GeneralModel,
    data: RatedTexts,
    encodings: Iterable[Encoding],
    settings: TrainSettings,
    *,
    state_file: Path | None = None,
    watch: Watcher | None = None,
) -> GeneralModel:
    """Return the model from `to_train` with trained heads, given the data's texts' encodings."""
    parts = [model.head_inputs(encoding) for encoding in encodings]
    inputs = HeadInputs(
        *(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(HeadInputs))
    )
    del parts
    listed = list(model.settings.aspects)
    text = np.repeat(np.arange(len(data.texts)), inputs.sentences)
    for k, mentioned in enumerate(np.where(data.split == TEST, np.nan, data.mentioned.T)):
        if (mentioned == 0).any():  # ratings alone say nothing of where an aspect is absent
            adapter = fit_adapter_to_texts(inputs.embedding, inputs.mention[:, k], text, mentioned)
            inputs.mention[:, k] += adapter(inputs.embedding)
            listed[k] = listed[k].taught(adapter)
    model = model.with_aspects(listed)

    heads, scales = model.new_heads(), [aspect.scale for aspect in data.aspects]
    for path, start in list(heads.named_parameters()):
        owner, _, name = path.rpartition(".")
        change = _Change(start, [scales.index(scale) for scale in scales], SPREADS[path])
        parametrize.register_parametrization(heads.get_submodule(owner), name, change)
    rated = data.rated.any(1)
    train, dev = (np.flatnonzero(rated & (data.split == part)) for part in (TRAIN, DEV))
    task = HeadsTask(heads, inputs, data, train, dev)
    epochs = int(np.clip(STEPS * BATCH // len(train), FEWEST_EPOCHS, MOST_EPOCHS))
    rate = settings.learning_rate or LEARNING_RATE
    schedule = Schedule(settings.epochs or epochs, rate, weight_decay=0, seed=settings.seed)
    fit(task, schedule, state_file=state_file, watch=watch)

    scaling = Scaling()
    if len(dev):
        scaling = fit_scaling(task.logits(dev), torch.from_numpy(data.classes[dev]))
    own = {
        aspect.name: calibrated(heads.weights(k), scaling)
        for k, aspect in enumerate(data.aspects)
        if data.counts[k] or (aspect.scale != SENTIMENT and aspect.name not in model.own)
    }
    model = replace(model, own={**model.own, **own})
    logits = replace(task, network=model.new_heads()).logits(np.arange(len(data.texts)))
    chances = logits.softmax(-1).cpu().numpy()
    return replace(
        model,
        metrics=training_metrics(
            data, chances[data.split == TEST], likeliest(chances, data.aspects)
        ),
    )


def _card(model: GeneralModel, settings: TrainSettings) -> str:
    aspects = [
        f"- {AspectSpec(a.name, a.phrases)}: {a.low} to {a.high}" for a in model.settings.aspects
    ]
    about = (
        f"A FEDAR model trained on {settings.source}, starting from `{Path(settings.start).name}`, "
        "whose card credits its own data. The encoder is unchanged, and each rated aspect has its "
        "own deliberation and classifier. Mentions are the start model's, corrected by any "
        '"not mentioned" labels; so are complaints and praise, which ratings do not change.\n'
    )
    return "\n".join([about, *aspects, card_ending(model.metrics)])


def train_general(
    data: RatedTexts,
    settings: TrainSettings,
    about: Sequence[AspectSpec] = (),
    *,
    state_file: Path | None = None,
    watch: Watcher | None = None,
    progress: Progress | None = None,
) -> Trained[GeneralModel]:
    """Train from `general`. `about` gives phrases and answers, and `progress` is the encoding's."""
    data.check(settings.cues)
    data = data.take(np.flatnonzero(~(np.isnan(data.ratings) & np.isnan(data.mentioned)).all(1)))
    model, kept_in = to_train(data, about, settings), state_file and state_file.with_name("encoded")
    encodings = encode_in_blocks(model, data.texts, kept_in, progress)
    model = train_heads(model, data, encodings, settings, state_file=state_file, watch=watch)
    if kept_in:
        shutil.rmtree(kept_in)
    return Trained(model, _card(model, settings))
