"""Beside a fixed model, topics come from a sample, and the pages say how thin it is in view."""

import numpy as np
import pandas as pd
import pytest
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.pipeline import sampling
from dmsc_core.workspace import datasets


@pytest.mark.parametrize("page", ["overview", "topics"])
def test_a_filter_that_leaves_few_sampled_reviews_says_so_and_offers_to_read_all(
    page, workspace, jobs_run_here, monkeypatch
):
    texts = [f"Room {100 + n} was too noisy to sleep in." for n in range(40)]
    sampled = sampling.RandomOrder.of(read_reviews(texts)).rows[:10]
    hotel = np.array(["Quay"] * 20 + ["Mill"] * 20, dtype=object)
    hotel[sampled] = ["Quay"] * 3 + ["Lodge"] * 7
    monkeypatch.setattr(sampling, "TOPIC_CHARACTERS", 10 * len(texts[0]))
    reviews = read_reviews(pd.DataFrame({"review": texts, "hotel": hotel}))
    datasets.add(workspace, "stays.csv", reviews, model="hotels")
    app = opened(page).run()

    def filtered(name):
        return content(widget(app.sidebar.multiselect, "Hotel").set_value([name]).run())

    assert "None of these reviews was in the sample" in filtered("Mill")
    assert f"rest on only 3 of these {(hotel == 'Quay').sum()} reviews" in filtered("Quay")
    widget(app.button, "Read them all").click().run()
    assert "rest on only" not in content(app.run())
    assert not app.exception
    assert "Read them all" not in [button.label for button in app.button]
