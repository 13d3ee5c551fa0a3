import io

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from makers import cafes
from streamlit import config
from streamlit.testing.v1 import AppTest

from dmsc_core.intake import read_reviews
from dmsc_core.paths import ROOT, SAMPLE
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.schema import Scale
from dmsc_core.ui.current import Current
from dmsc_core.workspace import datasets, jobs

CASES = ROOT / "tests" / "intake" / "cases"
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
    choices = {"model": "beer", "previous_model": "hotels", "about": (AspectSpec("tea"),)}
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
    assert Current(workspace, grown).latest_addition.first == 30
    press(app, "Undo this addition")
    assert datasets.every(workspace) == [dataset]


def test_a_later_export_that_fits_two_scales_is_asked_about_before_it_is_added(workspace):
    dataset = datasets.add(workspace, "june", read_reviews(CASES / "june_out_of_ten.csv"))
    app = opened((CASES / "may.csv").read_bytes())
    widget(app.selectbox, "Put these").set_value(dataset.id).run()
    assert widget(app.button, "Add").disabled
    app.radio[0].set_value(Scale(1, 5)).run()
    press(app, "Add 10 reviews")
    reviews = datasets.load_reviews(workspace, datasets.get(workspace, dataset.id))
    assert reviews.overall.values[:6].tolist() == [4, 10, 3, 8, 10, 4]


@pytest.mark.parametrize(("scale", "mean"), [(Scale(0, 5), 3), (Scale(1, 5), 4.5)])
def test_the_page_asks_what_a_zero_means_and_which_comes_first_in_a_date(workspace, scale, mean):
    days = ["03/04/2025", "05/06/2025", "07/06/2025"]
    app = opened(csv(pd.DataFrame({"review": CAFES.review[:3], "rating": [0, 4, 5], "date": days})))
    for radio, answer in enumerate((False, scale)):
        assert widget(app.button, "Analyse").disabled
        app.radio[radio].set_value(answer).run()
    press(app, "Analyse 3 reviews")
    for _ in range(2):  # changing the model keeps both answers
        reviews = datasets.load_reviews(workspace, *datasets.every(workspace))
        assert (np.nanmean(reviews.overall.values), str(reviews.dates[0])[:10]) == (
            mean,
            "2025-03-04",
        )
        assert "A 0 in 'rating' is taken as" in reviews.assumptions[0]
        press(app, "Change columns")
        press(app, "Analyse 3 reviews")


def test_overlapping_files_chosen_together_count_shared_reviews_once(workspace):
    app = opened()
    files = [
        (name, (CASES / name).read_bytes(), "text/csv") for name in ("may.csv", "june_edited.csv")
    ]
    app.file_uploader[0].set_value(files).run()
    press(app, "Analyse 11 reviews")
    assert "Repeats: **2**" in [tab.label for tab in app.tabs]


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
