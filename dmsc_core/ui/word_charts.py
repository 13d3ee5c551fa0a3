"""Charts with a word at each step. Users' text is escaped, since Plotly reads tags."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dmsc_core.results import style
from dmsc_core.schema import Array

WIDE, NARROW = 30, 12
"""How many words can be told apart in a chart beside the list, and in half of that."""


def window(words: int, at: int, most: int, *, key: str) -> slice:
    """Return the `most` words to show: first those around word `at`, then as a slider says."""
    if words <= most:
        return slice(0, words)
    first = int(np.clip(at - most // 2, 0, words - most)) + 1
    first = st.slider("From word", 1, words - most + 1, first, key=f"window:{key}:{at}:{most}")
    return slice(first - 1, first - 1 + most)


def _plot(figure: go.Figure, height: int, key: str) -> None:
    figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 8, "b": 0}, dragmode=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def _word_axis(words: Sequence[str]) -> dict[str, Any]:
    ticks = [html.escape(word[:16], quote=False) for word in words]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(words))),
        "ticktext": ticks,
        "tickangle": -60,
        "automargin": True,
    }


def heatmap(
    weights: Array, rows: Sequence[str], words: Sequence[str], *, key: str, top: float
) -> None:
    """Draw a heatmap of (rows, words) attention weights."""
    axis, names = _word_axis(words), [html.escape(name, quote=False) for name in rows]
    figure = go.Figure(
        go.Heatmap(
            z=weights,
            y=names,
            customdata=[axis["ticktext"]] * len(rows),
            colorscale=[
                [0, "rgba(47,127,209,0.05)"],
                [0.3, "rgba(47,127,209,0.55)"],
                [1, "rgb(47,127,209)"],
            ],
            zmin=0,
            zmax=top,
            xgap=2,
            ygap=2,
            showscale=False,
            hovertemplate="%{customdata}<br>%{y}: %{z:.1%}<extra></extra>",
        )
    )
    figure.update_layout(
        xaxis=axis,
        yaxis={"autorange": "reversed", "showgrid": False, "type": "category", "dtick": 1},
    )
    _plot(figure, 26 * len(rows) + 105, key)


def position_curve(
    words: Sequence[str], position: Array, is_target: Array, colour: str, *, key: str
) -> None:
    axis = _word_axis(words)
    line = go.Scatter(
        y=position,
        mode="lines+markers",
        line={"color": colour},
        marker={"size": np.where(is_target, 13, 6)},
        customdata=axis["ticktext"],
        hovertemplate="%{customdata}: %{y:.3f}<extra></extra>",
    )
    layout = {"xaxis": axis, "yaxis": {"range": [0.45, 1.06], "dtick": 0.25}}
    _plot(go.Figure(line, layout), 210, key)


def paired_bars(words: Sequence[str], pair: Mapping[str, Array], colour: str, *, key: str) -> None:
    """Draw two named shares for each word: the first in `colour`, and the second in grey."""
    bars = [
        go.Bar(y=shares, name=name, marker=look, hovertemplate="%{y:.1%}")
        for (name, shares), look in zip(
            pair.items(), ({"color": colour}, {"color": style.NEUTRAL, "opacity": 0.5}), strict=True
        )
    ]
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
    layout = {"xaxis": _word_axis(words), "yaxis": {"tickformat": ".0%"}, "legend": legend}
    _plot(go.Figure(bars, layout), 230, key)
