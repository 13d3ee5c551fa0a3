"""A dataset's named aspects, and the yes and no answers that teach them."""

from collections.abc import Sequence
from dataclasses import replace

from dmsc_core.errors import InputError
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import Answer, AspectSpec, check
from dmsc_core.schema import Span
from dmsc_core.text.column_names import aspect_key
from dmsc_core.workspace import datasets, labels, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import OF_SAVES, Workspace

_SAVED = "aspects:begun"
_OF_ASPECT = f"aspect_key(aspect) = aspect_key(:name) AND {OF_SAVES}"


def model_name(workspace: Workspace, dataset: Dataset) -> str:
    """Return the model that rates the list: the dataset's if it takes names, or else `general`."""
    name = dataset.model
    return name if name and versions.manifest(workspace, name).takes_names else GENERAL_MODEL


def use(workspace: Workspace, dataset: Dataset) -> Dataset:
    """Make every page show the list, in place of a fixed model's aspects."""
    return versions.promote(workspace, dataset, model_name(workspace, dataset))


def save(workspace: Workspace, dataset_id: str, about: Sequence[AspectSpec]) -> Dataset:
    """Store the list. A dropped name keeps its answers and labels, should it be added again."""
    if about:
        check(about)
    bare = tuple(replace(named, answers=()) for named in about)
    workspace.remember(f"{dataset_id}:{_SAVED}", True)
    dataset = datasets.update(workspace, dataset_id, about=bare)
    return use(workspace, dataset) if about and dataset.model is None else dataset


def was_saved(workspace: Workspace, dataset_id: str) -> bool:
    """Return whether the dataset ever had a list. One that the user emptied is left empty."""
    return bool(workspace.view().get(f"{dataset_id}:{_SAVED}"))


def save_suggested(workspace: Workspace, dataset_id: str, about: Sequence[AspectSpec]) -> None:
    """Store the pipeline's suggestions as the list, unless the user has made one meanwhile."""
    if not (datasets.get(workspace, dataset_id).about or was_saved(workspace, dataset_id)):
        save(workspace, dataset_id, about)


def rename(workspace: Workspace, dataset_id: str, old: str, new: AspectSpec) -> Dataset:
    """Rename an aspect with its answers. Labels are copied: a fixed model may have the old name."""
    listed = datasets.get(workspace, dataset_id).about
    if old not in (named.name for named in listed):
        raise InputError(f"'{old}' is no longer on the list. Add it again.")
    about = [new if named.name == old else named for named in listed]
    check(about)
    names = {"dataset": dataset_id, "name": old, "new": new.name}
    with workspace.database(write=True) as db:
        labels.copy(db, dataset_id, old, new.name)
        db.execute(f"UPDATE answers SET aspect = :new WHERE {_OF_ASPECT}", names)
        labels.begin(db, dataset_id, "rename")  # so that `labels.revision` changes
        datasets.write(db, dataset_id, about=tuple(replace(n, answers=()) for n in about))
    return datasets.get(workspace, dataset_id)


def answer(
    workspace: Workspace, dataset_id: str, name: str, row: int, span: Span, sentence: str, yes: bool
) -> int:
    """Say whether a sentence speaks of an aspect. Returns the number that `labels.undo` takes."""
    with workspace.database(write=True) as db:
        number = labels.begin(db, dataset_id, "teaching")
        cells = (number, name, int(row), int(span[0]), int(span[1]), sentence, bool(yes))
        db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", cells)
    return number


def last_answer(workspace: Workspace, dataset_id: str, name: str) -> int | None:
    statement = f"SELECT max(save) FROM answers WHERE {_OF_ASPECT}"
    return workspace.query(statement, {"dataset": dataset_id, "name": name})[0][0]


def load(workspace: Workspace, dataset: Dataset) -> tuple[AspectSpec, ...]:
    """Return the list with its answers. The latest answer on a sentence wins."""
    said: dict[str, dict[str, bool]] = {aspect_key(named.name): {} for named in dataset.about}
    statement = f"SELECT aspect, sentence, yes FROM answers WHERE {OF_SAVES} ORDER BY save"
    for name, sentence, yes in workspace.query(statement, {"dataset": dataset.id}):
        said.get(aspect_key(name), {})[sentence] = bool(yes)
    return tuple(
        replace(
            named, answers=tuple(Answer(*pair) for pair in said[aspect_key(named.name)].items())
        )
        for named in dataset.about
    )
