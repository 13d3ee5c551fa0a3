"""The Label, Uncertainty and Models pages say the same things, and of the right dataset."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from makers import tiny_model
from streamlit import config
from streamlit.testing.v1 import AppTest
from test_pages import content, opened, widget

from dmsc_core.intake import read_reviews, read_table
from dmsc_core.paths import CHECKPOINTS, SAMPLE
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.verdicts import Label
from dmsc_core.runtime.held_out import TrainedOn, is_held_out
from dmsc_core.schema import SENTIMENT, Aspect, Scale
from dmsc_core.training.settings import TrainSettings
from dmsc_core.ui import progress
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import (
    additions,
    audits,
    datasets,
    jobs,
    labels,
    recycle_bin,
    requests,
    versions,
)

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


def row_on_screen(app):
    (form,) = (node for node in app.get("bidi_component") if "rating_form" in str(node.proto)[:200])
    return json.loads(form.proto.json)["row"]


def switch(app, view):
    return widget(app.segmented_control, "View").set_value(view).run()


def test_after_an_import_the_next_unlabelled_review_is_served_until_it_is_undone(
    workspace, dataset
):
    app = opened("label")
    first = row_on_screen(app)
    sheet = TABLE.iloc[[first]].assign(Label_Room=2).to_csv(index=False).encode()
    switch(app, "Export and import").file_uploader[0].upload("done.csv", sheet).run()
    widget(app.button, "Import 1 label").click().run()
    assert row_on_screen(switch(app, "Label here")) != first
    assert labels.load(workspace, dataset, [ROOM]).rating[first, 0] == 2
    widget(switch(app, "Export and import").button, "Undo this import").click().run()
    assert "0 reviews labelled" in content(app)


def test_a_downloaded_queue_has_only_what_labellers_need_and_leaves_the_audit_alone(
    workspace, dataset, monkeypatch
):
    reviews, downloads = datasets.load_reviews(workspace, dataset), {}
    pool = audits.load(workspace, dataset, reviews).pool
    labels.save(workspace, dataset.id, [Label(row, ROOM, 2) for row in pool[:3]])
    monkeypatch.setattr(
        st, "download_button", lambda label, data, *_, **__: downloads.update({label: data})
    )
    workspace.remember("label:view", "Export and import")
    app = opened("label")
    sheet = pd.read_csv(io.BytesIO(downloads["CSV"]()))
    assert set(sheet.columns) & set(TABLE.columns) == {"review", "review_id"}
    assert TABLE.review_id[pool[3]] in sheet.review_id.tolist()
    assert not audits.drawn(workspace, dataset, reviews).any()
    assert "3 reviews labelled**, 0 of them" in content(app.run())
    widget(app.checkbox, "Keep all columns").check().run()
    assert set(pd.read_csv(io.BytesIO(downloads["CSV"]())).columns) > set(TABLE.columns)


def test_each_roll_back_goes_further_back_and_passes_over_a_deleted_model(workspace, dataset):
    for name in ("a-v1", "a-v2", "a-v3", "a-v4"):
        tiny_model().save(workspace.models / name, "")
        promoted = versions.promote(workspace, dataset, name)
    for _ in range(2):  # a double click
        assert versions.roll_back(workspace, promoted).model == "a-v3"
    recycle_bin.delete_model(workspace, "a-v2")
    app = opened("models")
    for earlier in ("a-v1", "hotels"):
        widget(app.button, f"Roll back to {as_text(earlier)}").click().run()
        assert datasets.get(workspace, dataset.id).model == earlier
    assert "Roll back" not in content(app)


def test_positive_under_general_is_shown_as_positive_after_a_roll_back(workspace, dataset):
    row = row_on_screen(opened("label"))
    named = versions.promote(workspace, dataset, "general")
    labels.save(workspace, dataset.id, [Label(row, Aspect("Room", SENTIMENT), 1)])
    versions.roll_back(workspace, named)
    workspace.remember(f"{dataset.id}:row", row)
    assert "you said positive" in content(opened("reviews"))


def test_hidden_words_are_shared_by_tabs_and_a_view_is_not(workspace, dataset):
    def script():
        import streamlit as st

        from dmsc_core.ui import state

        st.text(f"{state.get('d:stop words')} {state.get('label:view')}")

    tab = AppTest.from_function(script).run()
    workspace.remember("d:stop words", "desk")
    workspace.remember("label:view", "Export and import")
    assert tab.run().text[0].value == "desk None"
    assert AppTest.from_function(script).run().text[0].value == "desk Export and import"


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
