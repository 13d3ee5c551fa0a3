"""A trained PW-MHA with its term tagger, and its checkpoint."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from dmsc_core.errors import ModelError
from dmsc_core.files import whole_folder
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.int8 import to_int8
from dmsc_core.runtime.weights import best_device, load_weights, save_weights
from dmsc_core.terms.pwmha import MARKED, PAIR, SPLITTABLE, PwMha, PwMhaConfig, Sentences, Verdict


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
    metrics: dict[str, Any] = field(default_factory=dict)

    @property
    def device(self) -> torch.device:
        return self.network.marker.device

    def judge(
        self,
        sentences: Sentences,
        states: Tensor,
        targets: Sequence[tuple[int, slice]],
        *,
        weigh: bool = True,
    ) -> Verdict:
        """One verdict for each target, given as a row of `sentences` and positions in it."""
        rows = [row for row, _ in targets]
        marks = torch.zeros(len(targets), states.shape[1], dtype=torch.bool)
        for mark, (_, place) in zip(marks, targets, strict=True):
            mark[place] = True
        repeated = Sentences(sentences.pieces[rows], sentences.mask[rows])
        verdict = self.network(repeated, states[rows], marks.to(self.device), weigh=weigh)
        return verdict._replace(logits=verdict.logits / self.temperature)

    @classmethod
    def from_encoder(
        cls, name: str, config: PwMhaConfig, *, layers: int | None = None
    ) -> TermModel:
        """An untrained model on a Hugging Face encoder, or on its first `layers` layers."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        try:
            shape = AutoConfig.from_pretrained(name, trust_remote_code=False)
            shape.num_hidden_layers = layers or shape.num_hidden_layers
            shape.attention_probs_dropout_prob = 0.0  # lets the fused attention kernel train too
            encoder = AutoModel.from_pretrained(
                name, config=shape, trust_remote_code=False, dtype=torch.float32
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Could not load the encoder '{name}': {str(error).splitlines()[0]} "
                "Give a Hugging Face name or a folder of a BERT-family model."
            ) from error
        encoder.pooler = None
        if config.encoding == MARKED and shape.model_type not in SPLITTABLE:
            config = replace(config, encoding=PAIR)
        backend = tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return cls(PwMha(config, encoder).to(best_device()), backend)

    def save(self, folder: Path, card: str) -> None:
        checkpoint.check_destination(folder)
        encoder = self.network.encoder.config.to_dict()
        with whole_folder(folder) as draft:
            save_weights(draft, self.network.state_dict())
            (draft / checkpoint.TOKENIZER).write_text(self.tokenizer.to_str(), encoding="utf-8")
            (draft / checkpoint.CARD).write_text(card, encoding="utf-8")
            config = {
                "kind": checkpoint.TERMS,
                "pwmha": asdict(self.network.config),
                "encoder": {key: value for key, value in encoder.items() if _is_shape(key)},
                "temperature": self.temperature,
                "outside_bias": self.outside_bias,
                "metrics": self.metrics,
            }
            checkpoint.write_config(draft, config)

    @classmethod
    def load(cls, manifest: Manifest, *, int8: bool) -> TermModel:
        from transformers import AutoConfig, AutoModel

        config = manifest.config
        shape = {key: value for key, value in config["encoder"].items() if _is_shape(key)}
        encoder = AutoModel.from_config(AutoConfig.for_model(**shape), trust_remote_code=False)
        encoder.pooler = None
        network = PwMha(PwMhaConfig(**config["pwmha"]), encoder)
        network.load_state_dict(load_weights(manifest.folder))
        device = best_device()
        if int8 and device.type == "cpu":
            to_int8(encoder)
        return cls(
            network.to(device).eval(),
            Tokenizer.from_file(str(manifest.folder / checkpoint.TOKENIZER)),
            float(config["temperature"]),
            float(config["outside_bias"]),
            config["metrics"],
        )


def _is_shape(key: str) -> bool:
    """Whether an encoder setting is plain description: the others can name code to fetch."""
    unsafe = ("implementation", "auto_map", "kernel", "quantization", "custom")
    return not key.startswith("_") and not any(word in key for word in unsafe)
