"""The PW-MHA paper's three datasets, and the one way that every model is trained on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.common import Results
from benchmarks.gains import paired_gain
from dmsc_core.intake import read_terms
from dmsc_core.schema import Array
from dmsc_core.terms.pwmha import LITERAL, PwMha, PwMhaConfig, Sentences, Verdict
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_task import Source, TermTask
from dmsc_core.terms.term_training import judge, split_off
from dmsc_core.training.loop import DevScore, Schedule, fit
from dmsc_core.training.metrics import macro_f1, ratio_interval
from recipes.common import report
from recipes.runs import kept, mixed_precision
from recipes.terms import TEST, TRAIN, without

FILES = {
    "twitter": ("twitter/train.raw", "twitter/test.raw"),
    "restaurant": (TRAIN["restaurant"], TEST["restaurant"]),
    "laptop": (TRAIN["laptop"], TEST["laptop"]),
}
DEV_PERCENT, BATCH_SIZE = 5, 24
SHIPPED, SPC = "PW-MHA", "BERT-SPC"
FORMS = {
    SHIPPED: PwMhaConfig(),
    "without position weights": PwMhaConfig(position_weights=False),
    "without the last attention": PwMhaConfig(final_attention=False),
    "the literal form": LITERAL,
    SPC: PwMhaConfig(),
}


class BertSpc(PwMha):
    """A linear layer on the first state of `[CLS] context [SEP] target [SEP]`."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__(PwMhaConfig(), encoder)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.config.hidden_size, 3))

    def read(self, sentences: Sentences) -> Tensor:
        """Return only the embeddings, since here a sentence's targets share no work."""
        return self.encoder.embeddings(sentences.pieces)

    def forward(
        self, sentences: Sentences, states: Tensor, target: Tensor, *, weigh: bool = True
    ) -> Verdict:
        even = sentences.mask.float()
        return Verdict(self.head(self.paired(sentences, target)[:, 0]), even[:, None], even)


class MixedTask(TermTask):
    def loss(self, rows: Array) -> Tensor:
        with mixed_precision(), sdpa_kernel(SDPBackend.MATH):  # the fused one is slow backwards
            return super().loss(rows)

    def check(self) -> DevScore | None:
        with mixed_precision():
            return super().check()


@dataclass(frozen=True)
class Budget:
    """A training budget. Each dataset in `epochs` gets its own model, with all layers trained."""

    encoder: str
    epochs: dict[str, int]
    learning_rate: float
    seeds: int = 1


def _fit_and_judge(data: Path, budget: Budget, seed: int, name: str, form: str) -> Array:
    """Keep the best epoch on dev, and judge the test."""
    torch.manual_seed(seed)
    model = TermModel.from_encoder(budget.encoder, FORMS[form])
    if form == SPC:
        model = replace(model, network=BertSpc(model.network.encoder).to(model.device))
    sentences, test = (read_terms(data / "terms" / file) for file in FILES[name])
    train, dev = ([Source(p, "none")] for p in split_off(without(sentences, test), DEV_PERCENT))
    schedule = Schedule(budget.epochs[name], budget.learning_rate, seed=seed)
    fit(MixedTask(model, train, dev, batch_size=BATCH_SIZE), schedule, watch=report)
    return judge(model, test)


def _right(seeds: Sequence[Array]) -> Array:
    """Return for each sentence the mean number of terms that are judged rightly."""
    return np.mean([np.bincount(rows, true == said) for rows, true, said in seeds], axis=0)


def compare_forms(data: Path, budget: Budget, forms: Sequence[str], runs: Path) -> Results:
    """Return each form's mean over seeds, and the shipped form's gain over it, by test."""
    judged = {}
    for key in product(range(budget.seeds), budget.epochs, forms):
        name = " ".join(map(str, (Path(budget.encoder).name, *key)))
        judged[key] = kept(runs, name, partial(_fit_and_judge, data, budget, *key))
    asked = {name: np.bincount(judged[0, name, SHIPPED][0]) for name in budget.epochs}
    results: Results = {form: {} for form in forms}
    right = {}
    for form, name in product(forms, asked):
        seeds = [judged[seed, name, form] for seed in range(budget.seeds)]
        right[form, name] = _right(seeds)
        results[form][name] = {
            "accuracy": right[form, name].sum() / asked[name].sum(),
            "accuracy_interval": ratio_interval(right[form, name], asked[name]),
            "by_seed": [np.mean(true == said) for _, true, said in seeds],
            "macro_f1": np.mean([macro_f1(true, said) for _, true, said in seeds]),
        }
    pooled = {form: np.concatenate([right[form, name] for name in asked]) for form in forms}
    for form in set(forms) - {SHIPPED}:
        every = np.concatenate(list(asked.values()))
        results[form]["behind"] = paired_gain(pooled[SHIPPED], pooled[form], every)
    return results
