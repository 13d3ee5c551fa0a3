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
AllColumns = Annotated[
    bool, typer.Option("--all-columns", help="Keep every input column, personal details included.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
