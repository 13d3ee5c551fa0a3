"""The trend, the commonest groups and the mean rating of a set of reviews, such as a topic's.

`among` is the reviews that could be in the set, and `hit` those that are.
"""

import numpy as np
import pandas as pd

from dmsc_core.insights import groups, intervals, measures
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, Estimate
from dmsc_core.schema import Mask, Reviews


def trend(periods: Groups | None, among: Mask, hit: Mask) -> pd.DataFrame:
    """Returns each period's `reviews`, the set's `count` and its `share`, NaN in a thin period.

    It is empty if the set is too rare to draw, or if under two periods have enough reviews.
    """
    if periods is None or (hit & among).sum() < FEWEST_TO_JUDGE:
        return pd.DataFrame(columns=["period", "reviews", "count", "share"])
    table = pd.DataFrame(
        {
            "period": periods.names,
            "reviews": periods.count(among),
            "count": periods.count(hit & among),
        }
    )
    table["share"] = table["count"] / table.reviews.where(table.reviews >= FEWEST_TO_JUDGE)
    return table if table.share.count() > 1 else table.head(0)


def commonest_in(reviews: Reviews, among: Mask, hit: Mask) -> pd.DataFrame:
    """Returns the groups where the set is commoner than chance explains, the widest gap first.

    Columns `column`, `group`, `count`, `share` and `elsewhere`.
    """
    columns = groups.explanatory(reviews, reviews.segments)
    splits = {column: groups.by_segment(reviews, column, among) for column in columns}
    sums = {column: split.sums(hit, among) for column, split in splits.items()}
    tests = sum(int(intervals.can_judge(own.rest(), own).sum()) for own in sums.values())
    found = [
        (column, name, int(own.total[at]), own.mean[at], own.mean[at] - gap.size)
        for column, own in sums.items()
        for at, gap in enumerate(intervals.gaps(own.rest(), own, tests))
        if gap.differs and gap.size > 0 and own.total[at] >= FEWEST_TO_LIST
        if (name := splits[column].names[at]) not in (groups.BLANK, groups.OTHERS)
    ]
    found.sort(key=lambda row: row[-1] - row[-2])
    return pd.DataFrame(found, columns=["column", "group", "count", "share", "elsewhere"])


def mean_overall(reviews: Reviews, hit: Mask) -> Estimate:
    """Returns the set's mean overall rating, which is NaN if none of it is rated."""
    if reviews.overall is None:
        return Estimate(np.nan, np.nan, np.nan, 0)
    return measures.headline(reviews)[0].means(groups.as_one(reviews, hit))[0]
