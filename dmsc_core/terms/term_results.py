"""What a term model returns."""

from dataclasses import dataclass

import pandas as pd

from dmsc_core.schema import Array

CUES = 8
"""How many of the words that weigh most on a term's sentiment are kept with it."""


@dataclass(frozen=True, eq=False)
class Terms:
    """The T terms that a model found, in the order of their texts.

    Attributes:
        table: Columns `row`, `start`, `end`, `term`, `polarity` and `confidence`.
        cue_start: (T, CUES) where the words start that weigh most on each term; -1 if fewer.
        cue_weight: (T, CUES) their attention times their position weight.
        vectors: For telling which terms are alike: each one's state in context, and beside it the
            mean embedding of its pieces.
    """

    table: pd.DataFrame
    cue_start: Array
    cue_weight: Array
    vectors: Array


@dataclass(frozen=True, eq=False)
class TermView:
    """One target's passage, word by word. The words' arrays are (W,)."""

    start: Array
    end: Array
    is_target: Array
    position: Array
    attention: Array  # (heads, W)
    effect: Array  # what the word adds to the likeliest polarity's probability
    probabilities: Array  # (3,) in the order of POLARITIES
    without_position: Array
