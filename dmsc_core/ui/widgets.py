"""Small widgets that several pages use."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core.results import style
from dmsc_core.results.style import count as count
from dmsc_core.results.writers import EXCEL_CELL
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.ui import state

MOST_PILLS = 14
_JOINER = "\u2060"


def as_text(text: str) -> str:
    """Return the text escaped, so that it is shown as it is wherever Streamlit reads Markdown.

    Backslashes stop Markdown. Links, emoji codes and arrows are made after it, from the plain
    text, and an invisible joiner stops those.
    """
    broken = re.sub(
        r"(?<=www)(?=\.)|(?<=[:@])(?=\S)|(?<=[-<>~])(?=[-=>])", _JOINER, text, flags=re.I
    )
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(broken.split()))


def named(name: str) -> str:
    """Return an aspect's or column's name as a widget's label."""
    return as_text(style.title(name))


def what_it_reads(model: Manifest) -> str:
    aspects = ", ".join(style.title(aspect.name).lower() for aspect in model.aspects)
    return aspects or ("any aspects that you name" if model.takes_names else "terms of any kind")


def heading(title: str, subtitle: str) -> DeltaGenerator:
    """Draw the page's title, and return the place for its buttons on the right."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.title(title, anchor=False)
            st.caption(subtitle)
        return st.container(horizontal=True, vertical_alignment="center", width="content")


def empty(message: str, page: str, link: str) -> None:
    with st.container(border=True):
        st.markdown(message)
        if st.button(link, type="primary", key=f"go:{page}:{link}"):
            st.switch_page(f"pages/{page}.py")


def choose(
    label: str,
    options: Sequence[Any],
    key: str,
    *,
    show: Callable[[Any], str] = str,
    default: Any = None,
    hide_label: bool = True,
) -> Any:
    """Draw a remembered choice among a few options, and return the one chosen."""
    return st.segmented_control(
        label,
        options,
        required=True,
        format_func=show,
        label_visibility="collapsed" if hide_label else "visible",
        **state.kept(key, options[0] if default is None else default, options),
    )


def action(label: str, do: Callable[..., object], *args: Any, **options: Any) -> None:
    """Draw a button that calls `do(*args)` before the page is drawn again."""
    st.button(label, on_click=state.reported(do), args=args, **options)


def show_more(left: int, subject: str, do: Callable[..., object], *args: Any) -> None:
    """Draw the button under a list that has items `left` to show."""
    if left > 0:
        action(f"Show more ({left:,} left)", do, *args, key=f"more {subject}", type="tertiary")


def confirm(
    label: str, warning: str, yes: str, do: Callable[[], object], key: str, **options: Any
) -> None:
    """Draw a button that warns first. `key` names its subject, so a second click is harmless."""
    with st.popover(label, key=f"ask {key}", **options):
        st.markdown(warning)
        action(yes, do, key=key)


def select(label: str, options: Mapping[Any, str], key: str, default: Any, width: int) -> Any:
    """Draw a remembered choice from a list, with no label. `options` has the words for each."""
    return st.selectbox(
        label,
        options,
        format_func=options.__getitem__,
        label_visibility="collapsed",
        width=width,
        **state.kept(key, default, options),
    )


def pills(label: str, options: Sequence[str], key: str, default: str, blank: str = "") -> str:
    """Draw a remembered choice of an aspect, and return it. An empty name is shown as `blank`."""
    if len(options) > MOST_PILLS:
        return select(
            label, {name: style.title(name) or blank for name in options}, key, default, 340
        )
    return st.pills(
        label,
        options,
        required=True,
        wrap=True,
        format_func=lambda name: named(name) or blank,
        label_visibility="collapsed",
        **state.kept(key, default, options),
    )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds / 5) * 5, 5)} seconds"
    return f"{round(seconds / 60)} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def download(label: str, build: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """Draw a button that builds its file only when clicked."""
    safe_name = re.sub(r"[^\w.-]+", "_", file_name).lstrip("._")
    st.download_button(
        label, build, safe_name, on_click="ignore", icon=":material/download:", **options
    )


def fits_excel(texts: Sequence[str]) -> bool:
    """Return whether the texts fit Excel's cells, and say so if not: a download cannot."""
    if max(map(len, texts), default=0) <= EXCEL_CELL:
        return True
    st.caption(f"Not as Excel: a review is longer than the {EXCEL_CELL:,} characters of a cell.")
    return False
