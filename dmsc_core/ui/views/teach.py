"""Teaching one aspect with yes and no."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import streamlit as st

from dmsc_core.ratings.sentences import Matches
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
class Sitting:
    """One tab's teaching of one aspect. The question on screen stays until it is answered."""

    last_count: int = 0
    sample: int = 0  # the reviews that `last_count` is of
    question: Question | None = None
    history: list[Step] = field(default_factory=list)
    turn: int = 0


def _undo(current: Current, sitting: Sitting, name: str) -> None:
    """This tab's last step, or with none the aspect's last answer, as after a reload."""
    if sitting.history:
        sitting.question, save = sitting.history.pop()
    else:
        save = aspect_lists.last_answer(current.workspace, current.dataset.id, name)
        sitting.question = None
    if save is not None:
        labels.undo(current.workspace, save)


def _act(current: Current, sitting: Sitting, name: str, count: int, click: dict[str, Any]) -> None:
    if click["turn"] != sitting.turn:
        return
    sitting.turn, sitting.last_count = sitting.turn + 1, count
    if click["action"] == "Undo":
        _undo(current, sitting, name)
    elif question := sitting.question:
        save, yes = None, click["action"] == "Yes"
        if click["action"] != "Skip":
            save = aspect_lists.answer(current.workspace, current.dataset.id, name, *question, yes)
        sitting.history.append(Step(question, save))
        sitting.question = None


def _ask(matches: Matches, rows: Rows, k: int, asked: set[str]) -> Question | None:
    sentences = matches.sentences
    at = least_certain(matches.mentioned[:, k], sentences.strings, asked)
    if at is None:
        return None
    span = int(sentences.start[at]), int(sentences.end[at])
    return Question(int(rows[sentences.row[at]]), span, sentences.strings[at])


def _held_out(current: Current, matches: Matches, rows: Rows) -> set[str]:
    """An answer is learned from, so the sentences of held-out reviews are not asked about."""
    sentences = matches.sentences
    apart = is_held_out(sentences.texts) | current.audit.drawn[rows]
    return set(compress(sentences.strings, apart[sentences.row]))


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
    """`count` of the sample's reviews, which are `rows` of the dataset, match aspect `k`."""
    named, key = current.about[k], current.key(f"teaching:{current.about[k].name}")
    sitting = st.session_state.setdefault(key, Sitting())
    if sitting.sample != len(rows):
        sitting.sample, sitting.last_count = len(rows), count
    if sitting.question is None:
        asked = {answer.sentence for answer in named.answers}
        asked |= {step.question.sentence for step in sitting.history}
        asked |= _held_out(current, matches, rows)
        sitting.question = _ask(matches, rows, k, asked)
    with st.container(border=True):
        st.markdown(f"Is the marked sentence about **{widgets.as_text(named.name)}**?")
        form = {
            "aspect": key,
            "turn": sitting.turn,
            "colour": style.colour(k),
            "canUndo": bool(sitting.history or named.answers),
        }
        markup.yes_no(
            form | _in_context(current, sitting.question),
            state.reported(lambda click: _act(current, sitting, named.name, count, click)),
        )
    left, right = st.columns(2)
    left.metric(
        "Matching reviews", f"{count:,}", count - sitting.last_count or None, delta_color="off"
    )
    right.metric("Your answers", len(named.answers))
    st.caption(
        "These are the sentences that the model is least sure of. Each answer is saved at once, "
        "and applies to every review and page. Plan on about 40."
    )
