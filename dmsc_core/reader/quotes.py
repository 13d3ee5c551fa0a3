"""Where a chat model's quote lies in the masked text that it was sent, and in the review."""

import re

from dmsc_core.schema import Span
from dmsc_core.text.masking import find_details


def locate(quote: str, text: str) -> Span | None:
    """Returns where the quote's words stand in a row, whatever their case and the marks between.

    >>> locate("it's too slow", "Sadly it’s  TOO slow!"), locate("low", "It is slow")
    ((6, 20), None)
    """
    words = r"\W+".join(re.findall(r"\w+", quote))
    found = words and re.search(rf"(?<![a-z]){words}(?![a-z])", text, re.IGNORECASE)
    return found.span() if found else None


def unmasked(span: Span, review: str) -> Span:
    """Returns the span of a review that a span of its masked text stands for."""
    start, end = span
    for detail in find_details(review):
        label_end = detail.start + len(detail.label)
        if start > detail.start:
            start = detail.start if start < label_end else start + detail.end - label_end
        if end > detail.start:
            end = detail.end + max(end - label_end, 0)
    return start, end
