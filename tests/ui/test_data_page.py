import io

import pandas as pd
import pytest
import streamlit as st
from makers import cafes
from streamlit import config
from streamlit.testing.v1 import AppTest

from dmsc_core.intake import read_reviews
from dmsc_core.paths import ROOT, SAMPLE
from dmsc_core.ratings.about import Named
from dmsc_core.ui.current import Current
from dmsc_core.workspace import datasets, jobs

CAFES = cafes(40)
SPANISH = "La habitación estaba muy sucia y el personal de recepción no fue nada amable."


@pytest.fixture(autouse=True)
def on_this_page(monkeypatch):
    config.set_option("server.address", "127.0.0.1")
    monkeypatch.setattr(jobs, "start", jobs.write)
    monkeypatch.setattr("streamlit.switch_page", lambda _: st.rerun())


def csv(table):
    return table.to_csv(index=False).encode()


def opened(content=None):
    app = AppTest.from_file(ROOT / "pages" / "data.py", default_timeout=60).run()
    if content:
        app.file_uploader[0].set_value([("upload", content, "text/csv")]).run()
    assert not app.exception
    return app


def widget(widgets, label):
    return next(one for one in widgets if one.label.startswith(label))


def press(app, label):
    widget(app.button, label).click().run()
    assert not app.exception


@pytest.fixture
def dataset(workspace):
    choices = {"model": "beer", "previous_model": "hotels", "about": (Named("tea"),)}
    return datasets.add(workspace, "cafes", read_reviews(csv(CAFES[:30])), **choices)


def test_the_same_file_again_changes_nothing(workspace, dataset):
    app = opened(csv(CAFES[:30]))
    assert "is here already" in app.info[0].value
    press(app, "Open the dataset")
    assert datasets.every(workspace) == [dataset]


def test_an_upload_that_overlaps_is_offered_to_the_dataset_and_can_be_undone(workspace, dataset):
    assert widget(opened(csv(CAFES[30:])).selectbox, "Put these").value == ""
    app = opened(csv(CAFES[20:]))
    assert [tab.label for tab in app.tabs] == [
        "New: **10**",
        "Already there: **10**",
        "Edited: **0**",
    ]
    press(app, "Add 10 reviews")
    (grown,) = datasets.every(workspace)
    assert (grown.rows, grown.model, grown.about) == (40, "beer", dataset.about)
    assert Current(workspace, grown).added.nonzero()[0].tolist() == list(range(30, 40))
    press(app, "Undo this addition")
    assert datasets.every(workspace) == [dataset]


def test_a_dataset_is_renamed_but_not_to_another_s_name(workspace, dataset):
    other, app = datasets.add(workspace, "other", read_reviews(["The lid leaks."])), opened()
    for name, kept in (("cafes", "other"), ("Lids", "Lids")):
        widget(app.text_input, "Name").set_value(name)
        press(app, "Save the name")
        assert datasets.get(workspace, other.id).name == kept
        assert bool(app.error) == (name != kept)


def test_a_damaged_table_can_still_be_deleted_and_is_mended_by_its_file(workspace, dataset):
    datasets.table_file(workspace, dataset.id, "").write_bytes(b"junk")
    app = opened()
    assert "Upload the same file again" in app.error[0].value
    press(app, "Delete this dataset")
    app = opened(csv(CAFES[:30]))
    press(app, "Restore it")
    assert not app.error
    assert datasets.every(workspace) == [dataset]


def test_many_foreign_hotel_reviews_are_offered_the_hotel_aspects_in_every_language(workspace):
    table = pd.DataFrame({"review": [*pd.read_csv(SAMPLE).review[:30], *[SPANISH] * 10]})
    app = opened(csv(table))
    assert "would leave out 10 reviews" in " ".join(caption.value for caption in app.caption)
    press(app, "Analyse 40 reviews")
    (dataset,) = datasets.every(workspace)
    assert (dataset.model, dataset.about[1].name) == ("general", "room")
    assert Current(workspace, dataset).reviews.readable.all()
    assert widget(opened(csv(table[:31] + "!")).selectbox, "Analyse with").value == "hotels"


def test_a_close_guess_is_said_until_the_user_chooses():
    app = opened(csv(pd.DataFrame({"review": CAFES.review, "notes": CAFES.review[::-1].array})))
    assert "'notes'" in app.warning[0].value.replace("\\", "")
    widget(app.multiselect, "Review text").set_value(["review", "notes"]).run()
    assert not app.warning


def test_list_and_struct_columns_are_shown(workspace):
    file = io.BytesIO()
    CAFES.assign(tags=[["a", "b"]] * 40, by=[{"n": 1}] * 40).to_parquet(file)
    app = opened(file.getvalue())
    press(app, "Analyse 40")
    assert not app.error
    assert "Rows: **40**" in [tab.label for tab in app.tabs]
