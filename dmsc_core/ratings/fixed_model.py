"""A trained FEDAR with fixed aspects: one pass gives ratings, mentions, attention and LEAD."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, softmax
from tokenizers import Tokenizer

from dmsc_core.errors import ModelError
from dmsc_core.ratings import fedar_graph, lead
from dmsc_core.ratings.fedar_weights import (
    Batch,
    FedarConfig,
    FedarWeights,
    RatingHead,
    Reading,
    under,
)
from dmsc_core.ratings.polarity import (
    COMPLAINT,
    PRAISE,
    Clauses,
    Polarity,
    PolarityWeights,
    load_combiner,
)
from dmsc_core.ratings.word_pieces import Pieces, to_pieces
from dmsc_core.records import from_data
from dmsc_core.results.analysis import Analysis, Explanation, Words
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.batching import ranges, run_max, run_starts
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.runtime.cores import beside, in_parallel
from dmsc_core.runtime.scaling import Platt, Scaling
from dmsc_core.runtime.scores import Metrics
from dmsc_core.runtime.weights import as_tensors, load_arrays, load_tokenizer, save_model
from dmsc_core.schema import ENGLISH, Array, Aspect, Progress, Rows
from dmsc_core.text import Tokens, tokenize

if TYPE_CHECKING:
    from dmsc_core.ratings.fedar import Fedar
    from dmsc_core.ratings.vectors import Vectors

DROPOUT, TUNED = "dropout", "tuned"


@dataclass(frozen=True, eq=False, kw_only=True)
class _Settings:
    """What a model holds just as its `config.json` does.

    Attributes:
        mentions: `trained` on sentence labels, `estimated` without them, or `none`.
        audience: The kind that LEAD uses.
    """

    mentions: str = "none"
    text_only: Scaling = Scaling()
    with_overall: Scaling = Scaling()
    mention_scaling: Platt = Platt()
    audience: str = DROPOUT
    domain: Domain | None = None
    metrics: Metrics = field(default_factory=Metrics)

    def _settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(_Settings)}


@dataclass(frozen=True, eq=False)
class _Config(_Settings):
    """A fixed model's `config.json`. `joining` is its `polarity_weights`."""

    kind: str
    aspects: list[dict[str, str | int]]
    fedar: FedarConfig
    tuned_audiences: int
    joining: PolarityWeights | None = None


@dataclass(frozen=True, eq=False)
class EncoderOutput:
    """The encoder's output for N texts."""

    summary: Array  # (N, K, H)
    mention: Array  # (N, K) logits, not yet calibrated
    focus: Array  # (N, K) a word's offset in its text
    words: Words
    clauses: Clauses


def _focus(attention: Array, mention: Array, sentence: Array, text: Array) -> Array:
    """Return each text's strongest word in the sentence that best joins attention and mention."""
    first = run_starts(sentence)
    strength = np.add.reduceat(attention, first) * expit(np.maximum.reduceat(mention, first))
    chosen = sentence[first][run_max(strength, text[first])[1]]
    return run_max(attention * (sentence[:, None] == chosen[text]), text)[1]


@dataclass(frozen=True, eq=False)
class FixedModel(_Settings):
    """A `RatingModel` for the aspects that it was trained on. Safe to share between threads.

    Attributes:
        tuned: LEAD's second kind of audience: copies of the classifier, trained a little longer.
        polarity_weights: Its own weights for complaints and praise, in place of the default ones.
    """

    weights: FedarWeights
    tokenizer: Tokenizer
    aspects: tuple[Aspect, ...]
    tuned: tuple[RatingHead, ...] = ()
    polarity_weights: PolarityWeights | None = None
    kind = checkpoint.RATINGS
    languages = (ENGLISH,)

    @property
    def takes_overall(self) -> bool:
        return self.weights.config.overall

    @cached_property
    def network(self) -> Fedar:
        """A copy in torch. Training it changes the model only through `Fedar.frozen`."""
        from dmsc_core.ratings.fedar import Fedar

        return Fedar.from_weights(self.weights)

    @property
    def vectors(self) -> Vectors:
        """A copy of its word vectors, for training."""
        from dmsc_core.ratings.vectors import Vectors

        return Vectors(self.tokenizer, self.network.embedding.weight.detach().clone())

    def pieces(self, tokens: Tokens) -> Pieces:
        skip = self.weights.config.skip_function_words
        return to_pieces(tokens, self.tokenizer, skip_function_words=skip)

    def _calibrate(self, overall: Array | None, raw: Array) -> Array:
        if overall is None:
            return self.text_only(raw)
        unknown = np.isnan(overall)[:, None, None]
        return np.where(unknown, self.text_only(raw), self.with_overall(raw))

    def logits(self, summary: Array, overall: Array | None = None) -> Array:
        """Return the calibrated (B, K, C) logits of the ratings."""
        return self._calibrate(overall, self.weights.classifier(summary, overall))

    def chances(self, summary: Array, overall: Array | None = None) -> Array:
        return softmax(self.logits(summary, overall), -1)

    def _polarity(self, found: EncoderOutput, mentioned: Array, text_only: Array) -> Polarity:
        if self.mentions == "none":
            return Polarity.from_stars(text_only, self.aspects, found.focus)
        combiner = load_combiner(self.polarity_weights)
        return combiner.combine(found.clauses, mentioned, text_only, self.aspects)

    def assess(
        self, summary: Array, overall: Array | None = None, *, uncertainty_baselines: bool = False
    ) -> lead.Assessment:
        return lead.assess(
            self.weights.classifier,
            summary,
            overall=overall,
            calibrate=partial(self._calibrate, overall),
            audiences=self.tuned if self.audience == TUNED else (),
            uncertainty_baselines=uncertainty_baselines,
        )

    def reader(self, pieces: Pieces) -> Callable[[Batch[Array]], Reading[Array]]:
        """Return a function that reads a batch: the ONNX graph if it fits, or else torch."""
        if fedar_graph.fits(self.weights.config):
            return fedar_graph.reader(self.weights, pieces.ids)
        return self.network.predict

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> EncoderOutput:
        tokens, shape = tokenize(texts), (len(texts), len(self.aspects))
        pieces = self.pieces(tokens)
        summary = np.zeros((*shape, self.weights.config.state_dim), np.float32)
        mention, focus = np.zeros(shape, np.float32), np.zeros(shape, np.int64)
        attention = np.zeros((len(pieces.token), shape[1]), np.float16)
        about, sentence = np.zeros(attention.shape, np.float32), tokens.sentence[pieces.token]
        network, combiner = self.reader(pieces), load_combiner(self.polarity_weights)

        def read(rows: Rows) -> int:
            batch, words = pieces.padded(rows), ranges(*pieces.words_of(rows))
            seen = network(batch)
            summary[rows], mention[rows] = seen.summary, seen.mention.max(-1)
            flat = [of.swapaxes(1, 2)[batch.mask] for of in (seen.attention, seen.mention)]
            attention[words], about[words] = flat
            focus[rows] = words[_focus(flat[0], flat[1], sentence[words], batch.mask.nonzero()[0])]
            return int(batch.lengths.sum())

        batches = fedar_graph.batches(pieces.lengths)
        with beside(combiner.split, tokens) as split:
            for done in accumulate(in_parallel(read, batches)):
                if progress:
                    progress(len(texts) * done // len(pieces.ids), len(texts))
        row, start, end = (of[pieces.token] for of in (tokens.text, tokens.start, tokens.end))
        words = Words.untagged(row, start, end, attention)
        clauses = combiner.read(tokens, split.result(), pieces.token, self.mention_scaling(about))
        return EncoderOutput(summary, mention, start[focus], words, clauses)

    def read(
        self,
        texts: Sequence[str],
        *,
        overall: Array | None = None,
        uncertainty_baselines: bool = False,
        progress: Progress | None = None,
    ) -> Analysis:
        if overall is not None and not self.takes_overall:
            raise ModelError(
                "This model was trained without the overall rating. Leave --overall out."
            )
        found = self.encode(texts, progress)
        text_only = self.chances(found.summary)
        mentioned = expit(self.mention_scaling(found.mention))
        polarity = self._polarity(found, mentioned, text_only)
        assessed = self.assess(found.summary, overall, uncertainty_baselines=uncertainty_baselines)
        probabilities = polarity.constrain(assessed.probabilities, self.aspects)
        return Analysis(
            aspects=self.aspects,
            text_only=polarity.constrain(text_only, self.aspects),
            mentioned=np.maximum(mentioned, polarity.chance.max(-1)),
            complaint=polarity.chance[..., COMPLAINT].copy(),
            praise=polarity.chance[..., PRAISE].copy(),
            complaint_at=polarity.offset[..., COMPLAINT].copy(),
            praise_at=polarity.offset[..., PRAISE].copy(),
            focus=found.focus,
            words=found.words,
            **vars(replace(assessed, probabilities=probabilities)),
        )

    def explain(self, text: str, overall: float | None = None) -> Explanation:
        tokens = tokenize([text])
        pieces = self.pieces(tokens)
        seen = self.reader(pieces)(pieces.padded(np.array([0])))
        uses_overall = overall is not None and self.takes_overall
        found = self.read([text], overall=np.array([overall]) if uses_overall else None)
        return Explanation(
            aspects=self.aspects,
            text=text,
            start=tokens.start[pieces.token],
            end=tokens.end[pieces.token],
            global_attention=seen.global_attention[0],
            deliberate_attention=seen.deliberate_attention[0],
            probabilities=found.probabilities[0],
            mentioned=found.mentioned[0],
            complaint=found.complaint[0],
            praise=found.praise[0],
        )

    def save(self, folder: Path, card: str) -> None:
        state, own = dict(self.weights.arrays), self.weights.classifier.weights
        for number, audience in enumerate(self.tuned):  # tiny differences, which fp16 keeps well
            state |= {f"tuned.{number}.{n}": t - own[n] for n, t in audience.weights.items()}
        config = _Config(
            kind=self.kind,
            aspects=[{"name": a.name, **vars(a.scale)} for a in self.aspects],
            fedar=self.weights.config,
            tuned_audiences=len(self.tuned),
            joining=self.polarity_weights,
            **self._settings(),
        )
        save_model(folder, as_tensors(state), self.tokenizer, config, card)

    @classmethod
    def load(cls, manifest: Manifest) -> FixedModel:
        with checkpoint.loading(manifest, rates=True):
            config, state = from_data(_Config, manifest.config), load_arrays(manifest.folder)
            classes = [aspect.scale.size for aspect in manifest.aspects]
            arrays = {name: own for name, own in state.items() if not name.startswith("tuned.")}
            weights = FedarWeights(config.fedar, arrays, classes)
            own = weights.classifier
            changes = (under(f"tuned.{at}.", state) for at in range(config.tuned_audiences))
            tuned = [
                {name: change[name] + w for name, w in own.weights.items()} for change in changes
            ]
            return cls(
                weights=weights,
                tokenizer=load_tokenizer(manifest.folder),
                aspects=manifest.aspects,
                tuned=tuple(replace(own, weights=audience) for audience in tuned),
                polarity_weights=config.joining,
                **config._settings(),
            )
