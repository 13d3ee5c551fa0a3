"""A damaged workspace says so, and says how to restore it."""

import shutil
import sqlite3

import pandas as pd
import pytest
from release.released import V1

from dmsc_core.errors import StorageError
from dmsc_core.intake import read_reviews
from dmsc_core.stored_tables import read_parquet, write_parquet
from dmsc_core.workspace import datasets
from dmsc_core.workspace.store import Workspace

REVIEWS = ["Got this for Christmas and it works.", "The battery was flat in a week."]


@pytest.fixture
def dataset(workspace):
    return datasets.add(workspace, "two.csv", read_reviews(REVIEWS))


def flip_a_bit(path):
    data = path.read_bytes()
    assert b"Christmas" in data
    path.write_bytes(data.replace(b"Christmas", b"Ciristmas", 1))


def test_a_flipped_bit_in_a_table_is_noticed(tmp_path):
    write_parquet(pd.DataFrame({"text": REVIEWS}), tmp_path / "table.parquet", compression=None)
    assert read_parquet(tmp_path / "table.parquet")["text"].to_pylist() == REVIEWS
    flip_a_bit(tmp_path / "table.parquet")
    with pytest.raises(OSError, match="checksum"):
        read_parquet(tmp_path / "table.parquet")


def test_a_flipped_bit_in_a_dataset_is_reported_and_the_same_upload_mends_it(workspace, dataset):
    flip_a_bit(datasets.folder(workspace, dataset.id) / "table.parquet")
    with pytest.raises(StorageError, match="cannot be read.*again"):
        datasets.load_reviews(workspace, dataset)
    again = datasets.add(workspace, "two.csv", read_reviews(REVIEWS))
    assert datasets.load_reviews(workspace, again).texts == REVIEWS


@pytest.mark.parametrize("kept", [None, 0, 1, 100, 4096, 20_000, -4096, -1])
def test_a_missing_or_cut_database_is_reported_and_left_as_it_is(workspace, dataset, kept):
    file = workspace.folder / "workspace.sqlite"
    whole = file.read_bytes()
    file.unlink()
    if kept is not None:
        file.write_bytes(whole[:kept])
    with pytest.raises(StorageError, match="is damaged.*To restore it.*backup"):
        Workspace(workspace.folder)
    assert not file.exists() if kept is None else file.read_bytes() == whole[:kept]
    file.write_bytes(whole)
    assert datasets.every(Workspace(workspace.folder)) == [dataset]


def test_a_database_that_is_emptied_while_in_use_is_reported(workspace, dataset):
    (workspace.folder / "workspace.sqlite").write_bytes(b"")
    with pytest.raises(StorageError, match="is damaged"):
        datasets.every(workspace)


def test_the_copy_from_an_upgrade_is_named_and_restores_the_workspace(tmp_path):
    folder = shutil.copytree(V1 / "workspace", tmp_path / "old")
    Workspace(folder)
    (folder / "workspace.sqlite").write_bytes(b"")
    with pytest.raises(StorageError, match="workspace-version-1.sqlite"):
        Workspace(folder)
    shutil.copy(folder / "workspace-version-1.sqlite", folder / "workspace.sqlite")
    assert [dataset.name for dataset in datasets.every(Workspace(folder))] == ["stays.csv"]


def test_an_sqlite_that_is_too_old_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match="needs 3.33 or later"):
        Workspace(tmp_path / "new")
