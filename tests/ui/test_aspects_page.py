import json

import pandas as pd
import pytest
from makers import encode_into, use_encodings
from streamlit import config
from streamlit.testing.v1 import AppTest

from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.naming.suggestions import industry_aspects
from dmsc_core.paths import ROOT, SAMPLE_PRODUCT
from dmsc_core.ratings.about import MOST_NAMES, AspectSpec
from dmsc_core.workspace import aspect_lists, datasets, versions


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    reviews = read_reviews(pd.read_csv(SAMPLE_PRODUCT).head(26))
    return encode_into(tmp_path_factory.mktemp("encoded"), reviews)


@pytest.fixture
def dataset(workspace, encoded, monkeypatch, jobs_run_here):
    config.set_option("server.address", "127.0.0.1")
    added = datasets.add(workspace, "doorbell.csv", encoded.reviews)
    use_encodings(workspace, added, encoded, monkeypatch)
    return added


@pytest.fixture
def listed(workspace, dataset):
    return lambda: datasets.get(workspace, dataset.id).about


def opened():
    app = AppTest.from_file(ROOT / "pages" / "aspects.py", default_timeout=120).run()
    assert not app.exception
    return app


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def drawn(app):
    return json.dumps([part.proto.json for part in app.get("bidi_component")])


def test_the_first_visit_saves_a_list_and_an_emptied_one_stays_empty(listed):
    app = opened()
    ready = listed()
    assert "battery" in [named.name for named in ready]
    assert "None of these" in drawn(app)
    press(app, "Empty list")
    opened()
    assert listed() == ()
    title, aspects = next(iter(industry_aspects().items()))
    next(box for box in app.selectbox if box.label == "An industry's aspects").select(title).run()
    press(app, "Use these aspects")
    assert listed() == aspects
    press(app, "Undo")
    press(app, "Undo")
    assert listed() == ready


def test_a_refused_name_says_why_and_stays_in_its_box(workspace, dataset, listed):
    aspect_lists.save(workspace, dataset.id, [AspectSpec("wi-fi")])
    app = opened()
    for typed, reason in ((" ", "blank"), ("fees, wi-fi", "twice"), ("Wi Fi", "only in case")):
        app.text_input[0].set_value(typed)
        press(app, "Add")
        assert reason in app.error[0].value
        assert (app.text_input[0].value, listed()) == (typed, (AspectSpec("wi-fi"),))
    app.text_input[0].set_value("fees=charges, subscription")
    press(app, "Add")
    assert listed()[1] == AspectSpec("fees", ("charges", "subscription"))


def test_fifty_names_work_and_one_more_is_refused(workspace, dataset, listed):
    aspect_lists.save(workspace, dataset.id, [AspectSpec(f"part {n}") for n in range(MOST_NAMES)])
    app = opened()
    assert "Part 49" in drawn(app)
    app.text_input[0].set_value("price")
    press(app, "Add")
    assert "Keep to 50" in app.error[0].value
    assert len(listed()) == MOST_NAMES


def test_a_renamed_aspect_keeps_its_answers_and_is_saved_as_a_model(workspace, dataset, general):
    aspect_lists.save(workspace, dataset.id, [AspectSpec("power")])
    aspect_lists.answer(workspace, dataset.id, "power", 4, (0, 18), "Does what it says.", True)
    workspace.remember(f"{dataset.id}:aspects:view", "Edit")
    app = opened()
    for label, typed in (("Name", "battery"), ("Other ways", "charging, flat")):
        next(box for box in app.text_input if box.label.startswith(label)).set_value(typed)
    press(app, "Save")
    assert "1 answer" in drawn(app)
    press(app, "Save as a model")
    folder = versions.location(workspace, "doorbell-v1")
    assert app.code[0].value == str(folder)
    untaught = general.about([AspectSpec("battery", ("charging", "flat"))])
    saved, texts = load_rating_model(folder), ["Does what it says."]
    assert [aspect.name for aspect in saved.aspects] == ["battery"]
    assert saved.read(texts).mentioned > untaught.read(texts).mentioned


def test_a_fixed_models_dataset_can_take_another_datasets_list(workspace, dataset, listed):
    other = datasets.add(workspace, "other", read_reviews(["The lid leaks."]))
    aspect_lists.save(workspace, other.id, [AspectSpec("lid", ("cap",))])
    datasets.update(workspace, dataset.id, model="hotels")
    workspace.remember("dataset", dataset.id)
    app = opened()
    assert "Cleanliness" in drawn(app)
    press(app, "Name your own aspects")
    press(app, "other")
    assert listed() == (AspectSpec("lid", ("cap",)),)
    assert datasets.get(workspace, dataset.id).model == "general"
