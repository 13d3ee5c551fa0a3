"""One model's held-out scores, and whether it beat the model before it."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dmsc_core.results import style
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.ui import charts, markup, pieces, widgets
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text

BASELINES = {
    "majority": "Commonest rating",
    "tfidf": "TF-IDF",
    "copy_overall": "Copying the overall",
}


def audit(origin: dict[str, Any]) -> None:
    old, found = as_text(origin.get("compared_with", "")), origin.get("audit")
    if not found:
        if old:
            st.caption(f"Not compared with {old}: they share no aspect that has audit labels.")
        return
    low, high = (100 * end for end in found["interval"])
    gain = 100 * (found["new"]["accuracy"] - found["old"]["accuracy"])
    with st.container(border=True):
        st.markdown(
            "**Did it help?** Both models on "
            f"{widgets.count(found['reviews'], 'random audit review')}, which "
            "neither was trained on here."
        )
        before, after, change = st.columns(3)
        before.metric(
            old,
            f"{found['old']['accuracy']:.1%}",
            f"MSE {found['old']['mse']:.2f}",
            "off",
            delta_arrow="off",
        )
        after.metric(
            "This model",
            f"{found['new']['accuracy']:.1%}",
            f"MSE {found['new']['mse']:.2f}",
            "off",
            delta_arrow="off",
        )
        change.metric(
            "Gain, in points",
            f"{gain:+.1f}",
            f"95%: {low:+.1f} to {high:+.1f}",
            "off",
            delta_arrow="off",
        )
        if low > 0:
            st.success("This model is better.")
        elif high < 0:
            st.warning("This model is worse.")
        else:
            st.info("Too close to call. More audit labels would narrow the interval.")


def of_ratings(model: Manifest, result: dict[str, Any]) -> None:
    rows: list[dict[str, Any]] = [
        result | {"aspect": "All aspects", "rated": sum(a["rated"] for a in result["aspects"])},
        *result["aspects"],
    ]
    measures = {
        "Accuracy": ("accuracy", "{:.1%}"),
        "MSE": ("mse", "{:.3f}"),
        "Macro-F1": ("macro_f1", "{:.1%}"),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        low, high = result["accuracy_interval"]
        st.markdown(
            f"**On {widgets.count(result['reviews'], 'held-out review')}** &nbsp; "
            f":gray[accuracy {low:.1%} to {high:.1%}]",
            width="stretch",
        )
        name, form = measures[widgets.choose("Measure", list(measures), "models:measure")]
    lines = [
        el(
            "div.row",
            el("span.name" if row is rows[0] else "span", style.title(row["aspect"])),
            el("span.quiet", f"{row['rated']:,}"),
            el("span.name", form.format(row[name])),
            *(el("span", form.format(score[name])) for score in row["baselines"].values()),
        )
        for row in rows
    ]
    header = [
        "",
        "Ratings",
        "This model",
        *(BASELINES[baseline] for baseline in result["baselines"]),
    ]
    markup.show(pieces.table(f"1.6fr repeat({len(header) - 1}, 1fr)", header, lines), key="scores")
    with st.expander("Confusion: true rating against predicted"):
        by_aspect = {found["aspect"]: found for found in result["aspects"]}
        aspect = st.selectbox(
            "Aspect", by_aspect, format_func=style.title, label_visibility="collapsed"
        )
        charts.confusion(
            by_aspect[aspect]["confusion"],
            next(a.scale.low for a in model.aspects if a.name == aspect),
        )


def of_terms(metrics: dict[str, Any]) -> None:
    tests = metrics.get("tests") or {"held out": metrics["held_out"]}
    columns = {
        "accuracy": "Accuracy",
        "majority": "Commonest polarity",
        "macro_f1": "Macro-F1",
        "extraction_f1": "Extraction F1",
    }
    lines = [
        el(
            "div.row",
            el("span.name", style.title(name)),
            el("span.quiet", f"{r['terms']:,}"),
            *(el("span", f"{r[c]:.1%}") for c in columns),
        )
        for name, r in tests.items()
    ]
    markup.show(
        pieces.table("1.3fr repeat(5, 1fr)", ["Test", "Terms", *columns.values()], lines),
        key="scores",
    )
