"""Learning what a passage says: its statement's vector, its kind, and narrow names for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.ratings.general_network import General, strongest
from dmsc_core.ratings.passages import Passages
from dmsc_core.text import tokenize
from dmsc_core.topics.catalogue import Statement, read_catalogue
from recipes.aspect_objective import label_loss
from recipes.general_task import Step
from recipes.statement_data import ANY_KIND, Example, StatementSet
from recipes.tuning import Tuner, endless, kind_loss

TYPED = Path(__file__).with_name("typed.tsv")  # each statement as a fragment and as a question
STATEMENTS_A_STEP, NARROW_NAMES, BROAD_NAMES = 16, 7, 3
TEMPERATURE = 0.07
OTHER_ASPECT = 0.25  # the weight of "not mentioned" for a broad name, since aspects overlap
SIDES = {"problem": "negative", "praise": "positive", "request": "mentioned"}


def contrastive_loss(vectors: Tensor, keys: Sequence[frozenset[str]]) -> Tensor:
    """Returns the supervised contrastive loss, which draws together passages that share a key."""
    same = torch.tensor([[bool(a & b) for b in keys] for a in keys]).fill_diagonal_(False)
    logits = vectors @ vectors.T / TEMPERATURE
    rivals = logits.masked_fill(same | torch.eye(len(keys), dtype=torch.bool), -1e4)
    return F.softplus(rivals.logsumexp(1, keepdim=True) - logits)[same].mean()


def statement_loss(network: General, embedding: Tensor, examples: Sequence[Example]) -> Tensor:
    """Returns the loss of the examples' statement vectors and kinds."""
    keys, kinds = [e.keys for e in examples], [e.kinds for e in examples]
    together = contrastive_loss(network.statement_vectors(embedding), keys)
    return together + 1.2 * kind_loss(network.kind_logits(embedding), kinds) / len(examples)


def _own_example(statement: Statement, text: str) -> Example:
    return Example(text, frozenset([statement.key]), frozenset([statement.kind]))


class StatementObjective:
    """A step has some statements of one set, a few passages of each, and some that say none.

    `quotas` gives each set's steps in a round.
    """

    def __init__(self, tuner: Tuner, sets: Sequence[StatementSet], quotas: Mapping[str, float]):
        self.tuner, self.sets, self.quotas = tuner, sets, quotas
        self.rng = np.random.default_rng(1)
        self.owed = [self.rng.random() for _ in sets]
        self.streams: dict[tuple[Example, ...], Iterator[Example]] = {}
        self.written = {
            line.key: endless(line.wordings, self.rng)
            for part in read_catalogue().values()
            for line in part.statements
        }
        rows = (line.split("\t") for line in TYPED.read_text("utf-8").splitlines()[1:])
        self.typed = {key: wordings for key, *wordings in rows}

    def _take(self, examples: Sequence[Example], count: int) -> list[Example]:
        """Industries that share a statement share one stream of its examples."""
        pool = tuple(examples)
        if pool not in self.streams:
            self.streams[pool] = endless(pool, self.rng)
        return list(islice(self.streams[pool], min(count, len(pool))))

    def _step(
        self, own: StatementSet, pools: dict[str, list[Example]], rng: np.random.Generator
    ) -> Step:
        keys = [key for key in pools if key]
        is_written = own.name.startswith("catalogue ")
        if is_written:  # a shared statement is met in many industries
            industry = own.name.split()[-1]
            odds = np.array([1 if key.startswith(f"{industry}/") else 0.12 for key in keys])
        else:  # a large statement holds more to learn
            odds = np.array([len(pools[key]) ** 0.8 for key in keys])
        size = min(STATEMENTS_A_STEP, len(keys))
        chosen = [
            own.statements[keys[at]] for at in rng.choice(len(keys), size, False, odds / odds.sum())
        ]
        examples = self._take(pools[""], 10 if is_written else 18)
        for statement in chosen:
            examples += self._take(pools[statement.key], 3 if is_written else 2)
            if not is_written and statement.key in self.written and rng.random() < 0.7:
                examples.append(_own_example(statement, next(self.written[statement.key])))
            elif not is_written or rng.random() < 0.4:
                examples.append(_own_example(statement, statement.text))
            if statement.key in self.typed and rng.random() < 0.4:
                typed = str(rng.choice(self.typed[statement.key]))
                examples.append(Example(typed, frozenset([statement.key]), ANY_KIND))
        narrow = {
            s.text if rng.random() < 0.2 else s.key.rpartition("/")[2].replace("_", " "): s.key
            for s in chosen[:NARROW_NAMES]
        }
        broad = list(dict.fromkeys(s.aspect.lower() for s in reversed(chosen)))[:BROAD_NAMES]
        return partial(self.loss, own, examples, narrow, broad)

    def steps(self, rng: np.random.Generator) -> list[Step]:
        steps = []
        for number, own in enumerate(self.sets):
            pools: dict[str, list[Example]] = {}
            for example in own.examples:
                for key in sorted(example.keys) or [""]:
                    pools.setdefault(key, []).append(example)
            count, self.owed[number] = divmod(self.owed[number] + self.quotas[own.name], 1)
            steps += [self._step(own, pools, rng) for _ in range(int(count))]
        return steps

    def loss(
        self,
        own: StatementSet,
        examples: Sequence[Example],
        narrow: dict[str, str],
        broad: list[str],
    ) -> Tensor:
        texts = [example.text for example in examples]
        whole = Passages(texts, tokenize(texts), np.arange(len(texts)))
        seen = self.tuner.read(whole, [*narrow, *broad])
        said, weights = [], []
        for example in examples:
            stated = [own.statements[key] for key in sorted(example.keys)]
            sides = {s.key: SIDES[s.kind] for s in stated}
            aspects = {s.aspect.lower(): SIDES[s.kind] for s in stated}
            moody = example.about_nothing or example.kinds <= {"pleased", "displeased"}
            unsaid = 1.0 if moody else OTHER_ASPECT if stated else 0.0
            said.append(
                [sides.get(k, "") for k in narrow.values()] + [aspects.get(a, "") for a in broad]
            )
            weights.append([1.0] * len(narrow) + [1.0 if a in aspects else unsaid for a in broad])
        names = label_loss(self.tuner, seen, said, seen.reading.mention, torch.tensor(weights))
        return statement_loss(self.tuner.network, seen.encoded.embedding, examples) + 0.5 * names


class ReviewKindObjective:
    """People said whether a whole review reports a problem, and whether it asks for something."""

    def __init__(self, tuner: Tuner, table: pd.DataFrame, steps: int) -> None:
        self.tuner, self.table, self.count = tuner, table, steps
        self.rows = endless(range(len(table)), np.random.default_rng(2))

    def steps(self, rng: np.random.Generator) -> list[Step]:
        return [partial(self.loss, list(islice(self.rows, 20))) for _ in range(self.count)]

    def loss(self, rows: list[int]) -> Tensor:
        reader, table = self.tuner.reader, self.table.iloc[rows]
        cut = reader.split(table.text.tolist())
        embedding = reader.network.encode_names(
            *self.tuner.top(reader.pieces(cut.tokens))
        ).embedding
        chances = reader.network.kind_logits(embedding).softmax(-1)[:, :2]
        chances = strongest(chances, torch.from_numpy(cut.row)).clamp(1e-4, 1 - 1e-4)
        wanted = torch.tensor(table[["problem", "request"]].to_numpy(), dtype=torch.float32)
        return F.binary_cross_entropy(chances, wanted)
