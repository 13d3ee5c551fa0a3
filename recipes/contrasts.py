"""Learning to tell apart different things that are said of one subject.

The catalogue's statements are broad, so they alone would draw all of a subject's complaints
together, and a typed question would find them all.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from dmsc_core.topics.catalogue import KINDS
from recipes.censuses import labelled_passages
from recipes.general_task import Step
from recipes.statement_data import ANY_KIND, Example
from recipes.statement_objective import statement_loss
from recipes.tuning import Tuner, endless

WRITTEN = Path(__file__).with_name("contrasts")
TEXTS_A_STEP, TEXTS_A_CLAIM = 84, 4
Subject = list[list[Example]]
"""Some claims about one subject, each in one wording or more."""


def _claim(typed: Sequence[str], passages: Sequence[str], kind: str) -> list[Example]:
    """What a user types teaches no kind, since a question about a problem is not a complaint."""
    assert kind in KINDS, kind
    key = frozenset(typed[:1])
    return [
        *(Example(text, key, ANY_KIND) for text in typed),
        *(Example(text, key, frozenset([kind])) for text in passages),
    ]


def written_subjects() -> Iterator[Subject]:
    """Yields each block. Its lines hold a kind, a statement, a typed form, and passages."""
    for path in sorted(WRITTEN.glob("*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            lines = (line.split(" | ") for line in block.splitlines())
            yield [_claim(texts[:2], texts[2:], kind) for kind, *texts in lines]


def real_subjects(data: Path) -> Iterator[Subject]:
    """Yields each real passage with what it says, and with a near miss that it does not say."""
    for row in labelled_passages(data, "claims.tsv").itertuples():
        yield [_claim([row.says], [row.text], row.kind), _claim([row.near_miss], [], row.kind)]


class ContrastObjective:
    """A step holds whole subjects, so that each claim meets its near misses."""

    def __init__(self, tuner: Tuner, subjects: Sequence[Subject], steps: int) -> None:
        self.tuner, self.count = tuner, steps
        self.subjects = endless(subjects, np.random.default_rng(3))

    def _step(self, rng: np.random.Generator) -> Step:
        examples: list[Example] = []
        while len(examples) < TEXTS_A_STEP:
            for claim in next(self.subjects):
                examples += [claim[at] for at in rng.permutation(len(claim))[:TEXTS_A_CLAIM]]
        return partial(self.loss, examples)

    def steps(self, rng: np.random.Generator) -> list[Step]:
        return [self._step(rng) for _ in range(self.count)]

    def loss(self, examples: Sequence[Example]) -> Tensor:
        embedding = self.tuner.ask([example.text for example in examples]).embedding
        return statement_loss(self.tuner.network, embedding, examples)
