import io
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from makers import tiny_model

from dmsc_core.errors import ModelError, StorageError
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect, Scale
from dmsc_core.workspace import datasets, labels, recycle_bin, versions
from dmsc_core.workspace.store import Workspace

ROOM = Aspect("room")
LABELLER = """
import sys
from dmsc_core.errors import StorageError
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect
from dmsc_core.workspace import labels
from dmsc_core.workspace.store import Workspace

workspace = Workspace()
if len(sys.argv) > 2:  # the disk is full from this size on
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
try:
    for row in range(200):
        each = [Label(row, Aspect(f"a{k}"), 3) for k in range(50)]
        labels.save(workspace, sys.argv[1], each)
        print(row, flush=True)
except StorageError as error:
    print(error)
"""
FIFTY = [Aspect(f"a{k}") for k in range(50)]


@pytest.fixture
def dataset(workspace, sample):
    return datasets.add(workspace, "sample.csv", sample, model="hotels")


def test_a_dataset_comes_back_and_the_same_upload_finds_its_labels(workspace, dataset, sample):
    labels.save(workspace, dataset.id, [Label(3, ROOM, 2)])
    restarted = Workspace(workspace.folder)
    assert datasets.every(restarted) == [dataset]
    again = datasets.load_reviews(restarted, dataset)
    assert (again.texts, again.ids, again.columns) == (sample.texts, sample.ids, sample.columns)
    assert np.array_equal(again.dates, sample.dates)
    same = datasets.add(restarted, "copy.csv", sample, model=None)
    assert same == dataset
    assert labels.load(restarted, same, [ROOM]).rating[3, 0] == 2


def test_the_latest_label_wins_and_undo_uncovers_the_one_before(workspace, dataset):
    labels.save(workspace, dataset.id, [Label(0, ROOM, 5)])
    second = labels.save(workspace, dataset.id, [Label(0, ROOM, None)])
    found = labels.load(workspace, dataset, [ROOM])
    assert found.given[0, 0]
    assert np.isnan(found.rating[0, 0])
    labels.undo(workspace, second)
    assert labels.load(workspace, dataset, [Aspect("room", Scale(1, 10))]).rating[0, 0] == 10


def test_saved_labels_survive_kill_9(workspace, dataset):
    with subprocess.Popen(
        [sys.executable, "-c", LABELLER, dataset.id], stdout=subprocess.PIPE
    ) as tab:
        confirmed = [int(tab.stdout.readline()) for _ in range(20)]
        tab.kill()
    given = labels.load(Workspace(workspace.folder), dataset, FIFTY).given
    assert given[confirmed].all()
    assert set(given.sum(1)) <= {0, 50}  # never half a save


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
def test_a_full_disk_gives_a_message_and_no_damage(workspace, dataset):
    room = str((workspace.folder / "workspace.sqlite").stat().st_size + 30_000)
    command = [sys.executable, "-B", "-c", LABELLER, dataset.id, room]
    *saved, message = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert "Check that the disk has room" in message
    assert labels.load(workspace, dataset, FIFTY).given.sum() == 50 * len(saved) > 0
    with workspace.database() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_two_tabs_labelling_at_once_lose_nothing(workspace, dataset):
    def tab(aspect):
        own = Workspace(workspace.folder)
        return [labels.save(own, dataset.id, [Label(row, aspect, 4)]) for row in range(40)]

    with ThreadPoolExecutor(2) as pool:
        first, _ = pool.map(tab, FIFTY[:2])
    labels.undo(workspace, first[-1])
    assert labels.load(workspace, dataset, FIFTY[:2]).given.sum(0).tolist() == [39, 40]


def test_a_deleted_dataset_can_be_restored_until_it_is_purged(workspace, dataset, sample):
    labels.save(workspace, dataset.id, [Label(0, ROOM, 5)])
    recycle_bin.purge_dataset(workspace, dataset.id)  # it is not in the bin, so it stays
    for restore in (
        lambda: recycle_bin.restore_dataset(workspace, dataset.id),
        lambda: datasets.add(workspace, "again.csv", sample),
    ):
        recycle_bin.delete_dataset(workspace, dataset.id)
        assert datasets.every(workspace) == []
        restore()
        assert datasets.every(workspace) == [dataset]
    assert labels.load(workspace, dataset, [ROOM]).rating[0, 0] == 5
    recycle_bin.delete_dataset(workspace, dataset.id)
    recycle_bin.purge_dataset(workspace, dataset.id)
    assert datasets.every(workspace) == list(workspace.datasets.iterdir()) == []
    assert not labels.load(workspace, dataset, [ROOM]).given.any()
    with pytest.raises(StorageError, match="has been deleted"):
        labels.save(workspace, dataset.id, [Label(0, ROOM, 5)])


def test_a_newer_workspace_is_refused(workspace):
    db = sqlite3.connect(workspace.folder / "workspace.sqlite")
    db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(StorageError, match="format version 99.*Upgrade"):
        Workspace(workspace.folder)


def test_models_are_loaded_promoted_rolled_back_and_deleted(workspace, dataset, tmp_path):
    tiny_model().save(tmp_path / "My Model", "")
    name = versions.add_folder(workspace, tmp_path / "My Model")
    copy = versions.add_archive(workspace, versions.archive(workspace, name), f"{name}.zip")
    assert (name, copy) == ("my-model-v1", "my-model-v2")
    promoted = versions.promote(workspace, dataset, name)
    with pytest.raises(ModelError, match="in use for sample.csv"):
        recycle_bin.delete_model(workspace, name)
    assert versions.promote(workspace, promoted, promoted.previous_model).model == "hotels"
    recycle_bin.delete_model(workspace, name)
    assert versions.own(workspace) == [copy]
    assert datasets.get(workspace, dataset.id).previous_model is None
    for _ in range(2):
        recycle_bin.delete_model(workspace, copy)
    assert versions.next_name(workspace, name) == "my-model-v3"  # none in the bin is hidden
    recycle_bin.purge_model(workspace, name)
    recycle_bin.restore_model(workspace, copy)
    assert (versions.own(workspace), versions.binned(workspace)) == ([copy], [])


def test_an_archive_writes_only_a_models_own_files(workspace, tmp_path):
    tiny_model().save(tmp_path / "model", "")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("../escaped.py", "")
        for path in (tmp_path / "model").iterdir():
            archive.write(path, f"../../{path.name}")
    name = versions.add_archive(workspace, buffer.getvalue(), "odd.zip")
    assert {path.parent.name for path in workspace.models.rglob("*.*")} == {name}
    assert not list(tmp_path.rglob("escaped.py"))
    with pytest.raises(ModelError, match="could not be unpacked"):
        versions.add_archive(workspace, b"not a zip", "bad.zip")
