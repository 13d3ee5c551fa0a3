"""The form that teaches one aspect with yes and no answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import streamlit as st

from dmsc_core.ratings.passages import Matches
from dmsc_core.ratings.teaching import least_certain
from dmsc_core.results import style
from dmsc_core.runtime.held_out import is_held_out
from dmsc_core.schema import Rows, Span
from dmsc_core.ui import markup, state, widgets
from dmsc_core.ui.current import Current
from dmsc_core.workspace import aspect_lists, labels

CONTEXT = 140  # characters of the review on each side of the sentence


class Question(NamedTuple):
    row: int
    span: Span
    sentence: str


class Step(NamedTuple):
    question: Question
    save: int | None  # None for a skip


@dataclass
class TeachingSession:
    """One tab's teaching of one aspect. The question on screen stays until it is answered."""

    last_count: int = 0
    sample: int = 0  # the reviews that `last_count` is of
    question: Question | None = None
    history: list[Step] = field(default_factory=list)
    turn: int = 0


def _undo(current: Current, session: TeachingSession, name: str) -> None:
    """Undo this tab's last step or, after a reload, the aspect's last answer."""
    if session.history:
        session.question, save = session.history.pop()
    else:
        save = aspect_lists.last_answer(current.workspace, current.dataset.id, name)
        session.question = None
    if save is not None:
        labels.undo(current.workspace, save)


def _act(
    current: Current, session: TeachingSession, name: str, count: int, click: dict[str, Any]
) -> None:
    if click["turn"] != session.turn:
        return
    session.turn, session.last_count = session.turn + 1, count
    if click["action"] == "Undo":
        _undo(current, session, name)
    elif question := session.question:
        save, yes = None, click["action"] == "Yes"
        if click["action"] != "Skip":
            save = aspect_lists.answer(current.workspace, current.dataset.id, name, *question, yes)
        session.history.append(Step(question, save))
        session.question = None


def _ask(matches: Matches, rows: Rows, k: int, asked: set[str]) -> Question | None:
    passages = matches.passages
    at = least_certain(matches.mentioned[:, k], passages.strings, asked)
    if at is None:
        return None
    span = int(passages.start[at]), int(passages.end[at])
    return Question(int(rows[passages.row[at]]), span, passages.strings[at])


def _held_out(current: Current, matches: Matches, rows: Rows) -> set[str]:
    """Return the sentences of held-out reviews, which must not be taught."""
    passages = matches.passages
    apart = is_held_out(passages.texts) | current.audit.drawn[rows]
    return set(compress(passages.strings, apart[passages.row]))


def _in_context(current: Current, question: Question | None) -> dict[str, str | None]:
    if question is None:
        return {"sentence": None}
    text, (start, end) = current.reviews.texts[question.row], question.span
    before, after = text[:start], text[end:]
    if len(before) > CONTEXT:
        before = "… " + before[-CONTEXT:].partition(" ")[2]
    if len(after) > CONTEXT:
        after = after[:CONTEXT].rpartition(" ")[0] + " …"
    shown = {"before": before, "sentence": text[start:end], "after": after}
    return {part: style.readable(words) for part, words in shown.items()}


def draw(current: Current, matches: Matches, rows: Rows, k: int, count: int) -> None:
    """Draw the next question on aspect `k`, which `count` of the sample's `rows` match."""
    named, key = current.about[k], current.key(f"teaching:{current.about[k].name}")
    session = st.session_state.setdefault(key, TeachingSession())
    if session.sample != len(rows):
        session.sample, session.last_count = len(rows), count
    if session.question is None:
        asked = {answer.sentence for answer in named.answers}
        asked |= {step.question.sentence for step in session.history}
        asked |= _held_out(current, matches, rows)
        session.question = _ask(matches, rows, k, asked)
    with st.container(border=True):
        st.markdown(f"Is the marked sentence about **{widgets.as_text(named.name)}**?")
        form = {
            "aspect": key,
            "turn": session.turn,
            "colour": style.colour(k),
            "canUndo": bool(session.history or named.answers),
        }
        markup.yes_no(
            form | _in_context(current, session.question),
            state.reported(lambda click: _act(current, session, named.name, count, click)),
        )
    left, right = st.columns(2)
    left.metric(
        "Matching reviews", f"{count:,}", count - session.last_count or None, delta_color="off"
    )
    right.metric("Your answers", len(named.answers))
    st.caption(
        "These are the sentences that the model is least sure of. Each answer is saved at once, "
        "and applies to every review and page. Plan on about 40."
    )
