"""The Label, Uncertainty and Models pages say the same things, and of the right dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from makers import tiny_model
from streamlit import config
from test_pages import content, opened, widget

from dmsc_core.intake import read_reviews, read_table
from dmsc_core.paths import CHECKPOINTS, SAMPLE
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.verdicts import Label
from dmsc_core.runtime.held_out import TrainedOn, is_held_out
from dmsc_core.schema import Aspect, Scale
from dmsc_core.training.settings import TrainSettings
from dmsc_core.ui import progress
from dmsc_core.ui.current import Current
from dmsc_core.workspace import additions, audits, datasets, jobs, labels, requests, versions

ROOM = Aspect("room")
TABLE = pd.read_csv(SAMPLE).assign(
    room=lambda t: t.overall, review_id=lambda t: "k" + (t.index * 7).astype(str)
)


@pytest.fixture
def dataset(workspace, analysed, monkeypatch):
    """The sample, with its rooms rated. No job runs."""
    config.set_option("server.address", "127.0.0.1")
    monkeypatch.setattr(progress, "need_analysis", lambda _: analysed)
    monkeypatch.setattr(Current, "analysis", analysed)
    monkeypatch.setattr(jobs, "start", jobs.write)
    return datasets.add(workspace, "stays.csv", read_reviews(TABLE), model="hotels")


def test_imported_audit_labels_count_alike_on_label_and_in_training(workspace, dataset):
    audit = audits.load(workspace, dataset, datasets.load_reviews(workspace, dataset))
    others = np.setdiff1d(np.arange(200), audit.pool)[:6]
    sheet = TABLE.iloc[[*audit.pool[:3], audit.pool[9], *others]].assign(label_room=2)
    workspace.remember("label:view", "Export and import")
    app = opened("label")
    app.file_uploader[0].upload("done.csv", sheet.to_csv(index=False).encode()).run()
    assert "10 reviews labelled**, 3 of them" in content(
        widget(app.button, "Import 10").click().run()
    )

    workspace.remember("models:view", "Train")
    workspace.remember(f"{dataset.id}:train:from", "Your labels")
    app = opened("models")
    assert f": {200 - len(audit.pool)};" in content(app).replace("\\", "")
    said = content(widget(app.checkbox, "Also learn from the file").uncheck().run()).replace(
        "\\", ""
    )
    assert "room (1-5): 6;" in said
    assert " 3 of those can be scored" in said
    widget(app.button, "Start training").click().run()
    assert jobs.every(workspace)[0].request.options.aspects == ()


def test_an_edited_review_comes_first_with_its_labels_and_its_old_text(workspace, dataset):
    labels.save(workspace, dataset.id, [Label(5, ROOM, 2)])
    edited = TABLE.iloc[[5]].assign(review=TABLE.review[5] + " Update: they refunded us.")
    additions.add(workspace, dataset.id, read_table(edited.to_csv(index=False).encode()))
    shown = content(opened("label"))
    for words in ("Take a second look", "they refunded us", "The text that was labelled", "Room 2"):
        assert words in shown
    assert is_held_out(edited.review)
    assert "random audit review" not in shown  # it was not picked at random
    labels.save(workspace, dataset.id, [Label(5, ROOM, 2)])
    assert "second look" not in content(opened("label"))


def test_the_error_view_leaves_out_what_the_model_was_trained_on(workspace, dataset):
    name = versions.add_folder(workspace, CHECKPOINTS / "hotels")
    TrainedOn().plus(TABLE.review[:193]).write(versions.location(workspace, name))
    workspace.remember("uncertainty:view", "Does it find errors?")
    assert "least certain tenth" in content(opened("uncertainty"))
    versions.promote(workspace, dataset, name)
    app = opened("uncertainty")
    assert "Left out: 193" in content(app)
    assert app.info[0].value == "Too few to tell: that takes 30 rated reviews, and this has 7."


def test_uncertainty_says_not_mentioned_wherever_label_does(dataset, analysed):
    silent = (analysed.mentioned[analysed.uncertainty.argmax()] < 0.5).sum()
    assert content(opened("uncertainty")).count("Says not mentioned") == silent > 0


def test_retrain_never_opens_another_datasets_model(workspace, dataset):
    about = {"about": (AspectSpec("room"),), "label_scale": Scale(1, 5), "model": "general"}
    other = datasets.add(workspace, "other.csv", read_reviews(TABLE[:20]), **about)
    job = requests.training(workspace, other, [ROOM], TrainSettings())
    tiny_model().save(workspace.models / job.product, "")
    jobs.write(workspace, replace(job, state=jobs.DONE))
    workspace.remember("dataset", dataset.id)
    workspace.remember("models:view", "Train")
    app = opened("models")
    assert widget(app.selectbox, "Start from").value == "hotels"
    assert job.product not in [text.value for text in app.success]
    app.sidebar.selectbox[0].set_value(other.id).run()
    assert "has finished training" in app.success[0].value
    widget(app.sidebar.selectbox, "Dataset").set_value(dataset.id).run()
    assert widget(app.selectbox, "Start from").value == "hotels"


def test_a_deleted_model_waits_in_the_bin_and_takes_no_other_with_it(workspace, dataset):
    for name in ("a-v1", "b-v1"):
        tiny_model().save(workspace.models / name, "")
    workspace.remember("models:chosen", "b-v1")
    app = opened("models")
    key = widget(app.button, "Move b").key
    app.button(key).click().run()
    assert (versions.own(workspace), versions.binned(workspace)) == (["a-v1"], ["b-v1"])
    assert key not in [button.key for button in app.button]
    widget(app.button, "Restore").click().run()
    assert sorted(versions.own(workspace)) == ["a-v1", "b-v1"]
