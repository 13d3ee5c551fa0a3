"""What the Overview's views share: the topics, the filtered rows and the quotes panel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from dmsc_core.insights.findings import Findings
from dmsc_core.schema import Mask
from dmsc_core.ui import markup, quotes, state
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text, named

T = TypeVar("T")
QUOTES_HEIGHT = 520


@dataclass(frozen=True, eq=False)
class Board:
    """`revision` changes whenever `findings` or `rows` do."""

    current: Current
    findings: Findings
    rows: Mask
    revision: object

    def computed(self, name: str, build: Callable[[], T], *inputs: object) -> T:
        return latest(f"board {name}", (self.revision, inputs), build)

    def pick(self, view: str, click: dict[str, Any]) -> None:
        state.put(self.current.key(f"picked:{view}"), click)

    def picked(self, view: str, default: dict[str, Any]) -> dict[str, Any]:
        """The last click in a view, if its topic is still there."""
        click = state.get(self.current.key(f"picked:{view}"), default)
        return click if click["topic"] in self.findings.names else default

    def index(self, click: dict[str, Any]) -> int:
        return self.findings.names.index(click["topic"])

    def show(self, node: markup.Node, view: str, key: str | None = None) -> None:
        markup.show(node, key=key or view, on_click=lambda click: self.pick(view, click))

    def _panel(self, k: int, detail: str) -> Any:
        st.markdown(
            f"**{named(self.findings.names[k])}**" + (f" · {as_text(detail)}" if detail else "")
        )
        return st.container(height=QUOTES_HEIGHT, border=False, gap="xsmall", key="quotes_panel")

    def quotes(self, k: int, detail: str, rows: Mask, *, lowest: bool | None = None) -> None:
        with self._panel(k, detail):
            quotes.of_topic(self.current, self.findings, k, rows, lowest=lowest)

    def word_quotes(self, k: int, word: str, kind: str, rows: Mask) -> None:
        with self._panel(k, f"“{word}”"):
            quotes.of_word(self.current, self.findings, k, word, kind, rows)
