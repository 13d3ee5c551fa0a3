"""All that the pipeline knows of topics: passages by text, then topics for the whole dataset."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmsc_core.ratings.passages import Encoding
from dmsc_core.schema import Array, Mask, Reviews
from dmsc_core.topics import moods, standing
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import Passages, to_passages, unit
from dmsc_core.topics.topic_results import Topics

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

TopicState = standing.Standing
"""What outlives every analysis: the topics that were found, and the user's edits to them."""
WORDS = 0.5  # the weight of a passage's own words beside its meaning


def _vectors(encoding: Encoding, model: GeneralModel) -> Array:
    """Return each passage's vector. Meaning alone confuses "ignored us" with "overcharged us"."""
    return unit(encoding.embedding + WORDS * model.spelling(encoding))


def embed(texts: Sequence[str], model: GeneralModel) -> Array:
    """Return a unit vector for each text, which is the mean of its passages' vectors."""
    found = model.encode(texts)
    firsts = np.flatnonzero(np.diff(found.passages.row, prepend=-1))
    return unit(np.add.reduceat(_vectors(found, model), firsts))


@lru_cache(maxsize=1)
def _examples(model: GeneralModel) -> Array:
    return embed(moods.EXAMPLES, model)


def passages_of(encoding: Encoding, model: GeneralModel) -> Passages:
    """Return what topics need of each passage. Its `row` counts in the encoding's own texts."""
    cut = encoding.passages
    tone, examples = model.tone(encoding), _examples(model)
    return to_passages(cut.texts, cut.tokens, cut.row, _vectors(encoding, model), tone, examples)


def find_topics(
    passages: Passages, reviews: Reviews, state: TopicState
) -> tuple[pd.DataFrame, TopicState]:
    """Return a table of the passages' topics, with a column `row`, and the state with new topics.

    The table is cached under the new state's `mark`, so it must hold for any state with that mark.
    """
    corpus = Corpus(passages, reviews)
    state = standing.extend(state, corpus)
    return standing.tabulate(state, corpus), state


def describe(table: pd.DataFrame, state: TopicState, read: Mask) -> Topics:
    """Return the topics under their present names. This is quick, so a page may call it."""
    return standing.describe(table, state.topics, read)
