"""PW-MHA's Table 2 with bert-base. A third argument names a file to save each epoch in."""

from __future__ import annotations

from pathlib import Path

import torch

from benchmarks.common import Results, main
from benchmarks.term_tests import Budget, fit_and_score
from dmsc_core.terms.pwmha import PwMhaConfig
from dmsc_core.terms.term_model import TermModel

ENCODER = "google-bert/bert-base-uncased"
BUDGET = Budget(epochs=3, learning_rate=8e-5, frozen_layers=6, twitter_share=0.4)


def measure(data: Path, state_file: str | None = None) -> Results:
    torch.manual_seed(0)
    model = TermModel.from_encoder(ENCODER, PwMhaConfig())
    return fit_and_score(data, model, BUDGET, Path(state_file) if state_file else None)


if __name__ == "__main__":
    main(measure)
