"""The labels of workspace versions 1 and 2 follow today's rules on spelling and scale."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from released import V1

from dmsc_core.schema import SENTIMENT, Aspect, Scale
from dmsc_core.workspace import datasets, labels
from dmsc_core.workspace.store import Workspace


@pytest.mark.parametrize(("release", "wanted"), [("v1", SENTIMENT), ("v2", Scale(1, 5))])
def test_every_stored_label_keeps_its_side_under_another_spelling_and_scale(
    release, wanted, tmp_path
):
    shutil.copy(V1.with_name(release) / "workspace/workspace.sqlite", tmp_path)
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as db:
        stored = db.execute(
            """SELECT dataset, row, aspect, low, high, rating FROM labels
            JOIN saves ON save = id WHERE row >= 0 ORDER BY id"""
        ).fetchall()
    latest = {label[:3]: label[3:] for label in stored}
    workspace, checked = Workspace(tmp_path), 0
    for (dataset_id, row, name), (low, high, rating) in latest.items():
        dataset = datasets.get(workspace, dataset_id)
        if row < dataset.rows:
            respelled = Aspect(name.upper().replace(" ", "_"), wanted)
            found = labels.load(workspace, dataset, [respelled]).of(row)
            side = np.nan if rating is None else np.sign(rating - (low + high) / 2)
            np.testing.assert_equal(wanted.side(found.rating[0]), side)
            assert found.given[0]
            assert found.side_only[0] == (release == "v2" and abs(side) == 1)
            checked += 1
    assert checked >= 8
