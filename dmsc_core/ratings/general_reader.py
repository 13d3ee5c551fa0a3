"""Inference with the general network: passages are encoded once, and matched to any names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from dmsc_core.ratings.general_network import AspectOutputs, EncodedPassages, General, Queries
from dmsc_core.ratings.passages import Encoding, Passages, split
from dmsc_core.ratings.word_pieces import Pieces, to_pieces
from dmsc_core.runtime.batching import by_length, pad, ranges, same_length
from dmsc_core.runtime.cores import infer
from dmsc_core.schema import Array, Progress, Rows
from dmsc_core.text import Tokens, tokenize

LONGEST_WORDING = 400  # characters, so that no wording has more pieces than the encoder has places
REMEMBERED = 2000  # names and answered sentences, which are asked for again at every keystroke


@dataclass(frozen=True, eq=False)
class Reader:
    """The general network and its tokenizer, which depend on no aspect."""

    network: General
    tokenizer: Tokenizer

    @property
    def device(self) -> torch.device:
        return self.network.mix.device

    @lru_cache(maxsize=2)  # noqa: B019  (encoding, reading and rating each ask)
    def pieces(self, tokens: Tokens) -> Pieces:
        return to_pieces(tokens, self.tokenizer, skip_function_words=True)

    def split(self, texts: Sequence[str]) -> Passages:
        """Return the texts' passages, cut as they were when this network was trained."""
        return split(texts, at_clauses=self.network.config.statements)

    def encode(self, passages: Passages, progress: Progress | None = None) -> Encoding:
        """Run the encoder over the passages."""
        network, pieces = self.network, self.pieces(passages.tokens)
        embedding = np.zeros((len(passages), len(network.centre)), np.float16)
        keys = np.zeros((len(pieces.token), network.config.key_dim), np.float16)
        states = np.zeros((len(pieces.token), network.config.fedar.state_dim), np.float16)

        def read(rows: Rows) -> int:
            batch, words = pieces.batch(rows, self.device), ranges(*pieces.words_of(rows))
            inputs, mask = network.embed(batch)
            found = network.encode(batch, network.encoder(inputs, mask), mask)
            embedding[rows] = found.embedding.cpu().numpy()
            keys[words], states[words] = (of[batch.mask].cpu().numpy() for of in found[1:])
            return int(batch.lengths.sum())

        texts = len(passages.texts)
        for done in accumulate(infer(read, same_length(pieces.lengths + 2), self.device)):
            if progress:
                progress(texts * done // len(pieces.ids), texts)
        return Encoding(passages, embedding, keys, states)

    @torch.inference_mode()
    def describe(self, embedding: Array) -> tuple[Array, Array]:
        """Return passages' statement vectors, and their (S, C) chances of `PASSAGE_KINDS`."""
        given = torch.from_numpy(embedding.astype(np.float32)).to(self.device)
        kinds = self.network.kind_logits(given).softmax(-1)
        return self.network.statement_vectors(given).cpu().numpy(), kinds.cpu().numpy()

    def embed(self, wordings: Sequence[str]) -> Array:
        """Return the statement vector of each wording, which is read as one passage."""
        cut = [wording[:LONGEST_WORDING] for wording in wordings]
        whole = Passages(cut, tokenize(cut), np.arange(len(cut)))
        return self.describe(self.encode(whole).embedding)[0]

    @lru_cache(maxsize=REMEMBERED)  # noqa: B019
    def split_one(self, sentence: str) -> Passages:
        return self.split([sentence])

    @lru_cache(maxsize=REMEMBERED)  # noqa: B019
    def encode_one(self, sentence: str) -> Encoding:
        return self.encode(self.split_one(sentence))

    @lru_cache(maxsize=REMEMBERED)  # noqa: B019
    @torch.inference_mode()
    def query(self, name: str) -> Queries:
        """Return a name's query. It is the mean of two wordings, as a lone word is ambiguous."""
        batch = self.pieces(tokenize([name, f"the {name}"])).batch(np.arange(2), self.device)
        inputs, mask = self.network.embed(batch)
        both = self.network.encode_names(batch, self.network.encoder(inputs, mask), mask)
        embedding, keys = (F.normalize(of.sum(0, keepdim=True)) for of in both[:2])
        return Queries(embedding, keys, both.spelling[:1])

    def read(self, encoding: Encoding, wordings: Sequence[Sequence[str]]) -> AspectOutputs:
        """Return each aspect's outputs by its best wording for a passage. Attention is (M, K)."""
        asked = [self.query(name) for names in wordings for name in names]
        queries = Queries(
            torch.cat([one.embedding for one in asked]),
            torch.cat([one.keys for one in asked]),
            pad_sequence([one.spelling[0] for one in asked], batch_first=True),
        )
        sizes, device = np.array([len(names) for names in wordings]), self.device
        # Each aspect's queries, with its last one repeated to fill the row.
        own = np.minimum(np.arange(sizes.max()) - sizes[:, None], -1) + sizes.cumsum()[:, None]
        choices = torch.from_numpy(own).to(device)
        pieces, shape = self.pieces(encoding.passages.tokens), (len(encoding.embedding), len(own))
        whole = AspectOutputs(
            torch.zeros(shape, device=device),
            torch.zeros(*shape, 2, device=device),
            torch.zeros(*shape, encoding.states.shape[1], device=device),
            *torch.zeros(2, len(pieces.token), len(own), device=device),
        )

        def read(rows: Rows) -> None:
            batch, words = pieces.batch(rows, device), pieces.words_of(rows)
            stored = [pad(of, *words)[0] for of in (encoding.keys, encoding.states)]
            arrays = (torch.from_numpy(a) for a in (encoding.embedding[rows], *stored))
            text = EncodedPassages(*(array.to(device).float() for array in arrays))
            seen = self.network(text, self.network.spelling(batch), batch.mask, queries)
            best = choices[torch.arange(len(own)), seen.mention[:, choices].argmax(-1)]
            seen = AspectOutputs(*(of[torch.arange(len(rows))[:, None], best] for of in seen))
            whole.mention[rows], whole.tone[rows], whole.summary[rows] = seen[:3]
            for into, weights in zip(whole[3:], seen[3:], strict=True):
                into[ranges(*words)] = weights.transpose(1, 2)[batch.mask]

        list(infer(read, by_length(pieces.lengths, budget=4000, most=512), device))
        return whole
