"""Settling how a file is read that joins other reviews: its order of dates, and its scales.

The reviews that it joins give the first guess. Its own cells overrule that, and so do the reviews
that both have. What nothing settles becomes a `Question`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from dmsc_core.intake import dates, identity, ratings
from dmsc_core.intake.cells import distinct
from dmsc_core.intake.texts import join_texts
from dmsc_core.intake.worded_ratings import read_ladder
from dmsc_core.schema import Array, Origins, Reviews, Rows, Scale, Upload

Answer = bool | Scale
"""Whether the day comes first, or a rating column's scale."""
Answers = Mapping[tuple[int, str], Answer]
"""The user's answers, by the number of the file and the name of the column."""
Choice = TypeVar("Choice", bool, Scale)

DATE_ORDERS: dict[Answer, str] = {
    True: "Day first: 03/04 is 3 April",
    False: "Month first: 03/04 is March 4",
}
_STRAYS = 0.05


@dataclass(frozen=True)
class Question:
    """Something about a file that only the user can say. `choices` has each answer in words."""

    file: int
    column: str
    text: str
    choices: dict[Answer, str]


def date_question(column: pd.Series, file: int = 0) -> Question:
    text = (
        f"The dates in '{column.name}', such as {dates.example(column)}, could be read either way. "
        "Which comes first?"
    )
    return Question(file, str(column.name), text, DATE_ORDERS)


def zero_question(column: pd.Series, scale: Scale, file: int = 0) -> Question | None:
    """Return the question of what a 0 means, if the column has one below its scale."""
    numbers = ratings.numbers_in(column)
    if scale.low != 1 or not (zeros := int((numbers == 0).sum())):
        return None
    choices: dict[Answer, str] = {
        scale: f"Not rated: the scale is {scale}",
        Scale(0, scale.high): f"The lowest rating: the scale is 0-{scale.high}",
    }
    if np.nanmax(numbers) == 1:
        choices[Scale(0, 1)] = "No, where 1 is yes: the scale is 0-1"
    rows = "1 row" if zeros == 1 else f"{zeros:,} rows"
    text = f"'{column.name}' is 0 in {rows}. What does a 0 mean?"
    return Question(file, str(column.name), text, choices)


def settle(
    frame: pd.DataFrame,
    files: Iterable[tuple[str, int]],
    joined: Reviews,
    answers: Answers,
    headers: Mapping[str, str] | None = None,
) -> tuple[Origins, list[Question]]:
    """Return how to read the files in `frame`, each a name and a number of rows, and what to ask.

    The frame has the columns of `joined`, and `headers` has the files' own names for any that were
    renamed. A file with an open question follows `joined` for now.
    """
    sizes: list[int] = []
    uploads, questions = [], []
    for number, (name, size) in enumerate(files):
        own = {column: answer for (file, column), answer in answers.items() if file == number}
        rows = frame.iloc[sum(sizes) : sum(sizes) + size]
        file = _JoiningFile(number, rows, headers or {}, joined, own)
        uploads.append(file.upload(name))
        questions += file.questions
        sizes.append(size)
    origin = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return Origins(tuple(uploads), pd.DataFrame(dict.fromkeys(frame, origin))), questions


@dataclass(eq=False)
class _JoiningFile:
    """One file beside the reviews that it joins. Settling it fills `questions`."""

    number: int
    frame: pd.DataFrame
    headers: Mapping[str, str]
    joined: Reviews
    answers: Mapping[str, Answer]
    questions: list[Question] = field(default_factory=list)

    def upload(self, name: str) -> Upload:
        date, rated = self.joined.columns.date, self.joined.rating_columns
        day_first = self._day_first(date) if date else None
        wordings = {column: found for column in rated if (found := self._wordings(column))}
        scales = {column: self._scale(column, wordings.get(column, ())) for column in rated}
        return Upload(name, day_first, {n: s for n, s in scales.items() if s}, wordings)

    @cached_property
    def _shared(self) -> tuple[Rows, Rows]:
        """The rows here and in `joined` that have the same uncommon text."""
        own = join_texts(self.frame, self.joined.columns.text)
        return identity.same_texts(own, self.joined.texts, identity.UNCOMMON)

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        """Each rating column's numbers as they are written."""
        return {name: ratings.numbers_in(self.frame[name]) for name in self.joined.rating_columns}

    def _given(self, name: str, usual: Scale) -> Array:
        """Return a column's numbers, without the codes that surveys use for no answer."""
        numbers = self._numbers[name]
        given = numbers[(numbers >= 0) & ((usual.high > 20) | ~np.isin(numbers, ratings.NO_ANSWER))]
        return given if given.size else np.zeros(1)

    def _borne_out(
        self, choices: Iterable[Choice], read: Callable[[Choice, Rows], Array], theirs: Array
    ) -> Choice | None:
        """Return the one choice under which most of the shared reviews read as they did."""
        own, there = self._shared
        agreeing = {c: int((read(c, own) == theirs[there]).sum()) for c in choices if len(own)}
        best = [c for c, count in agreeing.items() if count == max(agreeing.values())]
        return best[0] if len(best) == 1 and 2 * agreeing[best[0]] > len(own) else None

    def _day_first(self, name: str) -> bool | None:
        """Return the file's own order, or None if it follows the other files."""
        column, answer = self.frame[name], self.answers.get(name)
        if isinstance(answer, bool):
            return answer
        if not dates.is_ambiguous(column):
            return dates.shown_order(column)

        def days(day_first: bool, rows: Rows | slice = slice(None)) -> Array:
            return dates.parse_dates(column.iloc[rows], day_first).astype("datetime64[D]")

        if self.joined.dates is not None:
            order = self._borne_out((True, False), days, self.joined.dates.astype("datetime64[D]"))
            if order is not None:
                return order
        usual = self.joined.day_first
        if usual is None or dates.is_mixed(column) or _is_one_day_a_month(days(usual)):
            self.questions.append(date_question(column, self.number))
        return None

    def _wordings(self, name: str) -> tuple[str, ...]:
        """Return the steps that the other files use, since a small file may lack some of them."""
        if not read_ladder(distinct(self.frame[name])[1]):
            return ()
        ladder = read_ladder(distinct(self.joined.table[name])[1])
        return tuple(ladder.values) if ladder else ()

    def _scale(self, name: str, wordings: tuple[str, ...]) -> Scale | None:
        """Return the column's own scale, or None if it follows the other files."""
        column, theirs = self.frame[name], self.joined.rating_columns[name]
        if isinstance(answer := self.answers.get(name), Scale):
            return answer
        own, usual = ratings.read_ratings(column, wordings=wordings)[0], theirs.scale
        if np.isnan(own.values).all() and 0 not in self._numbers[name]:
            return None
        if np.isnan(theirs.values).all():
            return own.scale
        if ratings.states_its_scale(column):
            choices, sure = [own.scale], True
        elif in_header := self._scale_in_header(name, usual):
            choices, sure = [in_header], True
        else:
            choices, sure = self._possible_scales(name, own.scale, usual)

        def read(scale: Scale, rows: Rows) -> Array:
            return ratings.convert(ratings.read_ratings(column, scale)[0], usual)[rows]

        scale = choices[0] if sure else self._borne_out(choices, read, theirs.values)
        if scale is None:
            self.questions.append(self._scale_question(name, choices))
            return None
        if scale.high != usual.high:
            return scale
        return self._scale_with_zero(name, usual)

    def _scale_in_header(self, name: str, usual: Scale) -> Scale | None:
        """Return the scale in this file's name for a column, if the others name it otherwise."""
        header = self.headers.get(name, name)
        numbers = self._given(name, usual)
        return None if header == name else ratings.scale_in_name(numbers, header)

    def _possible_scales(self, name: str, own: Scale, usual: Scale) -> tuple[list[Scale], bool]:
        """Return the scales that plain numbers may be on, and whether the first is beyond doubt."""
        numbers = self._given(name, usual)
        over, highest = (numbers > usual.high).mean(), numbers.max()
        if ratings.is_in_tenths(numbers, usual) and ratings.is_in_tenths(self._theirs(name), usual):
            return [usual], True
        if over > _STRAYS:
            seven = [Scale(1, 7)] * bool(usual.high < highest <= 7 and own.high != 7)
            sure = over >= 0.25 and highest >= 0.8 * own.high and own.high != 7
            return [own, *seven, *[Scale(1, 10)] * (own.high == 7), usual], sure
        if stated := sorted(ratings.stated_tops(self.frame[name]) - {usual.high}):
            return [*(Scale(1, top) for top in stated), usual], False  # as a few cells say "4/10"
        smaller = [Scale(1, top) for top in (5, 10) if highest <= top <= usual.high / 2]
        if usual.high == 100 and highest <= 1:  # percentages, as a spreadsheet stores them
            return [usual], True
        # Ratings that shared a scale with another column most likely still do.
        beside = max(self._highest_beside(name, usual), default=0)
        if smaller and beside <= smaller[-1].high:
            return [usual, *smaller], False
        if usual.high == 5 and 8 <= beside <= 10 and len(numbers) < 10:
            return [usual, Scale(1, 10)], False
        return [usual], True

    def _theirs(self, name: str) -> Array:
        """Return a column's numbers as the other files wrote them."""
        return ratings.numbers_in(self.joined.table[name])

    def _highest_beside(self, name: str, usual: Scale) -> Iterable[float]:
        for other, theirs in self.joined.rating_columns.items():
            if other != name and theirs.scale.high == usual.high:
                yield self._given(other, usual).max(initial=0)

    def _scale_question(self, name: str, choices: list[Scale]) -> Question:
        usual = self.joined.rating_columns[name].scale
        numbers = self._given(name, usual)
        text = (
            f"The ratings in '{name}' go up to {numbers.max():g}, and the other reviews' are on "
            f"{usual}. Which scale are these on?"
        )
        return Question(self.number, name, text, {scale: str(scale) for scale in choices})

    def _scale_with_zero(self, name: str, usual: Scale) -> Scale | None:
        """Return the scale from 0, if the column's zeros are ratings. Ask where they may be."""
        if usual.low == 0 and 0 in self._numbers[name]:
            return usual
        if name != self.joined.columns.overall:
            return None
        question = zero_question(self.frame[name], usual, self.number)
        if not question or 0 in self._theirs(name):
            return None
        if usual.high >= ratings.TOP_WITH_ZERO:
            return Scale(0, usual.high)
        self.questions.append(question)
        return None


def _is_one_day_a_month(days: Array) -> bool:
    """Whether dates fall on the same day of several months, as a week's do in the wrong order."""
    days = np.unique(days[~np.isnat(days)])
    in_month = np.unique(days - days.astype("datetime64[M]"))
    return len(days) >= 3 and len(in_month) == 1 and bool(in_month[0])
