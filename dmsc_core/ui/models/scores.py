"""One model's held-out scores, and whether it beat the model before it."""

from collections.abc import Callable

import streamlit as st

from dmsc_core.insights import trust
from dmsc_core.results import style
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.scores import (
    AspectResult,
    Comparison,
    Evaluation,
    Score,
    TermEvaluation,
    too_few,
)
from dmsc_core.ui import charts, components, markup, widgets
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.widgets import as_text

BASELINES = {
    "majority": "Commonest rating",
    "tfidf": "TF-IDF",
    "copy_overall": "Copying the overall",
}


def _audit(old: str, found: Comparison | None) -> None:
    if found is None:
        st.caption(f"Not compared with {old}: they share no aspect with a held-out rating.")
        return
    if doubt := too_few(found.reviews, "held-out reviews with a rating"):
        more = "Every fifth review that you label adds one."
        st.info(f"**Did it help?** {doubt} {more}")
        return
    low, high = (100 * end for end in found.interval)
    figures = [
        (old, f"{found.old.accuracy:.1%}", f"MSE {found.old.mse:.2f}"),
        ("This model", f"{found.new.accuracy:.1%}", f"MSE {found.new.mse:.2f}"),
        ("Gain, in points", f"{100 * found.gain:+.1f}", f"95%: {low:+.1f} to {high:+.1f}"),
    ]
    with st.container(border=True):
        st.markdown(
            f"**Did it help?** Both models on {widgets.count(found.reviews, 'held-out review')}"
            " with a rating, which neither was trained on."
        )
        for column, figure in zip(st.columns(3), figures, strict=True):
            column.metric(*figure, "off", delta_arrow="off")
        if found.winner is None:
            st.info("Too close to call. More audit labels would narrow the interval.")
        elif found.winner is found.new:
            st.success("This model is better.")
        else:
            st.warning("This model is worse.")


def _of_ratings(model: Manifest, result: Evaluation) -> None:
    measures: dict[str, Callable[[Score], str]] = {
        "Accuracy": lambda score: f"{score.accuracy:.1%}",
        "MSE": lambda score: f"{score.mse:.3f}",
        "Macro-F1": lambda score: f"{score.macro_f1:.1%}",
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        low, high = result.accuracy_interval
        accuracy = too_few(result.reviews) or f"accuracy {low:.1%} to {high:.1%}"
        st.markdown(
            f"**On {widgets.count(result.reviews, 'held-out review')}** &nbsp; :gray[{accuracy}]",
            width="stretch",
        )
        figure = measures[widgets.choose("Measure", list(measures), "models:measure")]

    def line(name: Node, rated: int, own: Evaluation | AspectResult) -> Node:
        simple = (el("span", figure(score)) for score in own.baselines.values())
        count = el("span.quiet", f"{rated:,}")
        return el("div.row", name, count, el("span.name", figure(own)), *simple)

    lines = [line(el("span.name", "All aspects"), sum(a.rated for a in result.aspects), result)]
    lines += [line(el("span", style.title(a.aspect)), a.rated, a) for a in result.aspects]
    header = ["", "Ratings", "This model", *(BASELINES[name] for name in result.baselines)]
    markup.show(
        components.table(f"1.6fr repeat({len(header) - 1}, 1fr)", header, lines), key="scores"
    )
    with st.expander("Confusion: true rating against predicted"):
        counts = {found.aspect: found.confusion for found in result.aspects}
        name = st.selectbox("Aspect", counts, format_func=style.title, label_visibility="collapsed")
        charts.confusion(counts[name], next(a.scale for a in model.aspects if a.name == name))


def _of_terms(tests: dict[str, TermEvaluation]) -> None:
    lines = []
    for name, found in tests.items():
        shares = (found.accuracy, found.majority, found.macro_f1, found.extraction_f1)
        cells = el("span.name", style.title(name)), el("span.quiet", f"{found.terms:,}")
        lines.append(components.row(*cells, *(el("span", f"{share:.1%}") for share in shares)))
    header = ["Test", "Terms", "Accuracy", "Commonest polarity", "Macro-F1", "Extraction F1"]
    markup.show(components.table("1.3fr repeat(5, 1fr)", header, lines), key="scores")


def draw(name: str, model: Manifest) -> None:
    origin, result = model.metrics.origin, model.metrics.held_out
    if origin and origin.compared_with:
        _audit(as_text(origin.compared_with), origin.audit)
    beside_table = isinstance(result, Evaluation) and too_few(result.reviews)
    for warning in model.metrics.warnings:
        if warning != beside_table:
            st.warning(as_text(warning))
    if isinstance(result, Evaluation):
        _of_ratings(model, result)
    elif result:
        _of_terms(model.metrics.tests or {"held out": result})
    else:
        st.markdown(as_text(" ".join(trust.about_model(name, model))))
