"""The user's own models: numbered versions, archives, promotion and roll-back."""

from __future__ import annotations

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from dmsc_core.errors import ModelError
from dmsc_core.files import whole_folder
from dmsc_core.models import load_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.records import from_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.workspace import datasets, jobs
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
    """Own models' names end in a version number, so none can hide a shipped one."""
    return checkpoint.locate(name) if name in checkpoint.shipped() else workspace.models / name


def manifest(workspace: Workspace, name: str) -> Manifest:
    return checkpoint.read_manifest(location(workspace, name))


def usable(workspace: Workspace, *, raters: bool = False) -> dict[str, Manifest]:
    """The models that can be read, by name; with `raters`, only those that rate aspects."""
    found = {}
    for name in checkpoint.shipped() + own(workspace):
        try:
            found[name] = manifest(workspace, name)
        except ModelError:
            continue
    return {name: model for name, model in found.items() if model.rates or not raters}


def next_name(workspace: Workspace, title: str) -> str:
    """`Hotel reviews.csv` becomes `hotel-reviews-v1`, then `-v2`."""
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
    """Only a checkpoint's own files are unpacked, under names that we choose."""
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


def saved_list(model: Manifest) -> tuple[AspectSpec, ...]:
    """The names and phrases that a model was saved with."""
    listed = model.config.get("aspects", []) if model.takes_names else []
    return tuple(from_data(AspectSpec, aspect) for aspect in listed)


def promote(workspace: Workspace, dataset: Dataset, name: str) -> Dataset:
    """Use a model for a dataset. Promoting the dataset's `previous_model` is the roll-back.

    A model that was saved with a list brings that list.
    """
    model = manifest(workspace, name)
    if not model.rates:
        return datasets.update(workspace, dataset.id, term_model=name)
    if name == dataset.model:
        return dataset
    about = saved_list(model) or dataset.about
    old = usable(workspace).get(dataset.model or "")
    if name == dataset.previous_model and model.takes_names and old and old.takes_names:
        about = dataset.previous_about  # the one that the old model's list replaced
    earlier = {"previous_model": dataset.model, "previous_about": dataset.about}
    return datasets.update(workspace, dataset.id, model=name, about=about, **earlier)
