"""An upload that is not saved yet, and the controls for how it is read."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core import intake
from dmsc_core.errors import InputError
from dmsc_core.intake import Guess, ReadOptions, Table, dates, uploads
from dmsc_core.intake.multi_file import files_of, shown_date_order
from dmsc_core.intake.uploads import Answer, Answers, Question
from dmsc_core.schema import Columns, Mask, Reviews, Scale
from dmsc_core.ui import state
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets
from dmsc_core.workspace.datasets import Dataset

PREVIEW_ROWS = 200
_READINGS_KEPT = 4
_ENDS = "0-1 1-2 1-3 1-4 1-5 0-5 1-7 1-10 0-10 1-20 1-100 0-100"
SCALES = [Scale(*map(int, ends.split("-"))) for ends in _ENDS.split()]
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

    def cached(self, name: str, key: object, build: Callable[[], Any]) -> Any:
        """Return what `build` gives, which is called again only when `key` changes."""
        if name not in self.cache or self.cache[name][0] != key:
            self.cache[name] = (key, build())
        return self.cache[name][1]

    def kept(self, name: str, default: Any) -> dict[str, Any]:
        """Return widget arguments for a choice that lasts as long as the draft does."""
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


def ask(draft: Draft, question: Question, file: str = "", default: Answer | None = None) -> Any:
    """Show a question with its choices. Return the answer, or None until there is one."""
    with st.container(border=True):
        return st.radio(
            f":material/help: {as_text(f'{file}: ' * bool(file) + question.text)}",
            question.choices,
            None,
            format_func=question.choices.__getitem__,
            horizontal=True,
            **draft.kept(
                f"answer {question.file} {question.column} {[*question.choices]}", default
            ),
        )


def ask_all(
    draft: Draft, table: Table, questions_for: Callable[[Answers], list[Question]]
) -> Answers:
    """Show the questions about a table's files, with those that their answers raise."""
    names, asked = [name for name, _ in files_of(table)], set()
    answers: dict[tuple[int, str], Answer] = {}
    while waiting := [q for q in questions_for(answers) if (q.file, q.column) not in asked]:
        for question in waiting:
            asked.add(key := (question.file, question.column))
            answer = ask(draft, question, names[question.file] * (len(names) > 1))
            if answer is not None:
                answers = answers | {key: answer}
    return answers


def choose_table(draft: Draft) -> Table:
    if saved := draft.saved:
        frame = draft.cached("frame", None, lambda: datasets.load_table(state.workspace(), saved))
        return Table(frame, saved.name, "parquet", notes=saved.notes)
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
        table: Table = draft.cached("table", options, lambda: intake.combine(list(tables)))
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
    found: Guess = draft.cached("guess", id(frame), lambda: _guess(draft, frame))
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
    return options


def choose_reading(draft: Draft, table: Table, options: ReadOptions) -> tuple[Reviews, bool]:
    """Ask what the file does not settle. Return the reviews, and whether a question is open."""
    options, date_open = _choose_date_order(draft, table, options)
    guessed = _read(draft, table, options, {})[0]
    options, zero_open = _choose_scales(draft, guessed, options)
    answers = ask_all(draft, table, lambda given: _read(draft, table, options, given)[1])
    reviews, questions = _read(draft, table, options, answers)
    return reviews, date_open or zero_open or bool(questions)


def _read(
    draft: Draft, table: Table, options: ReadOptions, answers: Answers
) -> tuple[Reviews, list[Question]]:
    """Read the draft. Its last few readings are kept, and languages unless the text changes."""
    readings = draft.cached("readings", (id(table.frame), options.text), dict)
    if (key := repr((options, answers))) not in readings:
        if draft.saved:
            saved = replace(draft.saved, options=options)
            readings[key] = datasets.load_reviews(state.workspace(), saved), []
        else:
            known = next((reviews.language for reviews, _ in readings.values()), None)
            readings[key] = intake.read_files(table, options, answers, known)
    readings[key] = readings.pop(key)
    if len(readings) > _READINGS_KEPT:
        del readings[next(iter(readings))]
    return readings[key]


def _choose_date_order(
    draft: Draft, table: Table, options: ReadOptions
) -> tuple[ReadOptions, bool]:
    if not (name := options.date):
        return options, False
    column, saved = table.frame[name], draft.saved.options if draft.saved else None
    before = saved.day_first if saved and saved.date == name else None

    def question() -> Question | None:
        unsettled = dates.is_ambiguous(column) and shown_date_order(table, name) is None
        changeable = before is not None and dates.example(column)
        return uploads.date_question(column) if unsettled or changeable else None

    if asked := draft.cached("date question", (id(table.frame), name), question):
        before = ask(draft, asked, default=before)
    return replace(options, day_first=before), bool(asked) and before is None


def _choose_scales(
    draft: Draft, guessed: Reviews, options: ReadOptions
) -> tuple[ReadOptions, bool]:
    found = intake.spelled_out(guessed).scales
    if not found:
        return options, False
    saved = draft.saved.options.scales if draft.saved else {}
    start, is_open = {name: saved.get(name, scale) for name, scale in found.items()}, False
    if (overall := guessed.columns.overall) and overall not in saved:
        question = draft.cached(
            "zero question",
            (len(guessed), overall, found[overall]),
            lambda: uploads.zero_question(_of_first_file(guessed, overall), found[overall]),
        )
        if question:
            answer = ask(draft, question)
            start[overall], is_open = answer or found[overall], answer is None
    summary = ", ".join(dict.fromkeys(map(str, start.values())))
    with st.expander(f"Rating scales, detected as {summary}"), st.container(horizontal=True):
        scales = {
            name: st.selectbox(
                as_text(name),
                list(dict.fromkeys([scale, *SCALES])),
                width=190,
                **draft.kept(f"scale {name} {scale}", scale),
            )
            for name, scale in start.items()
        }
    changed = {name: scale for name, scale in scales.items() if scale != found[name]}
    options = replace(options, scales=changed)
    if guessed.rescaled:
        before = draft.saved is None or bool(draft.saved.options.rescale)
        rescale = st.checkbox("Put both scales on one", **draft.kept("rescale", before))
        options = replace(options, rescale=rescale) if changed or not rescale else options
    return options, is_open


def _of_first_file(reviews: Reviews, name: str) -> pd.Series:
    column = reviews.table[name]
    return column[reviews.origins.cells[name] == 0] if reviews.origins else column
