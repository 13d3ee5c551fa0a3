"""Training and scoring a term model."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.intake import TermSentence
from dmsc_core.schema import POLARITIES
from dmsc_core.terms.finding import find_terms
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_task import Source, TermTask
from dmsc_core.training.calibration import fit_temperature
from dmsc_core.training.loop import Schedule, Watcher, fit
from dmsc_core.training.metrics import confusion, macro_f1, ratio_interval

FEWEST_TERMS = 10


@dataclass(frozen=True)
class PolarityScores:
    """On the given spans.

    Attributes:
        majority: The accuracy of always giving these terms' commonest polarity.
        confusion: `[true][predicted]`, in the order negative, neutral, positive.
    """

    terms: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    majority: float
    confusion: list[list[int]]


@dataclass(frozen=True)
class TermEvaluation(PolarityScores):
    """Extraction is scored on exact matches of character spans."""

    extraction_precision: float
    extraction_recall: float
    extraction_f1: float


def extraction_scores(
    model: TermModel, sentences: Sequence[TermSentence]
) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    table = find_terms(model, [sentence.text for sentence in sentences]).table
    found = set(zip(table.row, table.start, table.end, strict=True))
    true = {(row, t.start, t.end) for row, s in enumerate(sentences) for t in s.terms}
    hits = len(found & true)
    return (
        hits / max(len(found), 1),
        hits / max(len(true), 1),
        2 * hits / max(len(found) + len(true), 1),
    )


def polarity_scores(model: TermModel, sentences: Sequence[TermSentence]) -> PolarityScores:
    judged = [[term for term in sentence.terms if term.polarity] for sentence in sentences]
    if not any(judged):
        raise InputError("No term has a polarity to score against: negative, neutral or positive.")
    spans = [[(term.start, term.end) for term in terms] for terms in judged]
    table = find_terms(model, [sentence.text for sentence in sentences], spans).table
    said = dict(
        zip(zip(table.row, table.start, table.end, strict=True), table.polarity, strict=True)
    )
    rows, true, predicted = np.array(
        [
            (row, POLARITIES.index(str(t.polarity)), POLARITIES.index(said[row, t.start, t.end]))
            for row, terms in enumerate(judged)
            for t in terms
            if (row, t.start, t.end) in said
        ]
    ).T
    counts = confusion(true, predicted, len(POLARITIES))
    return PolarityScores(
        len(true),
        float(np.mean(true == predicted)),
        ratio_interval(np.bincount(rows, true == predicted), np.bincount(rows)),
        macro_f1(counts),
        float(counts.sum(1).max() / len(true)),
        counts.tolist(),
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
    """The rest, and about `percent` of the sentences, chosen by a hash of their text."""
    apart = [
        zlib.crc32((s.text + salt).encode(errors="replace")) % 100 < percent for s in sentences
    ]
    pairs = list(zip(sentences, apart, strict=True))
    return [s for s, away in pairs if not away], [s for s, away in pairs if away]


def calibrated(model: TermModel, task: TermTask) -> TermModel:
    """`task.model` must have a temperature of 1."""
    if not any(example.targets for example in task.dev):
        return model
    logits, labels, *_ = task.dev_outputs()
    return replace(model, temperature=fit_temperature(logits, labels))


def train_terms(
    model: TermModel,
    sentences: Sequence[TermSentence],
    *,
    dev: Sequence[TermSentence] | None = None,
    test: Sequence[TermSentence] | None = None,
    epochs: int,
    learning_rate: float,
    seed: int = 0,
    state_file: Path | None = None,
    watch: Watcher | None = None,
) -> TermModel:
    """Fine-tune `model` in place. Without `test` and `dev`, a fifth and a tenth are set aside."""
    if test is None:
        sentences, test = split_off(sentences, 20, "test")
    if dev is None:
        sentences, dev = split_off(sentences, 10)
    terms = sum(bool(term.polarity) for sentence in sentences for term in sentence.terms)
    if terms < FEWEST_TERMS:
        raise InputError(
            f"Training needs at least {FEWEST_TERMS} terms with a polarity besides those held out, "
            f"and found {terms}. Add more labelled sentences."
        )
    model = replace(model, temperature=1.0, metrics={})
    # A file with no term-free sentence lists chosen targets, and says nothing of the other words.
    tags = "all" if any(not sentence.terms for sentence in sentences) else "spans"
    task = TermTask(model, [Source(sentences, tags)], [Source(dev, tags)])
    fit(task, Schedule(epochs, learning_rate, seed=seed), state_file=state_file, watch=watch)
    model = calibrated(model, task)
    if not any(term.polarity for sentence in test for term in sentence.terms):
        return model
    return replace(model, metrics={"held_out": asdict(evaluate_terms(model, test))})


def term_card(name: str, metrics: dict[str, Any], source: str, start: str) -> str:
    card = (
        f"# {name}\n\nA PW-MHA model that finds terms in English reviews and the sentiment toward "
        f"each. It was trained on {source}, starting from `{Path(start).name}`.\n"
    )
    if result := metrics.get("held_out"):
        card += (
            f"\nOn {result['terms']:,} held-out terms: accuracy "
            f"{result['accuracy']:.1%} (commonest "
            f"polarity {result['majority']:.1%}), macro-F1 {result['macro_f1']:.1%}, "
            f"extraction F1 {result['extraction_f1']:.1%}.\n"
        )
    return card
