"""Exports the queue for labelling elsewhere, and imports the labels that come back."""

from dataclasses import asdict
from functools import partial

import pandas as pd
import streamlit as st

from dmsc_core.labelling import queue, sheets
from dmsc_core.labelling.label_export import ARGILLA, LABEL_STUDIO, LabellingQueue
from dmsc_core.labelling.label_import import Problem, plan_import
from dmsc_core.results.analysis import Analysis
from dmsc_core.schema import Aspect, Mask, Rows
from dmsc_core.ui import state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.workspace import audits, labels

_FORMATS = {
    "CSV": ("csv", "queue.csv"),
    "Excel": ("xlsx", "queue.xlsx"),
    "Label Studio": (LABEL_STUDIO, "queue-label-studio.zip"),
    "Argilla": (ARGILLA, "queue-argilla.zip"),
}
_ALL_COLUMNS = "export all columns"


def wants_all_columns() -> bool:
    """Return whether exports should be whole. It is asked each time, and never remembered."""
    return bool(st.session_state.get(_ALL_COLUMNS))


def export(
    current: Current,
    rows: Rows,
    aspects: tuple[Aspect, ...],
    analysis: Analysis | None,
    done: Mask,
) -> None:
    """Draw the queue's downloads. `done` marks the reviews that are labelled already."""
    with st.popover(
        "Export for labelling", icon=":material/download:", type="primary", disabled=not len(rows)
    ):
        picked, audit = rows.tolist(), list[int]()
        if st.checkbox(
            "Mix in a random audit sample",
            help="One review in five, never trained on. It shows whether retraining helped.",
            **state.kept("queue:audit", True),
        ):
            picked, audit = queue.for_export(rows, current.audit.pool, done)
        whole = st.checkbox(
            "Keep all columns and personal details",
            help="Otherwise labellers get only each review's id and text, with e-mail addresses, "
            "phone numbers and the like masked.",
            key=_ALL_COLUMNS,
        )
        found = LabellingQueue(
            current.reviews, picked, aspects, analysis, frozenset(audit), (), all_columns=whole
        )
        blank = f"{widgets.count(len(picked), 'review')}, with a blank label for each aspect."
        st.caption(widgets.as_text(f"{blank} {sheets.rule(aspects)}"), width=380)
        for name, (form, file_name) in _FORMATS.items():
            if form != "xlsx" or widgets.fits_excel([current.reviews.texts[row] for row in picked]):
                widgets.download(name, partial(found.download, form), file_name, width="stretch")


def _problems(problems: list[Problem]) -> None:
    table = pd.DataFrame(map(asdict, problems)).set_axis(["Where", "Review id", "Problem"], axis=1)
    st.dataframe(table, hide_index=True, height=min(35 * len(table) + 38, 250))


def past_imports(current: Current) -> None:
    """Draw the latest imports, which can be undone."""
    for save, name, count in labels.imports(current.workspace, current.dataset.id)[:5]:
        with st.container(horizontal=True, vertical_alignment="center"):
            imported = f"{widgets.count(count, 'label')} imported from {name}"
            st.caption(widgets.as_text(imported), width="content")
            widgets.action(
                "Undo this import",
                labels.undo,
                current.workspace,
                save,
                key=f"undo import:{save}",
                type="tertiary",
                icon=":material/undo:",
            )


def import_labels(current: Current, aspects: tuple[Aspect, ...]) -> None:
    """Draw the upload box, with what its file would change."""
    file = st.file_uploader("A filled-in spreadsheet, or an export from Label Studio or Argilla")
    if file is None:
        return
    plan = latest(
        "import",
        (file.file_id, current.revision, aspects),
        lambda: plan_import(
            file.getvalue(), file.name, current.reviews, aspects, current.labels(aspects)
        ),
    )
    counts = {"New labels": len(plan.new), "Already saved": plan.unchanged}
    counts |= {"Conflicts": len(plan.conflicts), "Not usable": len(plan.rejected)}
    for column, (name, number) in zip(st.columns(4), counts.items(), strict=True):
        column.metric(name, f"{number:,}", border=True)
    chosen = plan.new
    if plan.conflicts:
        _problems(plan.conflicts)
        if st.checkbox("Replace the saved labels with the file's"):
            chosen = chosen + plan.replacements
    if plan.rejected:
        st.warning("These will be left out. You can fix them and import the same file again.")
        _problems(plan.rejected)
    if chosen:
        # Saved in this run: a callback would have the rows of an earlier one.
        if st.button(f"Import {widgets.count(len(chosen), 'label')}", type="primary"):
            audits.import_labels(
                current.workspace, current.dataset, current.audit, chosen, file.name
            )
            st.rerun()
    elif plan.unchanged:
        st.success(f"{widgets.count(plan.unchanged, 'label')} from this file saved.")
