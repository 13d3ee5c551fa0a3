"""The heads that training adds to the general model: each aspect's deliberation and classifier.

Shapes: N texts, S sentences, M attended words, K aspects, D the encoder's width, H the state width.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load, save
from torch import Tensor, nn

from dmsc_core.ratings.fedar import Classifier, FedarConfig, stretch_classes
from dmsc_core.ratings.general_network import General, shares, strongest, total
from dmsc_core.runtime.batching import by_length, ranges
from dmsc_core.runtime.scaling import Scaling
from dmsc_core.schema import Array, Rows

Weights = dict[str, Tensor]
"""One aspect's slice of each parameter of `Heads`."""
OUTPUT, OUTPUT_BIAS = "classifier.output", "classifier.output_bias"


@dataclass(frozen=True, eq=False)
class HeadInputs:
    """The general network's outputs for N texts, which are all that the heads read."""

    sentences: Array  # (N,) how many each text has
    words: Array  # (S,) how many each sentence has
    embedding: Array  # (S, D)
    mention: Array  # (S, K) logits
    states: Array  # (M, H)
    attention: Array  # (M, K) global attention within the sentence

    @cached_property
    def first_sentence(self) -> Array:
        return np.cumsum(self.sentences) - self.sentences

    @cached_property
    def _first_word(self) -> Array:
        return np.cumsum(self.words) - self.words

    def locate(self, rows: Rows) -> tuple[Rows, Rows]:
        """Return the positions of these texts' sentences, and of their words."""
        sentences = ranges(self.first_sentence[rows], self.sentences[rows])
        return sentences, ranges(self._first_word[sentences], self.words[sentences])


def pack(own: Mapping[str, Weights]) -> bytes:
    """Return each aspect's weights, by its name, as safetensors."""
    flat = {f"{aspect}/{name}": t for aspect in own for name, t in own[aspect].items()}
    return save({key: tensor.cpu().half().contiguous() for key, tensor in flat.items()})


def unpack(content: bytes) -> dict[str, Weights]:
    own: dict[str, Weights] = {}
    for key, tensor in load(content).items():
        aspect, _, name = key.rpartition("/")
        own.setdefault(aspect, {})[name] = tensor.float()
    return own


def calibrated(weights: Weights, scaling: Scaling) -> Weights:
    output, bias = weights[OUTPUT] / scaling.temperature, scaling(weights[OUTPUT_BIAS])
    return weights | {OUTPUT: output, OUTPUT_BIAS: bias}


def general_weights(network: General, scaling: Scaling) -> Weights:
    """Return the weights of a head that rates as the general network does."""
    deliberate = network.deliberate.weight.detach()
    weights = {f"classifier.{name}": t[0] for name, t in network.classifier.state_dict().items()}
    return calibrated(weights, scaling) | {
        "deliberate": deliberate,
        "deliberate_bias": network.deliberate.bias.detach(),
        "blend": deliberate.new_zeros(2),
        "gist": deliberate.new_zeros(len(network.centre), len(deliberate)),
    }


class Heads(nn.Module):
    """K rating heads. Each also sees the whole review, as people rate what they never mention."""

    deliberate: Tensor  # (K, H, H)
    deliberate_bias: Tensor  # (K, H)
    blend: Tensor  # (K, 2) the whole review's part in a summary, and what a mention adds to that
    gist: Tensor  # (K, D, H) from the mean of a review's sentence vectors

    def __init__(self, config: FedarConfig, weights: Sequence[Weights], classes: list[int]) -> None:
        """Stack the heads, stretching any that was made for another number of classes."""
        super().__init__()
        weights = [
            own | {n: stretch_classes(own[n], size, max(classes)) for n in (OUTPUT, OUTPUT_BIAS)}
            for own, size in zip(weights, classes, strict=True)
        ]
        state = {name: torch.stack([own[name].cpu() for own in weights]) for name in weights[0]}
        for name in Heads.__annotations__:
            self.register_parameter(name, nn.Parameter(state[name]))
        self.classifier = Classifier(config, classes)
        self.classes, self.names = classes, list(state)
        self.load_state_dict(state)
        self.requires_grad_(False)

    def weights(self, k: int) -> Weights:
        own = {name: attrgetter(name)(self)[k].detach() for name in self.names}
        return own | {name: own[name][..., : self.classes[k]] for name in (OUTPUT, OUTPUT_BIAS)}

    def forward(self, inputs: HeadInputs, rows: Rows) -> tuple[Tensor, Tensor]:
        """Return the texts' (N, K, H) summaries and their words' (M, K) deliberate attention."""
        sentences, words = inputs.locate(rows)
        device, counts = (
            self.classifier.unused.device,
            (inputs.sentences[rows], inputs.words[sentences]),
        )
        text, sentence = (torch.repeat_interleave(torch.from_numpy(n)).to(device) for n in counts)
        arrays = inputs.embedding[sentences], inputs.mention[sentences]
        embedding, mention, states, first = (
            torch.from_numpy(array).to(device).float()
            for array in (*arrays, inputs.states[words], inputs.attention[words])
        )

        context = total(first[..., None] * states[:, None], sentence)
        keys = F.linear(states, self.deliberate.flatten(0, 1), self.deliberate_bias.flatten())
        scores = (keys.tanh().unflatten(-1, context.shape[1:]) * context[sentence]).sum(-1)
        second = (scores - strongest(scores.detach(), sentence)[sentence]).exp()
        second = second / total(second, sentence)[sentence]  # equation 5
        said = context + total(second[..., None] * states[:, None], sentence)  # equation 6

        even = 1 / text.bincount()[text, None]
        blend = self.blend[:, 0] + self.blend[:, 1] * strongest(mention, text).sigmoid()[text]
        summary = total(said * shares(mention, text).lerp(even, blend)[..., None], text)
        return summary + torch.einsum(
            "nd,kdh->nkh", total(embedding * even, text), self.gist
        ), second

    @torch.no_grad()
    def read(self, inputs: HeadInputs, rows: Rows) -> tuple[Tensor, Tensor]:
        """Run `forward` in batches. The attention covers all words, and is 0 in other texts."""
        summary = self.blend.new_zeros(len(rows), *self.deliberate_bias.shape)
        second = self.blend.new_zeros(inputs.attention.shape)
        lengths = np.add.reduceat(inputs.words, inputs.first_sentence)[rows]
        for group in by_length(lengths, budget=1000, most=256):
            summary[group], second[inputs.locate(rows[group])[1]] = self(inputs, rows[group])
        return summary, second
