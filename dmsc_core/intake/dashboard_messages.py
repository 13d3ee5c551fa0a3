"""The reader's messages, reworded for the dashboard."""

import re

_CONTROLS = {
    "text": "Review text",
    "overall": "Overall rating",
    "aspect": "Aspect ratings",
    "date": "Date",
    "id": "Review id",
    "segment": "Groups to compare",
    "scale": "Rating scales",
    "recommend": "Would recommend",
    "nps": "Likely to recommend, 0-10",
    "rescale": "Put both scales on one",
    "header-row": "Header row",
    "encoding": "Encoding",
    "delimiter": "Delimiter",
    "sheet": "Sheet",
}
_PHRASES = {
    r"Use --day-first or --month-first": "Say which comes first",
    r"([Uu]se) --scale .*?=LOW-HIGH": r"\1 --scale",
    r"use --no-rescale": "untick --rescale",
    r"use --rescale": "tick --rescale",
    r"use --header-row (\d+)": r"set --header-row to \1",
    r"(--\w+) for each": r"\1",
}
_FLAG = re.compile(rf"(?<![\w'])--({'|'.join(_CONTROLS)})\b")


def for_dashboard(message: str) -> str:
    """Return the message with each command-line flag replaced by the name of its control.

    >>> for_dashboard("If it is the header, use --header-row 1.")
    'If it is the header, set “Header row” to 1.'
    """
    for flagged, plain in _PHRASES.items():
        message = re.sub(flagged, plain, message)
    return _FLAG.sub(lambda flag: f"“{_CONTROLS[flag[1]]}”", message)
