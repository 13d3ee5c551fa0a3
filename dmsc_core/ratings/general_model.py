"""The model for named aspects: texts are encoded once, and then asked about any names."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.errors import InputError, ModelError
from dmsc_core.files import whole_folder
from dmsc_core.ratings import lead
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.aspect_heads import HeadInputs, Heads, Weights, general_weights, pack, unpack
from dmsc_core.ratings.general_network import (
    General,
    GeneralConfig,
    Reading,
    shares,
    strongest,
    total,
)
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.sentences import Encoding, Matches, Sentences
from dmsc_core.ratings.teaching import SURE, LogisticAdapter, fit_adapter_to_texts
from dmsc_core.records import from_data, to_data
from dmsc_core.results.analysis import Analysis, Explanation, Words, concatenate
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.bert import Bert, BertShape
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.scaling import Platt, Scaling
from dmsc_core.runtime.scores import Metrics
from dmsc_core.runtime.weights import PackedEmbedding, best_device, load_tokenizer, load_weights
from dmsc_core.schema import SENTIMENT, Array, Aspect, Progress, Scale, within

BLOCK_CHARACTERS, BLOCK_TEXTS, BLOCK_ASPECTS = 400_000, 2000, 10  # read and held at once
UNNAMED_TONE = (0.0, -1.7)  # the head has only seen opinions, and takes a plain fact for praise


@dataclass(frozen=True)
class Listed:
    """An aspect as a model holds it, and as `config.json` does.

    Attributes:
        lesson: The correction that answers and labels gave its mentions.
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

    def taught(self, adapter: LogisticAdapter) -> Listed:
        return replace(self, lesson=self.lesson + adapter if self.lesson else adapter)


@dataclass(frozen=True)
class Settings:
    """`config.json`. `heads` is the checksum of the aspects' own weights, if there are any."""

    general: GeneralConfig
    encoder: BertShape
    mention_scaling: Platt = Platt()
    text_only: Scaling = Scaling()
    aspects: tuple[Listed, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)
    kind: str = checkpoint.GENERAL
    mentions: str = "trained"
    heads: str | None = None


def blocks(texts: Sequence[str], aspects: int) -> Iterator[slice]:
    """Runs of texts to read at once. Each sentence has a summary for each aspect."""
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
        answered: For each aspect, the sentences that a person has ruled on.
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

    @cached_property
    def aspects(self) -> tuple[Aspect, ...]:
        return tuple(Aspect(a.name, Scale(a.low, a.high)) for a in self.settings.aspects)

    def listing(self, aspects: Sequence[Listed]) -> GeneralModel:
        own = {a.name: self.own[a.name] for a in aspects if a.name in self.own}
        settings = replace(self.settings, aspects=tuple(aspects))
        return replace(self, settings=settings, answered=(), own=own)

    def new_heads(self) -> Heads:
        general = general_weights(self.reader.network, self.settings.text_only)
        weights = [self.own.get(aspect.name, general) for aspect in self.aspects]
        classes = [aspect.scale.size for aspect in self.aspects]
        return Heads(self.settings.general.fedar, weights, classes).to(self.reader.device)

    _heads = cached_property(new_heads)

    def _learn(self, named: AspectSpec) -> Listed:
        saved = next((a for a in self.settings.aspects if a.name == named.name), Listed(named.name))
        listed = replace(saved, phrases=named.phrases or saved.phrases)
        answers = [answer for answer in named.answers if answer.checksum not in saved.learned]
        if not answers:
            return listed
        alone = self.listing([listed])
        encodings = [self.reader.encode_one(answer.sentence) for answer in answers]
        logits = [alone._read(one).mention[:, 0].cpu().numpy() for one in encodings]
        adapter = fit_adapter_to_texts(
            np.concatenate([one.meaning for one in encodings]),
            np.concatenate(logits),
            np.repeat(np.arange(len(answers)), list(map(len, logits))),
            np.array([answer.yes for answer in answers], dtype=float),
        )
        learned = (*saved.learned, *(answer.checksum for answer in answers))
        return replace(listed.taught(adapter), learned=learned)

    def about(self, aspects: Sequence[AspectSpec]) -> GeneralModel:
        """The same network for these aspects. One that was saved with it keeps what it learned."""
        answered = tuple({a.sentence: a.yes for a in named.answers} for named in aspects)
        return replace(self.listing([self._learn(named) for named in aspects]), answered=answered)

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Encoding:
        """The slow step, which knows of no aspect. It takes about 450 bytes a content word."""
        return self.reader.encode(self.reader.split(texts), progress)

    @torch.inference_mode()
    def _read(self, encoding: Encoding) -> Reading:
        """With mention logits calibrated and taught."""
        aspects = self.settings.aspects
        if not aspects:
            raise InputError(
                'This model rates the aspects that you name. Name each, as in --about "price".'
            )
        seen = self.reader.read(encoding, [(a.asked_as or a.name, *a.phrases) for a in aspects])
        mention = self.settings.mention_scaling(seen.mention).cpu().numpy()
        for column, aspect in zip(mention.T, aspects, strict=True):
            if aspect.lesson:
                column += aspect.lesson(encoding.meaning)
        for column, answers in zip(mention.T, self.answered, strict=False):
            for at, sentence in enumerate(encoding.sentences.strings if answers else ()):
                if sentence in answers:
                    column[at] = SURE if answers[sentence] else -SURE
        return seen._replace(mention=torch.from_numpy(mention).to(self.reader.device))

    def _matches(self, sentences: Sentences, seen: Reading) -> Matches:
        # Complaint and praise lean as the ratings do, whose ends are two classes apart.
        tone = seen.tone + self.settings.text_only.tilt * seen.tone.new_tensor([-2, 2])
        mentioned = seen.mention.sigmoid()
        complaint, praise = (mentioned[..., None] * tone.sigmoid()).unbind(-1)
        return Matches(sentences, *(of.cpu().numpy() for of in (mentioned, complaint, praise)))

    def match(self, encoding: Encoding) -> Matches:
        """Sentence by sentence."""
        return self._matches(encoding.sentences, self._read(encoding))

    def tone(self, encoding: Encoding) -> Array:
        """(S, 2) the chances that a sentence complains, and that it praises, whatever of."""
        tone = self.reader.read(encoding, [["experience"]]).tone[:, 0].cpu()
        return (tone + torch.tensor(UNNAMED_TONE)).sigmoid().numpy()

    def spelling(self, encoding: Encoding) -> Array:
        """(S, D) unit vectors of which words a sentence uses, with no regard to their context."""
        return self.reader.spelling(encoding.sentences)

    def head_inputs(self, encoding: Encoding, seen: Reading | None = None) -> HeadInputs:
        """Return what the aspects' own heads read."""
        seen, sentences = seen or self._read(encoding), encoding.sentences
        words = np.diff(self.reader.pieces(sentences.tokens).word_bounds)
        mention, attention = seen.mention.cpu().numpy(), seen.global_attention.cpu().numpy()
        counts = np.bincount(sentences.row)
        return HeadInputs(counts, words, encoding.meaning, mention, encoding.states, attention)

    @torch.inference_mode()
    def _rate(
        self, encoding: Encoding, uncertainty_baselines: bool
    ) -> tuple[Analysis, Array, Array]:
        """Also the (M, K) global and deliberate attention."""
        seen, sentences = self._read(encoding), encoding.sentences
        tokens, token = sentences.tokens, self.reader.pieces(sentences.tokens).token
        sentence = tokens.text[token]
        text = torch.from_numpy(sentences.row).to(self.reader.device)
        share, mention = shares(seen.mention, text), strongest(seen.mention, text)
        if self.own:
            rows = np.arange(len(mention))
            summary, deliberate = self._heads.read(self.head_inputs(encoding, seen), rows)
            seen = seen._replace(deliberate_attention=deliberate)
            classifier, scaling = self._heads.classifier, Scaling()
        else:
            summary = total(seen.summary * share[..., None], text)
            classifier, scaling = self.reader.network.classifier, self.settings.text_only
        first, second = ((of * share[sentence]).cpu().numpy() for of in seen[3:])
        attention, row, start = (first + second) / 2, sentences.row[sentence], tokens.start[token]

        def outcomes(logits: Tensor) -> Tensor:
            """Each rating and "not mentioned", so that LEAD doubts only ratings that count."""
            rated = scaling(logits).log_softmax(-1)
            return F.pad(rated + mention[..., None], (0, 1))

        found = lead.assess(
            classifier, summary, calibrate=outcomes, uncertainty_baselines=uncertainty_baselines
        )
        chances = scaling(classifier(summary)).softmax(-1).cpu().numpy()
        matches = self._matches(sentences, seen)
        lasts = np.flatnonzero(np.diff(row, append=-1))

        def word_of(strength: Array) -> Array:
            """(N, K) offsets: the most attended word of each review's strongest sentence."""
            leading = (strength == matches.of_texts(strength)[sentences.row])[sentence] + attention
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
        """What `read` gives, from texts that are encoded already."""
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
        """With its aspects and what they were taught, but none of the sentences."""
        checkpoint.check_destination(folder)
        with whole_folder(folder) as draft:
            for name in (checkpoint.WEIGHTS, checkpoint.EMBEDDINGS, checkpoint.TOKENIZER):
                shutil.copyfile(self.folder / name, draft / name)
            if (seen := self.folder / checkpoint.TRAINED_ON).exists():
                shutil.copyfile(seen, draft / seen.name)
            (draft / checkpoint.CARD).write_text(card, encoding="utf-8")
            settings = replace(self.settings, metrics=self.metrics, heads=None)
            if self.own:
                (draft / checkpoint.HEADS).write_bytes(packed := pack(self.own))
                settings = replace(settings, heads=hashlib.sha256(packed).hexdigest())
            checkpoint.write_config(draft, to_data(settings))

    @classmethod
    def load(cls, manifest: Manifest) -> GeneralModel:
        with checkpoint.loading(manifest, rates=True):
            settings, device = from_data(Settings, manifest.config), best_device()
            network = General(
                settings.general, Bert(replace(settings.encoder, vocabulary=0), empty=True)
            )
            table = {"encoder.embedding.weight": network.encoder.embedding.weight}
            weights = load_weights(manifest.folder, [checkpoint.WEIGHTS])
            network.load_state_dict(weights | table, assign=True)
            network.encoder.embedding = PackedEmbedding(manifest.folder)
            if device.type == "cpu":
                network.encoder.to_int8()
            reader = Reader(network.to(device).eval(), load_tokenizer(manifest.folder))
            own = {}
            if settings.heads:
                packed = (manifest.folder / checkpoint.HEADS).read_bytes()
                if hashlib.sha256(packed).hexdigest() != settings.heads:
                    raise ValueError(f"{checkpoint.HEADS} does not match its checksum")
                own = unpack(packed)
            return cls(reader, settings, manifest.folder, own=own, metrics=settings.metrics)
