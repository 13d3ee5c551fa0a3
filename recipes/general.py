"""The shipped model for named aspects: python -m recipes.general DATA FOLDER RUNS"""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import torch
from scipy import special
from torch import Tensor, nn

from dmsc_core.models import load_general_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel, Settings
from dmsc_core.ratings.general_network import SHARPNESS, General, GeneralConfig
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.runtime.bert import Bert
from dmsc_core.runtime.scaling import Platt
from dmsc_core.runtime.weights import load_weights, save_model
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.training.calibration import fit_scaling
from dmsc_core.training.loop import Schedule, fit
from recipes.aspect_data import Domain, best_thresholds, public, with_joined, written
from recipes.aspect_objective import CLASSES, AspectObjective
from recipes.common import card_in, report
from recipes.contrasts import ContrastObjective, real_subjects, written_subjects
from recipes.general_task import GeneralTask
from recipes.statement_data import (
    catalogue_sets,
    census_sets,
    dev_reviews_with_kinds,
    reviews_with_kinds,
    urgent_set,
)
from recipes.statement_objective import ReviewKindObjective, StatementObjective
from recipes.tuning import Tuner
from recipes.vocabulary import pruned_encoder

JOINED_ROWS = 20
F1_GIVEN_UP = 0.01  # for a lower threshold of a mention, and a higher one of a request


@dataclass(frozen=True)
class Phase:
    """How much of each kind of data a phase of the run sees. It is saved after each round.

    Attributes:
        public_rows: Of a public domain, which `shares` multiplies.
        passes: Over a model-written domain, by the start of its file's name.
        statements: Multiplies the steps on the catalogue, the censuses and whole reviews' kinds.
        contrasts: Multiplies the steps on different claims about one subject.
        frozen_layers: The lowest ones, which are not tuned.
    """

    schedule: Schedule
    public_rows: int
    shares: dict[str, float]
    passes: dict[str, float]
    statements: float
    contrasts: float = 0
    frozen_layers: int = 4


# Fewer of the domains with long rows or few names, and more of those with many names.
SHARES = dict.fromkeys(["bags", "headsets", "televisions"], 0.06) | {
    "phones": 0.2,
    "restaurants_mixed": 0.4,
    "rentals": 0.6,
    "groceries": 0.7,
    "phone_orders": 0.8,
    "restaurants_edited": 1.1,
    "services": 1.2,
    "laptops": 1.3,
}
FIRST = Phase(
    Schedule(12, 1.2e-4),
    1700,
    SHARES,
    {"short_": 2.2, "sides_": 0, "tone_": 0, "verdicts_": 0, "everyday_": 0, "": 1.6},
    1,
)
SECOND = Phase(
    Schedule(4, 7e-5, seed=1),
    330,
    SHARES | {"restaurants_mixed": 1.5, "restaurants_edited": 3.0},
    {"short_": 0.6, "sides_": 1.7, "tone_": 0, "verdicts_": 0, "everyday_": 0, "": 0.3},
    0.2,
)
"""The first phase leaves too many opinions on the wrong side, so the second dwells on sides."""
THIRD = Phase(
    Schedule(4, 7e-5, seed=2),
    330,
    SECOND.shares,
    {"short_": 0.4, "sides_": 0.6, "tone_": 2.5, "verdicts_": 0, "everyday_": 0, "": 0.15},
    0.25,
)
"""The third adds idioms, sarcasm, run-ons and minimal pairs, in ten languages."""
FOURTH = Phase(
    Schedule(12, 1.3e-4, seed=3),
    1100,
    SHARES | {"restaurants_mixed": 0.9, "restaurants_edited": 1.8},
    {"short_": 0.6, "sides_": 0.8, "tone_": 0.8, "verdicts_": 1.8, "everyday_": 7, "": 0.4},
    0.85,
    frozen_layers=6,
)
"""The fourth is the longest, and is the first to see whole written reviews and urgent passages."""
FIFTH = Phase(
    Schedule(12, 1.4e-4, seed=4),
    600,
    FOURTH.shares,
    {"short_": 0.5, "sides_": 0.7, "tone_": 0.7, "verdicts_": 1.0, "everyday_": 6, "": 0.22},
    1,
    contrasts=1,
    frozen_layers=6,
)
"""The fifth adds contrasts, and whole reviews in other languages."""
PHASES = {"first": FIRST, "second": SECOND, "third": THIRD, "fourth": FOURTH, "fifth": FIFTH}
LAST_SHARE = 0.5
"""The last two phases' weights are averaged, since the fifth alone misses more complaints."""
STEPS_AN_INDUSTRY, PASSAGES_A_STEP, REVIEW_KIND_STEPS, URGENT_STEPS = 20, 18, 200, 240
WRITTEN_CONTRAST_STEPS, REAL_CONTRAST_STEPS = 450, 550


def _start_from_components(layer: nn.Linear, inputs: Tensor) -> None:
    mean = inputs.mean(0)
    components = torch.linalg.eigh((inputs - mean).T.cov()).eigenvectors.T[-layer.out_features :]
    layer.weight.copy_(components)
    layer.bias.copy_(-components @ mean)


@torch.no_grad()
def start_projections(tuner: Tuner, domains: list[Domain]) -> None:
    """Starts both projections from their inputs' principal components, which keep cosines."""
    words, embeddings = [], []
    for domain in domains:
        passages = tuner.reader.split([row.text for row in domain.part("train", short=True)[:10]])
        batch, top, mask = tuner.top(tuner.reader.pieces(passages.tokens))
        words.append(top[mask])
        embeddings.append(tuner.network.encode_names(batch, top, mask).embedding)
    _start_from_components(tuner.network.key, torch.cat(words))
    _start_from_components(tuner.network.statement, SHARPNESS * torch.cat(embeddings))


def save(reader: Reader, folder: Path) -> None:
    network = reader.network
    settings = Settings(network.config, cast(Bert, network.encoder).shape)
    save_model(folder, network.state_dict(), reader.tokenizer, settings, card_in(folder))


def best_request_shift(data: Path, model: GeneralModel) -> float:
    """Returns the least shift with nearly the best F1 of the dev reviews that ask for something.

    That F1 is flat over a wide range, and requests are commoner in those reviews than in a file.
    """
    reviews = dev_reviews_with_kinds(data)
    encoding = model.encode(reviews.text.tolist())
    chances = model.reader.describe(encoding.embedding)[1][:, PASSAGE_KINDS.index("request")]
    likeliest = pd.Series(chances).groupby(encoding.passages.row).max().to_numpy()
    threshold = best_thresholds([likeliest], [reviews.request.to_numpy(bool)], F1_GIVEN_UP)[-1]
    return round(model.settings.general.request_shift - float(special.logit(threshold)), 2)


def calibrate(data: Path, folder: Path) -> None:
    """Calibrates on the dev rows of the unseen domains and languages, and of Huawei's app.

    A shift makes a half the threshold for a mention, and another for a request. The first leans
    low, since a missed mention also loses its complaint. The rows are mostly praise, and users'
    files need not be, so the ratings are calibrated on as many complaints as praises.
    """
    model, found, labels = load_general_model(folder), [], []
    general = replace(model.settings.general, request_shift=best_request_shift(data, model))
    model = replace(model, settings=Settings(general, model.settings.encoder))
    for domain in [*public(data, "unseen"), *public(data, "languages")]:
        rows = domain.part("dev", short=True)
        asked = model.about([AspectSpec(name) for name in domain.wordings])
        found.append(asked.read([row.text for row in rows]))
        labels.append(domain.labels(rows))
    marked = [own != "" for own in labels]
    threshold = best_thresholds([own.mentioned for own in found], marked, F1_GIVEN_UP)[0]
    chances = np.concatenate([own.probabilities.reshape(-1, 1, 3) for own in found])
    classes = np.array([CLASSES.get(label, -1) for own in labels for label in own.ravel()])
    complaints, neutral, praises = (np.flatnonzero(classes == number) for number in range(3))
    even = np.concatenate([np.resize(complaints, len(praises)), neutral, praises])
    settings = replace(
        model.settings,
        mention_scaling=Platt(shift=round(float(special.logit(1 - threshold)), 2)),
        text_only=fit_scaling(torch.tensor(chances[even]).log(), torch.tensor(classes[even, None])),
    )
    replace(model, settings=settings).save(folder, card_in(folder))


def make_task(data: Path, tuner: Tuner, phase: Phase) -> GeneralTask:
    seed, rounds = phase.schedule.seed, phase.schedule.epochs
    rng, seen = np.random.default_rng(seed), public(data, "seen")
    rows = {d.name: phase.public_rows * phase.shares.get(d.name, 1) / rounds for d in seen}
    own = []
    for domain in written():
        passes = next(n for start, n in phase.passes.items() if domain.name.startswith(start))
        if passes and domain.part("train"):
            own.append(with_joined(domain, JOINED_ROWS, rng))
            rows[domain.name] = passes * len(own[-1].rows) / rounds
    if phase is FIRST:
        start_projections(tuner, [*seen, *own])
    aspects = AspectObjective(tuner, seen, own, rows, seed)

    industries, censuses = list(catalogue_sets()), list(census_sets(data))
    steps: dict[str, float] = {industry.name: STEPS_AN_INDUSTRY for industry in industries}
    steps |= {c.name: sum(bool(e.keys) for e in c.examples) / PASSAGES_A_STEP for c in censuses}
    steps["urgent"] = URGENT_STEPS
    steps = {name: count * phase.statements / rounds for name, count in steps.items()}
    statements = StatementObjective(tuner, [*industries, *censuses, urgent_set(data)], steps)
    review_steps = round(REVIEW_KIND_STEPS * phase.statements / rounds)
    kinds = ReviewKindObjective(tuner, reviews_with_kinds(data), review_steps)
    contrasts = [
        ContrastObjective(tuner, list(subjects), round(count * phase.contrasts / rounds))
        for subjects, count in (
            (written_subjects(), WRITTEN_CONTRAST_STEPS),
            (real_subjects(data), REAL_CONTRAST_STEPS),
        )
    ]
    return GeneralTask(tuner, [aspects, statements, kinds, *contrasts], aspects.habit)


def train(data: Path, reader: Reader, phase: Phase, state_file: Path) -> None:
    task = make_task(data, Tuner(reader, phase.frozen_layers), phase)
    fit(task, phase.schedule, state_file=state_file, watch=report)


def main(data: Path, folder: Path, runs: Path) -> None:
    """`runs` keeps every phase's model and state, so that a run can resume."""
    encoder, tokenizer = pruned_encoder()
    torch.manual_seed(0)
    cls_id, sep_id = (tokenizer.get_vocab()[token] for token in ("<s>", "</s>"))
    config = GeneralConfig(statements=True, cls_id=cls_id, sep_id=sep_id)
    reader = Reader(General(config, encoder), tokenizer)
    for name, phase in PHASES.items():
        if not (kept := runs / f"general-{name}").exists():
            train(data, reader, phase, kept.with_suffix(".state"))
            save(reader, kept)
        reader.network.load_state_dict(load_weights(kept))
    before, last = (load_weights(runs / f"general-{name}") for name in list(PHASES)[-2:])
    reader.network.load_state_dict({n: before[n].lerp(last[n], LAST_SHARE) for n in last})
    save(reader, folder)
    calibrate(data, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
