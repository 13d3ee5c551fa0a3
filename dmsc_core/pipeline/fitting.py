"""From labelled data to a model's folder, in one call for each kind of model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from dmsc_core.intake import TermSentence
from dmsc_core.models import load_term_model
from dmsc_core.ratings.fixed_training import rating_card, train_ratings
from dmsc_core.ratings.rated_texts import from_files
from dmsc_core.schema import Reviews
from dmsc_core.terms.pwmha import PwMhaConfig
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_training import term_card, train_terms
from dmsc_core.training.loop import Watcher
from dmsc_core.training.settings import TrainSettings


def rating_model(
    train: Reviews,
    dev: Reviews | None = None,
    test: Reviews | None = None,
    *,
    settings: TrainSettings,
    folder: Path,
    source: str,
    watch: Watcher | None = None,
) -> dict[str, Any]:
    trained = train_ratings(from_files(train, dev, test), settings, watch=watch)
    trained.model.save(folder, rating_card(folder.name, trained, source, settings.start))
    return trained.model.metrics


def term_model(
    train: Sequence[TermSentence],
    dev: Sequence[TermSentence] | None = None,
    test: Sequence[TermSentence] | None = None,
    *,
    folder: Path,
    source: str,
    start: Path | str,
    encoder: str | None,
    epochs: int | None,
    learning_rate: float | None,
    seed: int,
    watch: Watcher | None = None,
) -> dict[str, Any]:
    torch.manual_seed(seed)
    if encoder:
        model = TermModel.from_encoder(encoder, PwMhaConfig())
    else:
        model = load_term_model(start, trainable=True)
    model = train_terms(
        model,
        train,
        dev=dev,
        test=test,
        epochs=epochs or 3,
        learning_rate=learning_rate or 5e-5,
        seed=seed,
        watch=watch,
    )
    model.save(folder, term_card(folder.name, model.metrics, source, encoder or str(start)))
    return model.metrics
