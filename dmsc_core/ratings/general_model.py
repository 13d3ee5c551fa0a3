"""The model for named aspects: texts are encoded once, and then matched to any names."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from scipy.special import log_softmax

from dmsc_core.errors import InputError, ModelError
from dmsc_core.files import whole_folder
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings import lead
from dmsc_core.ratings.about import Answer, AspectSpec
from dmsc_core.ratings.aspect_heads import HeadInputs, Heads, Weights, general_weights, pack, unpack
from dmsc_core.ratings.general_network import (
    AspectOutputs,
    General,
    GeneralConfig,
    shares,
    strongest,
    total,
)
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.passages import Encoding, Matches, Passages
from dmsc_core.ratings.teaching import SURE, LogisticAdapter, fit_adapter_to_texts
from dmsc_core.records import from_data, to_data
from dmsc_core.results.analysis import Analysis, Explanation, Words, concatenate
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.bert import Bert, BertShape, PackedEmbedding
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.scaling import Platt, Scaling
from dmsc_core.runtime.scores import Metrics
from dmsc_core.runtime.weights import best_device, load_tokenizer, load_weights
from dmsc_core.schema import SENTIMENT, Array, Aspect, Progress, Scale, within
from dmsc_core.text.kinds import NEGATIVE_KINDS, PASSAGE_KINDS, POSITIVE_KINDS

BLOCK_CHARACTERS, BLOCK_TEXTS, BLOCK_ASPECTS = 400_000, 2000, 10  # read and held at once
UNNAMED_TONE = (0.0, -1.7)  # the head has only seen opinions, and takes a plain fact for praise


@dataclass(frozen=True)
class StoredAspect:
    """An aspect as a model holds it, and as its `config.json` stores it.

    Attributes:
        lesson: The adapter that answers and labels fitted to its mention logits.
        learned: The checksums of the answers behind `lesson`, so that none counts twice.
        asked_as: What stands for its name as a query.
    """

    name: str
    low: int = SENTIMENT.low
    high: int = SENTIMENT.high
    phrases: tuple[str, ...] = ()
    lesson: LogisticAdapter | None = None
    learned: tuple[int, ...] = ()
    asked_as: str = ""

    def taught(self, adapter: LogisticAdapter) -> StoredAspect:
        return replace(self, lesson=self.lesson + adapter if self.lesson else adapter)


@dataclass(frozen=True)
class Settings:
    """The contents of a general model's `config.json`.

    Attributes:
        heads: The checksum of the aspects' own weights, if there are any.
        network: The shipped model whose network it uses, if it holds no copy of one.
    """

    general: GeneralConfig
    encoder: BertShape
    mention_scaling: Platt = Platt()
    text_only: Scaling = Scaling()
    aspects: tuple[StoredAspect, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)
    kind: str = checkpoint.GENERAL
    mentions: str = "trained"
    heads: str | None = None
    network: str | None = None


def blocks(texts: Sequence[str], aspects: int) -> Iterator[slice]:
    """Yield the runs of texts to read at once, which are shorter the more aspects there are."""
    first, size, most = 0, 0, BLOCK_CHARACTERS / max(aspects / BLOCK_ASPECTS, 1)
    for number, text in enumerate(texts, start=1):
        size += len(text)
        if size >= most or number - first == BLOCK_TEXTS or number == len(texts):
            yield slice(first, number)
            first, size = number, 0


@dataclass(frozen=True, eq=False)
class GeneralModel:
    """A `RatingModel` for any aspects, once `about` has named them. Safe to share between threads.

    Attributes:
        answered: For each aspect, the passages that a person has ruled on.
        own: By aspect, the weights that training on ratings gave it.
    """

    reader: Reader
    settings: Settings
    folder: Path
    answered: tuple[dict[str, bool], ...] = ()
    own: Mapping[str, Weights] = field(default_factory=dict)
    metrics: Metrics = field(default_factory=Metrics)
    kind = checkpoint.GENERAL
    domain = None
    takes_overall = False

    @cached_property
    def aspects(self) -> tuple[Aspect, ...]:
        return tuple(Aspect(a.name, Scale(a.low, a.high)) for a in self.settings.aspects)

    @property
    def languages(self) -> tuple[str, ...]:
        return checkpoint.general_languages(statements=self.settings.general.statements)

    def with_aspects(self, aspects: Sequence[StoredAspect]) -> GeneralModel:
        own = {a.name: self.own[a.name] for a in aspects if a.name in self.own}
        settings = replace(self.settings, aspects=tuple(aspects))
        return replace(self, settings=settings, answered=(), own=own)

    def new_heads(self) -> Heads:
        general = general_weights(self.reader.network, self.settings.text_only)
        weights = [self.own.get(aspect.name, general) for aspect in self.aspects]
        classes = [aspect.scale.size for aspect in self.aspects]
        return Heads(self.settings.general.fedar, weights, classes).to(self.reader.device)

    _heads = cached_property(new_heads)

    def _logits(self, aspect: StoredAspect, sentence: str) -> Array:
        """Return the mention logit of each passage of an answered sentence."""
        seen = self.with_aspects([aspect])._read(self.reader.encode_one(sentence))
        return seen.mention[:, 0].cpu().numpy()

    def _answered_passages(self, aspect: StoredAspect, answer: Answer) -> list[int]:
        """Return the passages that an answer holds for: all for a No, the strongest for a Yes."""
        count = len(self.reader.split_one(answer.sentence))
        if answer.yes and count > 1:
            return [int(self._logits(aspect, answer.sentence).argmax())]
        return list(range(count))

    def _learn(self, named: AspectSpec) -> tuple[StoredAspect, dict[str, bool]]:
        """Return an aspect as its answers teach it, and the passages that they rule on."""
        saved = next(
            (a for a in self.settings.aspects if a.name == named.name), StoredAspect(named.name)
        )
        aspect = replace(saved, phrases=named.phrases or saved.phrases)
        held = {answer: self._answered_passages(aspect, answer) for answer in named.answers}
        answered = {
            self.reader.split_one(answer.sentence).strings[passage]: answer.yes
            for answer in sorted(held, key=lambda answer: answer.yes)  # a Yes prevails
            for passage in held[answer]
        } | {answer.sentence: answer.yes for answer in held}
        new = [answer for answer in held if answer.checksum not in saved.learned]
        if not new:
            return aspect, answered
        yes = np.concatenate([np.full(len(held[a]), float(a.yes)) for a in new])
        adapter = fit_adapter_to_texts(
            np.concatenate([self.reader.encode_one(a.sentence).embedding[held[a]] for a in new]),
            np.concatenate([self._logits(aspect, a.sentence)[held[a]] for a in new]),
            np.arange(len(yes)),
            yes,
        )
        learned = (*saved.learned, *(answer.checksum for answer in new))
        return replace(aspect.taught(adapter), learned=learned), answered

    def about(self, aspects: Sequence[AspectSpec]) -> GeneralModel:
        """Return the model for these aspects. One that was saved with it keeps what it learned."""
        taught = [self._learn(named) for named in aspects]
        model = self.with_aspects([aspect for aspect, _ in taught])
        return replace(model, answered=tuple(answered for _, answered in taught))

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Encoding:
        """Return the texts' encoding: the slow step, and about 450 bytes a content word."""
        return self.reader.encode(self.reader.split(texts), progress)

    @torch.inference_mode()
    def _read(self, encoding: Encoding) -> AspectOutputs:
        """Return the network's outputs, with the mention logits calibrated and taught."""
        aspects = self.settings.aspects
        if not aspects:
            raise InputError(
                'This model rates the aspects that you name. Name each, as in --about "price".'
            )
        seen = self.reader.read(encoding, [(a.asked_as or a.name, *a.phrases) for a in aspects])
        mention = self.settings.mention_scaling(seen.mention).cpu().numpy()
        for column, aspect in zip(mention.T, aspects, strict=True):
            if aspect.lesson:
                column += aspect.lesson(encoding.embedding)
        for column, answers in zip(mention.T, self.answered, strict=False):
            for at, passage in enumerate(encoding.passages.strings if answers else ()):
                if passage in answers:
                    column[at] = SURE if answers[passage] else -SURE
        return seen._replace(mention=torch.from_numpy(mention).to(self.reader.device))

    def _matches(self, passages: Passages, seen: AspectOutputs) -> Matches:
        # Complaint and praise lean as the ratings do, whose ends are two classes apart.
        tone = (seen.tone + self.settings.text_only.tilt * seen.tone.new_tensor([-2, 2])).sigmoid()
        # A half is only a mention's best threshold, so a product would drop the weaker mentions'
        # sides. Models of format version 1 keep the product, and so their results.
        join = torch.minimum if self.settings.general.statements else torch.mul
        mentioned = seen.mention.sigmoid()
        complaint, praise = join(mentioned[..., None], tone).unbind(-1)
        return Matches(passages, *(of.cpu().numpy() for of in (mentioned, complaint, praise)))

    def match(self, encoding: Encoding) -> Matches:
        """Return each passage's chances of mentioning, complaining of and praising each aspect."""
        return self._matches(encoding.passages, self._read(encoding))

    def tone(self, encoding: Encoding) -> Array:
        """Return the (S, 2) chances that a passage complains, and that it praises, of anything."""
        if self.settings.general.statements:
            kinds = self.reader.describe(encoding.embedding)[1]
            sides = (np.isin(PASSAGE_KINDS, own) for own in (NEGATIVE_KINDS, POSITIVE_KINDS))
            return np.column_stack([kinds[:, side].sum(1) for side in sides])
        tone = self.reader.read(encoding, [["experience"]]).tone[:, 0].cpu()
        return (tone + torch.tensor(UNNAMED_TONE)).sigmoid().numpy()

    def head_inputs(self, encoding: Encoding, seen: AspectOutputs | None = None) -> HeadInputs:
        """Return what the aspects' own heads read."""
        seen, passages = seen or self._read(encoding), encoding.passages
        words = np.diff(self.reader.pieces(passages.tokens).word_bounds)
        mention, attention = seen.mention.cpu().numpy(), seen.global_attention.cpu().numpy()
        counts = np.bincount(passages.row)
        return HeadInputs(counts, words, encoding.embedding, mention, encoding.states, attention)

    @torch.inference_mode()
    def _rate(
        self, encoding: Encoding, uncertainty_baselines: bool
    ) -> tuple[Analysis, Array, Array]:
        """Return the analysis, and the (M, K) global and deliberate attention."""
        seen, passages = self._read(encoding), encoding.passages
        tokens, token = passages.tokens, self.reader.pieces(passages.tokens).token
        passage = tokens.text[token]
        text = torch.from_numpy(passages.row).to(self.reader.device)
        share, mention = shares(seen.mention, text), strongest(seen.mention, text)
        if self.own:
            rows = np.arange(len(mention))
            summary, deliberate = self._heads.read(self.head_inputs(encoding, seen), rows)
            seen = seen._replace(deliberate_attention=deliberate)
            classifier, scaling = self._heads.classifier, Scaling()
        else:
            summary = total(seen.summary * share[..., None], text)
            classifier, scaling = self.reader.network.classifier, self.settings.text_only
        first, second = ((of * share[passage]).cpu().numpy() for of in seen[3:])
        attention, row, start = (first + second) / 2, passages.row[passage], tokens.start[token]

        def outcomes(logits: Array) -> Array:
            """Return logits that include "not mentioned", so LEAD doubts only real ratings."""
            rated = log_softmax(scaling(logits), -1) + mention.cpu().numpy()[..., None]
            return np.pad(rated, ((0, 0), (0, 0), (0, 1)))

        found = lead.assess(
            classifier.frozen(),
            summary.cpu().numpy(),
            calibrate=outcomes,
            uncertainty_baselines=uncertainty_baselines,
        )
        chances = scaling(classifier(summary)).softmax(-1).cpu().numpy()
        matches = self._matches(passages, seen)
        lasts = np.flatnonzero(np.diff(row, append=-1))

        def word_of(strength: Array) -> Array:
            """Return the (N, K) offsets of the top word in each review's strongest passage."""
            leading = (strength == matches.of_texts(strength)[passages.row])[passage] + attention
            return np.column_stack([start[np.lexsort((own, row))[lasts]] for own in leading.T])

        analysis = Analysis(
            aspects=self.aspects,
            text_only=chances,
            mentioned=matches.of_texts(matches.mentioned),
            complaint=matches.of_texts(matches.complaint),
            praise=matches.of_texts(matches.praise),
            complaint_at=word_of(matches.complaint),
            praise_at=word_of(matches.praise),
            focus=word_of(seen.mention.cpu().numpy()),
            words=Words.untagged(
                row.astype(np.int32), start, tokens.end[token], attention.astype(np.float16)
            ),
            **vars(replace(found, probabilities=chances, votes=found.votes[..., :-1])),
        )
        return analysis, first, second

    def rate(self, encoding: Encoding, *, uncertainty_baselines: bool = False) -> Analysis:
        """Return what `read` does, for texts that are encoded already."""
        return self._rate(encoding, uncertainty_baselines)[0]

    def read(
        self,
        texts: Sequence[str],
        *,
        overall: Array | None = None,
        uncertainty_baselines: bool = False,
        progress: Progress | None = None,
    ) -> Analysis:
        if overall is not None:
            raise ModelError("Named aspects are rated from the text alone. Leave --overall out.")
        if not texts:
            return self.read(["."], uncertainty_baselines=uncertainty_baselines).without_rows()
        parts = []
        for block in blocks(texts, len(self.aspects)):
            encoding = self.encode(texts[block], within(progress, block.start, len(texts)))
            parts.append(self.rate(encoding, uncertainty_baselines=uncertainty_baselines))
        return concatenate(parts)

    def explain(self, text: str, overall: float | None = None) -> Explanation:
        found, first, second = self._rate(self.encode([text]), uncertainty_baselines=False)
        return Explanation(
            aspects=self.aspects,
            text=text,
            start=found.words.start,
            end=found.words.end,
            global_attention=first.T,
            deliberate_attention=second.T,
            probabilities=found.probabilities[0],
            mentioned=found.mentioned[0],
            complaint=found.complaint[0],
            praise=found.praise[0],
        )

    def save(self, folder: Path, card: str) -> None:
        """Save its aspects and what they were taught, but none of the answered passages.

        A list on the shipped network names it. Any other network is copied, as is a bare one.
        """
        checkpoint.check_destination(folder)
        source = checkpoint.read_manifest(self.folder)
        network = GENERAL_MODEL if self.aspects and source.has_shipped_network else None
        with whole_folder(folder) as draft:
            for name in () if network else checkpoint.NETWORK_FILES:
                shutil.copyfile(source.network_folder() / name, draft / name)
            if (seen := self.folder / checkpoint.TRAINED_ON).exists():
                shutil.copyfile(seen, draft / seen.name)
            (draft / checkpoint.CARD).write_text(card, encoding="utf-8")
            settings = replace(self.settings, metrics=self.metrics, heads=None, network=network)
            if self.own:
                (draft / checkpoint.HEADS).write_bytes(packed := pack(self.own))
                settings = replace(settings, heads=hashlib.sha256(packed).hexdigest())
            checkpoint.write_config(draft, to_data(settings))

    @classmethod
    def load(cls, manifest: Manifest) -> GeneralModel:
        with checkpoint.loading(manifest, rates=True):
            settings, device = from_data(Settings, manifest.config), best_device()
            stored = manifest.network_folder()
            tokenizer = load_tokenizer(stored)  # first, so that the weights reuse what it frees
            encoder = Bert(replace(settings.encoder, vocabulary=0), empty=True)
            network = General(settings.general, encoder)
            table = {"encoder.embedding.weight": encoder.embedding.weight}
            network.load_state_dict(load_weights(stored, [checkpoint.WEIGHTS]) | table, assign=True)
            if device.type == "cpu":
                encoder.to_int8()
            encoder.embedding = PackedEmbedding(stored)
            reader = Reader(network.to(device).eval(), tokenizer)
            own = {}
            if settings.heads:
                packed = (manifest.folder / checkpoint.HEADS).read_bytes()
                if hashlib.sha256(packed).hexdigest() != settings.heads:
                    raise ValueError(f"{checkpoint.HEADS} does not match its checksum")
                own = unpack(packed)
            return cls(reader, settings, manifest.folder, own=own, metrics=settings.metrics)
