"""`dmsc add`: a later export joins a dataset of the dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dmsc_core.cli import printing
from dmsc_core.cli.arguments import File
from dmsc_core.cli.flag_groups import with_flag_groups
from dmsc_core.errors import InputError

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions
    from dmsc_core.workspace.datasets import Dataset
    from dmsc_core.workspace.store import Workspace


def _print_news(workspace: "Workspace", dataset: "Dataset", first: int) -> None:
    """Print the urgent reviews among those from row `first` on, and the new and rising topics."""
    import numpy as np

    from dmsc_core.insights import urgent_list, wording
    from dmsc_core.insights.scope import Scope
    from dmsc_core.pipeline.build_summary import build_summary
    from dmsc_core.workspace import datasets, pipelines, ticks

    languages = pipelines.rating_model(workspace, dataset).languages
    reviews = datasets.load_reviews(workspace, dataset).read_in(languages)
    digests = datasets.load_digests(workspace, dataset, reviews)
    pipeline = pipelines.analysis(workspace, dataset, reviews, digests)
    urgent, added = pipeline.load_urgent(), np.arange(len(reviews)) >= first
    new, done = urgent.among(added), ticks.load(workspace, dataset.id, reviews).done
    doubts, still_open = urgent_list.doubts(new), len(urgent.among(~done))
    print(f"Needs an answer: {len(new):,} new{doubts}, {still_open:,} open in all.")
    for reason, number in new.sort_values("rank").reason.value_counts(sort=False).items():
        print(f"  {reason}: {number:,}")
    if unread := urgent_list.coverage(reviews, urgent, np.ones_like(added)):
        print(f"  {unread}")
    if not added.any():
        return
    scope = Scope(first_added=first)
    summary = build_summary(dataset.name, pipeline, None, pipeline.load_topics(), scope)
    print(f"New topics: {len(summary.new_topics)}.")
    for item in summary.new_topics:
        print(f"  {item.shown_title}: {item.estimate.shown}")
    print(f"Rising topics: {len(summary.rising_topics)}.")
    for item in summary.rising_topics:
        print(f"  {item.shown_title}: {wording.movement(item.change)}")


@with_flag_groups
def add(
    options: "ReadOptions",
    file: File,
    to: Annotated[str, typer.Option(metavar="DATASET", help="Its name in the dashboard.")],
    workspace: Annotated[Path | None, typer.Option(help="Where the dataset is kept.")] = None,
) -> None:
    """Add a later export to a dataset, and print what is urgent, new or rising in it."""
    from dmsc_core.intake import read_table
    from dmsc_core.workspace import additions, datasets, requests, worker
    from dmsc_core.workspace.store import Workspace
    from dmsc_core.workspace.topic_store import TopicStore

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
    first = len(merge.saved)
    del merge, table
    TopicStore.of(opened, dataset.id).want()
    for job in requests.due(opened, dataset):
        with printing.progress_bar("Reading reviews") as progress:
            worker.finish(opened, job, progress)
    _print_news(opened, datasets.get(opened, dataset.id), first)
