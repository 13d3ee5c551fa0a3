"""How each aspect does: by the reviewers' own ratings where the file has them, and by the text."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from dmsc_core.insights import measures
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_LIST, Estimate, corrected_mean
from dmsc_core.insights.measures import FILE, LABELS, MODEL, Measure
from dmsc_core.results.verdicts import rating_columns
from dmsc_core.schema import Reviews


@dataclass(frozen=True, eq=False)
class AspectMeasures:
    """The measures of the aspect at `k` in the findings, or of a rating column that matches none.

    `measure` is the file's own ratings if it has them, and else `text`: what the reviews say.
    """

    name: str
    title: str
    measure: Measure
    text: Measure | None = None
    k: int | None = None


def subjects(reviews: Reviews, findings: Findings) -> list[AspectMeasures]:
    own = {
        column: measures.rating(column, ratings.values, ratings.scale, FILE)
        for column, ratings in reviews.ratings.items()
    }
    columns, found = rating_columns(list(own), findings.aspects), []
    for k, aspect in enumerate(findings.aspects):
        text = measures.rating(aspect.name, findings.value[:, k], aspect.scale, MODEL)
        mostly_labelled = 2 * (findings.labelled[:, k] & text.known).sum() > text.known.sum()
        text = replace(text, source=LABELS) if mostly_labelled else text
        rated = own.pop(columns[aspect.name]) if aspect.name in columns else text
        rated = replace(rated, name=text.name)
        found.append(AspectMeasures(text.name, rated.title, rated, text, k))
    return found + [AspectMeasures(rated.name, rated.title, rated) for rated in own.values()]


@dataclass(frozen=True, eq=False)
class TextScore:
    """What the texts say of an aspect. `counts` are by whole rating, the worst first."""

    mean: Estimate
    source: str
    mentions: int
    share: float
    complaints: int
    praise: int
    labelled: int
    counts: list[int]

    @property
    def listed(self) -> bool:
        """Whether there are enough mentions to show a mean."""
        return self.mentions >= FEWEST_TO_LIST


@dataclass(frozen=True, eq=False)
class AspectScore:
    """A line of the scorecard: the file's `own` ratings, what the `text` says, or both."""

    subject: AspectMeasures
    own: Estimate | None
    text: TextScore | None

    @property
    def mean(self) -> Estimate:
        """The mean of the subject's `measure`."""
        return self.own or cast(TextScore, self.text).mean

    @property
    def source(self) -> str:
        return self.text.source if self.text and not self.own else FILE

    @property
    def listed(self) -> bool:
        return self.mean.count >= FEWEST_TO_LIST


def _text_score(findings: Findings, k: int, text: Measure, whole: Groups) -> TextScore:
    rows, scale = (whole.code == 0) & findings.read, text.scale
    labelled, source = findings.labelled[rows, k], text.source
    (mean,) = text.means(whole)
    if found := corrected_mean(
        findings.predicted[rows, k], text.values[rows], labelled, findings.audited[rows, k]
    ):
        ends = np.clip([found.mean, found.low, found.high], scale.low, scale.high).tolist()
        mean, source = replace(found, mean=ends[0], low=ends[1], high=ends[2]), LABELS
    ratings = findings.rating[rows, k]
    return TextScore(
        mean=mean,
        source=source,
        mentions=int(text.known[rows].sum()),
        share=text.known[rows].sum() / max(rows.sum(), 1),
        complaints=int(findings.complaints.hits[rows, k].sum()),
        praise=int(findings.praise.hits[rows, k].sum()),
        labelled=int(labelled.sum()),
        counts=[int((ratings == rating).sum()) for rating in scale.values],
    )


def score(subject: AspectMeasures, findings: Findings, whole: Groups) -> AspectScore:
    own = subject.measure.means(whole)[0] if subject.measure.source == FILE else None
    if subject.k is None or subject.text is None:
        return AspectScore(subject, own, None)
    return AspectScore(subject, own, _text_score(findings, subject.k, subject.text, whole))
