"""A finding, and the phrases that several findings share."""

from dataclasses import dataclass

from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.wording import (
    OUTCOMES,
    named,
)
from dmsc_core.results import style

MOST_NAMED = 3


@dataclass(frozen=True)
class Finding:
    """A title that states what was found, with no full stop, and the sentences that support it."""

    title: str
    sentences: list[str]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def finding(title: str, *sentences: str) -> Finding:
    return Finding(style.capital(title), list(filter(None, sentences)))


def subject_of(measure: Measure) -> str:
    return style.capital(OUTCOMES.get(measure.name, f"the {measure.title.lower()}"))


def name_of(shift: Shift) -> str:
    return named(shift.title, shift.kind)


def against(change: Change) -> str:
    ours, theirs = (change.measure.figure(own.mean) for own in (change.after, change.before))
    return f"{ours} against {theirs}"
