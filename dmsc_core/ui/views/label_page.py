"""Label: the queue, one review at a time."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from dmsc_core.labelling import queue
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.tables import labels_table
from dmsc_core.results.verdicts import Label, decide
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import SENTIMENT, Aspect, Mask, Rows, Scale
from dmsc_core.ui import filters, markup, pieces, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import el
from dmsc_core.ui.views import exchange
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets, labels

_SCALES = [None, Scale(1, 5), Scale(1, 10), Scale(1, 3), Scale(0, 1)]


class Step(NamedTuple):
    save: int
    row: int
    answers: dict[str, int | str]


@dataclass
class Sitting:
    """One tab's labelling. It undoes only its own saves, and keeps the review it is on."""

    row: int | None = None
    answers: dict[str, int | str] = field(default_factory=dict)
    history: list[Step] = field(default_factory=list)
    turn: int = 0


def _choose_scale(current: Current) -> None:
    """Labels on a finer scale teach a model to rate the named aspects on it."""
    dataset, key = current.dataset, current.key("label scale")

    def name(scale: Scale | None) -> str:
        if scale is None:
            return "The model's scale"
        return f"Your aspects, {'0 bad or 1 good' if scale.size == 2 else scale}"

    def save() -> None:
        datasets.update(current.workspace, dataset.id, label_scale=st.session_state[key])

    st.session_state[key] = dataset.label_scale
    st.selectbox(
        "Scale",
        dict.fromkeys([*_SCALES, dataset.label_scale]),
        format_func=name,
        key=key,
        on_change=state.reported(save),
        placeholder=name(None),
        label_visibility="collapsed",
        width=250,
    )


def _act(
    current: Current, sitting: Sitting, aspects: tuple[Aspect, ...], click: dict[str, Any]
) -> None:
    workspace, dataset = current.workspace, current.dataset
    sitting.turn += 1
    if click["action"] == "undo":
        if sitting.history:
            labels.undo(workspace, sitting.history[-1].save)
            _, sitting.row, sitting.answers = sitting.history.pop()
        return
    row, sitting.answers = click["row"], click["answers"]
    labels.draw_audit(workspace, dataset.id, current.pool, [row])
    if click["action"] == "skip":
        number = labels.skip(workspace, dataset.id, row)
    else:
        said = [(aspect, click["answers"].get(str(k))) for k, aspect in enumerate(aspects)]
        given = [
            Label(row, a, None if answer == "none" else int(answer))
            for a, answer in said
            if answer is not None
        ]
        number = labels.save(workspace, dataset.id, given)
    sitting.history.append(Step(number, row, click["answers"]))
    sitting.row, sitting.answers = None, {}


def _choices(scale: Scale) -> list[dict[str, object]]:
    """Each rating's button and key. Words are picked with 1, 2 and 3, and ten with 0."""
    choices: list[dict[str, object]] = []
    for place, rating in enumerate(scale.values, start=1):
        key = place if scale == SENTIMENT else 0 if rating == 10 and scale.low > 0 else rating
        text = style.rating_name(rating, scale).capitalize()
        choices.append({"value": rating, "text": text, "key": str(key)})
    return [*choices, {"value": "none", "text": "Not mentioned", "key": "n"}]


def _one_review(
    current: Current,
    sitting: Sitting,
    aspects: tuple[Aspect, ...],
    analysis: Analysis | None,
    row: int,
) -> None:
    reviews, is_audit = current.reviews, row in current.pool
    text = el("div.text", style.readable(reviews.texts[row]))
    hints: list[int | str | None] = [None] * len(aspects)
    shown: dict[int, str] = {}
    if analysis is not None:
        stated = latest("suggestions", current.analysis_key, lambda: decide(analysis).stated)[row]
        shown = style.colours(np.flatnonzero(~np.isnan(stated)).tolist())
        text = pieces.highlight_row(reviews.texts[row], analysis, row, shown)
        if not is_audit:  # a suggestion would sway the labels that the model is tested on
            hints = ["none" if np.isnan(rating) else int(rating) for rating in stated]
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
    form = {
        "row": row,
        "turn": sitting.turn,
        "answers": sitting.answers,
        "canUndo": bool(sitting.history),
        "keys": f"Type {keys}, N for not mentioned, ↑ ↓ to move.",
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
        markup.rating_form(
            form, state.reported(lambda click: _act(current, sitting, aspects, click))
        )


def _label_here(
    current: Current,
    aspects: tuple[Aspect, ...],
    analysis: Analysis | None,
    ranked: Rows,
    done: Mask,
) -> None:
    sitting = st.session_state.setdefault(current.key(f"sitting:{aspects}"), Sitting())
    skipped = labels.skipped(current.workspace, current.dataset)
    if sitting.row is None or (
        not sitting.answers and sitting.row not in ranked and sitting.row not in current.pool
    ):
        sitting.row = queue.next_review(ranked, current.pool, done | skipped)
    if sitting.row is not None:
        _one_review(current, sitting, aspects, analysis, sitting.row)
    else:
        st.success("Nothing is left to label here.")
        if sitting.history:
            undo = {"action": "undo"}
            widgets.action("Undo", _act, current, sitting, aspects, undo)
    if skipped.any():
        again = f"Put {widgets.count(int(skipped.sum()), 'skipped review')} back in the queue"
        widgets.action(again, labels.unskip, current.workspace, current.dataset.id, type="tertiary")


def _label_elsewhere(
    current: Current,
    aspects: tuple[Aspect, ...],
    analysis: Analysis | None,
    ranked: Rows,
    done: Mask,
) -> None:
    reviews, saved = current.reviews, current.labels(aspects)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Reviews", 1, step=10, width=150, **state.kept("queue:count", 50))
        exchange.export(current, ranked[~done[ranked]][:count], aspects, analysis, done)
        widgets.download(
            "Saved labels",
            lambda: table_bytes(labels_table(reviews, aspects, saved), "csv"),
            "labels.csv",
            disabled=not done.any(),
        )
    st.subheader("Import labels", anchor=False)
    exchange.import_labels(current, aspects)


def draw() -> None:
    actions = widgets.heading("Label", "Your labels replace the predictions on every page.")
    current = progress.need_dataset()
    if current is None:
        return None
    dataset, rows = current.dataset, filters.sidebar(current).rows
    aspects = current.aspects
    if not aspects:
        return progress.need_aspects()
    with actions:
        if dataset.about:
            _choose_scale(current)
        view = widgets.choose("View", ["Label here", "Export and import"], "label:view")
    own_scale = aspects != current.rated
    if own_scale:
        st.caption("The model does not rate these on this scale yet. Label some, then retrain.")
    analysis = None if own_scale else progress.need_analysis(current)
    if analysis is not None:
        ranked = queue.by_doubt(current.reviews, analysis, rows)
    elif own_scale:
        ranked = latest("shuffled", current.reading, lambda: queue.shuffled(current.reviews))
        ranked = ranked[rows[ranked] & ~np.isin(ranked, current.pool)]
    else:
        return None
    done = current.labels(aspects).done
    with st.container(horizontal=True, vertical_alignment="center"):
        audited = int(done[current.pool].sum())
        st.markdown(
            f"**{widgets.count(int(done.sum()), 'review')} labelled**, "
            f"{audited:,} of them for the audit",
            width="content",
        )
        if st.button(
            "Retrain", type="tertiary", icon=":material/model_training:", disabled=not done.any()
        ):
            state.put("models:view", "Train")
            state.put(current.key("train:from"), "Your labels")
            st.switch_page("pages/models.py")
    (_label_here if view == "Label here" else _label_elsewhere)(
        current, aspects, analysis, ranked, done
    )
    return None
