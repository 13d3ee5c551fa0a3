"""Training and scoring a term model."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path

import numpy as np
import torch

from dmsc_core.errors import InputError
from dmsc_core.intake import TermSentence
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.held_out import TrainedOn, overlap_with_test, trained_on
from dmsc_core.runtime.scores import Metrics, PolarityScores, TermEvaluation, too_few
from dmsc_core.schema import POLARITIES, Array
from dmsc_core.terms.pwmha import PwMhaConfig
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_task import Source, TermTask
from dmsc_core.training.calibration import fit_temperature
from dmsc_core.training.loop import Schedule, Watcher, fit
from dmsc_core.training.metrics import confusion, macro_f1, ratio_interval
from dmsc_core.training.settings import Trained, TrainSettings

FEWEST_TERMS = 10


def extraction_scores(
    model: TermModel, sentences: Sequence[TermSentence]
) -> tuple[float, float, float]:
    """Return the precision, recall and F1 of the terms that a model finds."""
    table = model.read([sentence.text for sentence in sentences]).table
    found = set(zip(table.row, table.start, table.end, strict=True))
    true = {(row, t.start, t.end) for row, s in enumerate(sentences) for t in s.terms}
    hits = len(found & true)
    return (
        hits / max(len(found), 1),
        hits / max(len(true), 1),
        2 * hits / max(len(found) + len(true), 1),
    )


def judge(model: TermModel, sentences: Sequence[TermSentence]) -> Array:
    """Return (3, terms): each labelled term's sentence, its true polarity and the model's."""
    judged = [[term for term in sentence.terms if term.polarity] for sentence in sentences]
    if not any(judged):
        raise InputError("No term has a polarity to score against: negative, neutral or positive.")
    spans = [[(term.start, term.end) for term in terms] for terms in judged]
    table = model.read([sentence.text for sentence in sentences], spans).table
    said = dict(
        zip(zip(table.row, table.start, table.end, strict=True), table.polarity, strict=True)
    )
    return np.array(
        [
            (row, POLARITIES.index(str(t.polarity)), POLARITIES.index(said[row, t.start, t.end]))
            for row, terms in enumerate(judged)
            for t in terms
            if (row, t.start, t.end) in said
        ]
    ).T


def polarity_scores(model: TermModel, sentences: Sequence[TermSentence]) -> PolarityScores:
    rows, true, predicted = judge(model, sentences)
    return PolarityScores(
        len(true),
        float(np.mean(true == predicted)),
        ratio_interval(np.bincount(rows, true == predicted), np.bincount(rows)),
        macro_f1(true, predicted),
        float(np.bincount(true).max() / len(true)),
        confusion(true, predicted, range(len(POLARITIES))),
    )


def evaluate_terms(model: TermModel, sentences: Sequence[TermSentence]) -> TermEvaluation:
    polarity = asdict(polarity_scores(model, sentences))
    precision, recall, f1 = extraction_scores(model, sentences)
    return TermEvaluation(
        **polarity, extraction_precision=precision, extraction_recall=recall, extraction_f1=f1
    )


def split_off(
    sentences: Sequence[TermSentence], percent: int, salt: str = ""
) -> tuple[list[TermSentence], list[TermSentence]]:
    """Split off about `percent` of the sentences by a hash, and return the rest and those."""
    apart = [
        zlib.crc32((s.text + salt).encode(errors="replace")) % 100 < percent for s in sentences
    ]
    pairs = list(zip(sentences, apart, strict=True))
    return [s for s, away in pairs if not away], [s for s, away in pairs if away]


def calibrated(model: TermModel, task: TermTask) -> TermModel:
    """Return the model with its temperature fitted on dev. `task.model`'s must be 1."""
    if not any(example.targets for example in task.dev):
        return model
    logits, labels, *_ = task.dev_outputs()
    return replace(model, temperature=fit_temperature(logits, labels))


def _card(result: TermEvaluation | None, settings: TrainSettings) -> str:
    card = (
        "A PW-MHA model that finds terms in English reviews and the sentiment toward each. It was "
        f"trained on {settings.source}, starting from "
        f"`{Path(settings.encoder or settings.start).name}`.\n"
    )
    if result:
        card += (
            f"\nOn {result.terms:,} held-out terms: accuracy {result.accuracy:.1%} (commonest "
            f"polarity {result.majority:.1%}), macro-F1 {result.macro_f1:.1%}, "
            f"extraction F1 {result.extraction_f1:.1%}.\n"
        )
    return card


def _texts(sentences: Sequence[TermSentence]) -> list[str]:
    return [sentence.text for sentence in sentences]


def train_terms(
    sentences: Sequence[TermSentence],
    dev: Sequence[TermSentence] | None,
    test: Sequence[TermSentence] | None,
    settings: TrainSettings,
    *,
    watch: Watcher | None = None,
) -> Trained[TermModel]:
    """Train a term model. Without `test` and `dev`, a fifth and a tenth are set aside."""
    if settings.afresh or settings.cues:
        raise InputError("--paper-size, --vectors and --cue are for ratings, not labelled terms.")
    if test is None:
        sentences, test = split_off(sentences, 20, "test")
    before = TrainedOn() if settings.encoder else trained_on(read_manifest(settings.start))
    shared, warnings = overlap_with_test(_texts(sentences), _texts(test))
    sentences, seen = list(compress(sentences, ~shared)), before.holds(_texts(test))
    test, warnings = list(compress(test, ~seen)), warnings + before.warnings(int(seen.sum()))
    if dev is not None:
        dev = list(compress(dev, ~TrainedOn().plus(_texts(test)).holds(_texts(dev))))
    else:
        sentences, dev = split_off(sentences, 10)
    terms = sum(bool(term.polarity) for sentence in sentences for term in sentence.terms)
    if terms < FEWEST_TERMS:
        raise InputError(
            f"Training needs at least {FEWEST_TERMS} terms with a polarity besides those held out, "
            f"and found {terms}. Add more labelled sentences."
        )
    torch.manual_seed(settings.seed)
    if settings.encoder:
        model = TermModel.from_encoder(settings.encoder, PwMhaConfig())
    else:
        model = replace(TermModel.load(read_manifest(settings.start), int8=False), temperature=1.0)
    # A file with no term-free sentence lists chosen targets, and says nothing of the other words.
    tags = "all" if any(not sentence.terms for sentence in sentences) else "spans"
    task = TermTask(model, [Source(sentences, tags)], [Source(dev, tags)])
    schedule = Schedule(settings.epochs or 3, settings.learning_rate or 5e-5, seed=settings.seed)
    fit(task, schedule, watch=watch)
    model, held_out = calibrated(model, task), None
    if any(term.polarity for sentence in test for term in sentence.terms):
        held_out = evaluate_terms(model, test)
        warnings += filter(None, [too_few(held_out.terms, "held-out terms")])
    model = replace(model, metrics=Metrics(held_out, warnings=warnings))
    return Trained(model, _card(held_out, settings), before.plus(_texts([*sentences, *dev])))
