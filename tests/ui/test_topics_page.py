"""The Topics page, from a real encoding of a few model-written reviews."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from insights.made_up import topics_of
from makers import HOSTILE
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ui import markup, progress, widgets
from dmsc_core.ui.current import Current
from dmsc_core.workspace import datasets

REVIEWS = [
    "The delivery was two weeks late.",
    "My parcel was delivered very late.",
    "Late delivery again, by ten days.",
    "The watch's battery dies after an hour.",
    "The battery of this watch drains very quickly.",
    "I love the bright screen.",
    "The screen is beautiful and sharp.",
    "Terrible, avoid.",
    "Awful.",
    "Very disappointing.",
]


@pytest.fixture
def dataset(workspace, jobs_run_here):
    table = pd.DataFrame({"review": REVIEWS, "stars": [1, 2, 3, 1, 2, 5, 4, 1, 1, 2]})
    return datasets.add(workspace, "ten.csv", read_reviews(table))


def click(app, label):
    widget(app.button, label).click().run()
    assert not app.exception


def listed(workspace, dataset):
    table = Current(workspace, dataset).topics.listed("problem")
    return list(zip(table.name, table.reviews, strict=True))


def sizes(workspace, dataset):
    return [size for _, size in listed(workspace, dataset)]


def test_problems_lie_under_their_aspects_and_moods_are_left_to_the_rest(workspace, dataset):
    shown = content(opened("topics"))
    (late, three), (battery, two) = listed(workspace, dataset)
    assert ("late" in late.lower(), three, "battery" in battery.lower(), two) == (True, 3, True, 2)
    assert re.findall(r"children\W+(Delivery|Battery)\W+attributes\W+class\W+group", shown) == [
        "Delivery",
        "Battery",
    ]
    assert "About 3 reviews" in shown and "2.0 / 5" in shown
    assert "covers 62% of the reviews that complain" in shown  # 5 of 8
    assert "Awful" not in shown
    workspace.remember(f"{dataset.id}:topics:chosen", -1)
    assert "Awful" in content(opened("topics"))


def test_edits_show_at_once_and_are_undone_in_turn(workspace, dataset):
    app = opened("topics")
    before = listed(workspace, dataset)
    widget(app.text_input, "Name").set_value(HOSTILE[2])
    merged = widget(app.multiselect, "Merge")
    topics = Current(workspace, dataset).topics
    merged.set_value([int(topics.listed("problem").topic[1])])
    click(app, "Save")
    assert listed(workspace, dataset) == [(HOSTILE[2], 5)]
    assert HOSTILE[2] in content(app)
    click(app, "Split")
    assert sizes(workspace, dataset) == [3, 2]
    click(app, "Hide")
    assert sizes(workspace, dataset) == [2]
    widget(app.button_group, "View").set_value("Hidden").run()
    assert HOSTILE[2] in content(app)
    for _ in range(3):
        click(app, "Undo")
    assert listed(workspace, dataset) == before
    assert "Undo" not in [button.label for button in app.button]


def test_a_name_that_is_taken_brings_the_offer_of_a_merge(workspace, dataset):
    app = opened("topics")
    before = listed(workspace, dataset)
    widget(app.text_input, "Name").set_value(before[1][0].upper())
    click(app, "Save")
    assert listed(workspace, dataset) == before
    click(app, "Merge the two")
    assert listed(workspace, dataset) == [(before[1][0], 5)]
    assert "Merge the two" not in [button.label for button in app.button]


def test_rewording_changes_what_is_counted_and_a_statement_nobody_makes_stays_in_view(
    workspace, dataset
):
    app = opened("topics")
    widget(app.text_input, "Count reviews that say").set_value("The soup tastes of soap")
    click(app, "Count again")
    app.run()
    assert "The soup tastes of soap" not in dict(listed(workspace, dataset))
    assert app.subheader[0].value == "The soup tastes of soap"
    assert "No review in view says this" in app.info[0].value
    click(app, "Undo")
    app.run()
    assert sizes(workspace, dataset) == [3, 2]


def asked(question):
    app = opened("topics")
    widget(app.text_input, "Ask").set_value(question).run()
    assert not app.exception
    return app


def test_an_answer_is_exported_and_saved_as_a_topic_of_the_same_reviews(
    workspace, dataset, monkeypatch
):
    downloads = {}
    monkeypatch.setattr(
        widgets, "download", lambda label, build, *_, **__: downloads.update({label: build})
    )
    app = asked("my order was delivered late")
    assert "About 3 reviews" in content(app)
    table = pd.read_csv(io.BytesIO(downloads["Export"]()))
    assert sorted(table.review[table.counted]) == sorted(REVIEWS[:3])
    click(app, "Save as a topic")
    app.run()
    assert app.subheader[0].value == "My order was delivered late"
    assert sizes(workspace, dataset) == [3, 3, 2]
    assert "Open its topic" in [one.label for one in asked("my order was delivered late").button]


def test_nobody_says_that_and_a_bad_question_gets_its_reason(workspace, dataset):
    assert "Nobody says that" in asked("The soup tastes of soap").info[0].value
    app = asked("late " * 2000)
    assert "999 characters" in app.warning[0].value
    click(app, "Close")
    assert "About 3 reviews" in content(app)


def test_a_topic_read_to_the_end_is_marked_as_checked(workspace, dataset, monkeypatch):
    forms = []
    monkeypatch.setattr(markup, "yes_no", lambda *given: forms.append(given))
    app = opened("topics")
    click(app, "Check")
    while (form := forms[-1][0])["sentence"]:
        action = "Yes" if form["sentence"] in REVIEWS[:2] else "No"
        forms[-1][1]({"turn": form["turn"], "action": action})
        app.run()
    click(app, "Done")
    assert sizes(workspace, dataset) == [2, 2]
    assert "2, checked" in content(app)


def test_a_topic_becomes_an_aspect(workspace, dataset, monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page: None)
    datasets.update(workspace, dataset.id, about=(AspectSpec("screen"),))
    app = opened("topics")
    widget(app.text_input, "Name of the aspect").set_value("delivery")
    click(app, "Add to the aspects")
    added = datasets.get(workspace, dataset.id).about[-1]
    assert added.name == "delivery"
    assert set(added.phrases) == {REVIEWS[0][:-1], REVIEWS[1][:-1], "Late delivery again"}


def test_the_list_narrows_to_an_aspect(workspace, dataset):
    app = opened("topics")
    widget(app.selectbox, "Aspect").set_value("Battery").run()
    assert "battery" in app.subheader[0].value.lower()
    assert "two weeks late" not in content(app)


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
    monkeypatch.setattr(progress, "need_analysis", lambda _: None)
    monkeypatch.setattr(progress, "need_topics", lambda *_, **__: topics)
    workspace.remember(f"{added.id}:period", "year")
    workspace.remember(f"{added.id}:filter:dates", ["2024-01-01", "2024-12-31"])
    assert "up from 5.0% to 25% in 2024" in content(opened("topics"))
    assert "up from 5.0% to 25%" in content(opened("overview"))


def test_the_passages_download_has_the_screens_counts_and_no_personal_detail(
    workspace, monkeypatch
):
    reviews = read_reviews([f"It was late, so call me on +44 7700 90012{n}." for n in range(6)])
    topics = topics_of(reviews, {"Late": np.ones(6, bool)})
    topics.passages.loc[4:, "topic"] = -1
    datasets.add(workspace, "six.csv", reviews)
    downloads = {}
    monkeypatch.setattr(progress, "need_topics", lambda *_, **__: topics)
    monkeypatch.setattr(
        widgets, "download", lambda label, build, *_, **__: downloads.update({label: build})
    )
    shown = content(opened("topics"))
    assert "4 reviews" in shown and "7700" not in shown
    table = pd.read_csv(io.BytesIO(downloads["Passages"]()))
    assert table.groupby("topic").row.nunique().to_dict() == {-1: 2, 0: 4}
    assert set(table.passage) == {"It was late, so call me on [phone]."}
