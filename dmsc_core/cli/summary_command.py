"""`dmsc summary` and `dmsc report`: one summary, as a table, a workbook, a page or slides."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dmsc_core.cli.arguments import (
    About,
    AboutFile,
    AllColumns,
    AnyModel,
    File,
    Reader,
    ReaderBudget,
    ReaderModel,
)
from dmsc_core.cli.reading import reads_a_file
from dmsc_core.cli.running import named_aspects, running
from dmsc_core.errors import InputError
from dmsc_core.files import whole_file

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Periods, segments and filters")


By = Annotated[
    list[str] | None,
    _option(
        "COL|year|quarter|month|week|day", "Split by a column, by a period, or by one of each."
    ),
]
Period = Annotated[
    str | None, _option("WHEN", "Only this: 2024, 2024-Q2, 2024-03, 2024-03-31 or FIRST..LAST.")
]
Where = Annotated[list[str] | None, _option("COL=VALUE", "Only this group; repeatable.")]
Search = Annotated[str, _option("WORDS", "Only the reviews that hold all these words.")]
Compare = Annotated[
    tuple[str, str] | None,
    _option("A B", "Two periods, or two groups as COL=VALUE. By default, the latest periods."),
]
Since = Annotated[
    str | None, _option("WHEN", "Compare the reviews from this period on with all before it.")
]
Outcome = Annotated[
    str | None,
    _option("overall|recommend|nps", "What to cost problems in. By default, the first there is."),
]
Ours = Annotated[
    str | None, _option("COL=VALUE", "Your own reviews. The column's other values are competitors.")
]
Topics = Annotated[
    Literal["sample", "all", "none"],
    typer.Option(
        help="Find topics in a random sample of a large file, in all of it, or not at all."
    ),
]


@reads_a_file
def summary(
    options: "ReadOptions",
    file: File,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="Ends in .csv, .parquet or .jsonl; .xlsx for a workbook."
        ),
    ],
    model: AnyModel = None,
    about: About = None,
    about_file: AboutFile = None,
    by: By = None,
    period: Period = None,
    where: Where = None,
    search: Search = "",
    compare: Compare = None,
    since: Since = None,
    outcome: Outcome = None,
    ours: Ours = None,
    topics: Topics = "sample",
    reader: Reader = None,
    reader_model: ReaderModel = None,
    reader_budget: ReaderBudget = None,
    all_columns: AllColumns = False,
) -> None:
    """Write each aspect's mean, mentions, complaints and praise."""
    from dmsc_core.insights import sheets
    from dmsc_core.insights.scope_options import ScopeOptions
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.build_summary import summarize
    from dmsc_core.results.writers import format_of, write_table

    scope_options, is_workbook = (
        ScopeOptions(by, period, where, search, compare, since, outcome, ours),
        format_of(output) == "xlsx",
    )
    if (compare or since) and not is_workbook:
        raise InputError("A comparison is a sheet of the workbook. End -o in .xlsx, or use --by.")
    model = resolve_model(model, named := named_aspects(about, about_file))
    overall, topics = bool(options.overall), topics if is_workbook else "none"
    with (
        running(file, options, output, named, (reader, reader_model, reader_budget)) as run,
        summarize(run, model, file.name, scope_options, overall=overall, topics=topics) as found,
    ):
        split = found.scope.size, found.scope.segment
        if not is_workbook:
            return write_table([sheets.aspect_table(found, *split)], output)
        with whole_file(output) as draft:
            draft.write_bytes(sheets.workbook(found, *split, all_columns))
    return None


@reads_a_file
def report(
    options: "ReadOptions",
    file: File,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Ends in .html, or .pptx for slides.")
    ],
    model: AnyModel = None,
    about: About = None,
    about_file: AboutFile = None,
    by: By = None,
    period: Period = None,
    where: Where = None,
    search: Search = "",
    compare: Compare = None,
    since: Since = None,
    outcome: Outcome = None,
    ours: Ours = None,
    topics: Topics = "sample",
    reader: Reader = None,
    reader_model: ReaderModel = None,
    reader_budget: ReaderBudget = None,
) -> None:
    """Write a one-page brief and a short report as HTML, or their findings as slides."""
    from dmsc_core.insights.report import render, render_slides
    from dmsc_core.insights.scope_options import ScopeOptions
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.build_summary import summarize

    if (ending := output.suffix.lower()) not in (".html", ".htm", ".pptx"):
        raise InputError(f"End '{output.name}' in .html for the report, or in .pptx for slides.")
    scope_options, named = (
        ScopeOptions(by, period, where, search, compare, since, outcome, ours),
        named_aspects(about, about_file),
    )
    model = resolve_model(model, named)
    overall = bool(options.overall)
    with (
        running(file, options, output, named, (reader, reader_model, reader_budget)) as run,
        whole_file(output) as draft,
        summarize(run, model, file.name, scope_options, overall=overall, topics=topics) as found,
    ):
        if ending == ".pptx":
            draft.write_bytes(render_slides(found))
        else:
            draft.write_text(render(found), encoding="utf-8", errors="replace")
