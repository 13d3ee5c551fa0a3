"""PW-MHA's Table 2 on a small encoder: every form and ablation at one budget."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.common import Results, main
from benchmarks.term_tests import Budget, fit_and_score
from dmsc_core.terms.pwmha import LITERAL, PwMha, PwMhaConfig, Sentences, Verdict
from dmsc_core.terms.term_model import TermModel

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BUDGET = Budget(epochs=2, learning_rate=2.5e-4, frozen_layers=3, twitter_share=0.2)
SHIPPED = PwMhaConfig()
FORMS = {
    "PW-MHA": SHIPPED,
    "without position weights": replace(SHIPPED, position_weights=False),
    "without the last attention": replace(SHIPPED, final_attention=False),
    "the paper's literal form": LITERAL,
}


class BertSpc(PwMha):
    """A linear layer on the first state of `[CLS] context [SEP] target [SEP]`."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__(PwMhaConfig(), encoder)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.config.hidden_size, 3))

    def read(self, sentences: Sentences) -> Tensor:
        """A sentence's targets share no work."""
        return self.encoder.embeddings(sentences.pieces)

    def forward(
        self, sentences: Sentences, states: Tensor, target: Tensor, *, weigh: bool = True
    ) -> Verdict:
        even = sentences.mask.float()
        return Verdict(self.head(self.paired(sentences, target)[:, 0]), even[:, None], even)


def untrained(form: str) -> TermModel:
    torch.manual_seed(0)
    model = TermModel.from_encoder(ENCODER, FORMS.get(form, SHIPPED))
    if form in FORMS:
        return model
    return replace(model, network=BertSpc(model.network.encoder).to(model.device))


def measure(data: Path) -> Results:
    return {form: fit_and_score(data, untrained(form), BUDGET) for form in (*FORMS, "BERT-SPC")}


if __name__ == "__main__":
    main(measure)
