"""Charts. Users' text goes in as data: Vega draws it as text."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dmsc_core.results import style
from dmsc_core.schema import Scale
from dmsc_core.workspace.jobs import Curve


def show(chart: Any) -> None:
    st.altair_chart(chart, width="stretch")


def pick(chart: Any, key: str, on_pick: Callable[[int], None]) -> None:
    """Draw a chart that holds `picker()`. A click sends the `index` of the datum."""

    def picked() -> None:
        if points := st.session_state[key]["selection"].get("pick"):
            on_pick(int(points[0]["index"]))

    st.altair_chart(chart, width="stretch", key=key, on_select=picked)


def picker() -> Any:
    return alt.selection_point("pick", fields=["index"], toggle=False)


def coloured(field: str, names: Sequence[str], colours: Sequence[str]) -> Any:
    key = alt.Legend(orient="top", title=None, labelLimit=200, columns=4, symbolOpacity=1)
    scale = alt.Scale(domain=list(names), range=list(colours))
    return alt.Color(f"{field}:N", scale=scale, legend=key)


def error_curves(curves: pd.DataFrame) -> None:
    methods = list(dict.fromkeys(curves.method))
    colours = [
        style.NEUTRAL if name == "Random" else style.colour(k) for k, name in enumerate(methods)
    ]
    percent = alt.Axis(format="%")
    lines = alt.Chart(curves, height=340).mark_line(point=alt.OverlayMarkDef(size=25))
    x = alt.X("share:Q", title="Share reviewed, least certain first", axis=percent)
    y = alt.Y("error:Q", title="Wrong ratings among them", axis=percent).scale(zero=False)
    tip = ["method", alt.Tooltip("share", format=".0%"), alt.Tooltip("error", format=".1%")]
    show(lines.encode(x, y, coloured("method", methods, colours), tooltip=tip))


def confusion(counts: Sequence[Sequence[int]], scale: Scale) -> None:
    names = [style.rating_name(rating, scale) for rating in scale.values]
    cells = pd.DataFrame(
        [
            (names[true], names[said], count, count / max(sum(row), 1))
            for true, row in enumerate(counts)
            for said, count in enumerate(row)
        ],
        columns=["True", "Predicted", "Reviews", "share"],
    )
    base = alt.Chart(cells, height=min(34 * len(counts) + 70, 520)).encode(
        alt.X("Predicted:O", sort=names, axis=alt.Axis(labelAngle=0)),
        alt.Y("True:O", sort=names),
        tooltip=["True", "Predicted", "Reviews"],
    )
    shade = alt.Opacity("share:Q", scale=alt.Scale(domain=[0, 1], range=[0.04, 0.85]), legend=None)
    show(
        base.mark_rect(color=style.POSITIVE).encode(shade)
        + base.mark_text(color=text_colour()).encode(text="Reviews:Q")
    )


def text_colour() -> str:
    return "#e6e9ef" if st.context.theme.type == "dark" else "#1c2330"


def training_curves(curve: Curve, steps: int) -> None:
    left, right = st.columns(2)
    losses = pd.DataFrame(list(curve.steps), columns=["Step", "Training loss"])
    checks = [(e.number, e.dev_accuracy) for e in curve.epochs if e.dev_accuracy is not None]
    with left:
        x, y = alt.X("Step:Q").scale(domain=[0, steps]), alt.Y("Training loss:Q").scale(zero=False)
        show(alt.Chart(losses, height=190).mark_line(color=style.colour(0)).encode(x, y))
    if checks:
        line = alt.Chart(pd.DataFrame(checks, columns=["Epoch", "Dev accuracy"]), height=190)
        line = line.mark_line(color=style.colour(2), point={"color": style.colour(2)})
        y = alt.Y("Dev accuracy:Q").scale(zero=False).axis(format=".1%")
        with right:
            show(line.encode(alt.X("Epoch:O").axis(labelAngle=0), y))
