"""Sentences that say how far a model's results can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dmsc_core.ratings import domain
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.runtime.scores import TermEvaluation, too_few

if TYPE_CHECKING:
    from dmsc_core.insights.scorecard import AspectScore


def domain_mismatch(texts: Sequence[str], trained_on: Domain | None) -> str | None:
    """Returns a warning if the texts look unlike a model's training reviews."""
    if (
        trained_on is None
        or len(texts) < 5
        or domain.likeness(texts, [trained_on])[0] >= domain.FITS
    ):
        return None
    return (
        "These reviews look unlike those the model was trained on, which speak of "
        f"{', '.join(trained_on.words[:4])} and the like. Its aspects may not apply."
    )


def about_sample(read: int, readable: int) -> str:
    return f"Showing a random sample of {read:,} of the {readable:,} reviews."


def about_model(name: str, model: Manifest, saw_overall: bool = False) -> list[str]:
    result = model.metrics.held_out
    if result is None and model.takes_names:
        return [
            f"The model {name} has not been scored on these reviews or these aspects. It errs more "
            "in whether a review mentions an aspect than in whether that is praise."
        ]
    if result is None:
        return [f"The model {name} has not been scored on held-out reviews."]
    if isinstance(result, TermEvaluation):
        return [
            f"On {result.terms:,} held-out terms, the model {name} gave the right polarity "
            f"{result.accuracy:.0%} of the time; always giving the commonest would be right "
            f"{result.majority:.0%} of the time. Expect less on other kinds of product, on "
            "sarcasm, and on opinions that name no term."
        ]
    notes = [
        f"The model {name} has had too few held-out reviews to score it."
        if too_few(result.reviews)
        else f"On {result.reviews:,} held-out reviews, the model {name} gave the reviewer's exact "
        f"rating {result.accuracy:.0%} of the time; always giving the commonest would be right "
        f"{result.baselines['majority'].accuracy:.0%} of the time. Means over many reviews "
        "are far steadier than single ratings."
    ]
    if saw_overall:
        notes.append(
            "The model was given each review's overall rating, so its aspect ratings lean toward "
            "it. Complaints and praise come from the text alone."
        )
    if model.mentions == "estimated":
        notes.append("Whether a review mentions an aspect is an estimate, made without labels.")
    return notes


def about_intervals(scores: Sequence[AspectScore]) -> str:
    said = {score.subject.title: score.text for score in scores if score.text}
    corrected = [title for title, own in said.items() if own.mean.audited]
    if not corrected:
        return "Intervals (95%) cover sampling only, not the model's own error."
    rest = "" if len(corrected) == len(said) else " The others cover sampling only."
    return (
        f"The means for {', '.join(corrected)} are corrected with a random audit sample, and their "
        f"95% intervals include the model's error.{rest}"
    )
