"""`dmsc summary` and `dmsc report`: one summary, as a table, a workbook, a page or slides."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dmsc_core.cli.arguments import AllColumns, AnyModel, File
from dmsc_core.cli.flag_groups import About, with_flag_groups
from dmsc_core.cli.running import running
from dmsc_core.errors import InputError
from dmsc_core.files import whole_file

if TYPE_CHECKING:
    from dmsc_core.insights.scope_options import ScopeOptions
    from dmsc_core.intake import ReadOptions
    from dmsc_core.pipeline.reader_pass import ChatReader


Topics = Annotated[
    Literal["sample", "all", "none"],
    typer.Option(
        help="Find topics in a random sample of a large file, in all of it, or not at all."
    ),
]


@with_flag_groups
def summary(
    options: "ReadOptions",
    about: About,
    scope: "ScopeOptions",
    reader: "ChatReader | None",
    file: File,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="Ends in .csv, .parquet or .jsonl; .xlsx for a workbook."
        ),
    ],
    model: AnyModel = None,
    topics: Topics = "sample",
    all_columns: AllColumns = False,
) -> None:
    """Write each aspect's mean, mentions, complaints and praise."""
    from dmsc_core.insights import sheets
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.build_summary import summarize
    from dmsc_core.results.writers import format_of, write_table

    is_workbook = format_of(output) == "xlsx"
    if (scope.compare or scope.since) and not is_workbook:
        raise InputError("A comparison is a sheet of the workbook. End -o in .xlsx, or use --by.")
    model = resolve_model(model, about)
    overall, topics = bool(options.overall), topics if is_workbook else "none"
    with (
        running(file, options, output, about, reader) as run,
        summarize(run, model, file.name, scope, overall=overall, topics=topics) as found,
    ):
        split = found.scope.size, found.scope.segment
        if not is_workbook:
            return write_table([sheets.aspect_table(found, *split)], output)
        with whole_file(output) as draft:
            draft.write_bytes(sheets.workbook(found, *split, all_columns))
    return None


@with_flag_groups
def report(
    options: "ReadOptions",
    about: About,
    scope: "ScopeOptions",
    reader: "ChatReader | None",
    file: File,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Ends in .html, or .pptx for slides.")
    ],
    model: AnyModel = None,
    topics: Topics = "sample",
) -> None:
    """Write a one-page brief and a short report as HTML, or their findings as slides."""
    from dmsc_core.insights.report import render, render_slides
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.build_summary import summarize

    if (ending := output.suffix.lower()) not in (".html", ".htm", ".pptx"):
        raise InputError(f"End '{output.name}' in .html for the report, or in .pptx for slides.")
    model = resolve_model(model, about)
    overall = bool(options.overall)
    with (
        running(file, options, output, about, reader) as run,
        whole_file(output) as draft,
        summarize(run, model, file.name, scope, overall=overall, topics=topics) as found,
    ):
        if ending == ".pptx":
            draft.write_bytes(render_slides(found))
        else:
            draft.write_text(render(found), encoding="utf-8", errors="replace")
