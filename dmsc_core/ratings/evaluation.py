"""What any training of a rating model reports: held-out scores beside baselines, and warnings."""

import numpy as np

from dmsc_core.ratings.rated_texts import TEST, TRAIN, RatedTexts
from dmsc_core.runtime.scores import Evaluation, Metrics, too_few
from dmsc_core.schema import Array
from dmsc_core.training import baselines
from dmsc_core.training.metrics import evaluate

FEW_LABELS = 200


def _held_out(data: RatedTexts, probabilities: Array) -> Evaluation | None:
    train, test = data.part(TRAIN), data.part(TEST)
    if np.isnan(test.ratings).all():
        return None
    simple = {
        baselines.MAJORITY: baselines.majority(train.ratings, data.aspects, len(test.texts)),
        baselines.TFIDF: baselines.tfidf(train.texts, train.ratings, data.aspects, test.texts),
    }
    return evaluate(test.ratings, probabilities, data.aspects, simple)


def training_metrics(data: RatedTexts, on_test: Array, predicted: Array) -> Metrics:
    """Return a model's metrics, from its test probabilities and its ratings of sample texts."""
    held_out, warnings = _held_out(data, on_test), list(data.notes)
    counted = zip(data.aspects, data.counts, strict=True)
    if few := [f"{aspect.name} ({count})" for aspect, count in counted if count < FEW_LABELS]:
        warnings.append(
            f"Few labels to learn from: {', '.join(few)}. Aim for {FEW_LABELS} or more an aspect."
        )
    for aspect, column in zip(data.aspects, predicted.T, strict=True):
        ratings, counts = np.unique(column, return_counts=True)
        if len(column) >= 10 and counts.max() >= 0.98 * len(column):
            warnings.append(
                f"The model has collapsed to one class for {aspect.name}: it predicts "
                f"{ratings[counts.argmax()]:g} for nearly every review. Add "
                "reviews with other ratings."
            )
    if held_out is None:
        warnings.append("No rated review was held out, so this model's accuracy is unknown.")
    elif doubt := too_few(held_out.reviews):
        warnings.append(doubt)
    elif held_out.accuracy <= held_out.baselines[baselines.MAJORITY].accuracy:
        warnings.append("On held-out reviews, always giving the commonest rating does as well.")
    return Metrics(held_out=held_out, warnings=warnings)


def card_ending(metrics: Metrics) -> str:
    lines = []
    if result := metrics.held_out:
        assert isinstance(result, Evaluation)
        lines += ["", f"| {result.reviews:,} held-out reviews | Accuracy | MSE | Macro-F1 |"]
        lines += ["|---|---|---|---|"] + [
            f"| {label} | {score.accuracy:.1%} | {score.mse:.3f} | {score.macro_f1:.1%} |"
            for label, score in [("this model", result), *result.baselines.items()]
        ]
    return "\n".join([*lines, *(f"\n{warning}" for warning in metrics.warnings), ""])
