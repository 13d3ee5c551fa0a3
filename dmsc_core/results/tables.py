"""Results beside the user's own rows and columns."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import Labels, decide
from dmsc_core.schema import LANGUAGE, Array, Reviews
from dmsc_core.text.masking import mask

NOT_MENTIONED = "not mentioned"
SILENT = {NOT_MENTIONED, "not_mentioned", "nm", "n/a", "na", "none", "-"}
SENTIMENTS = {"negative": -1, "neutral or mixed": 0, "neutral": 0, "mixed": 0, "positive": 1}
"""What a label's cell may hold, besides a number."""
SUFFIX = "_dmsc"
"""Added to one of our column names when the input already has a column of that name."""


def our_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += SUFFIX
    return name


def beside(reviews: Reviews, ours: dict[str, Any]) -> pd.DataFrame:
    """Return the input's columns, then `review_id` and our own, renamed where they clash."""
    table = reviews.table
    if (
        reviews.columns.id != "review_id"
        or table["review_id"].astype("str").tolist() != reviews.ids
    ):
        ours = {"review_id": pd.array(reviews.ids, dtype="str")} | ours
    taken = {*table.columns, *ours}
    added = pd.DataFrame({our_name(n, taken) if n in table else n: c for n, c in ours.items()})
    return pd.concat([table, added], axis=1)


def rounded(values: Array) -> Array:
    return values.astype(float).round(5)


def _whole(values: Array) -> Any:
    return pd.array(values, dtype="Int64")


def _evidence(analysis: Analysis, row: int) -> dict[str, list[dict[str, float]]]:
    """Return each aspect's attention on each word of one review, in the text's order."""
    words, own = analysis.words, analysis.words.of(row)
    spans = list(zip(words.start[own].tolist(), words.end[own].tolist(), strict=True))
    return {
        aspect.name: [
            {"start": start, "end": end, "weight": weight}
            for (start, end), weight in zip(spans, weights, strict=True)
        ]
        for aspect, weights in zip(
            analysis.aspects, rounded(words.attention[own].T).tolist(), strict=True
        )
    }


def with_evidence(table: pd.DataFrame, analysis: Analysis, rows: Array) -> pd.DataFrame:
    """Return some rows of a `results_table`, with their `evidence`."""
    name = our_name("evidence", table.columns)
    return table.iloc[rows].assign(**{name: [_evidence(analysis, row) for row in rows]})


def results_table(
    reviews: Reviews, analysis: Analysis, labels: Labels | None = None
) -> pd.DataFrame:
    """Return a row for each input row. A label replaces the prediction, and is marked as one."""
    said = decide(analysis, labels)
    figures = {
        "mean": said.mean,
        "conf": said.confidence,
        "mentioned": said.chance,
        "complaint": said.complaint,
        "praise": said.praise,
    }
    ours: dict[str, Any] = {
        "status": pd.array(reviews.status, dtype="str"),
        LANGUAGE: pd.array(reviews.language, dtype="str"),
        "uncertainty": rounded(analysis.uncertainty),
    }
    for k, aspect in enumerate(analysis.aspects):
        ours[f"pred_{aspect.name}"] = _whole(said.rating[:, k])
        ours |= {f"{name}_{aspect.name}": rounded(cells[:, k]) for name, cells in figures.items()}
        if said.labelled.any():
            ours[f"labelled_{aspect.name}"] = said.labelled[:, k]
    return beside(reviews, ours)


def terms_table(reviews: Reviews, terms: pd.DataFrame) -> pd.DataFrame:
    ordered = terms.sort_values(["row", "start"])
    ids = [reviews.ids[row] for row in ordered.row]
    return ordered.assign(confidence=ordered.confidence.round(5), review_id=ids)


def terms_to_label(reviews: Reviews, terms: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return the least certain terms to label, with `polarity` blank and the text masked."""
    terms = terms[~reviews.duplicate[terms.row]].nsmallest(count, "confidence")
    texts = [reviews.texts[row] for row in terms.row]
    starts, ends = (
        [len(mask(text, 0, at)) for text, at in zip(texts, terms[edge], strict=True)]
        for edge in ("start", "end")
    )
    masked = list(map(mask, texts))
    table = terms.assign(
        text=masked,
        start=starts,
        end=ends,
        term=[text[start:end] for text, start, end in zip(masked, starts, ends, strict=True)],
        review_id=[reviews.ids[row] for row in terms.row],
        predicted=terms.polarity,
        confidence=terms.confidence.round(5),
        polarity="",
    )
    return table[
        ["review_id", "text", "start", "end", "term", "predicted", "confidence", "polarity"]
    ]
