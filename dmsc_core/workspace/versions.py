"""The user's own models: numbered versions, archives, promotion and roll-back."""

from __future__ import annotations

import io
import json
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from dmsc_core.errors import ModelError
from dmsc_core.files import whole_folder
from dmsc_core.models import load_model, saved_list
from dmsc_core.ratings.about import MOST_NAMES, AspectSpec
from dmsc_core.records import from_data, to_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.text.column_names import as_words, aspect_key
from dmsc_core.workspace import datasets, jobs, labels
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

LARGEST_ARCHIVE = 2_000_000_000


def own(workspace: Workspace) -> list[str]:
    found = (path for path in workspace.models.glob("[!.]*") if path.is_dir())
    return [path.name for path in sorted(found, key=lambda path: path.stat().st_mtime)]


def binned(workspace: Workspace) -> list[str]:
    return sorted(path.name for path in workspace.bin.glob("[!.]*"))


def location(workspace: Workspace, name: str) -> Path:
    """Return a model's folder. Own models' names end in a number, so none hides a shipped one."""
    return checkpoint.locate(name) if name in checkpoint.shipped() else workspace.models / name


def manifest(workspace: Workspace, name: str) -> Manifest:
    return checkpoint.read_manifest(location(workspace, name))


def usable(workspace: Workspace, *, raters: bool = False) -> dict[str, Manifest]:
    """Return the models that can be read, by name; with `raters`, only those that rate aspects."""
    found = {}
    for name in checkpoint.shipped() + own(workspace):
        try:
            found[name] = manifest(workspace, name)
        except ModelError:
            continue
    return {name: model for name, model in found.items() if model.rates or not raters}


def next_name(workspace: Workspace, title: str) -> str:
    """Return the next free name: `Hotel reviews.csv` gives `hotel-reviews-v1`, then `-v2`."""
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower().partition(".")[0]).strip("-")[:40]
    stem = re.sub(r"-v\d+$", "", stem).strip("-") or "model"
    planned = [job.product for job in jobs.every(workspace) if job.kind == jobs.TRAINING]
    taken = own(workspace) + binned(workspace) + planned
    found = (re.fullmatch(rf"{stem}-v(\d+)", name) for name in taken)
    return f"{stem}-v{max((int(match[1]) for match in found if match), default=0) + 1}"


def archive(workspace: Workspace, name: str) -> bytes:
    buffer, place = io.BytesIO(), location(workspace, name)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for file in checkpoint.FILES:
            if (place / file).exists():
                zipped.write(place / file, f"{name}/{file}")
    return buffer.getvalue()


def add_folder(workspace: Workspace, source: Path, title: str | None = None) -> str:
    """Copy a model in, once it has been seen to load. Returns its name here."""
    source = checkpoint.locate(source)
    load_model(source)
    name = next_name(workspace, title or source.resolve().name)
    with whole_folder(workspace.models / name) as draft:
        for file in checkpoint.FILES:
            if (source / file).exists():
                shutil.copyfile(source / file, draft / file)
    return name


def add_list(workspace: Workspace, model: GeneralModel, title: str, card: str) -> str:
    """Save a list, with what it was taught, as a model. Returns its name."""
    name = next_name(workspace, title)
    model.save(workspace.models / name, card)
    return name


def add_archive(workspace: Workspace, content: bytes, title: str) -> str:
    """Add the model in a ZIP, and return its name. Only a checkpoint's own files are unpacked."""
    fix = "Upload a ZIP of one model's folder, as the Models page downloads it."
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as zipped:
                members = [
                    (PurePosixPath(member.filename).name, member) for member in zipped.infolist()
                ]
                members = [(name, member) for name, member in members if name in checkpoint.FILES]
                if [name for name, _ in members].count(checkpoint.CONFIG) != 1:
                    raise ModelError(
                        f"{title} does not hold exactly one {checkpoint.CONFIG}. {fix}"
                    )
                if sum(member.file_size for _, member in members) > LARGEST_ARCHIVE:
                    raise ModelError(f"{title} unpacks to over {LARGEST_ARCHIVE / 1e9:g} GB. {fix}")
                for name, member in members:
                    with zipped.open(member) as packed, Path(scratch, name).open("wb") as file:
                        shutil.copyfileobj(packed, file)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise ModelError(f"{title} could not be unpacked ({error}). {fix}") from error
        try:
            return add_folder(workspace, Path(scratch), title)
        except ModelError as error:
            raise ModelError(str(error).replace(scratch, title)) from error


def _with_labelled(
    workspace: Workspace, dataset: Dataset, fixed: Manifest
) -> tuple[AspectSpec, ...]:
    """Return the dataset's list, with each labelled aspect of a fixed model that it lacks."""
    listed = {aspect_key(aspect.name) for aspect in dataset.about}
    labelled = labels.load(workspace, dataset, fixed.aspects).given.sum(0) > 0
    missing = (
        AspectSpec(as_words(aspect.name))
        for aspect in compress(fixed.aspects, labelled)
        if aspect_key(aspect.name) not in listed
    )
    return (*dataset.about, *missing)[:MOST_NAMES]


def _push_previous(db: sqlite3.Connection, dataset: Dataset) -> None:
    """Put the previous model on the stack of those that lie further back."""
    if dataset.previous_model:
        about = json.dumps([to_data(aspect) for aspect in dataset.previous_about])
        cells = dataset.id, dataset.previous_model, about
        db.execute("INSERT INTO earlier_models VALUES (?, ?, ?)", cells)


def _pop_previous(db: sqlite3.Connection, dataset_id: str, in_use: str) -> None:
    """Make the previous model the latest on the stack that is not `in_use`, or none."""
    statement = "SELECT rowid, model, about FROM earlier_models WHERE dataset = ? ORDER BY 1 DESC"
    previous, listed = None, []
    for number, model, about in db.execute(statement, (dataset_id,)).fetchall():
        db.execute("DELETE FROM earlier_models WHERE rowid = ?", (number,))
        if model != in_use:
            previous, listed = model, json.loads(about)
            break
    about = tuple(from_data(AspectSpec, aspect) for aspect in listed)
    datasets.write(db, dataset_id, previous_model=previous, previous_about=about)


def forget(db: sqlite3.Connection, name: str) -> None:
    """Take a deleted model out of every dataset's history, so that a roll-back passes over it."""
    db.execute("DELETE FROM earlier_models WHERE model = ?", (name,))
    statement = "SELECT id, model FROM datasets WHERE previous_model = ?"
    for dataset_id, in_use in db.execute(statement, (name,)).fetchall():
        _pop_previous(db, dataset_id, in_use)


def _list_for(workspace: Workspace, dataset: Dataset, name: str) -> tuple[AspectSpec, ...]:
    """Return the named aspects that a dataset has once it changes to this model."""
    model, old = manifest(workspace, name), usable(workspace).get(dataset.model or "")
    if old and model.takes_names:
        if not old.takes_names:
            return saved_list(model) or _with_labelled(workspace, dataset, old)
        if name == dataset.previous_model:
            return dataset.previous_about  # the list that the old model's own replaced
    return saved_list(model) or dataset.about


def promote(workspace: Workspace, dataset: Dataset, name: str) -> Dataset:
    """Use a model for a dataset. A model that was saved with a list brings that list."""
    dataset = datasets.get(workspace, dataset.id)
    if not manifest(workspace, name).rates:
        return datasets.update(workspace, dataset.id, term_model=name)
    if name != dataset.model:
        about = _list_for(workspace, dataset, name)
        earlier = {"previous_model": dataset.model, "previous_about": dataset.about}
        with workspace.database(write=True) as db:
            _push_previous(db, dataset)
            datasets.write(db, dataset.id, model=name, about=about, **earlier)
    return datasets.get(workspace, dataset.id)


def roll_back(workspace: Workspace, dataset: Dataset) -> Dataset:
    """Return to the previous model. The next roll-back goes one further back.

    Nothing happens if the model has changed since `dataset` was read, as after a double click.
    """
    now = datasets.get(workspace, dataset.id)
    if now.previous_model and now.model == dataset.model:
        about = _list_for(workspace, now, now.previous_model)
        with workspace.database(write=True) as db:
            _pop_previous(db, now.id, now.previous_model)
            datasets.write(db, now.id, model=now.previous_model, about=about)
    return datasets.get(workspace, dataset.id)
