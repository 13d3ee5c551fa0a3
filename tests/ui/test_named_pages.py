"""The pages that fixed models fill, on a dataset with named aspects."""

import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from makers import HOSTILE, encode_into, run_here, short_reviews, use_encodings
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.pipeline import topic_pass
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import SENTIMENT, Aspect
from dmsc_core.ui.current import Current
from dmsc_core.workspace import aspect_lists, datasets, jobs, labels, requests, versions

FEW = [AspectSpec("staff"), AspectSpec("breakfast", ("food",)), AspectSpec("room")]
ODD = [*HOSTILE[2:], "<b>wi-fi</b>", "+1/2, or $x$", "价格", "الخدمة"]
FIFTY = [*FEW, *map(AspectSpec, ODD), *(AspectSpec(f"thing {number}") for number in range(42))]
VIEWS = [
    ("data", {}, "Download all results"),
    ("overview", {}, "Net sentiment"),
    ("overview", {"overview:view": "What to fix first"}, "By aspect"),
    ("overview", {"overview:view": "What changed"}, "Share who complain of"),
    ("overview", {"overview:view": "How we compare"}, "Side by side"),
    ("reviews", {"reviews:aspect": "staff", "reviews:order": "Highest rated first"}, "Positive"),
    ("reviews", {"reviews:aspect": "room", "reviews:detail": "Removal check"}, "Without them"),
    ("reviews", {"reviews:source": "Type your own"}, "Share of attention"),
    ("keywords", {"keywords:view": "By rating"}, "Rated negative"),
    ("uncertainty", {}, "of 20 agree"),
    ("label", {}, "Neutral or mixed"),
    ("label", {"label:view": "Export and import"}, "Write negative"),
    ("models", {}, "not been scored on these reviews"),
]


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    """Short reviews in two shards, of 100 and of 20."""
    return encode_into(tmp_path_factory.mktemp("encoded"), read_reviews(short_reviews(120)))


@pytest.fixture
def dataset(workspace, encoded, monkeypatch, jobs_run_here):
    added = datasets.add(workspace, "short.csv", encoded.reviews, model="general", about=tuple(FEW))
    use_encodings(workspace, added, encoded, monkeypatch)
    return added


def now(workspace, dataset):
    return Current(workspace, datasets.get(workspace, dataset.id))


def test_every_view_of_fifty_odd_names_reads_in_words(workspace, dataset):
    aspect_lists.save(workspace, dataset.id, FIFTY)
    for page, choices, wanted in VIEWS:
        workspace.forget("")
        for key, value in choices.items():
            workspace.remember(key, value)
        app = opened(page)
        assert wanted in content(app), (page, choices)
        assert not app.error
        assert not re.findall(r" / 1\b|[ (]-1-1|Mean of 1|Says -1", content(app))


def test_an_answer_reaches_the_results_and_the_reviews_are_not_encoded_again(
    workspace, dataset, encoded
):
    opened("overview")
    before = now(workspace, dataset).analysis.mentioned[:, 0]
    row = int(before.argmin())
    text = encoded.reviews.texts[row]
    span = 0, len(text)
    number = aspect_lists.answer(workspace, dataset.id, "staff", row, span, text.strip(), True)
    opened("overview")
    assert before[row] < 0.5 < now(workspace, dataset).analysis.mentioned[row, 0]
    labels.undo(workspace, number)
    opened("overview")
    assert np.array_equal(now(workspace, dataset).analysis.mentioned[:, 0], before)


def test_rows_that_are_not_read_yet_are_left_out_and_said_to_be(workspace, dataset, encoded):
    run_here(workspace, job := requests.analysis(dataset))
    first, second = now(workspace, dataset).pipeline.ratings.shards()
    shutil.rmtree(second.folder)
    jobs.write(workspace, replace(job, state=jobs.CANCELLED))
    unread = second.rows
    labels.save(workspace, dataset.id, [Label(unread[0], Aspect("staff", SENTIMENT), 1)])
    app = opened("overview")
    assert "Showing a random sample of 100 of the 120 reviews" in content(app)
    assert widget(app.button, "Resume")
    fresh = 100 - encoded.reviews.duplicate[first.rows].sum()
    assert f"of {fresh} selected" in content(opened("uncertainty"))
    assert "not read yet" in content(opened("data"))
    status = now(workspace, dataset).analysis.marking_unread(encoded.reviews).status
    assert np.flatnonzero(status == "not_read").tolist() == sorted(unread)


@pytest.mark.parametrize("page", ["reviews", "keywords", "uncertainty", "label"])
def test_an_emptied_list_leads_to_choosing_aspects(workspace, dataset, page):
    aspect_lists.save(workspace, dataset.id, [])
    assert widget(opened(page).button, "Choose aspects")


@pytest.mark.parametrize("model", [None, "general"])
def test_a_dataset_that_never_had_aspects_gets_the_suggested_ones(workspace, dataset, model):
    datasets.update(workspace, dataset.id, model=model, about=())
    assert "Location" in content(opened("overview"))
    assert now(workspace, dataset).dataset.model == "general"


def test_a_page_only_starts_a_job_and_runs_no_model_itself(workspace, dataset, monkeypatch):
    monkeypatch.setattr(jobs, "start", jobs.write)
    monkeypatch.setattr(GeneralModel, "load", lambda *_: pytest.fail("a page loaded the model"))
    monkeypatch.setattr(topic_pass, "find_topics", lambda *_: pytest.fail("a page grouped"))
    for page in ("overview", "topics", "keywords"):
        assert len(opened(page).get("progress")) == 1
    assert jobs.every(workspace) == [requests.analysis(dataset)]


def test_a_stopped_job_starts_again_by_itself_only_if_the_choices_change(workspace, dataset):
    before = requests.analysis(replace(dataset, model="hotels"))
    jobs.write(workspace, replace(requests.analysis(dataset), state=jobs.FAILED))
    assert widget(opened("keywords").button, "Resume")
    jobs.write(workspace, replace(before, state=jobs.FAILED))
    assert "Complaints" in content(opened("keywords"))


def test_labels_are_imported_as_words(workspace, dataset, encoded):
    workspace.remember("label:view", "Export and import")
    sheet = pd.DataFrame({"review_id": encoded.reviews.ids[:2], "label_staff": ["Negative", "1"]})
    sheet.to_csv(file := io.BytesIO(), index=False)
    app = opened("label")
    app.file_uploader[0].upload("done.csv", file.getvalue()).run()
    widget(app.button, "Import 2 labels").click().run()
    saved = labels.load(workspace, dataset, [Aspect("staff", SENTIMENT)])
    assert saved.rating[:2, 0].tolist() == [-1, 1]


def test_a_saved_list_is_promoted_without_encoding_and_rolled_back(workspace, dataset, general):
    listed = AspectSpec("bed", ("mattress",))
    name = versions.add_list(workspace, general.about([listed]), "Beds", "")
    workspace.remember("models:chosen", name)
    app = opened("models")
    widget(app.button, "Promote").click().run()
    assert now(workspace, dataset).about == (listed,)
    assert "Bed" in content(opened("overview"))
    widget(app.button, "Roll back to general").click().run()
    assert now(workspace, dataset).about == tuple(FEW)


def test_typed_text_takes_typed_aspects_in_an_empty_workspace():
    app = opened("reviews")
    widget(app.selectbox, "Model").set_value("general").run()
    assert "Room size" in content(app)
    widget(app.text_input, "Aspects").set_value("bed, Bed").run()
    assert "differ only in case" in app.error[0].value
