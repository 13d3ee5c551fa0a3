"""The form that teaches one aspect with yes and no answers."""

from itertools import compress

import streamlit as st

from dmsc_core.ratings.passages import Matches
from dmsc_core.ratings.teaching import least_certain
from dmsc_core.results import style
from dmsc_core.runtime.held_out import is_held_out
from dmsc_core.schema import Rows
from dmsc_core.ui import widgets, yes_no
from dmsc_core.ui.current import Current
from dmsc_core.ui.yes_no import Question
from dmsc_core.workspace import aspect_lists, labels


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


def draw(current: Current, matches: Matches, rows: Rows, k: int, count: int) -> None:
    """Draw the next question on aspect `k`, which `count` of the sample's `rows` match."""
    named, key = current.about[k], current.key(f"teaching:{current.about[k].name}")
    aspect = current.workspace, current.dataset.id, named.name

    def ask(skipped: list[Question]) -> Question | None:
        asked = {one.sentence for one in named.answers} | {one.sentence for one in skipped}
        return _ask(matches, rows, k, asked | _held_out(current, matches, rows))

    def undo(save: int | None) -> None:
        if (save := aspect_lists.last_answer(*aspect) if save is None else save) is not None:
            labels.undo(current.workspace, save)

    with st.container(border=True):
        st.markdown(f"Is the marked sentence about **{widgets.as_text(named.name)}**?")
        turn = yes_no.draw(
            current.reviews,
            key,
            style.colour(k),
            ask=ask,
            save=lambda question, yes: aspect_lists.answer(*aspect, *question, yes),
            undo=undo,
            has_answers=bool(named.answers),
        )
    counts = st.session_state.setdefault(f"{key}:counts:{len(rows)}", {})  # at each turn
    counts[turn], (left, right) = count, st.columns(2)
    moved = count - counts.get(turn - 1, count)
    left.metric("Matching reviews", f"{count:,}", moved or None, delta_color="off")
    right.metric("Your answers", len(named.answers))
    st.caption(
        "These are the sentences that the model is least sure of. Each answer is saved at once, "
        "and applies to every review and page. Plan on about 40."
    )
