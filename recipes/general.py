"""The shipped model for named aspects: python -m recipes.general DATA FOLDER STATE_FILE"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn

from dmsc_core.models import load_general_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import Settings
from dmsc_core.ratings.general_network import SHARPNESS, General, GeneralConfig
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.runtime.bert import Bert
from dmsc_core.runtime.scaling import Platt
from dmsc_core.runtime.weights import save_model
from dmsc_core.training.calibration import fit_scaling
from dmsc_core.training.loop import Schedule, fit
from recipes.aspect_data import Domain, best_threshold, public, with_joined, written
from recipes.aspect_objective import CLASSES, AspectObjective
from recipes.common import card_in, report
from recipes.general_task import GeneralTask
from recipes.statement_data import catalogue_sets, census_sets, reviews_with_kinds
from recipes.statement_objective import ReviewKindObjective, StatementObjective
from recipes.tuning import Tuner
from recipes.vocabulary import pruned_encoder

ROUNDS, LEARNING_RATE, FROZEN_LAYERS = 12, 1.2e-4, 4  # the run is saved after each round
PUBLIC_ROWS = 1700  # of a domain, in the whole run
WRITTEN_PASSES, SHORT_PASSES, JOINED_ROWS = 1.6, 2.2, 20
STEPS_AN_INDUSTRY, PASSAGES_A_STEP, REVIEW_KIND_STEPS = 27, 36, 108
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


def calibrate(data: Path, folder: Path) -> None:
    """On the unseen domains' dev rows. A shift makes a half the best threshold for a mention."""
    model, found, labels = load_general_model(folder), [], []
    for domain in public(data, "unseen"):
        rows = domain.part("dev", short=True)
        asked = model.about([AspectSpec(name) for name in domain.wordings])
        found.append(asked.read([row.text for row in rows]))
        labels.append(domain.labels(rows))
    threshold = best_threshold([own.mentioned for own in found], [own != "" for own in labels])
    chances = np.concatenate([own.probabilities.reshape(-1, 1, 3) for own in found])
    classes = [[CLASSES.get(label, -1)] for own in labels for label in own.ravel()]
    settings = replace(
        model.settings,
        mention_scaling=Platt(shift=round(float(special.logit(1 - threshold)), 2)),
        text_only=fit_scaling(torch.from_numpy(chances).log(), torch.tensor(classes)),
    )
    replace(model, settings=settings).save(folder, card_in(folder))


def make_task(data: Path, tuner: Tuner) -> GeneralTask:
    rng, seen = np.random.default_rng(0), public(data, "seen")
    own = [with_joined(d, JOINED_ROWS, rng) for d in written() if d.part("train")]
    start_projections(tuner, [*seen, *own])
    rows = {d.name: PUBLIC_ROWS * SHARES.get(d.name, 1) for d in seen}
    for domain in own:
        passes = SHORT_PASSES if domain.name.startswith("short_") else WRITTEN_PASSES
        rows[domain.name] = passes * len(domain.rows)
    aspects = AspectObjective(tuner, seen, own, {name: n / ROUNDS for name, n in rows.items()})

    industries, censuses = list(catalogue_sets()), list(census_sets(data))
    steps: dict[str, float] = {industry.name: STEPS_AN_INDUSTRY for industry in industries}
    steps |= {c.name: sum(bool(e.keys) for e in c.examples) / PASSAGES_A_STEP * 2 for c in censuses}
    statements = StatementObjective(
        tuner, [*industries, *censuses], {name: n / ROUNDS for name, n in steps.items()}
    )
    kinds = ReviewKindObjective(tuner, reviews_with_kinds(data), REVIEW_KIND_STEPS // ROUNDS)
    return GeneralTask(tuner, [aspects, statements, kinds], aspects.habit)


def main(data: Path, folder: Path, state_file: Path) -> None:
    encoder, tokenizer = pruned_encoder()
    torch.manual_seed(0)
    cls_id, sep_id = (tokenizer.get_vocab()[token] for token in ("<s>", "</s>"))
    config = GeneralConfig(statements=True, cls_id=cls_id, sep_id=sep_id)
    reader = Reader(General(config, encoder), tokenizer)
    task = make_task(data, Tuner(reader, FROZEN_LAYERS))
    fit(task, Schedule(ROUNDS, LEARNING_RATE), state_file=state_file, watch=report)
    save(reader, folder)
    calibrate(data, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
