"""The PW-MHA paper's three datasets, and the one way that every model is trained on them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.common import Results
from dmsc_core.intake import read_terms
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_task import Source, TermTask
from dmsc_core.terms.term_training import polarity_scores, split_off
from dmsc_core.training.loop import Schedule, fit
from recipes.common import report
from recipes.terms import TEST, TRAIN, without

FILES = {
    "laptop": (TRAIN["laptop"], TEST["laptop"]),
    "restaurant": (TRAIN["restaurant"], TEST["restaurant"]),
    "twitter": ("twitter/train.raw", "twitter/test.raw"),
}
DEV_PERCENT = {"laptop": 7, "restaurant": 7, "twitter": 3}


@dataclass(frozen=True)
class Budget:
    """`twitter_share` of the tweets, which outweigh the other two sets, are drawn each epoch."""

    epochs: int
    learning_rate: float
    frozen_layers: int
    twitter_share: float


def fit_and_score(
    data: Path, model: TermModel, budget: Budget, state_file: Path | None = None
) -> Results:
    """Train one model on all three sets, keep its best epoch on dev, and score each test."""
    tests = {name: read_terms(data / "terms" / test) for name, (_, test) in FILES.items()}
    train, dev = [], []
    for name, (file, _) in FILES.items():
        sentences = without(read_terms(data / "terms" / file), tests[name])
        kept, apart = split_off(sentences, DEV_PERCENT[name])
        train.append(Source(kept, "none", budget.twitter_share if name == "twitter" else 1.0))
        dev.append(Source(apart, "none"))
    task = TermTask(model, train, dev, frozen_layers=budget.frozen_layers)
    schedule = Schedule(budget.epochs, budget.learning_rate)
    epochs = fit(task, schedule, state_file=state_file, watch=report)
    results: Results = {"dev_accuracy": [epoch.dev_accuracy for epoch in epochs]}
    for name, sentences in tests.items():
        results[name] = asdict(polarity_scores(model, sentences))
    print(results, flush=True)
    return results
