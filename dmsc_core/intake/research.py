"""The lemmatised TripAdvisor and BeerAdvocate files of the DMSC papers."""

import re
from dataclasses import dataclass

from dmsc_core.errors import InputError
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.grid import ColumnBuilder
from dmsc_core.intake.table import Table, frame_of

_MARKUP = {
    "<ssssss>": " ",
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
}
_ANY_MARKUP = re.compile("|".join(_MARKUP))


@dataclass(frozen=True)
class ResearchFormat:
    name: str
    line: re.Pattern[str]
    labels: tuple[str, ...]


def _labels(count: int) -> str:
    return rf"(?P<labels>-?\d+(?: -?\d+){{{count - 1}}}) ?"


_FORMATS = (
    ResearchFormat(
        "tripadvisor-r",
        re.compile(rf"{_labels(8)}\t\t(?P<text>.*)"),
        ("overall", "value", "room", "location", "cleanliness", "check_in", "service", "business"),
    ),
    ResearchFormat(
        "beeradvocate-r",
        re.compile(rf"[^\t]+\t\t[^\t]+\t\t{_labels(5)}\t\t(?P<text>.*)"),
        ("look", "smell", "feel", "taste", "overall"),
    ),
    ResearchFormat(
        "beeradvocate-b",
        re.compile(rf"{_labels(5)}\t\t\t.*\t\t\t(?P<text>.*)"),
        ("overall", "feel", "look", "smell", "taste"),
    ),
)


def research_format(text: Text) -> ResearchFormat | None:
    first = text.start(20_000).lstrip()
    return next((layout for layout in _FORMATS if layout.line.match(first)), None)


def read_research(text: Text, layout: ResearchFormat, name: str) -> Table:
    builder = ColumnBuilder(1 + len(layout.labels))
    for number, line in enumerate(text.lines(), 1):
        if not line.strip():
            continue
        match = layout.line.match(line.rstrip("\r\n"))
        if match is None:
            raise InputError(
                f"Line {number} is not in the {layout.name} format of the first line: "
                f"{len(layout.labels)} labels, tabs and the text. Correct or remove it."
            )
        review = _ANY_MARKUP.sub(lambda mark: _MARKUP[mark[0]], match["text"])
        builder.add([review, *match["labels"].split()])
    frame = frame_of(("text", *layout.labels), builder.finish())
    note = f"Read as the papers' {layout.name} format; its sentence marks became spaces."
    return Table(frame, name, layout.name, encoding=text.encoding, notes=(*text.notes, note))
