"""The model card that is saved with a model trained from a file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from dmsc_core.training.ratings import Trained

_MENTIONS = {
    "trained": "Mentions follow the start model, which learned them from labelled sentences.",
    "estimated": "Mentions are estimates, learned from cue words and not from labelled sentences.",
    "none": "It does not tell whether an aspect is mentioned.",
}


def rating_card(name: str, trained: Trained, source: str, start: str) -> str:
    model, result = trained.model, trained.held_out
    aspects = ", ".join(f"{aspect.name} ({aspect.scale})" for aspect in model.aspects)
    lines = [
        f"# {name}",
        "",
        f"A FEDAR model that rates English reviews on {aspects}. It was trained on {source}, "
        f"starting from `{Path(start).name}`, whose card credits its own data.",
        "",
        _MENTIONS[model.mentions],
        "",
        *(f"- {aspect}: {', '.join(words)}" for aspect, words in trained.cues.items()),
    ]
    if result:
        lines += ["", f"| {result.reviews:,} held-out reviews | Accuracy | MSE | Macro-F1 |"]
        lines += ["|---|---|---|---|"] + [
            f"| {label} | {score.accuracy:.1%} | {score.mse:.3f} | {score.macro_f1:.1%} |"
            for label, score in ({"this model": result.score} | result.baselines).items()
        ]
    return "\n".join([*lines, *(f"\n{warning}" for warning in trained.warnings), ""])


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
