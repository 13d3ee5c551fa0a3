"""All that the pipeline knows of topics: passages by text, then tables of the whole dataset."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.pipeline import storage
from dmsc_core.pipeline.reader_pass import Reading
from dmsc_core.ratings.passages import Encoding, split
from dmsc_core.schema import Array, Mask
from dmsc_core.topics.carry_over import carry_over
from dmsc_core.topics.finder import TopicFinder, files_version
from dmsc_core.topics.passages import Corpus, Passages, to_passages, wordings_of
from dmsc_core.topics.state import TopicState, extend, tabulate
from dmsc_core.topics.urgent import judge_urgency

if TYPE_CHECKING:
    from dmsc_core.models import ModelLoader
    from dmsc_core.pipeline.cache import ShardCache
    from dmsc_core.pipeline.steps import Pipeline, StepProgress
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.ratings.general_reader import Reader

REGROUP_AT = 1.5  # times as many reviews as the topics on screen come from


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


def is_due(pipeline: Pipeline, table: ShardCache, unsplit: Mask) -> bool:
    """Return whether a table of the whole dataset should be made again now."""
    if table.stage not in pipeline.tables:
        return False
    read, grouped = table.wanted & ~unsplit, table.done()
    if not (read & ~grouped).any():
        return False
    drafts = pipeline.interactive and not pipeline.reader  # a chat model is paid, so it reads once
    return not unsplit.any() or (drafts and read.sum() >= REGROUP_AT * grouped.sum())


def find_topics(pipeline: Pipeline, models: ModelLoader, progress: StepProgress) -> Pipeline:
    """Cache each passage's statement, and return the pipeline with the topics that are new."""
    progress("Finding topics", 0, 0)
    if (passages := storage.load_passages(pipeline.passages)) is None:
        return pipeline  # they were damaged, and are now waiting again
    corpus, finder = Corpus(passages, pipeline.reviews), finder_of(models.general(pipeline.general))
    state, whole = pipeline.topic_state, not pipeline.passages.waiting().any()
    if pipeline.draft_topics:
        state = TopicState(earlier=state.earlier)
    if whole and state.earlier:
        state = carry_over(state, corpus, sentence_keys(corpus), finder)
    state = extend(state, corpus, finder)
    if pipeline.reader:
        work = Reading(pipeline.reader, corpus.reviews, passages.row)
        advance = partial(progress, "The chat model is reading")
        table, state = work.tabulate(state, corpus, finder, advance)
    else:
        table = tabulate(state, corpus, finder)
    after = replace(pipeline, topic_state=state, draft_topics=pipeline.draft_topics and not whole)
    storage.save_topics(table, after.topic_table, np.flatnonzero(pipeline.passages.done()))
    return after


def find_urgent(pipeline: Pipeline, models: ModelLoader, progress: StepProgress) -> Pipeline:
    """Cache the reason for an answer that each passage gives."""
    progress("Finding what needs an answer", 0, 0)
    if (passages := storage.load_passages(pipeline.screened)) is not None:
        finder = finder_of(models.general(pipeline.general))
        table = judge_urgency(Corpus(passages, pipeline.reviews), finder)
        storage.save_topics(table, pipeline.urgent_table, np.flatnonzero(pipeline.screened.done()))
    return pipeline
