"""What a list of names finds in a sample, sentence by sentence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.passages import Encoding, Matches, Passages
from dmsc_core.results.analysis import MENTIONED, voiced
from dmsc_core.schema import Array, Rows

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

FEWEST_WORDS = 6  # a shorter review seldom says more than "good"


@dataclass(eq=False)
class Matcher:
    """Matches a list against an encoding. After a change, only the changed names are matched."""

    encoding: Encoding
    model_about: Callable[[Sequence[AspectSpec]], GeneralModel]
    _known: dict[AspectSpec, Array] = field(default_factory=dict)

    def match(self, about: Sequence[AspectSpec]) -> Matches:
        known = dict(self._known)  # another tab may be here too
        if new := [named for named in about if named not in known]:
            found = self.model_about(new).match(self.encoding)
            chances = np.stack([found.mentioned, found.complaint, found.praise])
            known |= {named: chances[..., k].copy() for k, named in enumerate(new)}
        self._known = {named: known[named] for named in about}
        return Matches(self.encoding.passages, *np.stack([known[n] for n in about], axis=-1))


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts of reviews: (K,) for the aspects, and the rows of those that mention none."""

    reviews: int
    mentions: Array
    complaints: Array
    praise: Array
    uncovered: Rows


def tally(matches: Matches) -> Tally:
    mentions = matches.of_texts(matches.mentioned) >= MENTIONED
    complaints, praise = (
        voiced(matches.of_texts(of)) for of in (matches.complaint, matches.praise)
    )
    uncovered = np.flatnonzero(~mentions.any(1))
    return Tally(len(mentions), mentions.sum(0), complaints.sum(0), praise.sum(0), uncovered)


def _distinct(passages: Passages, order: Rows, count: int) -> list[int]:
    first: dict[str, int] = {}
    for at in order.tolist():
        if len(first) == count:
            break
        first.setdefault(passages.strings[at].casefold(), at)
    return list(first.values())


def best(matches: Matches, k: int, count: int) -> list[int]:
    """Return the sentences that most surely speak of an aspect."""
    chance = matches.mentioned[:, k]
    order = np.argsort(-chance, kind="stable")
    return _distinct(matches.passages, order[chance[order] >= MENTIONED], count)


def borderline(matches: Matches, k: int, count: int) -> list[int]:
    """Return the sentences nearest the threshold on either side of it, other than the `best`."""
    chance, strings = matches.mentioned[:, k], matches.passages.strings
    shown = {strings[at].casefold() for at in best(matches, k, count)}
    order = np.argsort(np.abs(chance - MENTIONED), kind="stable")
    nearest = _distinct(matches.passages, order, count + len(shown))
    others = [at for at in nearest if strings[at].casefold() not in shown][:count]
    return sorted(others, key=lambda at: -chance[at])


def missed(texts: Sequence[str], rows: Rows, count: int) -> list[str]:
    """Return distinct examples of these reviews, the very short ones last."""
    distinct = dict.fromkeys(texts[row] for row in rows)
    return sorted(distinct, key=lambda text: len(text.split()) < FEWEST_WORDS)[:count]
