"""The wording of labels, and the instructions that sheets, tools and the Label page give."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text
from dmsc_core.results.style import rating_name
from dmsc_core.results.tables import NOT_MENTIONED, beside
from dmsc_core.results.verdicts import Labels
from dmsc_core.schema import SENTIMENT, Aspect, Reviews, Scale
from dmsc_core.text.masking import mask

RULE_COLUMN = "how_to_label"
SILENCE = (
    f"If the review says nothing of an aspect, it is '{NOT_MENTIONED}': do not guess a rating."
)
_PERSONAL_WORDS = names.PERSON | names.ID | names.CONTACT | {"customer", "guest"}


def answer(rating: float | None, scale: Scale, margin: float = 0) -> str:
    """Return a label or a suggestion in words. With a margin, it names only a side."""
    if rating is None or rating != rating:
        return NOT_MENTIONED
    if margin:
        return rating_name(float(scale.side(np.array(rating))), SENTIMENT)
    return rating_name(rating, scale)


def choices(scale: Scale) -> str:
    if scale == SENTIMENT:
        return "negative, neutral, mixed or positive"
    return f"a whole number from {scale.low} (worst) to {scale.high} (best)"


def rule(aspects: Sequence[Aspect]) -> str:
    """Return the instructions for labelling these aspects.

    >>> rule([Aspect("room")]).split(". ")[0]
    'Write a whole number from 1 (worst) to 5 (best)'
    """
    if len({aspect.scale for aspect in aspects}) == 1:
        return f"Write {choices(aspects[0].scale)}. {SILENCE}"
    each = "; ".join(f"{choices(aspect.scale)} for {aspect.name}" for aspect in aspects)
    return f"Write {each}. {SILENCE}"


def states_another_scale(stated: str, aspect: Aspect) -> bool:
    """Return whether a sheet's `rule` was written when this aspect had another scale."""
    wanted = choices(aspect.scale)
    agrees = f"Write {wanted}." in stated or f"{wanted} for {aspect.name}" in stated
    return stated.endswith(SILENCE) and not agrees


def shared_id(review_id: str) -> str:
    """Return the id that labellers see, which is a hash where the id is an e-mail address."""
    if "@" not in review_id:
        return review_id
    return "r" + hashlib.sha256(review_id.encode(errors="replace")).hexdigest()[:12]


def context_columns(reviews: Reviews) -> list[str]:
    """Return the date, rating and segment columns, except segments that may identify a person."""

    def may_identify(column: str) -> bool:
        words = names.words(column)
        is_personal = words & _PERSONAL_WORDS or (words & names.NAME and not words & names.PRODUCT)
        cells = as_text(reviews.table[column]).unique()
        return bool(is_personal) or any(mask(cell) != cell for cell in cells)

    roles = reviews.columns
    segments = [column for column in roles.segments if not may_identify(column)]
    return list(filter(None, (roles.date, roles.overall, *roles.aspects, *segments)))


def for_labellers(reviews: Reviews, also: Collection[str] = ()) -> Reviews:
    """Return the reviews with only their text, masked, and the columns `also`.

    The mask keeps a review recognisable: `matching` masks the dataset's text in the same way.
    """
    text = reviews.columns.text
    ids = list(map(shared_id, reviews.ids))
    has_own_ids = reviews.columns.id == "review_id" and ids == reviews.ids
    kept = {*text, *also, *["review_id"] * has_own_ids}
    table = reviews.table[[name for name in reviews.table if name in kept]]
    masked = {name: as_text(table[name]).map(mask) for name in text}
    columns = reviews.columns if has_own_ids else replace(reviews.columns, id=None)
    return replace(reviews, table=table.assign(**masked), ids=ids, columns=columns)


def saved_labels(
    reviews: Reviews, aspects: Sequence[Aspect], labels: Labels, *, all_columns: bool = False
) -> pd.DataFrame:
    """Return the labelled reviews as a filled-in queue, which can be imported again."""
    rows, columns = np.flatnonzero(labels.done), {}
    for k, aspect in enumerate(aspects):
        cells = (
            answer(labels.rating[row, k], aspect.scale, labels.margin[row, k])
            if labels.given[row, k]
            else ""
            for row in rows
        )
        columns[f"label_{aspect.name}"] = pd.array(list(cells), dtype="str")
    labelled = reviews.take(rows)
    shared = labelled if all_columns else for_labellers(labelled)
    return beside(shared, columns | {RULE_COLUMN: rule(aspects)})
