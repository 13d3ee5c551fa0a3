"""All that the pipeline knows of topics: passages by text, then topics for the whole dataset."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from dmsc_core.ratings.passages import Encoding
from dmsc_core.topics.carry_over import carry_over
from dmsc_core.topics.finder import TopicFinder, files_version
from dmsc_core.topics.passages import Corpus, Passages, to_passages
from dmsc_core.topics.state import TopicState, extend, tabulate

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.ratings.general_reader import Reader


@lru_cache(maxsize=1)
def _finder(reader: Reader, _version: str) -> TopicFinder:
    return TopicFinder.load(reader.embed)


def finder_of(model: GeneralModel) -> TopicFinder:
    """Return the catalogue and the judge as their files now are, for the shipped encoder."""
    return _finder(model.reader, files_version())


def passages_of(encoding: Encoding, model: GeneralModel) -> Passages:
    """Return what topics need of each passage. Its `row` counts in the encoding's own texts."""
    cut = encoding.passages
    return to_passages(cut.texts, cut.tokens, cut.row, *model.reader.describe(encoding.embedding))


def find_topics(
    corpus: Corpus, state: TopicState, model: GeneralModel, *, whole: bool = True
) -> tuple[pd.DataFrame, TopicState]:
    """Return a table of the passages' statements, and the state with the topics that are new.

    The table is cached under the new state's `mark`. `whole` is False while reviews remain unread.
    """
    finder = finder_of(model)
    if whole and state.earlier:
        state = carry_over(state, corpus, finder)
    state = extend(state, corpus, finder)
    return tabulate(state, corpus, finder), state
