"""The findings, in the sentences that the page, the report, the slides and the workbook share."""

from dmsc_core.insights.narrative.changes import compared, what_changed
from dmsc_core.insights.narrative.fixes import ABOUT_RATINGS, own_ratings, what_to_fix
from dmsc_core.insights.narrative.phrases import Finding
from dmsc_core.insights.narrative.standing import how_we_compare, who_differs

__all__ = [
    "ABOUT_RATINGS",
    "Finding",
    "compared",
    "how_we_compare",
    "own_ratings",
    "what_changed",
    "what_to_fix",
    "who_differs",
]
