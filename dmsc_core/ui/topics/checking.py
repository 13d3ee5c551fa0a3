"""Check: the dialog in which a person settles a topic's passages, one at a time."""

import secrets
from collections.abc import Sequence
from functools import partial
from typing import Literal

import streamlit as st

from dmsc_core.insights import wording
from dmsc_core.insights.count_ranges import estimate
from dmsc_core.insights.mentions import TOPIC, sample_scale
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.topics import edits
from dmsc_core.topics.check import ENOUGH, Check
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import Topic, Topics
from dmsc_core.topics.state import Answer, check_of
from dmsc_core.ui import state, widgets, yes_no
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.topics import topic_list
from dmsc_core.ui.widgets import as_text
from dmsc_core.ui.yes_no import Question

_QUEUE = "checking"
"""The session's key for the dataset whose topics are being checked, their ids and a token."""


def start(current: Current, ids: Sequence[int]) -> None:
    st.session_state[_QUEUE] = current.dataset.id, list(ids), secrets.token_hex(4)


def has_passages(topics: Topics, topic: Topic) -> bool:
    """Returns whether the judge counted or doubted any, which a check starts from."""
    if topic.id in topics.checks or len(topics.quotes(topic.id)):
        return True
    own = topics.passages.statement.isin([statement.key for statement in topic.statements])
    return bool(topics.passages.chance[own].any())


def _stop() -> None:
    st.session_state.pop(_QUEUE, None)


def _form(current: Current, topic: Topic, check: Check, token: str) -> None:
    store, pool = current.topic_store, check.pool

    def passage(question: Question) -> tuple[str, int]:
        found = pool[(pool.row == question.row) & (pool.start == question.span[0])]
        return found.statement.iloc[0], int(found.key.iloc[0])

    def ask(skipped: list[Question]) -> Question | None:
        for at in check.waiting([passage(one)[1] for one in skipped]).head(1).itertuples():
            return Question(at.row, (at.start, at.end), "")
        return None

    def save(question: Question, yes: bool) -> tuple[str, int]:
        given = Answer(*passage(question), yes, drawn=True)
        words = f"Answered {'yes' if yes else 'no'} on “{topic.name}”"
        store.edit(words, partial(edits.answer, topic=topic, given=given))
        return given.statement, given.passage

    def undo(receipt: tuple[str, int] | None) -> None:
        gone = receipt or list(check.answers)[-1]
        store.edit(
            f"Took back an answer on “{topic.name}”", lambda old: edits.without_answer(old, *gone)
        )

    key, colour = f"check:{token}:{topic.id}", topic_list.colour(topic)
    answered = bool(check.answers)
    yes_no.draw(current.reviews, key, colour, ask=ask, save=save, undo=undo, has_answers=answered)


def _progress(topics: Topics, check: Check, corpus: Corpus) -> bool:
    """Draws the count so far, and how many answers it needs. Returns whether it has enough."""
    hits, left = check.counted(corpus).row.nunique(), len(check.waiting())
    count = estimate(hits, topics.read, sample_scale(topics, topics.read | True), check)
    needed = min(left, max(ENOUGH - check.answered, 0))
    if not left:
        advice = "You have read every review that is counted, and those that come nearest."
    elif needed:
        advice = f"{needed} more to {'read it to the end' if needed == left else 'estimate it'}."
    else:
        advice = f"That is enough for an estimate. {left:,} more would read it to the end."
    done = check.answered / max(check.answered + needed, 1)
    st.progress(done, f"{style.count(check.answered, 'answer')}. {advice}")
    reach = count.shown_range and f" ({count.shown_range})"
    st.markdown(f"Of all {count.of:,} reviews: **{count.shown}**{reach}")
    return not needed


@st.dialog("Check a count", width="medium", on_dismiss=_stop)
def _dialog(current: Current, topics: Topics, queue: list[Topic], token: str) -> None:
    """An answer draws only this again, so the page behind it waits until it is closed."""
    if problem := st.session_state.pop(state.PROBLEM, None):
        st.error(as_text(problem))
    topic, corpus = queue[0], current.corpus
    now = current.topic_store.load()[0]
    pool = latest("check", (token, topic.id), lambda: check_of(topic, topics, now, corpus).pool)
    check = Check(pool, now.drawn_answers(topic))
    st.markdown(f"Does the marked passage say this? **{as_text(topic_list.title(topic))}**")
    _form(current, topic, check, token)
    enough = _progress(topics, check, corpus)
    kind: Literal["primary", "secondary"] = "primary" if enough else "secondary"
    with st.container(horizontal=True, vertical_alignment="center"):
        if queue[1:] and st.button(f"Next topic ({len(queue) - 1} left)", type=kind):
            start(current, [later.id for later in queue[1:]])
            st.rerun()
        if st.button("Done", type="secondary" if queue[1:] else kind):
            _stop()
            st.rerun()
        st.caption("Each answer is saved at once.")


def draw(current: Current, topics: Topics) -> None:
    """Draws the dialog, if a check has been started."""
    dataset, ids, token = st.session_state.get(_QUEUE, (None, [], ""))
    queue = [topics.by_id[number] for number in ids if number in topics.by_id]
    if dataset == current.dataset.id and queue:
        _dialog(current, topics, queue, token)


def offer_top_five(current: Current, summary: Summary) -> None:
    """Draws the button that checks the brief's problems, while any of them needs answers."""
    items = summary.problems.costliest[: wording.BRIEF_PROBLEMS]
    if not summary.topics or summary.problems.mentions.kind != TOPIC:
        return
    ids = [int(i.key) for i in items if not i.estimate.exact and i.estimate.answers < ENOUGH]
    if ids:
        widgets.action(
            "Check the top five" if len(items) == 5 else "Check the counts",
            start,
            current,
            ids,
            icon=":material/fact_check:",
            help=f"Answer yes or no on up to {ENOUGH} passages of each of the brief's problems. "
            "It then gives their corrected counts, marked as checked.",
        )
    draw(current, summary.topics)
