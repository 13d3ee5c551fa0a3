"""Passages that come one at a time for a yes or a no, to teach an aspect or to check a topic."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from dmsc_core.results import style
from dmsc_core.schema import Reviews, Span
from dmsc_core.ui import markup, state

CONTEXT = 140  # characters of the review on each side of the passage


class Question(NamedTuple):
    row: int
    span: Span
    sentence: str


@dataclass
class _Session:
    """One tab's steps: each question with its receipt, or None for a skip."""

    question: Question | None = None
    steps: list[tuple[Question, Any]] = field(default_factory=list)
    turn: int = 0


def _in_context(reviews: Reviews, question: Question | None) -> dict[str, str | None]:
    if question is None:
        return {"sentence": None}
    text, (start, end) = reviews.texts[question.row], question.span
    before, after = text[:start], text[end:]
    if len(before) > CONTEXT:
        before = "… " + before[-CONTEXT:].partition(" ")[2]
    if len(after) > CONTEXT:
        after = after[:CONTEXT].rpartition(" ")[0] + " …"
    shown = {"before": before, "sentence": text[start:end], "after": after}
    return {part: style.readable(words) for part, words in shown.items()}


def draw(
    reviews: Reviews,
    key: str,
    colour: str,
    *,
    ask: Callable[[list[Question]], Question | None],
    save: Callable[[Question, bool], Any],
    undo: Callable[[Any], None],
    has_answers: bool,
) -> int:
    """Draws a question, which stays until it is answered. Returns the number of steps taken.

    Args:
        ask: Returns the next question, given those that were skipped.
        save: Stores an answer, and returns a receipt for `undo`.
        undo: Takes back a receipt's answer. After a reload it gets None, for the last one stored.
    """
    session = st.session_state.setdefault(key, _Session())

    def act(click: dict[str, Any]) -> None:
        if click["turn"] != session.turn:
            return
        session.turn += 1
        question, session.question = session.question, None
        if click["action"] == "Undo":
            session.question, receipt = session.steps.pop() if session.steps else (None, None)
            if receipt is not None or session.question is None:
                undo(receipt)
        elif question and click["action"] == "Skip":
            session.steps.append((question, None))
        elif question:
            session.steps.append((question, save(question, click["action"] == "Yes")))

    if session.question is None:
        session.question = ask([question for question, receipt in session.steps if receipt is None])
    form = {
        "subject": key,
        "turn": session.turn,
        "colour": colour,
        "canUndo": bool(session.steps) or has_answers,
    }
    markup.yes_no(form | _in_context(reviews, session.question), state.reported(act))
    return session.turn
