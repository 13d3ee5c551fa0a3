"""PW-MHA's forms on dev data, each at the same small budget: one epoch on a shallow encoder."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.common import Results, main
from dmsc_core.models.pwmha import LITERAL, PAIR, PwMhaConfig
from dmsc_core.models.term_model import TermModel
from dmsc_core.training.loop import Schedule, fit
from dmsc_core.training.term_task import TermTask
from recipes.terms import ENCODER, sources

LAYERS, SHARES = 4, (1.0, 1.0, 0.3)  # of the restaurant, laptop and MAMS training sentences
MARKED = PwMhaConfig(target_layers=2)
FORMS = {
    "marked": MARKED,
    "pair": replace(MARKED, encoding=PAIR),
    "the paper's literal form": LITERAL,
}


def measure(data: Path) -> Results:
    train, dev = sources(data)
    train = [replace(s, tags="none", share=share) for s, share in zip(train, SHARES, strict=False)]
    results: Results = {}
    for name, config in FORMS.items():
        torch.manual_seed(0)
        model = TermModel.from_encoder(ENCODER, config, layers=LAYERS)
        task = TermTask(model, train, [replace(s, tags="none") for s in dev], frozen_layers=1)
        (epoch,) = fit(task, Schedule(epochs=1, learning_rate=2.5e-4))
        results[name] = {"dev_accuracy": epoch.dev_accuracy, "dev_loss": epoch.dev_loss}
        print(name, results[name], flush=True)
    labels = [label for example in task.dev for _, label in example.targets]
    return results | {
        "dev_terms": len(labels),
        "majority": max(map(labels.count, range(3))) / len(labels),
    }


if __name__ == "__main__":
    main(measure)
