"""The spreadsheets that people fill in, and the rule for labelling that every way in states."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from dmsc_core.results.style import rating_name
from dmsc_core.results.tables import NOT_MENTIONED, our_name
from dmsc_core.schema import SENTIMENT, Aspect, Scale

RULE_COLUMN = "how_to_label"
SILENCE = (
    f"If the review says nothing of an aspect, it is '{NOT_MENTIONED}': do not guess a rating."
)


def answer(rating: float | None, scale: Scale) -> str:
    """A label or a suggestion in words. None and NaN are "not mentioned"."""
    return NOT_MENTIONED if rating is None or rating != rating else rating_name(rating, scale)


def choices(scale: Scale) -> str:
    if scale == SENTIMENT:
        return "negative, neutral, mixed or positive"
    return f"a whole number from {scale.low} (worst) to {scale.high} (best)"


def rule(aspects: Sequence[Aspect]) -> str:
    """
    >>> rule([Aspect("room")]).split(". ")[0]
    'Write a whole number from 1 (worst) to 5 (best)'
    """
    if len({aspect.scale for aspect in aspects}) == 1:
        return f"Write {choices(aspects[0].scale)}. {SILENCE}"
    each = "; ".join(f"{choices(aspect.scale)} for {aspect.name}" for aspect in aspects)
    return f"Write {each}. {SILENCE}"


def states_another_scale(stated: str, aspect: Aspect) -> bool:
    """Whether a sheet's `rule` was written when this aspect had another scale."""
    wanted = choices(aspect.scale)
    agrees = f"Write {wanted}." in stated or f"{wanted} for {aspect.name}" in stated
    return stated.endswith(SILENCE) and not agrees


def explained(
    table: pd.DataFrame, aspects: Sequence[Aspect], suggested: Mapping[str, list[str]] | None = None
) -> pd.DataFrame:
    """A table that ends in label columns: each now after its suggestion, and the rule last."""
    first = table.shape[1] - len(aspects)
    table = table.copy()
    for k, (name, cells) in enumerate((suggested or {}).items()):
        column = our_name(f"suggested_{name}", table.columns)
        table.insert(first + 2 * k, column, pd.array(cells, dtype="str"))
    return table.assign(**{our_name(RULE_COLUMN, table.columns): rule(aspects)})
