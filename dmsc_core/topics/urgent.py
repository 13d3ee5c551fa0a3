"""The reviews that need an answer: those with a passage that says a statement of `urgent.tsv`.

These statements have a judge to themselves, so they take no passage from a topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dmsc_core.schema import Mask
from dmsc_core.topics.catalogue import COMMON, NONE, Statement, read_urgent
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.judge import FEATURES, Judge, JudgeWeights
from dmsc_core.topics.parts import centres
from dmsc_core.topics.passages import Corpus

# The chances from which a review is listed, and is not marked doubtful, chosen on the dev reviews.
LISTED, SURE = 0.4, 0.5
SHIFT = 2.7  # added to the logit, since the judge was fitted beside far fewer ordinary wordings
ALIKE = 0.8  # the cosine from which a line of the catalogue may be urgent itself
NEAR_MISS = "-"  # in place of a reason: the statement competes with the others, and is not listed
_NEXT_STEPS = f"{COMMON}/next_steps"  # threats to leave or to sue, which state no topic


def _weights_for_urgency(weights: JudgeWeights) -> JudgeWeights:
    """Holds the features of other passages at their means, since one lone fire is urgent too."""
    of_others = np.isin(FEATURES, ("prevalence", "peers", "density"))
    scale = np.where(of_others, np.inf, weights.scale).tolist()
    return replace(
        weights, scale=scale, biases=[*weights.biases[:-1], [weights.biases[-1][0] + SHIFT]]
    )


def _ordinary(lines: Sequence[Statement], finder: TopicFinder) -> list[Statement]:
    """Returns the catalogue's lines that are not urgent, as lines that state nothing.

    Without them, a bruised banana is nearer to an injury than to anything else.
    """
    urgent = [line for line in lines if line.kind != NONE and line.aspect != NEAR_MISS]
    statements, directions = finder.every_statement
    alike = (directions @ centres(urgent, finder.index).T).max(1)
    others = [replace(statements[n], kind=NONE) for n in np.flatnonzero(alike < ALIKE)]
    moods = (line for line in finder.catalogue[COMMON].statements if line.kind == NONE)
    return [*others, *(line for line in moods if line.key != _NEXT_STEPS)]


def judge_urgency(corpus: Corpus, finder: TopicFinder) -> pd.DataFrame:
    """Returns each passage's `row`, `start` and `end`, its likeliest `reason` and the `chance`.

    `rank` is the reason's place in the catalogue, which has the gravest first. A copied passage is
    judged like its original, since its writer needs an answer too.
    """
    lines, passages = read_urgent().statements, corpus.passages
    ranks = {name: n for n, name in enumerate(dict.fromkeys(line.aspect for line in lines))}
    reasons, chance = np.full(len(passages), "", object), np.zeros(len(passages), np.float32)
    if len(at := corpus.distinct) and any(
        line.kind != NONE and line.aspect != NEAR_MISS for line in lines
    ):
        weights = _weights_for_urgency(finder.weights)
        judge = Judge(corpus, [*lines, *_ordinary(lines, finder)], finder.index, weights)
        best, chance[at] = judge(at)
        reasons[at] = np.array([statement.aspect for statement in judge.statements])[best]
    reason = pd.Series(reasons[corpus.first], dtype="str")
    return pd.DataFrame({name: getattr(passages, name) for name in ("row", "start", "end")}).assign(
        reason=reason, rank=reason.map(ranks).astype(float), chance=chance[corpus.first]
    )


@dataclass(frozen=True, eq=False)
class UrgentReviews:
    """The reviews that need an answer.

    Attributes:
        listed: One passage of each, with the columns of `judge_urgency`, the most urgent first.
        read: (N,) the reviews that were judged.
    """

    listed: pd.DataFrame
    read: Mask

    @classmethod
    def of(cls, judged: pd.DataFrame, read: Mask) -> "UrgentReviews":
        """Lists the sure reviews before the doubtful, and within each, the gravest reason first."""
        found = judged[(judged.chance >= LISTED) & (judged.reason != NEAR_MISS)]
        found = found.iloc[np.lexsort((-found.chance, found["rank"], found.chance < SURE))]
        return cls(found.drop_duplicates("row", ignore_index=True), read)

    @classmethod
    def none(cls, count: int) -> "UrgentReviews":
        types = dict.fromkeys(("row", "start", "end"), "int64")
        types |= {"reason": "str", "rank": "float", "chance": "float32"}
        return cls(pd.DataFrame(columns=list(types)).astype(types), np.zeros(count, dtype=bool))

    def among(self, rows: Mask) -> pd.DataFrame:
        return self.listed[rows[self.listed.row]]
