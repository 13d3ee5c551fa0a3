"""A trained FEDAR with all that it needs to be used, and its checkpoint."""

from __future__ import annotations

import copy
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from dmsc_core.files import whole_folder
from dmsc_core.ratings.fedar import Classifier, Fedar, FedarConfig
from dmsc_core.ratings.word_pieces import Pieces, to_pieces
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Domain, Manifest
from dmsc_core.runtime.scaling import Platt, Scaling
from dmsc_core.runtime.weights import best_device, load_weights, save_weights
from dmsc_core.schema import Aspect
from dmsc_core.text import Tokens

DROPOUT, TUNED = "dropout", "tuned"


@dataclass(frozen=True, eq=False)
class RatingModel:
    """Rates each of its `aspects` from a review's text. Safe to share between threads.

    Attributes:
        mentions: `trained` on sentence labels, `estimated` without them, or `none`.
        tuned: LEAD's second kind of audience: copies of the classifier, trained a little longer.
        audience: The kind that LEAD uses unless told otherwise.
        metrics: Held-out results, as `Evaluation.to_dict` gives them, by data set.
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
    metrics: dict[str, Any] = field(default_factory=dict)

    @property
    def device(self) -> torch.device:
        return self.network.embedding.weight.device

    def pieces(self, tokens: Tokens) -> Pieces:
        skip = self.network.config.skip_function_words
        return to_pieces(tokens, self.tokenizer, skip_function_words=skip)

    def logits(
        self, summary: Tensor, overall: Tensor | None = None, by: Classifier | None = None
    ) -> Tensor:
        """Calibrated (B, K, C) logits from the model's own classifier, or from an audience's."""
        raw = (by or self.network.classifier)(summary, overall)
        if overall is None:
            return self.text_only(raw)
        return torch.where(
            overall.isnan()[:, None, None], self.text_only(raw), self.with_overall(raw)
        )

    def save(self, folder: Path, card: str) -> None:
        checkpoint.check_destination(folder)
        state = dict(self.network.state_dict())
        own = self.network.classifier.state_dict()
        for number, audience in enumerate(self.tuned):  # tiny differences, which fp16 keeps well
            state |= {f"tuned.{number}.{n}": t - own[n] for n, t in audience.state_dict().items()}
        with whole_folder(folder) as draft:
            save_weights(draft, state)
            (draft / checkpoint.TOKENIZER).write_text(self.tokenizer.to_str(), encoding="utf-8")
            (draft / checkpoint.CARD).write_text(card, encoding="utf-8")
            config = {
                "kind": checkpoint.RATINGS,
                "aspects": [{"name": a.name, **asdict(a.scale)} for a in self.aspects],
                "fedar": asdict(self.network.config),
                "mentions": self.mentions,
                "text_only": asdict(self.text_only),
                "with_overall": asdict(self.with_overall),
                "mention_scaling": asdict(self.mention_scaling),
                "tuned_audiences": len(self.tuned),
                "audience": self.audience,
                "domain": asdict(self.domain) if self.domain else None,
                "metrics": self.metrics,
            }
            checkpoint.write_config(draft, config)

    @classmethod
    def load(cls, manifest: Manifest) -> RatingModel:
        config, state = manifest.config, load_weights(manifest.folder)
        classes = [aspect.scale.size for aspect in manifest.aspects]
        network = Fedar(FedarConfig(**config["fedar"]), state["embedding.weight"], classes)
        network.load_state_dict({n: t for n, t in state.items() if not n.startswith("tuned.")})
        own = network.classifier.state_dict()
        tuned = [copy.deepcopy(network.classifier) for _ in range(config["tuned_audiences"])]
        for number, audience in enumerate(tuned):
            audience.load_state_dict({n: t + state[f"tuned.{number}.{n}"] for n, t in own.items()})
        device = best_device()
        return cls(
            network=network.to(device).eval(),
            tokenizer=Tokenizer.from_file(str(manifest.folder / checkpoint.TOKENIZER)),
            aspects=manifest.aspects,
            mentions=manifest.mentions,
            text_only=Scaling(**config["text_only"]),
            with_overall=Scaling(**config["with_overall"]),
            mention_scaling=Platt(**config["mention_scaling"]),
            tuned=tuple(audience.to(device) for audience in tuned),
            audience=config["audience"],
            domain=manifest.domain,
            metrics=config["metrics"],
        )
