"""Draw one review with its rating form, and saves what the form sends."""

import hashlib
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from dmsc_core.errors import DmscError, InputError
from dmsc_core.labelling import sheets
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import Label, decide
from dmsc_core.schema import SENTIMENT, Scale
from dmsc_core.ui import components, markup, quotes
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import audits, labels

Answers = dict[str, int | str]
"""A rating or "none", by the aspect's number."""
_CLICK = "label click"
_TOKEN = "label token"  # of the last click taken, which the browser sends until it sees it


class Step(NamedTuple):
    save: int
    row: int
    answers: Answers


@dataclass
class LabelSession:
    """One tab's labelling. It undoes only its own saves, and keeps the review it is on.

    Attributes:
        seen: The dataset's latest save when `row` was put on screen; None until it is.
        refusal: Why the last click did nothing.
    """

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    row: int | None = None
    seen: int | None = None
    answers: Answers = field(default_factory=dict)
    history: list[Step] = field(default_factory=list)
    turn: int = 0
    refusal: str = ""

    def is_overtaken(self, current: Current) -> bool:
        """Return whether an import or another tab has labelled the review since it was shown."""
        if self.row is None or self.seen is None:
            return False
        return labels.labelled_after(current.workspace, current.dataset.id, self.row, self.seen)


def session_of(current: Current) -> LabelSession:
    return st.session_state.setdefault(current.key(f"session:{current.aspects}"), LabelSession())


def _form_id(current: Current, row: int) -> str:
    """Return a hash of what the form shows, since a tab may outlive the aspects or the text."""
    shown = (current.dataset.id, row, current.reviews.texts[row : row + 1], current.aspects)
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def _is_audit(current: Current, row: int) -> bool:
    """Return whether a review is served for the audit, and not only for a second look."""
    audit = current.audit
    return bool(audit.drawn[row]) or (
        row in audit.pool and row not in current.edited_since_labelled
    )


def undo(current: Current, session: LabelSession) -> None:
    if session.history:
        labels.undo(current.workspace, session.history[-1].save)
        _, session.row, session.answers = session.history.pop()
        session.seen = None


def _save(current: Current, session: LabelSession, click: dict[str, Any]) -> None:
    workspace, dataset, row = current.workspace, current.dataset, click["row"]
    if click["id"] != _form_id(current, row):
        raise InputError("Not saved: that review, the aspects or the scale changed meanwhile.")
    session.row, session.answers, session.seen = row, click["answers"], click["seen"]
    if _is_audit(current, row):
        audits.draw(workspace, dataset.id, current.audit, [row])
    number: int | None
    if click["action"] == "skip":
        number = labels.skip(workspace, dataset.id, row)
    else:
        given = [
            Label(row, current.aspects[int(k)], None if answer == "none" else int(answer))
            for k, answer in session.answers.items()
        ]
        number = labels.save_after(workspace, dataset.id, given, click["seen"])
    if number is None:
        session.seen = None  # the other labels are shown next, so a second Save may replace them
        raise InputError(
            "Not saved: this review was labelled while you had it open, perhaps in another tab. "
            "Save again to replace those labels, or Skip to keep them."
        )
    session.history.append(Step(number, row, session.answers))
    session.row, session.answers = None, {}


def take_click(current: Current) -> None:
    """Act on the form's last click. A callback would see the dataset of an earlier run."""
    click, session = st.session_state.pop(_CLICK, None), session_of(current)
    if click is None or click["token"] == st.session_state.get(_TOKEN):
        return
    try:
        if click["action"] != "undo":
            _save(current, session, click)
        elif session.history:
            undo(current, session)
        else:
            raise InputError("Nothing was undone: the server has restarted since that was saved.")
        session.refusal = ""
    except DmscError as error:
        session.refusal = str(error)
    session.turn += 1
    st.session_state[_TOKEN] = click["token"]


def _choices(scale: Scale) -> list[dict[str, object]]:
    """Return each rating's button and key. Words are picked with 1, 2 and 3, and ten with 0."""
    choices: list[dict[str, object]] = []
    for place, rating in enumerate(scale.values, start=1):
        key = place if scale == SENTIMENT else 0 if rating == 10 and scale.low > 0 else rating
        text = style.rating_name(rating, scale).capitalize()
        choices.append({"value": rating, "text": text, "key": str(key)})
    return [*choices, {"value": "none", "text": "Not mentioned", "key": "n"}]


def _answer(rating: float) -> int | str:
    return "none" if np.isnan(rating) else int(rating)


def _saved(current: Current, row: int) -> Answers:
    """Show a review's saved labels, and its earlier text if edited. Return the exact labels."""
    own = current.labels(current.aspects).of(row)
    given = {k: current.aspects[k] for k in np.flatnonzero(own.given)}
    if (earlier := current.edited_since_labelled.get(row)) is not None:
        st.warning("Edited since it was labelled. Take a second look, and Save to confirm.")
        with st.expander("The text that was labelled"):
            markup.show(el("div.text", style.readable(earlier)), key="earlier text")
    if given:
        said = (
            f"{style.title(a.name)} {sheets.answer(own.rating[k], a.scale, own.margin[k])}"
            for k, a in given.items()
        )
        st.caption(as_text(f"Saved: {', '.join(said)}"))
    return {str(k): _answer(own.rating[k]) for k in given if not own.side_only[k]}


def draw(current: Current, session: LabelSession, analysis: Analysis | None, row: int) -> None:
    reviews, aspects, is_audit = current.reviews, current.aspects, _is_audit(current, row)
    text = el("div.text", style.readable(reviews.texts[row]))
    hints: list[int | str | None] = [None] * len(aspects)
    shown: dict[int, str] = {}
    if analysis is not None and analysis.read[row]:
        stated = latest("suggestions", current.analysis_key, lambda: decide(analysis).stated)[row]
        shown = style.colours(np.flatnonzero(~np.isnan(stated)).tolist())
        text = components.highlight_row(reviews.texts[row], analysis, row, shown)
        if not is_audit:  # a suggestion would sway the labels that the model is tested on
            hints = list(map(_answer, stated))
    order = list(range(len(aspects)))
    if len(order) > style.FEW:
        order.sort(key=lambda k: hints[k] == "none")
    keys = (
        "1 for negative, 2 for neutral or mixed, 3 for positive"
        if all(a.scale == SENTIMENT for a in aspects)
        else "a number to rate the marked aspect"
    )
    left, right = st.columns([4, 6], gap="large")
    with left:
        audit = " · **random audit review**, never trained on" if is_audit else ""
        st.caption(as_text(quotes.about(reviews, row)) + audit)
        with st.container(border=True):
            markup.show(text, key="text")
        saved = _saved(current, row)
    form = {
        "id": _form_id(current, row),
        "row": row,
        "seen": session.seen,
        "sitting": session.id,
        "turn": session.turn,
        "token": st.session_state.get(_TOKEN, ""),
        "refusal": session.refusal,
        "answers": session.answers or saved,
        "canUndo": bool(session.history),
        "keys": f"Type {keys}, N for not mentioned, ↑ ↓ to move. {sheets.SILENCE}",
        "aspects": [
            {
                "k": k,
                "name": style.title(aspects[k].name),
                "colour": shown.get(k, style.colour(k)),
                "choices": _choices(aspects[k].scale),
                "hint": hints[k],
            }
            for k in order
        ],
    }
    with right:
        markup.rating_form(form, lambda click: st.session_state.update({_CLICK: click}))
