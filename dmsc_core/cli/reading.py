"""The flags that say how a FILE is read."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dmsc_core.errors import InputError

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions


def _option(flag: str, metavar: str | None, text: str) -> Any:
    panel = "Reading the file (guessed unless given)"
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def read_options(
    text: Annotated[
        list[str] | None, _option("--text", "COL", "Review text; repeat to join.")
    ] = None,
    overall: Annotated[
        str | None,
        _option(
            "--overall",
            "COL",
            "Overall rating. Naming it makes it an input to a rating model, unless aspects "
            "are named or the command is train.",
        ),
    ] = None,
    aspect: Annotated[
        list[str] | None, _option("--aspect", "COL", "An aspect's ratings; repeatable.")
    ] = None,
    date: Annotated[str | None, _option("--date", "COL", "The review's date.")] = None,
    review_id: Annotated[str | None, _option("--id", "COL", "A unique id.")] = None,
    segment: Annotated[
        list[str] | None, _option("--segment", "COL", "A group such as the hotel; repeatable.")
    ] = None,
    scale: Annotated[
        list[str] | None, _option("--scale", "COL=LOW-HIGH", "A rating column's scale; repeatable.")
    ] = None,
    day_first: Annotated[
        bool | None, _option("--day-first/--month-first", None, "How to read 03/04/2024.")
    ] = None,
    header_row: Annotated[
        int | None, _option("--header-row", "N", "The header's row, from 1; 0 for none.")
    ] = None,
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Such as cp1252.")] = None,
    delimiter: Annotated[
        str | None, _option("--delimiter", "CHAR", "What separates cells.")
    ] = None,
    sheet: Annotated[str | None, _option("--sheet", "NAME", "A workbook's sheet.")] = None,
    recommend: Annotated[
        str | None, _option("--recommend", "COL", "Whether the reviewer would recommend it.")
    ] = None,
    nps: Annotated[
        str | None, _option("--nps", "COL", "How likely to recommend it, from 0 to 10.")
    ] = None,
    rescale: Annotated[
        bool | None,
        _option("--rescale/--no-rescale", None, "Put 5-point and 10-point periods on one scale."),
    ] = None,
) -> "ReadOptions":
    from dmsc_core.intake import ReadOptions
    from dmsc_core.schema import Scale

    scales = {}
    for given in scale or []:
        found = re.fullmatch(r"(.+)=(-?\d+)-(\d+)", given)
        if not found or int(found[2]) >= int(found[3]):
            raise InputError(f"--scale expects COL=LOW-HIGH, such as rating=1-10, not '{given}'.")
        scales[found[1]] = Scale(int(found[2]), int(found[3]))
    return ReadOptions(
        text=tuple(text) if text else None,
        overall=overall,
        aspects=tuple(aspect) if aspect else None,
        date=date,
        id=review_id,
        segments=tuple(segment) if segment else None,
        scales=scales,
        day_first=day_first,
        header_row=header_row,
        encoding=encoding,
        delimiter=delimiter,
        sheet=sheet,
        recommend=recommend,
        nps=nps,
        rescale=rescale,
    )
