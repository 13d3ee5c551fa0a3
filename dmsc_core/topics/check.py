"""Checking a topic: which passages a person is shown, and which ones count after the answers.

The reviews on both sides of the judge's threshold lie in four strata, and each stratum is drawn
from at random. The strata come from the judge alone, before any answer. So the answers can teach
the topic and also estimate its size: the estimate never sees what was taught.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from dmsc_core.topics.passages import Corpus, unit
from dmsc_core.training.adapter import MOST_ANSWERS, fit_adapter

SURE, UNSURE, NEAR, FAR, ELSEWHERE = range(5)
"""The halves of the counted reviews, and of the nearest others. An earlier yes may lie in none."""
SHARES = np.array([0.25, 0.4, 0.2, 0.15, 1])  # of the questions, by stratum
FEWEST_NEAR = 10  # uncounted reviews in a check, which has as many as are counted
ENOUGH = 30  # answers
NEAR_CHANCE = 0.15  # that an uncounted passage says it, before it is taught
STAYS, ENTERS = 0.6, 0.7  # the taught chances from which an unanswered passage counts

Answers = Mapping[tuple[str, int], bool]
"""Yes or no, by the key of a statement and that of a passage."""


def _halves(passages: pd.DataFrame, first: int) -> pd.DataFrame:
    """Returns the passages with their review's `stratum`: `first` for the first half of them."""
    review, rows = pd.factorize(passages.row)
    return passages.assign(stratum=first + (2 * review >= len(rows)))


@dataclass(frozen=True, eq=False)
class Check:
    """The passages that a check of one topic asks about, and the answers so far.

    Attributes:
        pool: Rows of `Topics.passages` in the order of asking, each with its review's `stratum`.
    """

    pool: pd.DataFrame
    answers: Answers

    @classmethod
    def of(
        cls,
        passages: pd.DataFrame,
        topic: int,
        statements: Sequence[str],
        corpus: Corpus,
        answers: Answers,
    ) -> "Check":
        """`passages` are as the judge left them. Those that it missed go under the first statement.

        They are the ones nearest to what it counted, or if that is nothing, to what it doubted.
        """
        passages = passages.assign(at=corpus.find(passages.key.to_numpy()))
        passages = passages[(passages["at"] >= 0) & ~passages.ignored]
        own = passages[passages.topic == topic].sort_values(["chance", "key"], ascending=False)
        likely = passages[passages.statement.isin(statements)]
        seeds = own if len(own) else likely
        centre = unit(seeds.chance.to_numpy() @ corpus.vectors(seeds["at"].to_numpy()))
        nearness = corpus.cosines(centre)
        nearness[likely["at"]] += likely.chance.to_numpy() / 2
        others = passages[passages.topic != topic].drop_duplicates(["row", "start"])
        others = others.assign(statement=statements[0], chance=NEAR_CHANCE)
        near = others[~others.row.isin(own.row) & bool(centre.any())]
        near = near.iloc[np.argsort(-nearness[near["at"]], kind="stable")]
        near = near.drop_duplicates("row").head(max(own.row.nunique(), FEWEST_NEAR))
        earlier = others.key.isin([key for (_, key), yes in answers.items() if yes])
        elsewhere = others[earlier & ~others.index.isin(near.index)].assign(stratum=ELSEWHERE)
        pool = pd.concat([_halves(own, SURE), _halves(near, NEAR), elsewhere])
        # A key is a hash, so its rank is a random order that is the same in every tab.
        drawn_by = pool.groupby("row").key.transform("first")
        turn = (drawn_by.groupby(pool.stratum).rank(method="dense") - 0.5) / SHARES[pool.stratum]
        return cls(pool.iloc[np.lexsort((pool.row, turn))], answers)

    @cached_property
    def says(self) -> pd.Series:
        """For each passage 1, 0, or NaN without an answer. A yes holds for a whole merged topic."""
        yes = {key for (_, key), says in self.answers.items() if says}
        pairs = zip(self.pool.statement, self.pool.key, strict=True)
        found = [key in yes or self.answers.get((own, key), np.nan) for own, key in pairs]
        return pd.Series(found, self.pool.index, float)

    @cached_property
    def reviews(self) -> pd.DataFrame:
        """By row, each review's `stratum`, the `key` that it was drawn by, and what it `says`.

        That is 1 after a yes, 0 after a no for each of its passages, and NaN until then.
        """
        by_row = self.pool.assign(says=self.says.fillna(0.5)).sort_values("stratum", kind="stable")
        found = by_row.groupby("row").agg({"stratum": "first", "key": "first", "says": "max"})
        return found.replace({"says": {0.5: np.nan}})

    @cached_property
    def answered(self) -> int:
        return int(self.pool.key[self.says.notna()].nunique())

    def waiting(self, skipped: Collection[int] = ()) -> pd.DataFrame:
        """Returns the passages that are left to ask about, the next one first."""
        unsettled = self.pool.row.map(self.reviews.says).isna() & self.says.isna()
        return self.pool[unsettled & ~self.pool.key.isin(skipped)].drop_duplicates("key")

    def counted(self, corpus: Corpus) -> pd.DataFrame:
        """Returns the passages that count. An answer settles its own, and moves similar ones."""
        pool, says = self.pool, self.says.to_numpy()
        vectors = corpus.vectors(pool["at"].to_numpy())
        logits = special.logit(pool.chance.to_numpy(float).clip(0.01, 0.99))
        taught = np.flatnonzero(~np.isnan(says) & ~pool.key.duplicated())[:MOST_ANSWERS]
        adapter = fit_adapter(vectors[taught], logits[taught], says[taught] == 1)
        chance = np.where(np.isnan(says), special.expit(logits + adapter(vectors)), says)
        stays = STAYS * min(len(taught) / ENOUGH, 1)  # so that one answer does not empty a topic
        counts = chance > np.where(pool.stratum <= UNSURE, stays, ENTERS)
        chance = np.where(says == 1, 0.99 + pool.chance / 100, chance)  # quotes keep their order
        return pool.assign(chance=chance.astype(np.float32))[counts]
