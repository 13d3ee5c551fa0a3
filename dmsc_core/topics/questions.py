"""What a user asks about: the checks on the typed text, and the reviews that answer it."""

from collections.abc import Collection

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import read_reviews
from dmsc_core.intake.languages import UNIDENTIFIED, language_name
from dmsc_core.text.masking import mask

LONGEST_QUESTION = 300  # characters


def clean_question(typed: str, languages: Collection[str]) -> str:
    """Returns the text as it is judged and stored: on one line, without personal details."""
    text = " ".join(typed.split())
    if len(text) > LONGEST_QUESTION:
        raise InputError(
            f"That question has {len(text):,} characters. Ask one thing at a time, in at most "
            f"{LONGEST_QUESTION}."
        )
    if not any(map(str.isalpha, text)):
        raise InputError('The question has no words. Ask something, such as "I was charged twice".')
    language = read_reviews([text]).language[0]
    if language and language not in languages:
        name = (
            "a language" if language == UNIDENTIFIED else f"{language_name(language)}, a language"
        )
        raise InputError(
            f"The question seems to be in {name} that is not read. Ask in a whole sentence, in "
            f"one of these: {', '.join(sorted(map(language_name, languages)))}."
        )
    return mask(text)


def by_review(passages: pd.DataFrame) -> pd.DataFrame:
    """Returns each review's likeliest passage in what `ask` gave, the surest first."""
    surest = passages.sort_values(["chance", "row", "start"], ascending=[False, True, True])
    return surest.drop_duplicates("row", ignore_index=True)
