"""Learning aspects by name. A step is some rows of one domain against its names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.ratings.general_network import strongest, total
from dmsc_core.runtime.batching import pad
from recipes.aspect_data import Domain, Row
from recipes.general_task import Step
from recipes.tuning import Seen, Tuner, endless, kind_loss

WORDS_A_STEP = 340
STRANGERS, STRANGE_BELOW = 3, 0.5  # names from other domains in a step, and their greatest cosine
CLASSES = {"negative": 0, "neutral": 1, "mixed": 1, "positive": 2}
TONES = {"negative": (1.0, 0.0), "mixed": (1.0, 1.0), "positive": (0.0, 1.0)}
CLASS_WEIGHTS = torch.tensor([1.15, 0.5, 0.9])
KINDS = {
    "negative": frozenset({"problem", "request", "displeased"}),
    "positive": frozenset({"praise", "pleased"}),
}
MOODS = {"negative": frozenset({"displeased"}), "positive": frozenset({"pleased"})}


def passage_kinds(row: Row, start: int, end: int, *, alone: bool, written: bool) -> frozenset[str]:
    """Returns the kinds that a passage may be of, or none if the row's labels do not tell.

    A written row marks every opinion, and marks a verdict with no reason as the aspect `all`.
    """
    labels = {
        aspect: label
        for aspect, label in row.labels.items()
        if alone or any(low < end and start < high for low, high in row.evidence.get(aspect, []))
    }
    if written and not row.labels:
        return frozenset({"other"})
    if len(sides := set(labels.values())) != 1:
        return frozenset()
    return (MOODS if written and set(labels) == {"all"} else KINDS).get(sides.pop(), frozenset())


def label_loss(
    tuner: Tuner, seen: Seen, said: list[list[str]], logits: Tensor, weight: Tensor
) -> Tensor:
    """Returns the loss of (N, Q) labels, blank where a name is not mentioned.

    The divisors are fixed, so that a label counts the same in a step with few labels or many.
    """
    wanted = torch.tensor([[0.982 if label else 0.002 for label in own] for own in said])
    mention = F.binary_cross_entropy_with_logits(
        logits, wanted, weight, reduction="sum", pos_weight=torch.tensor(2.0)
    )
    classes = torch.tensor([[CLASSES.get(label, -1) for label in own] for own in said])
    tones = torch.tensor([[TONES.get(label, (0.0, 0.0)) for label in own] for own in said])
    rated = classes >= 0
    ratings = tuner.network.classifier(seen.gather(seen.reading.summary))[rated]
    rating = F.cross_entropy(
        ratings, classes[rated], CLASS_WEIGHTS, reduction="sum", label_smoothing=0.03
    )
    chances = seen.gather(seen.reading.tone.sigmoid())[rated].clamp(1e-4, 1 - 1e-4)
    tone = F.binary_cross_entropy(chances, tones[rated], reduction="sum")
    return mention / 40 + rating / 20 + tone / 40


class AspectObjective:
    """`quotas` gives each domain's rows in a round."""

    def __init__(
        self,
        tuner: Tuner,
        public: Sequence[Domain],
        written: Sequence[Domain],
        quotas: Mapping[str, float],
        seed: int = 0,
    ) -> None:
        self.tuner, self.quotas, self.rng = tuner, quotas, np.random.default_rng(seed)
        self.domains, self.public = [*public, *written], {domain.name for domain in public}
        self.rows = {domain.name: self._stream(domain) for domain in self.domains}
        self.owed = {domain.name: self.rng.random() for domain in self.domains}
        # Teams differ in how readily they mark an aspect. That is learned here, and thrown away.
        self.marked = [(domain.name, aspect) for domain in public for aspect in domain.wordings]
        self.habit = torch.zeros(len(self.marked), requires_grad=True)
        self.strangers = sorted({name for domain in written for name in domain.names})
        with torch.no_grad():
            some = np.array_split(self.strangers, len(self.strangers) // 200 + 1)
            untuned = torch.cat([tuner.ask(names.tolist()).embedding for names in some])
        self.untuned = dict(zip(self.strangers, untuned, strict=True))

    def _stream(self, domain: Domain) -> Iterator[Row]:
        """In a public set complaints are the rarer side, so they are drawn twice as often."""
        rows = domain.part("train", short=True)
        if domain.name in self.public:
            rows += [row for row in rows if {"negative", "mixed"} & set(row.labels.values())]
        return endless(rows, self.rng)

    def steps(self, rng: np.random.Generator) -> list[Step]:
        steps: list[Step] = []
        for domain in self.domains:
            self.owed[domain.name] += self.quotas[domain.name]
            while self.owed[domain.name] > 0:
                rows = list(islice(self.rows[domain.name], 2))
                while sum(len(row.text) for row in rows) < 5.3 * WORDS_A_STEP:
                    rows.append(next(self.rows[domain.name]))
                self.owed[domain.name] -= len(rows)
                steps.append(partial(self.loss, domain, rows, self._names(domain, rng)))
        return steps

    def _names(self, domain: Domain, rng: np.random.Generator) -> list[str]:
        """Returns a wording of each aspect, and for a model-written domain some unrelated names.

        Public sets leave too much unmarked for that.
        """
        names = [
            w[0 if rng.random() < 0.2 else rng.integers(len(w))] for w in domain.wordings.values()
        ]
        if domain.name in self.public:
            return names
        own = torch.stack([self.untuned[name] for name in domain.names])
        drawn = [self.strangers[at] for at in rng.integers(len(self.strangers), size=10)]
        strange = [name for name in drawn if (own @ self.untuned[name]).max() < STRANGE_BELOW]
        return names + strange[:STRANGERS]

    def _evidence_loss(self, seen: Seen, rows: Sequence[Row], aspects: Sequence[str]) -> Tensor:
        """Draws attention onto the marked spans."""
        tokens, reading = seen.passages.tokens, seen.reading
        pieces = self.tuner.reader.pieces(tokens)
        start, _ = pad(tokens.start[pieces.token], *pieces.words_of(np.arange(len(seen.text))))
        inside = torch.zeros_like(reading.global_attention, dtype=torch.bool)
        for at, row in enumerate(seen.passages.row):
            for k, aspect in enumerate(aspects):
                for low, high in rows[row].evidence.get(aspect, []):
                    inside[at, k] |= torch.from_numpy((start[at] >= low) & (start[at] < high))
        attention = (reading.global_attention + reading.deliberate_attention) / 2
        mass = seen.gather(attention * inside).sum(-1)
        return -(mass[total(inside.sum(-1), seen.text) > 0] + 0.02).log().sum()

    def _kind_loss(self, seen: Seen, rows: Sequence[Row], *, written: bool) -> Tensor:
        cut, counts = seen.passages, np.bincount(seen.passages.row)
        kinds = [
            passage_kinds(rows[row], start, end, alone=counts[row] == 1, written=written)
            for row, start, end in zip(cut.row, cut.start, cut.end, strict=True)
        ]
        if not (known := [at for at, own in enumerate(kinds) if own]):
            return torch.zeros(())
        logits = self.tuner.network.kind_logits(seen.encoded.embedding[known])
        return kind_loss(logits, [kinds[at] for at in known])

    def loss(self, domain: Domain, rows: Sequence[Row], names: Sequence[str]) -> Tensor:
        aspects = [*domain.wordings, *[""] * (len(names) - len(domain.wordings))]
        seen = self.tuner.read(self.tuner.reader.split([row.text for row in rows]), names)
        logits = strongest(seen.reading.mention, seen.text)
        if domain.name in self.public:
            logits = logits + self.habit[[self.marked.index((domain.name, a)) for a in aspects]]
        said = [[row.labels.get(aspect, "") for aspect in aspects] for row in rows]
        known = torch.tensor([[aspect not in row.unknown for aspect in aspects] for row in rows])
        kinds = self._kind_loss(seen, rows, written=domain.name not in self.public)
        extras = self._evidence_loss(seen, rows, aspects) + kinds
        return label_loss(self.tuner, seen, said, logits, known.float()) + extras / 50
