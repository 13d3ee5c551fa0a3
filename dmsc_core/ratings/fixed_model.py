"""A trained FEDAR with fixed aspects: one pass gives ratings, mentions, attention and LEAD."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from dmsc_core.errors import ModelError
from dmsc_core.ratings import lead, quick_fedar
from dmsc_core.ratings.fedar import Classifier, Fedar, FedarConfig, Reading
from dmsc_core.ratings.polarity import (
    COMPLAINT,
    PRAISE,
    Clauses,
    Polarity,
    PolarityWeights,
    load_combiner,
)
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.ratings.word_pieces import Pieces, to_pieces
from dmsc_core.records import from_data
from dmsc_core.results.analysis import Analysis, Explanation, Words
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.batching import pad, ranges
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.runtime.cores import beside, infer
from dmsc_core.runtime.scaling import Platt, Scaling
from dmsc_core.runtime.scores import Metrics
from dmsc_core.runtime.weights import best_device, load_tokenizer, load_weights, save_model
from dmsc_core.schema import Array, Aspect, Progress, Rows
from dmsc_core.text import Tokens, tokenize

DROPOUT, TUNED = "dropout", "tuned"


@dataclass(frozen=True)
class _Config:
    """`config.json`."""

    kind: str
    aspects: list[dict[str, str | int]]
    fedar: FedarConfig
    mentions: str
    text_only: Scaling
    with_overall: Scaling
    mention_scaling: Platt
    tuned_audiences: int
    audience: str
    domain: Domain | None
    metrics: Metrics
    joining: PolarityWeights | None = None


@dataclass(frozen=True, eq=False)
class EncoderOutput:
    """The encoder's output for N texts."""

    summary: Tensor  # (N, K, H)
    mention: Tensor  # (N, K) logits, not yet calibrated
    focus: Array  # (N, K) a word's offset in its text
    words: Words
    clauses: Clauses


def _focus(reading: Reading, sentence: Tensor) -> Tensor:
    """The strongest word of the sentence that best joins attention and being about the aspect."""
    attention = reading.attention
    index = (sentence - sentence[:, :1]).clamp(min=0)[:, None].expand_as(attention)
    empty = attention.new_zeros(*attention.shape[:2], int(index.max()) + 1)
    mass = empty.scatter_add(2, index, attention)
    about = empty.scatter_reduce(2, index, reading.mention.sigmoid(), "amax")
    return (attention * (index == (mass * about).argmax(-1, keepdim=True))).argmax(-1)


@dataclass(frozen=True, eq=False)
class FixedModel:
    """A `RatingModel` for the aspects that it was trained on. Safe to share between threads.

    Attributes:
        mentions: `trained` on sentence labels, `estimated` without them, or `none`.
        tuned: LEAD's second kind of audience: copies of the classifier, trained a little longer.
        audience: The kind that LEAD uses.
        polarity_weights: Its own weights for complaints and praise, in place of the default ones.
    """

    network: Fedar
    tokenizer: Tokenizer
    aspects: tuple[Aspect, ...]
    mentions: str = "none"
    text_only: Scaling = Scaling()
    with_overall: Scaling = Scaling()
    mention_scaling: Platt = Platt()
    tuned: tuple[Classifier, ...] = ()
    audience: str = DROPOUT
    domain: Domain | None = None
    metrics: Metrics = field(default_factory=Metrics)
    polarity_weights: PolarityWeights | None = None
    kind = checkpoint.RATINGS

    @property
    def device(self) -> torch.device:
        return self.network.embedding.weight.device

    @property
    def vectors(self) -> Vectors:
        """A copy of its word vectors."""
        return Vectors(self.tokenizer, self.network.embedding.weight.detach().clone())

    def pieces(self, tokens: Tokens) -> Pieces:
        skip = self.network.config.skip_function_words
        return to_pieces(tokens, self.tokenizer, skip_function_words=skip)

    def _calibrate(self, overall: Tensor | None, raw: Tensor) -> Tensor:
        if overall is None:
            return self.text_only(raw)
        unknown = overall.isnan()[:, None, None]
        return torch.where(unknown, self.text_only(raw), self.with_overall(raw))

    def logits(self, summary: Tensor, overall: Tensor | None = None) -> Tensor:
        """(B, K, C), calibrated."""
        return self._calibrate(overall, self.network.classifier(summary, overall))

    @torch.inference_mode()
    def chances(self, summary: Tensor, overall: Tensor | None = None) -> Array:
        return self.logits(summary, overall).softmax(-1).cpu().numpy()

    def _polarity(self, found: EncoderOutput, mentioned: Array, text_only: Array) -> Polarity:
        if self.mentions == "none":
            return Polarity.from_stars(text_only, self.aspects, found.focus)
        combiner = load_combiner(self.polarity_weights)
        return combiner.combine(found.clauses, mentioned, text_only, self.aspects)

    def assess(
        self, summary: Tensor, overall: Tensor | None = None, *, uncertainty_baselines: bool = False
    ) -> lead.Assessment:
        return lead.assess(
            self.network.classifier,
            summary,
            overall=overall,
            calibrate=partial(self._calibrate, overall),
            audiences=self.tuned if self.audience == TUNED else (),
            uncertainty_baselines=uncertainty_baselines,
        )

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> EncoderOutput:
        tokens, device, shape = tokenize(texts), self.device, (len(texts), len(self.aspects))
        pieces = self.pieces(tokens)
        summary = torch.zeros(*shape, self.network.config.state_dim, device=device)
        mention, focus = torch.zeros(shape, device=device), np.zeros(shape, dtype=np.int64)
        attention = np.zeros((len(pieces.token), shape[1]), dtype=np.float16)
        about = np.zeros(attention.shape, dtype=np.float32)
        sentence = tokens.sentence[pieces.token].astype(np.int64)

        network = quick_fedar.reader(self.network, pieces.ids)
        combiner = load_combiner(self.polarity_weights)

        def read(rows: Rows) -> int:
            batch, words = pieces.batch(rows, device), pieces.words_of(rows)
            seen = network(batch)
            summary[rows], mention[rows] = seen.summary, seen.mention.amax(-1)
            for into, values in ((attention, seen.attention), (about, seen.mention)):
                into[ranges(*words)] = values.transpose(1, 2)[batch.mask].cpu().numpy()
            focus[rows] = _focus(seen, torch.from_numpy(pad(sentence, *words)[0]).to(device)).cpu()
            return int(batch.lengths.sum())

        batches = quick_fedar.batches(pieces.lengths)
        with beside(combiner.split, tokens) as split:
            for done in accumulate(infer(read, batches, device)):
                if progress:
                    progress(len(texts) * done // len(pieces.ids), len(texts))
        row, start, end = (of[pieces.token] for of in (tokens.text, tokens.start, tokens.end))
        words = Words.untagged(row, start, end, attention)
        logits = self.mention_scaling(torch.from_numpy(about)).numpy()
        clauses = combiner.read(tokens, split.result(), pieces.token, logits)
        return EncoderOutput(
            summary, mention, start[pieces.word_bounds[:-1, None] + focus], words, clauses
        )

    @torch.inference_mode()
    def read(
        self,
        texts: Sequence[str],
        *,
        overall: Array | None = None,
        uncertainty_baselines: bool = False,
        progress: Progress | None = None,
    ) -> Analysis:
        if overall is not None and not self.network.config.overall:
            raise ModelError(
                "This model was trained without the overall rating. Leave --overall out."
            )
        given = None if overall is None else torch.from_numpy(overall).float().to(self.device)
        found = self.encode(texts, progress)
        text_only = self.chances(found.summary)
        mentioned = self.mention_scaling(found.mention).sigmoid().cpu().numpy()
        polarity = self._polarity(found, mentioned, text_only)
        assessed = self.assess(found.summary, given, uncertainty_baselines=uncertainty_baselines)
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

    @torch.inference_mode()
    def explain(self, text: str, overall: float | None = None) -> Explanation:
        tokens = tokenize([text])
        pieces = self.pieces(tokens)
        seen = self.network(pieces.batch(np.array([0]), self.device))
        uses_overall = overall is not None and self.network.config.overall
        found = self.read([text], overall=np.array([overall]) if uses_overall else None)
        return Explanation(
            aspects=self.aspects,
            text=text,
            start=tokens.start[pieces.token],
            end=tokens.end[pieces.token],
            global_attention=seen.global_attention[0].cpu().numpy(),
            deliberate_attention=seen.deliberate_attention[0].cpu().numpy(),
            probabilities=found.probabilities[0],
            mentioned=found.mentioned[0],
            complaint=found.complaint[0],
            praise=found.praise[0],
        )

    def save(self, folder: Path, card: str) -> None:
        state, own = dict(self.network.state_dict()), self.network.classifier.state_dict()
        for number, audience in enumerate(self.tuned):  # tiny differences, which fp16 keeps well
            state |= {f"tuned.{number}.{n}": t - own[n] for n, t in audience.state_dict().items()}
        config = _Config(
            kind=self.kind,
            aspects=[{"name": a.name, **vars(a.scale)} for a in self.aspects],
            fedar=self.network.config,
            mentions=self.mentions,
            text_only=self.text_only,
            with_overall=self.with_overall,
            mention_scaling=self.mention_scaling,
            tuned_audiences=len(self.tuned),
            audience=self.audience,
            domain=self.domain,
            metrics=self.metrics,
            joining=self.polarity_weights,
        )
        save_model(folder, state, self.tokenizer, config, card)

    @classmethod
    def load(cls, manifest: Manifest) -> FixedModel:
        with checkpoint.loading(manifest, rates=True):
            config, state = from_data(_Config, manifest.config), load_weights(manifest.folder)
            classes = [aspect.scale.size for aspect in manifest.aspects]
            network = Fedar(config.fedar, state["embedding.weight"], classes)
            network.load_state_dict({n: t for n, t in state.items() if not n.startswith("tuned.")})
            own, device = network.classifier.state_dict(), best_device()
            tuned = [copy.deepcopy(network.classifier) for _ in range(config.tuned_audiences)]
            for at, audience in enumerate(tuned):
                audience.load_state_dict({n: t + state[f"tuned.{at}.{n}"] for n, t in own.items()})
            return cls(
                network=network.to(device).eval(),
                tokenizer=load_tokenizer(manifest.folder),
                aspects=manifest.aspects,
                mentions=config.mentions,
                text_only=config.text_only,
                with_overall=config.with_overall,
                mention_scaling=config.mention_scaling,
                tuned=tuple(audience.to(device) for audience in tuned),
                audience=config.audience,
                domain=config.domain,
                metrics=config.metrics,
                polarity_weights=config.joining,
            )
