"""Adding a later export to a dataset, and taking the last one back.

A review keeps its row for good, so labels, answers and results need not move. An addition writes
the whole table anew as an edition, and one transaction then makes that the dataset's.
"""

import shlex
import uuid
from contextlib import suppress
from dataclasses import astuple, dataclass, fields

import pandas as pd
from filelock import FileLock

from dmsc_core.errors import InputError, StorageError
from dmsc_core.intake import ReadOptions, Table, identity
from dmsc_core.intake.cells import as_text
from dmsc_core.intake.options import GUESS
from dmsc_core.intake.texts import join_texts
from dmsc_core.intake.uploads import Answers, Question
from dmsc_core.workspace import audits, datasets, merging, orphans
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.merging import FormerVersion, Merge
from dmsc_core.workspace.orphans import LAST_SAVE
from dmsc_core.workspace.store import OF_SAVES, Workspace, now


@dataclass(frozen=True)
class Addition:
    """A later export that was added to a dataset.

    Attributes:
        edition, before: The dataset's edition that it made, and the one that it replaced.
        name: The file's.
        first: The row of its first new review.
        new, known, edited: How many of the file's reviews were each.
    """

    edition: str
    before: str
    name: str
    created: str
    first: int
    new: int
    known: int
    edited: int


def describe(new: int, known: int, edited: int) -> str:
    return f"{new:,} new, {known:,} already there, {edited:,} edited"


def history(workspace: Workspace, dataset: Dataset) -> list[Addition]:
    """Return a dataset's additions, the oldest first."""
    names = ", ".join(field.name for field in fields(Addition))
    statement = f"SELECT {names} FROM additions WHERE dataset = ? ORDER BY rowid"
    return [Addition(*row) for row in workspace.query(statement, (dataset.id,))]


def latest(workspace: Workspace, dataset: Dataset) -> Addition | None:
    return next((a for a in history(workspace, dataset) if a.edition == dataset.edition), None)


def overlapping(workspace: Workspace, frame: pd.DataFrame) -> Dataset | None:
    """Return the dataset that shares the most texts with a table, if more than a few."""
    everything = datasets.every(workspace)
    if not everything:
        return None
    worded = (as_text(frame[name]) for name in frame if pd.api.types.is_string_dtype(frame[name]))
    cells = {cell for own in worded for cell in own[own.str.len() >= identity.UNCOMMON].str.strip()}

    def shared(dataset: Dataset) -> int:
        try:
            table = datasets.load_table(workspace, dataset, dataset.options.text)
        except StorageError:
            return 0
        count = max(len(cells.intersection(as_text(table[n]).str.strip())) for n in table)
        return count if count >= min(identity.EVIDENCE, len(frame) / 2, dataset.rows / 2) else 0

    counts = [shared(dataset) for dataset in everything]
    return everything[counts.index(max(counts))] if any(counts) else None


def compare(
    workspace: Workspace,
    dataset: Dataset,
    table: Table,
    chosen: ReadOptions = GUESS,
    answers: Answers | None = None,
) -> Merge:
    """Return what adding this table would do."""
    statement = """SELECT row, old_text, old_version FROM edits
        WHERE dataset = ? AND edition NOT NULL AND row < ?"""
    former = [FormerVersion(*row) for row in workspace.query(statement, (dataset.id, dataset.rows))]
    saved = datasets.load_reviews(workspace, dataset)
    return merging.merge(saved, dataset.options, table, chosen, answers, former)


def _lock(workspace: Workspace, dataset_id: str) -> FileLock:
    """Return the dataset's lock, since a scheduler and a page may both be adding."""
    datasets.get(workspace, dataset_id)
    return FileLock(datasets.folder(workspace, dataset_id) / "lock")


def _with_flags(question: Question) -> str:
    if True in question.choices:
        return f"{question.text} Use --day-first or --month-first."
    flags = [shlex.quote(f"{question.column}={scale}") for scale in question.choices]
    return f"{question.text} Use --scale {' or --scale '.join(flags)}."


def add(
    workspace: Workspace,
    dataset_id: str,
    table: Table,
    chosen: ReadOptions = GUESS,
    answers: Answers | None = None,
) -> Merge:
    """Add all of a table, or none of it if a question is open. No change leaves no trace."""
    with _lock(workspace, dataset_id):
        dataset = datasets.get(workspace, dataset_id)
        merge = compare(workspace, dataset, table, chosen, answers)
        if merge.questions:
            asked = " ".join(dict.fromkeys(map(_with_flags, merge.questions)))
            raise InputError(f"Nothing of {table.name} was added. {asked}")
        if merge.changes:
            audits.adopt(workspace, dataset, merge.saved)
            try:
                _save(workspace, dataset, merge, table.name)
            finally:
                _delete_old_tables(workspace, dataset_id)
        return merge


def _save(workspace: Workspace, dataset: Dataset, merge: Merge, name: str) -> None:
    made = Addition(
        uuid.uuid4().hex[:12], dataset.edition, name, now(), dataset.rows, *merge.counts
    )
    path = datasets.table_file(workspace, dataset.id, made.edition)
    datasets.save_table(merge.table, merge.origins, path)
    saved, edited = merge.saved, merge.rows[merge.edited].tolist()
    texts = join_texts(merge.table.iloc[edited], saved.columns.text)
    with workspace.database(write=True) as db:
        db.execute(f"INSERT INTO additions VALUES (?{', ?' * 8})", (dataset.id, *astuple(made)))
        db.executemany(
            f"INSERT INTO edits VALUES (?, ?, {LAST_SAVE}, ?, ?, ?, ?)",
            (
                (dataset.id, row, saved.texts[row], text, merging.version(saved, row), made.edition)
                for row, text in zip(edited, texts, strict=True)
            ),
        )
        orphans.reattach(db, dataset.id, merge)
        datasets.write(db, dataset.id, edition=made.edition, rows=len(merge.table))


def _delete_old_tables(workspace: Workspace, dataset_id: str) -> None:
    """Keep the first upload, the table in use and the one before it."""
    addition = latest(workspace, datasets.get(workspace, dataset_id))
    editions = (addition.edition, addition.before) if addition else ()
    kept = [datasets.table_file(workspace, dataset_id, edition) for edition in editions]
    for path in datasets.folder(workspace, dataset_id).glob("table-*.parquet"):
        if path not in kept:
            with suppress(OSError):
                path.unlink()


def can_undo(workspace: Workspace, dataset: Dataset, addition: Addition) -> bool:
    before = datasets.table_file(workspace, dataset.id, addition.before)
    return dataset.edition == addition.edition and before.exists()


def undo(workspace: Workspace, dataset_id: str, addition: Addition) -> None:
    """Take an addition back. Labels on its reviews return if those are added again."""
    with _lock(workspace, dataset_id):
        dataset = datasets.get(workspace, dataset_id)
        if addition not in history(workspace, dataset):
            return
        if not can_undo(workspace, dataset, addition):
            raise InputError(f"Only the last addition can be undone, and {addition.name} is not.")
        reviews = None
        with suppress(StorageError):  # undoing is also the way out of a damaged table
            reviews = datasets.load_reviews(workspace, dataset)
        with workspace.database(write=True) as db:
            orphans.detach(db, dataset_id, addition.first, reviews)
            db.execute(
                f"""INSERT INTO edits
                SELECT dataset, row, {LAST_SAVE}, new_text, old_text, '', NULL
                FROM edits WHERE edition = ?""",
                (addition.edition,),
            )
            db.execute("DELETE FROM additions WHERE edition = ?", (addition.edition,))
            datasets.write(db, dataset_id, edition=addition.before, rows=addition.first)
        _delete_old_tables(workspace, dataset_id)


def earlier_texts(workspace: Workspace, dataset: Dataset) -> list[tuple[int, str]]:
    """Return the rows that were edited, with each text that they had."""
    statement = "SELECT row, old_text FROM edits WHERE dataset = ? AND row < ?"
    return [tuple(row) for row in workspace.query(statement, (dataset.id, dataset.rows))]


def edited_since_labelled(workspace: Workspace, dataset: Dataset) -> dict[int, str]:
    """Return the labelled rows whose text has changed since, with the text that was labelled."""
    edits = workspace.query(
        f"""SELECT row, old_text, new_text FROM edits
        JOIN (SELECT row, max(save) AS save FROM labels WHERE {OF_SAVES} GROUP BY row)
        USING (row) WHERE dataset = :dataset AND row < :rows AND save <= last_save
        ORDER BY edits.rowid""",
        {"dataset": dataset.id, "rows": dataset.rows},
    )
    then = {row: old for row, old, _ in reversed(edits)}
    today = {row: new for row, _, new in edits}
    return {row: text for row, text in then.items() if text != today[row]}
