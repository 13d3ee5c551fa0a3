"""The shipped model for named aspects: python -m recipes.general DATA FOLDER STATE_FILE"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy import special

from dmsc_core.models import load_general_model
from dmsc_core.ratings.about import Named
from dmsc_core.ratings.general_model import Settings
from dmsc_core.ratings.general_network import General, GeneralConfig
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.sentences import split
from dmsc_core.runtime.scaling import Platt
from dmsc_core.runtime.weights import save_model
from dmsc_core.training.calibration import fit_scaling
from dmsc_core.training.loop import Schedule, fit
from recipes.aspect_data import best_threshold, public, written
from recipes.common import card_in, report
from recipes.general_task import CLASSES, GeneralTask
from recipes.vocabulary import pruned_encoder

SCHEDULE = Schedule(epochs=2, learning_rate=1.2e-4)
ROWS_AN_EPOCH = 750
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


@torch.no_grad()
def start_keys(task: GeneralTask) -> None:
    """From the leading components of real words' states, so that their cosines are kept."""
    chosen = np.random.default_rng(0).choice(len(task.examples), 200)
    sentences = split([task.examples[at][1].text for at in chosen])
    _, top, mask = task.top(task.reader.pieces(sentences.tokens))
    mean, key = top[mask].mean(0), task.network.key
    components = torch.linalg.svd(top[mask] - mean, full_matrices=False).Vh[: key.out_features]
    key.weight.copy_(components)
    key.bias.copy_(-components @ mean)


def save(reader: Reader, folder: Path) -> None:
    network = reader.network
    settings = Settings(network.config, network.encoder.shape)
    save_model(folder, network.state_dict(), reader.tokenizer, settings, card_in(folder))


def calibrate(data: Path, folder: Path) -> None:
    """On the unseen domains' dev rows. A shift makes a half the best threshold for a mention."""
    model, found, labels = load_general_model(folder), [], []
    for domain in public(data, "unseen"):
        rows = domain.part("dev", short=True)
        asked = model.about([Named(name) for name in domain.wordings])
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


def main(data: Path, folder: Path, state_file: Path) -> None:
    encoder, tokenizer = pruned_encoder()
    torch.manual_seed(0)
    reader, seen = Reader(General(GeneralConfig(), encoder), tokenizer), public(data, "seen")
    quotas = {domain.name: int(ROWS_AN_EPOCH * SHARES.get(domain.name, 1)) for domain in seen}
    task = GeneralTask(reader, [*seen, *written()], quotas)
    start_keys(task)
    fit(task, SCHEDULE, state_file=state_file, watch=report)
    save(reader, folder)
    calibrate(data, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
