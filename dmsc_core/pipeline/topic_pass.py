"""All that the pipeline knows of topics: passages by text, then topics for the whole dataset."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmsc_core.pipeline.reader_pass import ChatReader, Reading
from dmsc_core.ratings.passages import Encoding, split
from dmsc_core.schema import Array, Progress
from dmsc_core.topics.carry_over import carry_over
from dmsc_core.topics.finder import TopicFinder, files_version
from dmsc_core.topics.passages import Corpus, Passages, to_passages, wordings_of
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


def sentence_keys(corpus: Corpus) -> Array:
    """Return, for each passage, the key of the sentence-long passage in which its middle lies."""
    passages, rows = corpus.passages, np.unique(corpus.passages.row)
    texts = [corpus.reviews.texts[row] for row in rows]
    cut = split(texts, at_clauses=False)
    stride = np.int64(max(map(len, texts)) + 1)
    middles = passages.row * stride + (passages.start + passages.end) // 2
    holder = np.searchsorted(rows[cut.row] * stride + cut.start, middles, side="right") - 1
    return wordings_of(texts, cut.tokens).key[holder]


def find_topics(
    corpus: Corpus,
    state: TopicState,
    model: GeneralModel,
    *,
    whole: bool = True,
    reader: ChatReader | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[pd.DataFrame, TopicState]:
    """Return a table of the passages' statements, and the state with the topics that are new.

    The table is cached under the new state's `mark`. `whole` is False while reviews remain unread.
    """
    finder = finder_of(model)
    if whole and state.earlier:
        state = carry_over(state, corpus, sentence_keys(corpus), finder)
    state = extend(state, corpus, finder)
    if reader:
        work = Reading(reader, corpus.reviews, corpus.passages.row)
        return work.tabulate(state, corpus, finder, progress)
    return tabulate(state, corpus, finder), state
