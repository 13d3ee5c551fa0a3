"""The one pipeline from a dataset's reviews to its ratings and topics.

    text -> a fixed model -----------------------> ratings
    text -> encoder -> encoding -> named aspects -> ratings
                               \\-> passages -----> topics and urgent reviews, for the whole dataset

`Pipeline.step` does the next piece of work and caches it. The dashboard's worker calls it on a
dataset's folder, and the commands on a temporary one. Pages only load what it has cached.
"""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_folder
from dmsc_core.insights import trust
from dmsc_core.models import ModelLoader, aspects_of
from dmsc_core.naming.suggestions import suggest_aspects
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.pipeline import cache, passes, sampling, stages, storage, topic_pass
from dmsc_core.pipeline.cache import ShardCache
from dmsc_core.pipeline.passes import RATINGS_ONLY, AnalyzeOptions
from dmsc_core.pipeline.reader_pass import ChatReader
from dmsc_core.pipeline.sampling import RandomOrder
from dmsc_core.pipeline.stages import Stage
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.passages import Encoding
from dmsc_core.records import to_data
from dmsc_core.results.analysis import Analysis, Words
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Aspect, Mask, Progress, Reviews, Rows, within
from dmsc_core.topics.finder import files_version
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import Topics
from dmsc_core.topics.state import TopicState, describe, with_answers
from dmsc_core.topics.urgent import UrgentReviews

TopicDepth = Literal["sample", "all", "none"]
StepProgress = Callable[[str, int, int], None]
"""Called with what is being done, the number of reviews that are done, and the total."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Some reviews, the choices for their analysis, and the `folder` that holds their cache.

    Attributes:
        reviews: With the statuses for the model's languages.
        digests: A hash of each review's text.
        about: The aspects for a model that takes names. If None, they are still to be suggested.
        topics: How much is encoded for topics alone. Named aspects encode every review anyway.
        topic_pool: The reviews that a sample for topics is drawn from, if not all of them.
        draft_topics: Whether `topic_state` comes from an unfinished reading, and so gives way.
        interactive: Keep the encodings for other aspects, and fill the `tables` as reading goes.
        reader: The chat model that reads for topics, if the built-in judge does not.
        tables: Which of the stages `TOPICS` and `URGENT` are made from the passages.
        first_added: The row from which the reviews came with later exports.
    """

    folder: Path
    reviews: Reviews
    digests: Array
    model: Manifest
    about: tuple[AspectSpec, ...] | None = None
    options: AnalyzeOptions = RATINGS_ONLY
    topics: TopicDepth = "none"
    topic_pool: Mask | None = None
    topic_state: TopicState = field(default_factory=TopicState)
    draft_topics: bool = True
    interactive: bool = False
    reader: ChatReader | None = None
    tables: tuple[Stage, ...] = (stages.TOPICS,)
    first_added: int | None = None

    @cached_property
    def general(self) -> Manifest:
        """The shipped model, whose encoder reads for topics."""
        return checkpoint.read_manifest(GENERAL_MODEL)

    @property
    def _rates_encodings(self) -> bool:
        return self.model.takes_names

    @property
    def _one_encoder(self) -> bool:
        """Whether one pass serves ratings and topics. A list from an older release has its own."""
        return self.model.weights_version == self.general.weights_version

    @cached_property
    def aspects(self) -> tuple[Aspect, ...]:
        return aspects_of(self.model, self.about or ())

    @cached_property
    def _order(self) -> RandomOrder:
        return RandomOrder.of(self.reviews)

    # Where each stage's results are cached, and for which reviews they are wanted.

    def _cache(self, stage: Stage, inputs: object, wanted: Mask) -> ShardCache:
        return ShardCache(stage, cache.place(self.folder, stage, inputs), self.digests, wanted)

    @cached_property
    def _readable_for_topics(self) -> Mask:
        return self.reviews.read_in(self.general.languages).readable

    def encodings(self, encoder: Manifest) -> ShardCache:
        """Return an encoder's output, which it shares with the lists that were saved from it."""
        readable = self.reviews.readable if encoder is self.model else self._readable_for_topics
        return self._cache(stages.ENCODING, encoder.weights_version, readable)

    @cached_property
    def ratings(self) -> ShardCache:
        inputs = [self.model.version, checkpoint.shared_version(), to_data(self.options)]
        if self._rates_encodings:
            inputs += map(to_data, self.about or ())
            wanted = self.reviews.readable & (self.about != ())
            return self._cache(stages.NAMED_RATINGS, inputs, wanted)
        found = self._cache(stages.RATINGS, inputs, self.reviews.readable)
        if self.options.overall and self.reviews.overall:  # then a result depends on it too
            overall = pd.util.hash_array(np.nan_to_num(self.reviews.overall.position, nan=-1))
            return replace(found, digests=self.digests ^ overall)
        return found

    @cached_property
    def _topic_pool(self) -> Mask:
        """The reviews that topics speak for: all of them, unless that is too much to encode."""
        readable = self._readable_for_topics
        if self.topics == "none":
            return np.zeros_like(readable)
        fits = self._order.lengths[readable].sum() <= sampling.TOPIC_CHARACTERS
        if self._samples_topics and self.topic_pool is not None and not fits:
            return readable & self.topic_pool
        return readable

    @property
    def _samples_topics(self) -> bool:
        return self.topics == "sample" and not self._one_encoder

    @cached_property
    def passages(self) -> ShardCache:
        wanted = self._topic_pool
        if self._samples_topics:
            wanted = self._order.sample(wanted, characters=sampling.TOPIC_CHARACTERS)
        return self._cache(stages.PASSAGES, self.general.weights_version, wanted)

    @cached_property
    def topic_table(self) -> ShardCache:
        inputs = [self.general.weights_version, files_version(), self.topic_state.mark]
        inputs += [repr(self.reader.model), stages.VERDICTS.tag] if self.reader else []
        return self._cache(stages.TOPICS, inputs, self.passages.wanted)

    @cached_property
    def screened(self) -> ShardCache:
        """The passages that urgent reviews are looked for in.

        Where topics come from a sample, that is the first upload's sample and all later reviews.
        """
        if not self._samples_topics or self.first_added is None:
            return self.passages
        added = np.arange(len(self.reviews)) >= self.first_added
        first = self._order.sample(self._topic_pool & ~added, characters=sampling.TOPIC_CHARACTERS)
        return replace(self.passages, wanted=first | (self._topic_pool & added))

    @cached_property
    def urgent_table(self) -> ShardCache:
        inputs = [self.general.weights_version, files_version()]
        return self._cache(stages.URGENT, inputs, self.screened.wanted)

    def sample(self, rows: int) -> ShardCache:
        """Return the model's encodings of a random sample of about so many reviews."""
        wanted = self._order.sample(self.reviews.readable, rows=rows)
        return replace(self.encodings(self.model), wanted=wanted)

    # The work.

    def step(self, models: ModelLoader, progress: StepProgress) -> Pipeline | None:
        """Do the next piece of work, and return the pipeline as it stands then.

        That has the aspects, if the step suggested them, or the new state of the topics. Return
        None if nothing was left to do.
        """
        unrated, unsplit = self.ratings.waiting(), self.passages.waiting()
        if unrated.any() and not self._rates_encodings:
            return self._rate_with_fixed_model(unrated, models, progress)
        if unrated.any() and self.about is None:
            if suggested := self.suggest(models):
                return replace(self, about=suggested)
            unencoded = self.encodings(self.model).waiting()
            return self._encode(self.model, unencoded, models, progress)
        unscreened = self.screened.waiting()
        if not unrated[self.passages.wanted & ~unsplit].any():
            if topic_pass.is_due(self, self.topic_table, unsplit):
                return topic_pass.find_topics(self, models, progress)
            if topic_pass.is_due(self, self.urgent_table, unscreened):
                return topic_pass.find_urgent(self, models, progress)
        needs = [(self.model, unrated), (self.general, unscreened)]
        if self._one_encoder:
            needs = [(self.model, unrated | unscreened)]
        if self.interactive and self._rates_encodings:  # the Aspects page tries names on these
            needs.append((self.model, self.sample(sampling.PREVIEW_ROWS).waiting()))
        for encoder, waiting in needs:
            if waiting.any():
                return self._reuse_or_encode(encoder, waiting, models, progress)
        return None

    def run(self, progress: Progress | None = None, models: ModelLoader | None = None) -> Pipeline:
        """Do all the work that is left, and return the pipeline as it stands then."""

        def report(_: str, done: int, total: int) -> None:
            if progress and total:
                progress(done, total)

        pipeline, models = self, models or ModelLoader()
        while after := pipeline.step(models, report):
            pipeline = after
        return pipeline

    def suggest(self, models: ModelLoader) -> tuple[AspectSpec, ...] | None:
        """Return the aspects that suit the reviews, or None until their sample is encoded."""
        sample = self.sample(sampling.SUGGESTION_ROWS)
        if sample.waiting().any():
            return None
        model = models.general(self.model)
        loaded = storage.load_encoding(sample.shards(), self.reviews, model)
        if loaded is None or len(loaded[0]) < sample.wanted.sum():
            return None  # a shard was damaged, and is now waiting again
        rows, encoding = loaded
        if not self._one_encoder:
            model = models.general(self.general)
            encoding = model.encode(passes.texts_of(self.reviews, rows))
        passages = topic_pass.passages_of(encoding, model)
        corpus = Corpus(replace(passages, row=rows[passages.row]), self.reviews)
        return suggest_aspects(corpus, topic_pass.finder_of(model))

    def _count(self, encoder: Manifest, waiting: Mask) -> tuple[int, int]:
        """Return how many of the reviews that need an encoder are done, and their total."""
        total = int(
            (self.reviews.readable if encoder is self.model else self.screened.wanted).sum()
        )
        return total - int(waiting.sum()), total

    def _rate_with_fixed_model(
        self, waiting: Mask, models: ModelLoader, progress: StepProgress
    ) -> Pipeline:
        total = int(self.ratings.wanted.sum())
        done = total - int(waiting.sum())
        rows = self._order.next_shard(waiting, done, smallest=passes.CHUNK_ROWS)
        progress("Rating reviews", done, total)
        advance = within(partial(progress, "Rating reviews"), done, total)
        found = passes.rate(self.reviews, rows, models.rating(self.model), self.options, advance)
        storage.save_analysis(found, self.ratings, rows)
        return self

    def _reuse_or_encode(
        self, encoder: Manifest, waiting: Mask, models: ModelLoader, progress: StepProgress
    ) -> Pipeline:
        for shard in self.encodings(encoder).shards():
            if waiting[shard.rows].any():
                progress("Updating the results", *self._count(encoder, waiting))
                if loaded := storage.load_encoding([shard], self.reviews, models.general(encoder)):
                    self._use_encoding(encoder, *loaded, models)
                return self
        return self._encode(encoder, waiting, models, progress)

    def _encode(
        self, encoder: Manifest, waiting: Mask, models: ModelLoader, progress: StepProgress
    ) -> Pipeline:
        """Encode the next shard, and use it at once for all that can be made from it."""
        done, total = self._count(encoder, waiting)
        progress("Reading reviews", done, total)
        rows, model = self._order.next_shard(waiting, done), models.general(encoder)
        advance = within(partial(progress, "Reading reviews"), done, total)
        encoding = model.encode(passes.texts_of(self.reviews, rows), advance)
        if self.interactive or (encoder is self.model and self.about is None):
            storage.save_encoding(encoding, model, self.encodings(encoder), rows)
        self._use_encoding(encoder, rows, encoding, models)
        return self

    def _use_encoding(
        self, encoder: Manifest, rows: Rows, encoding: Encoding, models: ModelLoader
    ) -> None:
        model, for_topics = models.general(encoder), self._one_encoder or encoder is self.general
        if for_topics and self.screened.waiting()[rows].any():
            storage.save_passages(topic_pass.passages_of(encoding, model), self.passages, rows)
        if encoder is self.model and self.about and self.ratings.waiting()[rows].any():
            found = model.about(self.about).rate(
                encoding, uncertainty_baselines=self.options.uncertainty_baselines
            )
            if self.options.uncertainty_baselines:
                found = passes.with_random_baseline(found, self.reviews, rows)
            words = self._with_keywords(found.words, encoding, rows)
            storage.save_analysis(replace(found, words=words), self.ratings, rows)

    def _with_keywords(self, words: Words, encoding: Encoding, rows: Rows) -> Words:
        """Tag the words, or take the tags of another list, since all attend to the same words."""
        if (tagger := self.options.tagger) is None:
            return words
        inputs = [self.model.weights_version, checkpoint.shared_version(), tagger]
        store = self._cache(stages.KEYWORDS, inputs, self.reviews.readable)
        if (tagged := storage.with_stored_keywords(words, store, rows)) is None:
            texts, languages = encoding.passages.texts, self.reviews.language[rows]
            tagged = passes.with_keywords(tagger, words, texts, languages)
            storage.save_keywords(tagged, store, rows)
        return tagged

    # What has been cached so far.

    def load_urgent(self) -> UrgentReviews:
        found = storage.load_topics(self.urgent_table)
        return UrgentReviews.of(*found) if found else UrgentReviews.none(len(self.reviews))

    def load_analysis(self) -> Analysis | None:
        return storage.load_analysis(self.ratings, self.aspects)

    def load_topics(self, analysis: Analysis | None = None) -> Topics | None:
        """Return the topics, each under its aspect in the `analysis`."""
        if (found := storage.load_topics(self.topic_table)) is None:
            return None
        topics = describe(found[0], self.topic_state, found[1])
        if self.reader:
            topics = self.reader.credited(topics)
        if self.topic_state.checked and (passages := storage.load_passages(self.passages)):
            topics = with_answers(topics, self.topic_state, Corpus(passages, self.reviews))
        if (self._topic_pool & ~topics.read).any():
            topics = replace(topics, sampled_from=self._topic_pool)
        return topics if analysis is None else topics.under(analysis)

    @cached_property
    def domain_warning(self) -> str | None:
        """A warning if the reviews look unlike those that the model was trained on."""
        if self.model.domain is None:
            return None
        rows = np.flatnonzero(self.reviews.readable)
        inputs = [self.model.version, self.ratings.fingerprint(rows)]
        place = cache.place(self.folder, stages.DOMAIN, inputs)
        if found := cache.intact(place, lambda at: json.loads((at / "warning.json").read_bytes())):
            return found[0]
        texts = list(compress(self.reviews.texts, self.reviews.readable))
        warning = trust.domain_mismatch(texts, self.model.domain)
        with (
            suppress(StorageError),
            whole_folder(place) as draft,
        ):  # a full disk must not stop a page
            (draft / "warning.json").write_text(json.dumps([warning]), encoding="utf-8")
        cache.evict(place, stages.DOMAIN)
        return warning


@contextmanager
def temporary_pipeline(reviews: Reviews, model: Manifest, **choices: Any) -> Iterator[Pipeline]:
    """Yield a pipeline for reviews that are in no workspace. Its cache lasts for the block."""
    with tempfile.TemporaryDirectory(prefix="dmsc-") as folder:
        reviews = reviews.read_in(model.languages)
        yield Pipeline(Path(folder), reviews, cache.digests(reviews.texts), model, **choices)
