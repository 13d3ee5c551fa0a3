import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from makers import cafes

from dmsc_core.errors import InputError, StorageError
from dmsc_core.intake import ReadOptions, Table, read_reviews, texts
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect
from dmsc_core.ui.current import Current
from dmsc_core.workspace import (
    additions,
    datasets,
    labels,
    orphans,
    parse_cache,
)
from dmsc_core.workspace.store import Workspace

ROOM = Aspect("room")
ALL = cafes(40).assign(review_id=[f"c{n:03}" for n in range(40)]).astype("str")
EDITED = ALL.assign(review=ALL.review.mask(ALL.index == 3, ALL.review + " The tea was cold."))


@pytest.fixture
def dataset(workspace):
    return datasets.add(workspace, "cafes", read_reviews(ALL[:20]))


def add(workspace, dataset, frame):
    found = additions.add(workspace, dataset.id, Table(frame.reset_index(drop=True), "more", "csv"))
    return found.counts, datasets.get(workspace, dataset.id)


def undo(workspace, dataset):
    additions.undo(workspace, dataset.id, additions.latest(workspace, dataset))
    return datasets.get(workspace, dataset.id)


def test_twice_adds_nothing_and_an_older_export_reverts_no_edit(workspace, dataset):
    counts, grown = add(workspace, dataset, EDITED[:30][::-1])
    assert (counts, grown.rows) == ((10, 19, 1), 30)
    assert add(workspace, dataset, EDITED[:30]) == ((0, 30, 0), grown)
    assert add(workspace, dataset, ALL[:20]) == ((0, 20, 0), grown)


def test_an_edited_review_keeps_its_label_and_is_flagged_until_it_is_seen(workspace, dataset):
    labels.save(workspace, dataset.id, [Label(3, ROOM, 4), Label(4, ROOM, 1)])
    _, grown = add(workspace, dataset, EDITED)
    assert labels.load(workspace, grown, [ROOM]).rating[3, 0] == 4
    assert additions.edited_since_labelled(workspace, grown) == {3: ALL.review[3]}
    assert undo(workspace, grown) == dataset
    assert additions.edited_since_labelled(workspace, dataset) == {}

    _, grown = add(workspace, dataset, EDITED)
    labels.save(workspace, dataset.id, [Label(3, ROOM, 2)])
    assert additions.edited_since_labelled(workspace, grown) == {}
    assert additions.edited_since_labelled(workspace, undo(workspace, grown)) == {
        3: EDITED.review[3]
    }


def test_only_the_last_addition_is_undone_and_only_once(workspace, dataset):
    first, second, third = (add(workspace, dataset, ALL[:n])[1] for n in (25, 30, 35))
    last = additions.latest(workspace, third)
    with pytest.raises(InputError, match="Only the last addition"):
        additions.undo(workspace, dataset.id, additions.latest(workspace, first))
    for _ in range(2):
        additions.undo(workspace, dataset.id, last)
    assert datasets.get(workspace, dataset.id) == second
    assert datasets.load_reviews(workspace, second).texts == ALL.review[:30].tolist()


def test_additions_at_once_lose_and_repeat_nothing(workspace, dataset):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: add(workspace, dataset, ALL[n : n + 10]), (20, 25, 30)))
    table = datasets.load_table(workspace, datasets.get(workspace, dataset.id))
    assert sorted(table.review_id) == ALL.review_id.tolist()


def test_an_addition_that_fails_changes_nothing(workspace, dataset, monkeypatch):
    def full(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(datasets, "write", full)
    with pytest.raises(StorageError, match="disk is full"):
        add(workspace, dataset, EDITED)
    assert (datasets.every(workspace), additions.history(workspace, dataset)) == ([dataset], [])
    assert not list(workspace.datasets.glob("*/table-*"))


def test_every_table_with_rows_is_renumbered_by_an_undo(workspace):
    with workspace.database() as db:
        columns = db.execute(
            """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE c.name LIKE '%row'"""
        )
        assert {tuple(pair) for pair in columns} == {own[:2] for own in orphans.ROW_COLUMNS}


def test_a_language_is_detected_once(workspace, dataset, monkeypatch):
    scanned, original = [], texts._first_words
    monkeypatch.setattr(texts, "_first_words", lambda t: scanned.append(t) or original(t))
    _, grown = add(workspace, dataset, ALL[:22])
    for _ in range(2):
        assert set(datasets.load_reviews(workspace, grown).language) == {"en"}
    assert scanned == ALL.review[20:22].tolist()


def test_a_stored_reading_is_the_one_that_was_made(workspace, monkeypatch):
    table = ALL.assign(date="March 2025", overall=ALL.coffee, nps=ALL.index % 11)
    table = table.assign(recommend=ALL.seating, review=["", *ALL.review[2:], ALL.review[5]])
    made = read_reviews(table, options=ReadOptions(aspects=("coffee",), recommend="recommend"))
    dataset = datasets.add(workspace, "cafes", made)
    monkeypatch.setattr(parse_cache, "to_reviews", None)
    again = datasets.load_reviews(workspace, dataset)
    assert made.nps and made.recommend and made.ratings and made.warnings
    for field in fields(made):
        assert repr(getattr(again, field.name)) == repr(getattr(made, field.name)), field.name


def test_ratings_out_of_50_are_the_same_when_opened_again(workspace):
    for spelling in ("{}0", "{}0 of 50"):
        table = ALL.assign(rating=ALL.coffee.map(spelling.format))[["review", "rating"]]
        dataset = datasets.add(workspace, "tenths", read_reviews(table))
        shutil.rmtree(next(datasets.folder(workspace, dataset.id).rglob("reading*")))
        overall = datasets.load_reviews(workspace, dataset).overall
        assert overall.values.tolist() == ALL.coffee.astype(int).tolist()


def test_a_list_column_as_version_1_stored_it_opens_and_grows(workspace, dataset):
    tags = pd.array([["a", "b"]] * 20, pd.ArrowDtype(pa.list_(pa.string())))
    ALL[:20].assign(tags=tags).to_parquet(datasets.table_file(workspace, dataset.id, ""))
    assert datasets.load_reviews(workspace, dataset).table.tags[0] == ["a", "b"]
    assert add(workspace, dataset, ALL)[0] == (20, 20, 0)


def test_the_command_adds_by_the_name_that_the_dashboard_shows(workspace, dataset, dmsc):
    datasets.rename(workspace, dataset.id, " Our  cafés ")
    datasets.update(workspace, dataset.id, model="hotels")
    EDITED.rename(columns={"review": "Comment"}).to_csv("later.csv", index=False)
    assert "Choose one of 'Our cafés'" in dmsc("add", "later.csv", "--to", "cafes", code=2).err
    printed = dmsc("add", "later.csv", "--to", "Our cafés", "--workspace", workspace.folder)
    assert printed.out.splitlines()[:2] == [
        "20 new, 19 already there, 1 edited. Our cafés has 40 reviews.",
        "Needs an answer: 0 new, 0 open in all.",
    ]
    assert "'Comment' is taken as 'review'" in printed.err
    assert Current(workspace, datasets.get(workspace, dataset.id)).analysis.read.all()
    assert dmsc("add", "later.csv", "--to", "Our cafés").out.startswith("0 new, 40 already there")


UPGRADE = """
import os, resource, sys
from dataclasses import fields
from functools import cache
from pathlib import Path
from dmsc_core.workspace import store, upgrades

if sys.argv[2] == "kill":  # once the changes have begun to reach the file
    def dying(db, folder):
        db.execute("PRAGMA cache_size = 1")
        upgrades.upgrade(db, folder)
        os._exit(9)
    store.upgrade = dying
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
store.Workspace(Path(sys.argv[1]))
"""


def dump(path):
    with sqlite3.connect(path) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
@pytest.mark.parametrize("room", ["kill", -1, 1])
def test_an_upgrade_that_is_cut_short_leaves_version_1_whole(tmp_path, room):
    """The disk fills while the backup is written, or after it."""
    source = Path(__file__).parents[1] / "release/v1/workspace/workspace.sqlite"
    path = Path(shutil.copy(source, tmp_path))
    released, limit = dump(path), room if room == "kill" else path.stat().st_size + room
    command = [sys.executable, "-B", "-c", UPGRADE, tmp_path, str(limit)]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode == 9 or "StorageError: Could not save" in stopped.stderr
    assert dump(path) == released
    assert not list(tmp_path.glob(".draft*"))

    (dataset,) = datasets.every(upgraded := Workspace(tmp_path))
    assert np.count_nonzero(labels.load(upgraded, dataset, [ROOM]).given)
    assert dump(tmp_path / "workspace-version-1.sqlite") == released
