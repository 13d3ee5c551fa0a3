import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from dmsc_core.errors import InputError
from dmsc_core.paths import ROOT
from dmsc_core.ratings.about import Answer, AspectSpec
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import SENTIMENT, Aspect, Scale
from dmsc_core.workspace import aspect_lists, datasets, labels, versions
from dmsc_core.workspace.store import Workspace

BED, FEES = AspectSpec("bed"), AspectSpec("fees", ("charges",))


@pytest.fixture
def dataset(workspace, sample):
    return aspect_lists.save(workspace, datasets.add(workspace, "a", sample).id, [BED, FEES])


def test_a_version_1_workspace_keeps_its_own_aspects_their_scale_and_their_labels(tmp_path):
    shutil.copy(ROOT / "tests/release/v1/workspace/workspace.sqlite", tmp_path)
    own = [{"name": name, "scale": {"low": 1, "high": 10}} for name in ("bed", "view")]
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("UPDATE datasets SET own_aspects = ?", (json.dumps(own),))
        db.execute("INSERT INTO labels SELECT max(id), 3, 'view', 1, 10, 4 FROM saves")
    Workspace(tmp_path)
    workspace = Workspace(tmp_path)
    (old,) = datasets.every(workspace)
    assert (old.model, old.about, old.label_scale) == (
        "stays-v1",
        (BED, AspectSpec("view")),
        Scale(1, 10),
    )
    on = [Aspect("view", Scale(1, 10))], [Aspect("view", SENTIMENT)]
    assert [labels.load(workspace, old, aspects).rating[3, 0] for aspects in on] == [4, -1]


def test_a_list_gives_general_to_a_dataset_with_no_model_and_leaves_a_fixed_one(workspace, dataset):
    assert (dataset.model, dataset.about) == ("general", (BED, FEES))
    versions.promote(workspace, dataset, "hotels")
    fixed = aspect_lists.save(workspace, dataset.id, [FEES])
    assert fixed.model == "hotels"
    named = aspect_lists.use(workspace, fixed)
    assert (named.model, named.previous_model, named.about) == ("general", "hotels", (FEES,))


def test_the_latest_answer_wins_and_each_can_be_undone(workspace, dataset):
    for yes in (True, False):
        number = aspect_lists.answer(workspace, dataset.id, "bed", 3, (0, 5), "Soft.", yes)
    assert aspect_lists.last_answer(workspace, dataset.id, "bed") == number
    assert aspect_lists.last_answer(workspace, dataset.id, "fees") is None
    assert aspect_lists.load(workspace, dataset)[0].answers == (Answer("Soft.", False),)
    labels.undo(workspace, number)
    assert aspect_lists.load(workspace, dataset) == (
        AspectSpec("bed", (), (Answer("Soft.", True),)),
        FEES,
    )


def test_a_rename_carries_answers_and_labels_and_a_clash_changes_nothing(workspace, dataset):
    aspect_lists.answer(workspace, dataset.id, "bed", 3, (0, 5), "Soft.", True)
    labels.save(workspace, dataset.id, [Label(3, Aspect("bed", SENTIMENT), -1)])
    with pytest.raises(InputError, match="differ only in case"):
        aspect_lists.rename(workspace, dataset.id, "bed", AspectSpec("Fees"))
    renamed = aspect_lists.rename(workspace, dataset.id, "bed", AspectSpec("sleep"))
    assert aspect_lists.load(workspace, renamed) == (
        AspectSpec("sleep", (), (Answer("Soft.", True),)),
        FEES,
    )
    assert labels.load(workspace, renamed, [Aspect("sleep", SENTIMENT)]).rating[3, 0] == -1
