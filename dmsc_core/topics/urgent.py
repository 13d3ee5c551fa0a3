"""The reviews that need an answer: those with a passage that says a statement of `urgent.tsv`.

These statements have a judge to themselves, so they take no passage from a topic.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.schema import Mask
from dmsc_core.topics.catalogue import COMMON, NONE, read_urgent
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.judge import Judge
from dmsc_core.topics.passages import Corpus

# The chances from which a review is listed, and is not marked doubtful, chosen on the dev reviews.
LISTED, SURE = 0.15, 0.4
_NEXT_STEPS = f"{COMMON}/next_steps"  # threats to leave or to sue, which state no topic


def urgency_judge(corpus: Corpus, finder: TopicFinder) -> Judge | None:
    """Returns a judge of the urgent statements, or None if the user's file has none."""
    lines = read_urgent().statements
    if all(line.kind == NONE for line in lines):
        return None
    moods = (line for line in finder.catalogue[COMMON].statements if line.key != _NEXT_STEPS)
    return Judge(corpus, [*lines, *moods], finder.index, finder.urgent_weights)


def judge_urgency(corpus: Corpus, finder: TopicFinder) -> pd.DataFrame:
    """Returns each passage's `row`, `start` and `end`, its likeliest `reason` and the `chance`.

    `rank` is the reason's place in the catalogue, which has the gravest first. A copied passage is
    judged like its original, since its writer needs an answer too.
    """
    passages, ranks = corpus.passages, dict[str, int]()
    reasons, chance = np.full(len(passages), "", object), np.zeros(len(passages), np.float32)
    if len(at := corpus.distinct) and (judge := urgency_judge(corpus, finder)):
        named = [statement.aspect for statement in judge.statements]
        ranks = {name: n for n, name in enumerate(dict.fromkeys(named))}
        best, chance[at] = judge(at)
        reasons[at] = np.array(named)[best]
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
        found = judged[judged.chance >= LISTED]
        found = found.iloc[np.lexsort((-found.chance, found["rank"], found.chance < SURE))]
        return cls(found.drop_duplicates("row", ignore_index=True), read)

    @classmethod
    def none(cls, count: int) -> "UrgentReviews":
        types = dict.fromkeys(("row", "start", "end"), "int64")
        types |= {"reason": "str", "rank": "float", "chance": "float32"}
        return cls(pd.DataFrame(columns=list(types)).astype(types), np.zeros(count, dtype=bool))

    def among(self, rows: Mask) -> pd.DataFrame:
        return self.listed[rows[self.listed.row]]
