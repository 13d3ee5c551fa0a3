"""Teaching an aspect: which sentence to ask about, and learning from answers on whole texts."""

from collections.abc import Collection

import numpy as np

from dmsc_core.schema import Array
from dmsc_core.training.adapter import MOST_ANSWERS, LogisticAdapter, fit_adapter

SURE = 8.0  # the logit of a sentence that was itself answered


def fit_adapter_to_texts(
    embedding: Array, logits: Array, text: Array, mentioned: Array
) -> LogisticAdapter:
    """Return the adapter for answers on whole texts, each taken as one on its likeliest sentence.

    Args:
        embedding, logits, text: Each sentence's vector, its logit, and the number of its text.
        mentioned: For each text, 1 for yes, 0 for no, and NaN if it has no answer.
    """
    order = np.lexsort((-logits, text))
    likeliest = order[np.unique(text[order], return_index=True)[1]]
    answered = likeliest[~np.isnan(mentioned[text[likeliest]])]
    used = answered[np.argsort(np.abs(logits[answered]), kind="stable")[:MOST_ANSWERS]]
    return fit_adapter(embedding[used], logits[used], mentioned[text[used]] == 1)


def least_certain(chances: Array, sentences: list[str], asked: Collection[str]) -> int | None:
    """Return the sentence to ask about next: the nearest to an even chance that is not `asked`."""
    order = np.argsort(np.abs(chances - 0.5), kind="stable").tolist()
    return next((at for at in order if sentences[at] not in asked), None)
