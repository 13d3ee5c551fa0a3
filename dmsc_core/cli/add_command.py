"""`dmsc add`: a later export joins a dataset of the dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dmsc_core.cli import printing
from dmsc_core.cli.arguments import File
from dmsc_core.cli.reading import reads_a_file
from dmsc_core.errors import InputError

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions


@reads_a_file
def add(
    options: "ReadOptions",
    file: File,
    to: Annotated[str, typer.Option(metavar="DATASET", help="Its name in the dashboard.")],
    workspace: Annotated[Path | None, typer.Option(help="Where the dataset is kept.")] = None,
) -> None:
    """Add a later export to a dataset, and analyse what is new. The dashboard may be running."""
    from dmsc_core.intake import read_table
    from dmsc_core.workspace import additions, datasets, requests, worker
    from dmsc_core.workspace.store import Workspace

    if options.aspects or options.segments:
        raise InputError(
            "The aspect ratings and the groups are the dataset's. "
            "To change them, use 'Change columns or model' on the Data page."
        )
    opened = Workspace(workspace)
    dataset = datasets.by_title(opened, to)
    table = read_table(file, options=options)
    merge = additions.add(opened, dataset.id, table, options)
    for note in (*table.notes, *merge.notes):
        printing.warn(note)
    dataset = datasets.get(opened, dataset.id)
    count = merge.saved.count + int(merge.new.sum())
    print(f"{additions.describe(*merge.counts)}. {dataset.name} has {count:,} reviews.")
    del merge, table
    for job in requests.due(opened, dataset):
        with printing.progress_bar("Reading reviews") as progress:
            worker.finish(opened, job, progress)
