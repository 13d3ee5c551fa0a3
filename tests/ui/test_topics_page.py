"""The Topics page, from a real encoding of a few model-written reviews."""

import shutil

import numpy as np
import pandas as pd
import pytest
from insights.made_up import topics_of
from makers import HOSTILE
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.ratings.about import Named
from dmsc_core.ui import progress, topic_source
from dmsc_core.ui.current import Current
from dmsc_core.workspace import datasets, jobs
from dmsc_core.workspace.encoded import Encoded
from dmsc_core.workspace.topic_store import TopicStore

REVIEWS = [
    "The delivery was two weeks late.",
    "My parcel was delivered very late.",
    "Late delivery again, by ten days.",
    "The battery dies after an hour.",
    "Terrible battery, empty by noon.",
    "I love the bright screen.",
    "The screen is beautiful and sharp.",
    "Terrible, avoid.",
    "Awful.",
    "Very disappointing.",
]


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    table = pd.DataFrame({"review": REVIEWS, "stars": [1, 2, 3, 1, 2, 5, 4, 1, 1, 2]})
    found = Encoded(tmp_path_factory.mktemp("encoded"), read_reviews(table))
    found.encode(found.plan[0], load_general_model())
    return found


@pytest.fixture
def dataset(workspace, encoded, monkeypatch):
    added = datasets.add(workspace, "ten.csv", encoded.reviews)
    shutil.copytree(encoded.place, Current(workspace, added).encoded.place)
    monkeypatch.setattr(jobs, "start", lambda *_: pytest.fail("a worker was started"))
    return added


def click(app, label):
    widget(app.button, label).click().run()
    assert not app.exception


def listed(workspace, dataset):
    own = Current(workspace, dataset).encoded
    table = TopicStore.of(workspace, dataset.id).update(own, in_use=False).listed("negative")
    return list(zip(table.name, table.reviews, strict=True))


def test_ten_reviews_lead_with_their_problems_and_not_their_moods(workspace, dataset):
    shown = content(opened("topics"))
    (late, three), (battery, two) = listed(workspace, dataset)
    assert ("late" in late.lower(), three, "battery" in battery, two) == (True, 3, True, 2)
    assert "2.0 / 5" in shown
    assert "Awful" not in shown
    workspace.remember(f"{dataset.id}:topics:view", "Set apart")
    assert "Awful" in content(opened("topics"))


def test_edits_show_at_once_and_are_undone_in_turn(workspace, dataset):
    app = opened("topics")
    before = listed(workspace, dataset)
    widget(app.text_input, "Name").set_value(HOSTILE[2])
    merged = widget(app.multiselect, "Merge")
    topics = TopicStore.of(workspace, dataset.id).update(
        Current(workspace, dataset).encoded, in_use=False
    )
    merged.set_value([int(topics.listed("negative").topic[1])])
    click(app, "Save")
    assert listed(workspace, dataset) == [(HOSTILE[2], 5)]
    assert HOSTILE[2] in content(app)
    click(app, "Split")
    assert [size for _, size in listed(workspace, dataset)] == [3, 2]
    click(app, "Hide")
    assert [size for _, size in listed(workspace, dataset)] == [2]
    for _ in range(3):
        click(app, "Undo")
    assert listed(workspace, dataset) == before
    assert "Undo" not in [button.label for button in app.button]


def test_search_finds_a_problem_in_other_words(workspace, dataset):
    workspace.remember(f"{dataset.id}:topics:search", "my order arrived late")
    assert "3 passages in 3 reviews" in content(opened("topics"))


def test_a_topic_becomes_an_aspect_and_is_then_listed_under_it(workspace, dataset, monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page: None)
    datasets.update(workspace, dataset.id, about=(Named("screen"),))
    app = opened("topics")
    widget(app.text_input, "Name of the aspect").set_value("delivery")
    click(app, "Add to the aspects")
    added = datasets.get(workspace, dataset.id).about[-1]
    assert added.name == "delivery"
    assert set(added.phrases) == {text.replace(",", "").rstrip(".") for text in REVIEWS[:3]}
    current = Current(workspace, datasets.get(workspace, dataset.id))
    (part,) = current.encoded.parts.finished()
    current.encoded.rate(part, current.general_model, dataset.tagger, current.analysis_parts)
    workspace.remember(f"{dataset.id}:topics:aspect", "=none")
    app = opened("topics")
    assert {"Under no aspect (1)", "Delivery (1)"} <= set(widget(app.selectbox, "Aspect").options)
    assert "battery" in app.subheader[0].value


def test_a_topic_moves_as_on_the_overview_though_the_filter_hides_the_earlier_year(
    workspace, monkeypatch
):
    row, days = (
        np.arange(600),
        np.repeat(["2023-06-15", "2024-01-15", "2024-12-15"], [300, 150, 150]),
    )
    table = pd.DataFrame({"review": [f"This is review number {n} of the app." for n in row]})
    reviews = read_reviews(table.assign(date=days))
    topics = topics_of(reviews, {"No login": row % np.where(row < 300, 20, 4) == 0})
    added = datasets.add(workspace, "app.csv", reviews)
    monkeypatch.setattr(progress, "need_terms", lambda _: None)
    monkeypatch.setattr(topic_source, "need_topics", lambda *_, **__: topics)
    workspace.remember(f"{added.id}:period", "year")
    workspace.remember(f"{added.id}:filter:dates", ["2024-01-01", "2024-12-31"])
    assert "up from 5.0% to 25% in 2024" in content(opened("topics"))
    assert "up from 5.0% to 25%" in content(opened("overview"))
