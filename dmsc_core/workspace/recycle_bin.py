"""The bin for datasets and models. Each step does nothing the second time."""

import shutil
from pathlib import Path

from dmsc_core.errors import ModelError, StorageError
from dmsc_core.runtime import checkpoint
from dmsc_core.workspace import datasets, jobs, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace, now


def binned_datasets(workspace: Workspace) -> list[Dataset]:
    return [dataset for dataset in datasets.every(workspace, binned=True) if dataset.deleted]


def delete_dataset(workspace: Workspace, dataset_id: str) -> None:
    """Put a dataset in the bin. Its jobs stop, and all else about it is kept."""
    with workspace.database(write=True) as db:
        datasets.write(db, dataset_id, deleted=now())
    for job in jobs.every(workspace):
        if job.dataset == dataset_id and job.active:
            jobs.cancel(workspace, job.id)


def restore_dataset(workspace: Workspace, dataset_id: str) -> None:
    with workspace.database(write=True) as db:
        datasets.write(db, dataset_id, deleted=None)


def purge_dataset(workspace: Workspace, dataset_id: str) -> None:
    """Remove a dataset in the bin for good, with its labels and jobs, but not its models."""
    with workspace.database(write=True) as db:
        db.execute("PRAGMA secure_delete = ON")
        statement = "DELETE FROM datasets WHERE id = ? AND deleted NOT NULL"
        if not db.execute(statement, (dataset_id,)).rowcount:
            return
    for job in jobs.every(workspace):
        if job.dataset == dataset_id:
            jobs.discard(workspace, job.id)
    workspace.forget(dataset_id)
    shutil.rmtree(datasets.folder(workspace, dataset_id), ignore_errors=True)


def _move(source: Path, folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
        source.rename(folder / source.name)
    except FileNotFoundError:
        return  # another tab got there first
    except OSError as error:
        raise StorageError(
            f"Could not move {source} to {folder}: {error.strerror}. Nothing was changed."
        ) from error


def delete_model(workspace: Workspace, name: str) -> None:
    if name in checkpoint.shipped():
        raise ModelError(f"'{name}' is not one of your own models, so it cannot be deleted.")
    if name not in versions.own(workspace):
        return
    everything = datasets.every(workspace, binned=True)
    users = [d for d in everything if name in (d.model, d.term_model)]
    if users:
        names = ", ".join(d.name + " (in the bin)" * bool(d.deleted) for d in users)
        raise ModelError(f"{name} is in use for {names}. Choose another model there first.")
    with workspace.database(write=True) as db:
        versions.forget(db, name)
    _move(workspace.models / name, workspace.bin)


def restore_model(workspace: Workspace, name: str) -> None:
    if name in versions.binned(workspace):
        _move(workspace.bin / name, workspace.models)


def purge_model(workspace: Workspace, name: str) -> None:
    if name in versions.binned(workspace):
        shutil.rmtree(workspace.bin / name, ignore_errors=True)
