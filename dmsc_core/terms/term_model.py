"""A trained PW-MHA with its term tagger: the terms in each text, and the sentiment toward each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dmsc_core.records import from_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.batching import same_length
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.cores import infer
from dmsc_core.runtime.scores import Metrics
from dmsc_core.runtime.weights import best_device, load_tokenizer, load_weights, save_model
from dmsc_core.schema import ENGLISH, POLARITIES, Array, Progress, Span
from dmsc_core.terms.decoding import by_word, decode, strongest_words
from dmsc_core.terms.encoders import Int8Encoder, fetch_encoder, rebuilt
from dmsc_core.terms.passages import Passage, split_pieces, to_sentences
from dmsc_core.terms.pwmha import MARKED, PAIR, SPLITTABLE, PwMha, PwMhaConfig, Sentences, Verdict
from dmsc_core.terms.term_results import CUES, Terms, TermView

_COPIES = 256  # of a sentence, to find the words behind a verdict
_COLUMNS = {
    "row": int,
    "start": int,
    "end": int,
    "term": "str",
    "polarity": "str",
    "confidence": float,
}


@dataclass(frozen=True)
class _Config:
    """A term model's `config.json`. `encoder` is Hugging Face's own description of it."""

    kind: str
    pwmha: PwMhaConfig
    encoder: dict[str, Any]
    temperature: float
    outside_bias: float
    metrics: Metrics


class _Found(NamedTuple):
    text: str
    span: Span
    polarity: str
    confidence: float
    cue_start: Array
    cue_weight: Array
    vector: Array


class _Question(NamedTuple):
    """A passage of a text, and its targets: None if they are to be found."""

    text: str
    passage: Passage
    spans: list[Span] | None


@dataclass(frozen=True, eq=False)
class TermModel:
    """Finds the terms in a text and the sentiment toward each. Safe to share between threads.

    Attributes:
        temperature: Divides the polarity logits; fitted on dev data.
        outside_bias: Added to the tagger's logit for "not a term"; fitted on dev data.
    """

    network: PwMha
    tokenizer: Tokenizer
    temperature: float = 1.0
    outside_bias: float = 0.0
    metrics: Metrics = field(default_factory=Metrics)
    kind = checkpoint.TERMS
    languages = (ENGLISH,)

    @property
    def device(self) -> torch.device:
        return self.network.marker.device

    def classify(
        self,
        sentences: Sentences,
        states: Tensor,
        targets: Sequence[tuple[int, slice]],
        *,
        weigh: bool = True,
    ) -> Verdict:
        """Return a verdict for each target, given as a row of `sentences` and positions in it."""
        rows = [row for row, _ in targets]
        marks = torch.zeros(len(targets), states.shape[1], dtype=torch.bool)
        for mark, (_, place) in zip(marks, targets, strict=True):
            mark[place] = True
        repeated = Sentences(sentences.pieces[rows], sentences.mask[rows])
        verdict = self.network(repeated, states[rows], marks.to(self.device), weigh=weigh)
        return verdict._replace(logits=verdict.logits / self.temperature)

    def _questions(
        self, texts: Sequence[str], targets: Sequence[Sequence[Span]] | None
    ) -> Iterator[_Question]:
        """Yield the passages to classify. A repeated text comes once, with all its targets."""
        wanted: dict[str, set[Span]] = {text: set() for text in texts}
        for text, spans in zip(texts, targets or (), strict=False):
            wanted[text].update(spans)
        for text, whole in zip(wanted, split_pieces(self.tokenizer, list(wanted)), strict=True):
            if targets is None:
                yield from (_Question(text, one, None) for one in whole.passages())
            elif len(whole.ids):
                asked: dict[Passage, list[Span]] = defaultdict(list)
                for span in sorted(wanted[text]):
                    asked[whole.around(*whole.pieces_of(*span))].append(span)
                yield from (_Question(text, *pair) for pair in asked.items())

    def _answer(self, centre: Tensor, batch: list[_Question]) -> list[_Found]:
        sentences = to_sentences([question.passage for question in batch], self.device)
        states = self.network.read(sentences)
        found = [(at, q, span) for at, q in enumerate(batch) for span in q.spans or ()]
        if batch[0].spans is None:
            tags = self.network.tag(states, sentences.mask).cpu().numpy()
            found = [
                (at, q, (start, end))
                for at, q in enumerate(batch)
                for start, end in decode(tags[at], q.passage, self.outside_bias)
                if any(map(str.isalnum, q.text[start:end]))
            ]
        if not found:
            return []
        places = [(at, q.passage.place(*q.passage.whole.pieces_of(*span))) for at, q, span in found]
        verdict = self.classify(sentences, states, places)
        weights = (verdict.attention.mean(1) * verdict.position).cpu().numpy()
        confidence, polarity = (t.tolist() for t in verdict.logits.softmax(-1).max(-1))
        embedded = self.network.encoder.get_input_embeddings()(sentences.pieces)
        both = torch.cat([states, embedded - centre], -1).cpu().numpy()
        return [
            _Found(
                q.text,
                span,
                POLARITIES[polarity[number]],
                confidence[number],
                *strongest_words(q.text, q.passage, span, weights[number]),
                both[places[number]].mean(0),
            )
            for number, (_, q, span) in enumerate(found)
        ]

    @torch.inference_mode()
    def read(
        self,
        texts: Sequence[str],
        targets: Sequence[Sequence[Span]] | None = None,
        *,
        progress: Progress | None = None,
    ) -> Terms:
        """Classify the `targets` of each text, or without them the terms that the tagger finds."""
        questions = list(self._questions(texts, targets))
        lengths = np.array([len(question.passage) for question in questions])
        groups = same_length(lengths)
        batches = [[questions[at] for at in group] for group in groups]
        centre = self.network.encoder.get_input_embeddings().weight[::20].mean(0)
        said: dict[str, dict[Span, _Found]] = defaultdict(dict)
        for done, answers in enumerate(infer(partial(self._answer, centre), batches, self.device)):
            for term in answers:
                said[term.text][term.span] = term
            if progress:
                progress(len(texts) * (done + 1) // len(batches), len(texts))

        asked = [
            (row, said[text][span])
            for row, text in enumerate(texts)
            for span in sorted(said[text] if targets is None else targets[row])
            if span in said[text]
        ]
        found = [term for _, term in asked]
        records = [
            (row, *t.span, t.text[slice(*t.span)], t.polarity, t.confidence) for row, t in asked
        ]
        width = len(self.network.marker) + len(centre)
        return Terms(
            pd.DataFrame(records, columns=list(_COLUMNS)).astype(_COLUMNS),
            cue_start=np.array([term.cue_start for term in found], dtype=int).reshape(-1, CUES),
            cue_weight=np.array([term.cue_weight for term in found]).reshape(-1, CUES),
            vectors=np.array([term.vector for term in found], dtype=np.float32).reshape(-1, width),
        )

    def _effects(self, pieces: Tensor, target: slice, words: Sequence[slice]) -> Array:
        """Return (words, 3): what each word of a sentence adds to each polarity's probability.

        As in LIME, this is a linear fit to the verdicts on copies that lack random words. Deleting
        one word at a time would miss an opinion that the rest of the sentence also implies.
        """
        half = np.random.default_rng(0).random((_COPIES // 2, len(words))) < 0.5
        present = np.vstack([half, ~half])
        kept = np.ones((_COPIES, len(pieces)), bool)
        for word, column in zip(words, present.T, strict=True):
            kept[:, word] = column[:, None]
        rows = [pieces[torch.from_numpy(keep)] for keep in kept]
        masks = [torch.ones_like(row, dtype=torch.bool) for row in rows]
        sentences = Sentences(pad_sequence(rows, True), pad_sequence(masks, True))
        shifts = (~kept[:, : target.start]).sum(1).tolist()
        targets = [(n, slice(target.start - by, target.stop - by)) for n, by in enumerate(shifts)]
        verdict = self.classify(sentences, self.network.read(sentences), targets)
        return np.linalg.lstsq(present - 0.5, verdict.logits.softmax(-1).cpu().numpy())[0]

    @torch.inference_mode()
    def explain(self, text: str, span: Span) -> TermView:
        """Return everything that PW-MHA computes for one target. `text` must hold a word."""
        whole = split_pieces(self.tokenizer, [text])[0]
        first, last = whole.pieces_of(*span)
        passage = whole.around(first, last)
        sentences = to_sentences([passage], self.device)
        states, target = self.network.read(sentences), [(0, passage.place(first, last))]
        verdict = self.classify(sentences, states, target)
        unweighted = self.classify(sentences, states, target, weigh=False)
        attention, firsts = by_word(passage, verdict.attention[0].cpu().numpy())
        lasts = np.append(firsts[1:], passage.high)
        is_target = (firsts < last) & (lasts > first)
        chances, effect = verdict.logits[0].softmax(-1).cpu().numpy(), np.zeros(len(firsts))
        if words := list(map(passage.place, firsts[~is_target], lasts[~is_target])):
            effects = self._effects(sentences.pieces[0], target[0][1], words)
            effect[~is_target] = effects[:, chances.argmax()]
        return TermView(
            start=whole.start[firsts],
            end=whole.end[lasts - 1],
            is_target=is_target,
            position=by_word(passage, verdict.position[0].cpu().numpy())[0] / (lasts - firsts),
            attention=attention,
            effect=effect,
            probabilities=chances,
            without_position=unweighted.logits[0].softmax(-1).cpu().numpy(),
        )

    @classmethod
    def from_encoder(
        cls, name: str, config: PwMhaConfig, *, layers: int | None = None
    ) -> TermModel:
        """Return an untrained model on a Hugging Face encoder, or on its first `layers` layers."""
        encoder, tokenizer = fetch_encoder(name, layers)
        if config.encoding == MARKED and encoder.config.model_type not in SPLITTABLE:
            config = replace(config, encoding=PAIR)
        return cls(PwMha(config, encoder).to(best_device()), tokenizer)

    def save(self, folder: Path, card: str) -> None:
        network, encoder = self.network, _shape(self.network.encoder.config.to_dict())
        config = _Config(
            self.kind, network.config, encoder, self.temperature, self.outside_bias, self.metrics
        )
        save_model(folder, network.state_dict(), self.tokenizer, config, card)

    @classmethod
    def load(cls, manifest: Manifest, *, int8: bool) -> TermModel:
        with checkpoint.loading(manifest, rates=False):
            config, device = from_data(_Config, manifest.config), best_device()
            shape, weights = _shape(config.encoder), load_weights(manifest.folder)
            marked = config.pwmha.encoding == MARKED
            if int8 and marked and device.type == "cpu" and Int8Encoder.fits(shape):
                network = PwMha(config.pwmha, Int8Encoder(shape, weights))
                weights = {n: t for n, t in weights.items() if not n.startswith("encoder.")}
                weights |= network.encoder.state_dict(prefix="encoder.")
            else:
                network = PwMha(config.pwmha, rebuilt(shape))
            network.load_state_dict(weights)
            network, tokenizer = network.to(device).eval(), load_tokenizer(manifest.folder)
            return cls(network, tokenizer, config.temperature, config.outside_bias, config.metrics)


def _shape(settings: dict[str, Any]) -> dict[str, Any]:
    """Return an encoder's descriptive settings, without those that can name code to fetch."""
    unsafe = re.compile("^_|implementation|auto_map|kernel|quantization|custom")
    return {key: value for key, value in settings.items() if not unsafe.search(key)}
