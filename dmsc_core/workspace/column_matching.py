"""Which columns of a later export are which of a dataset's, though they may have other names."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, guess_columns
from dmsc_core.intake.cells import as_text, quoted
from dmsc_core.intake.identity import same_texts
from dmsc_core.schema import Array, Columns, Reviews, Rows

_LOOKED_AT = 2000


class _Pairing:
    """The pairing of an export's columns. `found` has the dataset's name for each so far."""

    def __init__(self, saved: Reviews, frame: pd.DataFrame) -> None:
        self.saved, self.frame = saved, frame
        self.found: dict[str, str] = {}

    def link(self, theirs: str | None, ours: str | None) -> None:
        if theirs and ours and theirs not in self.found and ours not in self.found.values():
            self.found[theirs] = ours

    def open_pairs(self) -> list[tuple[str, str]]:
        ours = [name for name in self.saved.table if name not in self.found.values()]
        return [(a, b) for b in ours for a in self.frame if a not in self.found]

    def by_role(self, roles: Columns | ReadOptions, *, text_only: bool = False) -> None:
        own = self.saved.columns
        theirs = [name for name in roles.text or () if name not in self.found]
        ours = [name for name in own.text if name not in self.found.values()]
        pairs: list[tuple[str | None, str | None]] = [
            *zip(
                _longest_first(self.frame, theirs),
                _longest_first(self.saved.table, ours),
                strict=False,
            )
        ]
        if not text_only:
            pairs += [(roles.overall, own.overall), (roles.date, own.date), (roles.id, own.id)]
        for pair in pairs:
            self.link(*pair)

    def by_name(self) -> None:
        for spell in (str, lambda name: re.sub(r"[\W_]", "", name.casefold())):
            for theirs, ours in self.open_pairs():
                if spell(theirs) == spell(ours):
                    self.link(theirs, ours)

    def by_values(self, among: Sequence[str]) -> None:
        """Pair columns that mostly hold the same words, such as cabins or whole reviews."""
        for theirs, ours in self.open_pairs():
            if ours in among:
                cells = as_text(self.frame[theirs].head(_LOOKED_AT))
                cells = cells[cells.str.contains(r"[A-Za-z]{4}")]
                if len(cells) and cells.isin(as_text(self.saved.table[ours])).mean() > 0.6:
                    self.link(theirs, ours)

    def by_rows(self, theirs: str, ours: str) -> None:
        """Pair columns that agree for the reviews that have the same text in these two."""
        if not (pairs := self.open_pairs()):
            return
        here, there = same_texts(as_text(self.frame[theirs]), as_text(self.saved.table[ours]))
        if len(here) < 3:
            return
        new, old = _as_text(self.frame, here), _as_text(self.saved.table, there)
        shares = {(a, b): np.mean(new[a] == old[b]) for a, b in pairs}
        for a, b in sorted(shares, key=shares.__getitem__, reverse=True):
            if shares[a, b] >= 0.8 and len(set(new[a])) > 1:
                self.link(a, b)


def _as_text(frame: pd.DataFrame, rows: Rows) -> dict[str, Array]:
    return {name: as_text(frame[name].iloc[rows[:_LOOKED_AT]]).to_numpy() for name in frame}


def _longest_first(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: -as_text(frame[name].head(_LOOKED_AT)).str.len().sum())


def pair_columns(saved: Reviews, frame: pd.DataFrame, chosen: ReadOptions) -> dict[str, str]:
    """Return the dataset's name for each of `frame`'s columns. `chosen` roles come first."""
    pairing, text = _Pairing(saved, frame), saved.columns.text
    for name in filter(None, (*(chosen.text or ()), chosen.overall, chosen.date, chosen.id)):
        if name not in frame:
            raise InputError(f"There is no column '{name}'. Choose one of {quoted(list(frame))}.")
    pairing.by_role(chosen)
    pairing.by_name()
    guessed = Columns(text=())
    if pairing.open_pairs():
        with suppress(InputError):
            guessed = guess_columns(frame)
    pairing.by_values(text)
    pairing.by_role(guessed, text_only=True)
    body = _longest_first(saved.table, text)[0]
    theirs = next((a for a, b in pairing.found.items() if b == body), None)
    if theirs is None:
        raise InputError(
            f"The dataset's reviews are in '{body}', and no column of this file is like it: it has "
            f"{quoted(list(frame))}. Name the one that holds them with --text."
        )
    pairing.by_rows(theirs, body)
    pairing.by_role(guessed)
    pairing.by_values(saved.columns.segments)
    return pairing.found
