"""The Uncertainty page, which ranks the least certain reviews and shows what is in doubt."""

import numpy as np
import streamlit as st

from dmsc_core.labelling import queue
from dmsc_core.results import ranking, style
from dmsc_core.results.analysis import AUDIENCES, Analysis
from dmsc_core.results.tables import NOT_MENTIONED
from dmsc_core.results.verdicts import decide, true_ratings
from dmsc_core.runtime.scores import too_few
from dmsc_core.schema import Array, Mask, Rows
from dmsc_core.ui import charts, components, markup, progress, quotes, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.filters import Selection
from dmsc_core.ui.label import exchange
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.picker import pick_review
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import training_data

SHARES = [0.02, *np.arange(1, 21) / 20]


def _selected(ranked: Rows, uncertainty: Array) -> Rows:
    by = widgets.choose(
        "Select by", ["Percent", "Count", "Threshold"], "queue:by", hide_label=False
    )
    if by == "Percent":
        percent = st.number_input(
            "Least certain %", 1, 100, width=150, **state.kept("queue:percent", 10)
        )
        return ranked[: queue.how_many(f"{percent}%", len(ranked))]
    if by == "Count":
        return ranked[
            : st.number_input("Reviews", 1, step=10, width=150, **state.kept("queue:count", 50))
        ]
    start = round(float(np.nanquantile(uncertainty, 0.9)), 1)
    kept = state.kept(f"queue:threshold:{start}", start)
    return ranked[
        uncertainty[ranked] >= st.number_input("LEAD score from", step=1.0, width=150, **kept)
    ]


def _card(analysis: Analysis, row: int, mentioned: Mask, k: int, colour: str) -> Node:
    aspect, doubt = analysis.aspects[k], analysis.doubt[row]
    scale, chances = aspect.scale, analysis.probabilities[row, k]
    votes, best = analysis.votes[row, k, : scale.size], int(chances.argmax())
    says = f"{style.rating_name(scale.low + best, scale)}, {chances[best]:.0%} sure"
    silent = AUDIENCES - int(votes.sum())
    agree = f"{votes[best]} of {AUDIENCES} agree" + f", {silent} see no mention" * bool(silent)
    if not mentioned[k]:
        says = NOT_MENTIONED
        agree = f"{silent} of {AUDIENCES} agree" if silent else "Votes, had it been mentioned"
    return el(
        "div.card",
        components.label(aspect.name, colour),
        el("div", f"{doubt[k] / max(doubt.sum(), 1e-9):.0%}", el("span.quiet", " of the doubt")),
        el("div.quiet", f"Says {says}"),
        el("div.quiet", f"{analysis.mentioned[row, k]:.0%} chance of a mention"),
        components.columns(votes, scale, colour, tip="{:g} audiences", tallest=AUDIENCES),
        el("div.quiet", agree),
    )


def _why(current: Current, analysis: Analysis, row: int) -> None:
    doubt = analysis.doubt[row]
    order, below = np.argsort(-doubt).tolist(), ranking.share_surer(analysis.uncertainty, row)
    st.caption(
        f"{as_text(quotes.about(current.reviews, row))} · LEAD score "
        f"{analysis.uncertainty[row]:.1f}, "
        f"less certain than {int(below * 1000) / 10:g}% of reviews"
    )
    name, sentence = ranking.reason(analysis, row)
    st.markdown(f"**{name}.** {as_text(sentence)}")
    mentioned, colours = decide(analysis).mentioned[row], style.colours(order[: style.FEW])
    with st.container(border=True):
        lit = {k: colour for k, colour in colours.items() if mentioned[k]}
        text = components.highlight_row(current.reviews.texts[row], analysis, row, lit)
        markup.show(text, key="text")
    cards = (_card(analysis, row, mentioned, k, colour) for k, colour in colours.items())
    markup.show(el("div.cards", *cards), key="doubts")
    st.caption(
        "The columns show how the audiences voted: slightly altered copies of the model. They may "
        "all agree and each be unsure. The mentioned aspects are highlighted."
    )


def _ranking(current: Current, analysis: Analysis, rows: Mask) -> None:
    done = current.labels(analysis.aspects).done
    ranked = queue.by_doubt(current.reviews, analysis, rows & ~done)
    if not len(ranked):
        st.info("No unlabelled review passes the filters.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selected = _selected(ranked, analysis.uncertainty)
        exchange.export(current, selected, analysis.aspects, analysis, done)
        if st.button("Label here", icon=":material/rate_review:"):
            st.switch_page("pages/label.py")
    st.caption(
        f"{len(selected):,} of {len(ranked):,} selected. Duplicates and "
        "labelled reviews are left out. This queue is for finding errors: labelling it trains a "
        "model no faster than labelling random reviews."
    )
    if not len(selected):
        return

    def note(row: int) -> str:
        return f"{analysis.uncertainty[row]:.1f} · {ranking.reason(analysis, row)[0]}"

    left, right = st.columns([2, 5], gap="medium")
    with left:
        row = pick_review(current, selected, key="uncertain row", note=note)
    with right:
        _why(current, analysis, int(row or 0))


def _seen(current: Current) -> Mask:
    """Return the reviews that the model in use was trained on."""
    reviews, model = current.reviews, current.model

    def find() -> Mask:
        seen = training_data.seen_by(current.workspace, current.dataset, reviews, model)
        return seen.holds(reviews.texts)

    return latest("seen", (current.reading, model.folder, model.version), find)


def _errors(current: Current, analysis: Analysis, selection: Selection) -> None:
    # The file's ratings only: labels were mostly given to doubtful reviews, and would flatter LEAD.
    truth = true_ratings(current.reviews, analysis.aspects)
    truth = np.where(selection.rows[:, None], truth, np.nan)
    rated = ~np.isnan(truth).all(1) & analysis.read
    if not rated.any():
        st.info("This needs true ratings: a file with columns named after the aspects.")
        return
    seen = _seen(current)
    truth[seen], count = np.nan, int((rated & ~seen).sum())
    if trained := int((rated & seen).sum()):
        st.caption(
            f"On {widgets.count(count, 'rated review')}. Left out: {trained:,} that the model was "
            "trained on."
        )
    if doubt := too_few(count, "rated reviews"):
        st.info(doubt)
        return
    curves = latest(
        "curves",
        (current.revision, selection.filter),
        lambda: ranking.error_curves(analysis.scores, analysis.ratings, truth, SHARES),
    )
    error = curves[curves.method == "LEAD"].set_index("share").error
    st.markdown(
        f"In the least certain tenth, **{error[0.1]:.0%}** of ratings are wrong, against "
        f"**{error[1.0]:.0%}** in all."
    )
    charts.error_curves(curves)
    st.caption(
        "Higher on the left is better: the method finds errors sooner. Max-Margin is the "
        "model's own least confidence."
    )


def draw() -> None:
    actions = widgets.heading(
        "Least certain reviews",
        "Where the model doubts itself most, and is most often wrong (LEAD).",
    )
    current, selection, analysis = progress.need_ratings()
    with actions:
        view = widgets.choose("View", ["Ranking", "Does it find errors?"], "uncertainty:view")
    if view == "Ranking":
        _ranking(current, analysis, selection.rows)
    else:
        _errors(current, analysis, selection)
