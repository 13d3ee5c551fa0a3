"""The arguments and flags that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[Path, typer.Argument(help="CSV, TSV, Excel, ODS, JSON, XML, Parquet or ZIP.")]
Files = Annotated[Path, typer.Argument(help="A file, a folder of files, or a quoted pattern.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")]
Out = Annotated[
    Path, typer.Option("--output", "-o", help="Ends in .csv, .xlsx, .parquet or .jsonl.")
]
Model = Annotated[str, typer.Option(metavar="M", help="A shipped model's name, or a folder.")]
AnyModel = Annotated[
    str | None, typer.Option(metavar="M", help="By default, one that suits the file.")
]
Rater = Annotated[
    str | None,
    typer.Option(
        metavar="M",
        help="By default hotels. general rates the aspects of --about, or else suggested ones.",
    ),
]
About = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME[=PHRASE, PHRASE]", help="An aspect in your own words; repeatable."),
]
AboutFile = Annotated[Path | None, typer.Option(metavar="FILE", help="One --about a line.")]
AllColumns = Annotated[
    bool, typer.Option("--all-columns", help="Keep every input column, personal details included.")
]
_PANEL = "A chat model as the reader of topics (the reviews' text is sent to it)"
Reader = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="A server with the OpenAI chat API. Set any key in DMSC_READER_KEY.",
        rich_help_panel=_PANEL,
    ),
]
ReaderModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="The model's name there.", rich_help_panel=_PANEL)
]
ReaderBudget = Annotated[
    int | None,
    typer.Option(metavar="N", help="Read a random N reviews at most.", rich_help_panel=_PANEL),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
