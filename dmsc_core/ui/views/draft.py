"""An upload that is not saved yet, and the controls for how it is read."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core import intake
from dmsc_core.errors import InputError
from dmsc_core.intake import Guess, ReadOptions, Table
from dmsc_core.schema import Columns, Mask, Reviews, Scale
from dmsc_core.ui import state
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets
from dmsc_core.workspace.datasets import Dataset

PREVIEW_ROWS = 200
_ENDS = "0-1 1-2 1-3 1-4 1-5 0-5 1-7 1-10 0-10 1-20 1-100 0-100"
_SCALES = [Scale(*map(int, ends.split("-"))) for ends in _ENDS.split()]
_DELIMITERS = {
    None: "Guess",
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Pipe",
    "none": "None",
}


@dataclass(frozen=True, eq=False)
class Draft:
    """Uploaded files by name, or a saved dataset whose choices are being changed.

    `into` is the id of the dataset that the files were uploaded to, if any.
    """

    files: tuple[tuple[str, bytes], ...]
    saved: Dataset | None = None
    into: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    cache: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def once(self, name: str, key: object, build: Any) -> Any:
        if name not in self.cache or self.cache[name][0] != key:
            self.cache[name] = (key, build())
        return self.cache[name][1]

    def kept(self, name: str, default: Any) -> dict[str, Any]:
        """Widget arguments for a choice that lasts as long as the draft, across page switches."""
        key = f"{self.id}:{name}"
        st.session_state[key] = self.cache.get(key, (None, default))[1]
        return {
            "key": key,
            "on_change": lambda: self.cache.update({key: (None, st.session_state[key])}),
        }


def show_rows(place: DeltaGenerator, frame: pd.DataFrame, among: Mask) -> None:
    rows = np.flatnonzero(among)[:PREVIEW_ROWS]
    if not len(rows):
        place.caption("None.")
        return
    place.dataframe(frame.iloc[rows].set_axis(rows + 1), height=min(35 * len(rows) + 38, 215))
    if among.sum() > len(rows):
        place.caption(f"The first {len(rows)} are shown.")


def show_notes(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        st.caption(f":material/info: {reader_text(note)}")


def reader_text(message: str) -> str:
    return as_text(intake.for_dashboard(message))


def choose_table(draft: Draft) -> Table:
    if draft.saved:
        frame = draft.once(
            "frame", None, lambda: datasets.load_table(state.workspace(), draft.saved)
        )
        return Table(frame, draft.saved.name, "parquet", notes=draft.saved.notes)
    with st.expander("File settings"):
        cells = st.columns(4)

        def guessed(name: str, default: str | None = None) -> dict[str, Any]:
            return {"placeholder": "Guess", **draft.kept(name, default)}

        header = cells[0].number_input(
            "Header row (0 for none)", 0, value=None, **guessed("header")
        )
        encoding = cells[1].text_input("Encoding", **guessed("encoding", "")) or None
        delimiter = cells[2].selectbox(
            "Delimiter", _DELIMITERS, format_func=_DELIMITERS.__getitem__, **guessed("delimiter")
        )
        sheet = cells[3].text_input("Sheet", **guessed("sheet", "")) or None
        options = ReadOptions(
            header_row=header, encoding=encoding, delimiter=delimiter, sheet=sheet
        )
        tables = (intake.read_table(data, name=name, options=options) for name, data in draft.files)
        table: Table = draft.once("table", options, lambda: intake.combine(list(tables)))
        chosen = {
            "format": table.format,
            "encoding": table.encoding,
            "header row": table.header_row,
            "delimiter": table.delimiter and _DELIMITERS.get(table.delimiter, table.delimiter),
            "sheet": table.sheet and f"{table.sheet} (of {', '.join(table.sheets)})",
        }
        how = ", ".join(f"{name} {value}" for name, value in chosen.items() if value is not None)
        st.caption(as_text(f"Read with {how}"))
    return table


def _guess(draft: Draft, frame: pd.DataFrame) -> Guess:
    try:
        return intake.guess_roles(frame, draft.saved.options if draft.saved else ReadOptions())
    except InputError:
        return Guess(Columns(text=()), ())


def choose_roles(draft: Draft, frame: pd.DataFrame) -> ReadOptions:
    names = list(frame.columns)
    layout = hash(tuple(names))
    found: Guess = draft.once("guess", id(frame), lambda: _guess(draft, frame))
    guess = found.columns

    def sample(place: Any, columns: Sequence[str]) -> None:
        cells = [
            cell.strip()
            for name in columns[:1]
            for cell in frame[name].head(50).dropna().astype("str")
        ]
        examples = list(dict.fromkeys(filter(None, cells)))[:3]
        place.caption(as_text(" · ".join(examples)[:70]) or "&nbsp;")

    def many(place: Any, label: str, guessed: Sequence[str]) -> tuple[str, ...]:
        chosen = place.multiselect(
            label, names, placeholder="None", **draft.kept(f"{layout}{label}", list(guessed))
        )
        sample(place, chosen)
        return tuple(chosen)

    def one(place: Any, label: str, guessed: str | None) -> str:
        chosen = place.selectbox(
            label, names, None, placeholder="None", **draft.kept(f"{layout}{label}", guessed)
        )
        sample(place, [chosen] if chosen else [])
        return chosen or ""

    top, bottom = st.columns([3, 2, 2, 2]), st.columns([3, 2, 2, 2])
    options = ReadOptions(
        text=many(top[0], "Review text", guess.text),
        overall=one(top[1], "Overall rating", guess.overall),
        date=one(top[2], "Date", guess.date),
        id=one(top[3], "Review id", guess.id),
        aspects=many(bottom[0], "Aspect ratings", guess.aspects),
        segments=many(bottom[1], "Groups to compare", guess.segments),
        recommend=one(bottom[2], "Would recommend", guess.recommend),
        nps=one(bottom[3], "Likely to recommend, 0-10", guess.nps),
    )
    for doubt in found.doubts:
        if (getattr(options, doubt.role) or None) == (getattr(guess, doubt.role) or None):
            st.warning(reader_text(doubt.message), icon=":material/help:")
    date = options.date
    if date and draft.once(
        "asks", (id(frame), date), lambda: intake.dates_are_ambiguous(frame, date)
    ):
        orders = {True: "Day first: 03/04 is 3 April", False: "Month first: 03/04 is March 4"}
        day_first = st.radio(
            "These dates could be read either way. Which comes first?",
            orders,
            None,
            format_func=orders.__getitem__,
            horizontal=True,
            **draft.kept("day first", draft.saved and draft.saved.options.day_first),
        )
        options = replace(options, day_first=day_first)
    return options


def _read(draft: Draft, frame: pd.DataFrame, options: ReadOptions) -> Reviews:
    """Languages are detected again only if the text changes."""
    if draft.saved:
        return datasets.load_reviews(state.workspace(), replace(draft.saved, options=options))
    key = (id(frame), options.text)
    seen, known = draft.cache.get("languages", (None, None))
    reviews = intake.to_reviews(frame, options, known if seen == key else None)
    draft.cache["languages"] = key, reviews.language
    return reviews


def choose_scales(draft: Draft, frame: pd.DataFrame, options: ReadOptions) -> Reviews:
    key = (id(frame), options)
    guessed: Reviews = draft.once("guessed", key, lambda: _read(draft, frame, options))
    found = intake.spelled_out(guessed).scales
    if not found:
        return guessed
    start = found | {
        n: s for n, s in (draft.saved.options.scales if draft.saved else {}).items() if n in found
    }
    summary = ", ".join(dict.fromkeys(map(str, start.values())))
    with st.expander(f"Rating scales, detected as {summary}"), st.container(horizontal=True):
        scales = {
            name: st.selectbox(
                as_text(name),
                list(dict.fromkeys([scale, *_SCALES])),
                width=190,
                **draft.kept(f"scale {name}", scale),
            )
            for name, scale in start.items()
        }
    rescale = None
    if guessed.rescaled:
        before = draft.saved is None or bool(draft.saved.options.rescale)
        rescale = st.checkbox("Put both scales on one", **draft.kept("rescale", before))
    if scales == found and rescale is not False:
        return guessed
    changed = {name: scale for name, scale in scales.items() if scale != found[name]}
    options = replace(options, scales=changed, rescale=rescale)
    return draft.once(
        "scaled", (key, options), lambda: intake.to_reviews(frame, options, guessed.language)
    )
