"""PW-MHA: sentiment toward a target, by multi-head attention under position weights.

Equation numbers are those of the PW-MHA paper; docs/methods.md says how its gaps are filled.

Shapes: S sentences, N targets, T pieces, D head width. A mask is True on real positions.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from dmsc_core.runtime.bert import blocking
from dmsc_core.terms.encoders import Int8Encoder

MARKED, PAIR, SEPARATE = "marked", "pair", "separate"
OUTSIDE, BEGIN, INSIDE = range(3)
SPLITTABLE = {"bert", "roberta", "xlm-roberta", "distilbert"}


@dataclass(frozen=True)
class PwMhaConfig:
    """PW-MHA's sizes and switches.

    Attributes:
        encoding: How the encoder learns of the target. `separate` encodes context and target
            apart, as in the paper. `pair` reads `[CLS] context [SEP] target [SEP]`. `marked`
            reads a sentence once for all its targets, and repeats only the top `target_layers`,
            with a learned vector added to the target's pieces.
        scores: `tanh` is equation 1; `dot` is the scaled dot product.
        position_weights, final_attention: The paper's two ablations.
    """

    encoding: str = MARKED
    target_layers: int = 3
    scores: str = "dot"
    residual: bool = True
    position_weights: bool = True
    final_attention: bool = True
    dim: int = 192
    heads: int = 6
    dropout: float = 0.1


LITERAL = PwMhaConfig(encoding=SEPARATE, scores="tanh", residual=False, dropout=0.2)


class Sentences(NamedTuple):
    pieces: Tensor  # (S, T), with the opening and closing special tokens
    mask: Tensor  # (S, T)


class Verdict(NamedTuple):
    logits: Tensor  # (N, 3) negative, neutral, positive
    attention: Tensor  # (N, heads, T) from the target to the context
    position: Tensor  # (N, T)


def position_weights(target: Tensor, mask: Tensor) -> Tensor:
    """Return weights from 1 at the target to 0.5 at the farthest piece (equations 7 and 8)."""
    places = torch.arange(target.shape[1], device=target.device)
    centre = (places * target).sum(1, keepdim=True) / target.sum(1, keepdim=True)
    distance = (places - centre).abs() * mask
    return (1 - distance / (2 * distance.amax(1, keepdim=True).clamp(min=1e-6))) * mask


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    """Return the mean over the rows of (..., T, D) that (..., T) keeps."""
    return (values * mask[..., None]).sum(-2) / mask.sum(-1, keepdim=True)


def _pack(values: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
    """Return the kept rows of (N, T, D), moved to the front and padded, and their mask."""
    order = (~keep).int().argsort(dim=1, stable=True)[:, : int(keep.sum(1).max())]
    return values.take_along_dim(order[..., None], 1), keep.gather(1, order)


def _closing(mask: Tensor) -> Tensor:
    """Return a mask of each row's last real piece."""
    return mask & ~nn.functional.pad(mask[:, 1:], (0, 1))


class MultiHeadAttention(nn.Module):
    """Multi-head attention (equations 1 to 4)."""

    def __init__(self, config: PwMhaConfig) -> None:
        super().__init__()
        self.config, dim = config, config.dim
        self.query, self.key, self.value, self.output = (nn.Linear(dim, dim) for _ in range(4))
        if config.scores == "tanh":
            self.score = nn.Parameter(torch.randn(2, dim // config.heads) * 0.1)
        self.norm = nn.LayerNorm(dim) if config.residual else nn.Identity()
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, keys: Tensor, queries: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return (N, queries, D) outputs and (N, heads, queries, keys) weights."""
        q, k, v = (
            layer(x).unflatten(-1, (self.config.heads, -1)).transpose(1, 2)
            for layer, x in ((self.query, queries), (self.key, keys), (self.value, keys))
        )
        if self.config.scores == "tanh":
            scores = torch.tanh((k @ self.score[0])[..., None, :] + (q @ self.score[1])[..., None])
        else:
            scores = q @ k.transpose(-1, -2) / q.shape[-1] ** 0.5
        weights = scores.masked_fill(~mask[:, None, None], -torch.inf).softmax(-1)
        output = self.dropout(self.output((weights @ v).transpose(1, 2).flatten(2)))
        return self.norm(queries + output if self.config.residual else output), weights


class PwMha(nn.Module):
    """The PW-MHA network. `read` does a sentence's shared work, for `tag` and `forward`."""

    def __init__(self, config: PwMhaConfig, encoder: Any) -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        width = encoder.config.hidden_size
        self.marker = nn.Parameter(torch.randn(width) * 0.1)
        self.tagger = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(width, 3))
        self.project = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(width, config.dim))
        self.context_attention = MultiHeadAttention(config)
        self.target_attention = MultiHeadAttention(config)
        self.interact = nn.Linear(2 * config.dim, config.dim)
        self.final_attention = MultiHeadAttention(config) if config.final_attention else None
        self.classifier = nn.Linear(config.dim, 3)

    @property
    def layers(self) -> nn.ModuleList:
        """The layers of an encoder whose type is `SPLITTABLE`."""
        if isinstance(self.encoder, Int8Encoder):
            return self.encoder.bert.layers
        distilled = self.encoder.config.model_type == "distilbert"
        return (self.encoder.transformer if distilled else self.encoder.encoder).layer

    def _through(self, layers: nn.Module, states: Tensor, mask: Tensor) -> Tensor:
        blocked = blocking(mask)
        for layer in layers.children():
            states = layer(states, blocked)
        return states

    def _encode(
        self, pieces: Tensor, keep: Tensor, second: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the kept pieces' states and mask. `second` (N, 1) is where a pair divides."""
        ids, mask = _pack(pieces[..., None], keep)
        inputs = {"input_ids": ids[..., 0] * mask, "attention_mask": mask.long()}
        if second is not None and getattr(self.encoder.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = ((mask.cumsum(1) > second) & mask).long()
        return self.encoder(**inputs).last_hidden_state, mask

    def read(self, sentences: Sentences) -> Tensor:
        """Return the sentences' (S, T, width) states, with no target marked."""
        pieces, mask = sentences
        if self.config.encoding != MARKED:
            return self.encoder(input_ids=pieces, attention_mask=mask.long()).last_hidden_state
        shared = self.layers[: -self.config.target_layers]
        return self._through(shared, self.encoder.embeddings(pieces), mask)

    def tag(self, states: Tensor, mask: Tensor) -> Tensor:
        """Return (S, T, 3) logits that a piece is `OUTSIDE` a term, its `BEGIN` or `INSIDE` it."""
        if self.config.encoding == MARKED:
            states = self._through(self.layers[-self.config.target_layers :], states, mask)
        return self.tagger(states)

    def paired(self, sentences: Sentences, target: Tensor) -> Tensor:
        """Return (N, T, width) context states from `[CLS] context [SEP] target [SEP]`."""
        pieces, mask = sentences
        keep = torch.cat([mask, target | _closing(mask)], 1)
        context = self._encode(pieces.repeat(1, 2), keep, mask.sum(1, keepdim=True))[0]
        return nn.functional.pad(context, (0, 0, 0, target.shape[1] - context.shape[1]))

    def _informed(
        self, sentences: Sentences, states: Tensor, target: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the context states, the target states and the target's mask."""
        if self.config.encoding == SEPARATE:
            keep = target | _closing(sentences.mask)
            keep[:, 0] = True
            return states, *self._encode(sentences.pieces, keep)
        if self.config.encoding == PAIR:
            context = self.paired(sentences, target)
        else:
            marked = states + target[..., None] * self.marker
            top = self.layers[-self.config.target_layers :]
            context = self._through(top, marked, sentences.mask)
        return context, *_pack(context, target)

    def forward(
        self, sentences: Sentences, states: Tensor, target: Tensor, *, weigh: bool = True
    ) -> Verdict:
        """Classify one target a row. `target` (N, T) is True on its pieces."""
        mask = sentences.mask
        context, name, name_mask = self._informed(sentences, states, target)
        context, name = self.project(context), self.project(name)
        c, _ = self.context_attention(context, context, mask)  # equation 5
        t, attention = self.target_attention(context, name, mask)  # equation 6
        position = position_weights(target, mask)
        if weigh and self.config.position_weights:
            c = c * position[..., None]  # equation 9
        o = self.interact(torch.cat([c, _mean(t, name_mask)[:, None].expand_as(c)], -1))  # 10, 11
        if self.final_attention is not None:
            o, _ = self.final_attention(o, o, mask)  # equation 12
        logits = self.classifier(_mean(o, mask))  # equations 13 and 14
        return Verdict(logits, _mean(attention, name_mask[:, None]), position)
