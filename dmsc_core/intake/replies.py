"""Which reviews the file holds a reply to."""

import numpy as np

from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text, is_missing
from dmsc_core.intake.profile import Profile, profiles_of
from dmsc_core.intake.text_columns import holds_replies
from dmsc_core.schema import Mask, Reviews

_NAMED = names.folded_words(
    """reply replies replied responded answered respuesta réponse antwort risposta resposta antwoord
    odpowiedź odpověď ответ yanıt cevap"""
)
_FIRM = names.folded_words("owner developer management manager seller merchant company business")
_SAID = names.folded_words("response answer comment")
_NO = {"false", "no", "n", "0", "0.0", "[]", "{}"}


def _is_about_replies(profile: Profile) -> bool:
    """Return whether a column holds a reply, its date, or whether there is one.

    In a survey, "response" is the customer's own row, so that word needs the firm's beside it.
    """
    words = profile.words
    if profile.is_question or words & (names.ID | names.LINK):
        return False
    is_named = words & _NAMED or words == {"response"} or (words & _FIRM and words & _SAID)
    return bool(is_named) or holds_replies(profile)


def replied(reviews: Reviews) -> Mask | None:
    """Return the (N,) reviews that have a reply, or None if the file has no column for replies."""
    roles = reviews.columns
    spare = reviews.table.drop(columns=[*roles.text, *filter(None, [roles.date, roles.id])])
    columns = [as_text(own.column) for own in profiles_of(spare) if _is_about_replies(own)]
    filled = [
        [not is_missing(cell) and cell.strip().lower() not in _NO for cell in column]
        for column in columns
    ]
    return np.any(filled, axis=0) if filled else None
