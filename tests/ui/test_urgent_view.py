"""The Overview's list of the reviews that need an answer."""

import pandas as pd
import pytest
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.pipeline import topic_pass
from dmsc_core.workspace import datasets, ticks

TEXTS = [
    "The charger caught fire on my bedside table.",
    "Somebody hacked into my account last night.",
    "Lovely colour, and it came early.",
]


def test_the_list_follows_its_filters_and_never_judges(workspace, jobs_run_here, monkeypatch):
    reviews = read_reviews(pd.DataFrame({"review": TEXTS}))
    dataset = datasets.add(workspace, "shop.csv", reviews, model="general")
    workspace.remember("overview:view", "Needs an answer")
    opened("overview")
    monkeypatch.setattr(topic_pass, "judge_urgency", lambda *_: pytest.fail("a page judged"))

    def shown(app):
        assert not app.exception
        return [text in content(app) for text in TEXTS]

    app = opened("overview")
    assert shown(app) == [True, True, False] and "No reply" not in content(app)
    ticks.tick(workspace, dataset.id, reviews, 0)
    assert shown(app.run()) == [False, True, False] and "1 open** and 1 done" in content(app)
    widget(app.selectbox, "Reason").set_value("Danger or injury").run()
    assert "No review is on this list" in content(app)
    workspace.remember(f"{dataset.id}:urgent:status", "Done")
    assert shown(app := opened("overview")) == [True, False, False]
    widget(app.sidebar.text_input, "Search").set_value("colour").run()
    assert "Nothing urgent was found in 1 review." in content(app)
