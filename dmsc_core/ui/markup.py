"""Clickable rich text, built as a tree and never as HTML, so users' text can only be text."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

Node = dict[str, Any]
Child = Node | str | None
_USERS_TEXT = {"text", "quote", "clip", "one-line", "two-lines"}  # which may run right to left


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def el(tag: str, *children: Child, click: Any = None, **attributes: Any) -> Node:
    """Return an element. `tag` may end in classes (`span.quiet`), and a click sends `click`."""
    name, *classes = tag.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    if _USERS_TEXT.intersection(classes):
        attributes["dir"] = "auto"
    kept = [child for child in children if child is not None]
    return {"tag": name, "children": kept, "attributes": attributes, "click": click}


def _mount(name: str, data: Any, key: str, on_click: Callable[[Any], None] | None) -> None:
    def clicked() -> None:
        value = st.session_state[key].get("click")
        if on_click and value is not None:
            on_click(value)

    component = st.components.v2.component(
        name, js=_source(f"{name}.js"), css=_source("markup.css")
    )
    component(key=key, data=data, on_click_change=clicked)


def show(node: Node, *, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """Draw a tree. A drag over a `selectable` node sends `{"span": [start, end]}`.

    A `button.save` downloads the cloud before it as a PNG file of the button's `name`.
    If it has a tree as JSON in `data-picture`, the file shows that tree's text instead.
    """
    _mount("markup", node, key, on_click)


def rating_form(form: dict[str, Any], on_action: Callable[[Any], None]) -> None:
    """Draw buttons and keys for one review's labels. They send `action`, `row` and `answers`."""
    _mount("rating_form", form, "rating form", on_action)


def yes_no(form: dict[str, Any], on_action: Callable[[Any], None]) -> None:
    """Draw a sentence in its context, with buttons and keys that send `action` and `turn`."""
    _mount("yes_no", form, "yes or no", on_action)
