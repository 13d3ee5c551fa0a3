import json

import pandas as pd
import pytest
from makers import keep_analysis, pipeline_of
from streamlit import config
from streamlit.testing.v1 import AppTest

from dmsc_core.intake import read_reviews
from dmsc_core.paths import RESULTS, ROOT
from dmsc_core.pipeline import passes, storage
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Scale
from dmsc_core.ui import preload, progress
from dmsc_core.ui.current import latest
from dmsc_core.ui.models.benchmarks import sections
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, datasets, jobs, labels, pipelines

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))
VIEWS = [
    ("data", {}, "Download all results"),
    ("overview", {}, "Mentioned by"),
    ("overview", {"overview:view": "What to fix first"}, "not proof of cause"),
    ("overview", {"overview:view": "What changed"}, "Share who complain of"),
    ("overview", {"overview:view": "How we compare"}, "Side by side"),
    ("reviews", {"reviews:order": "Lowest rated first"}, "Share of attention"),
    ("reviews", {"reviews:detail": "Removal check", "reviews:attention": "Global"}, "Without them"),
    ("keywords", {}, "Complaints"),
    ("keywords", {"keywords:view": "By rating"}, "Rated 1"),
    ("keywords", {"keywords:view": "What it is about", "keywords:gamma": 0.0}, "Aspect words"),
    ("keywords", {"keywords:view": "Side by side"}, "Compare by"),
    ("terms", {}, "Quotes: all"),
    ("terms", {"terms:group": "Under your aspects"}, "Cleanliness"),
    ("terms", {"terms:view": "One review", "terms:compare": True}, "Position weights off"),
    ("uncertainty", {"queue:by": "Threshold"}, "of the doubt"),
    ("uncertainty", {"uncertainty:view": "Does it find errors?"}, "needs true ratings"),
    ("label", {}, "canUndo"),
    ("label", {"label:view": "Export and import"}, "Import labels"),
    ("models", {}, "held-out reviews"),
    ("models", {"models:chosen": "terms"}, "Extraction F1"),
    ("models", {"models:view": "Train"}, "is labelled yet"),
    ("models", {"models:view": "Benchmarks", "models:benchmark": "Uncertainty"}, "PL-Variance"),
]


@pytest.fixture(autouse=True)
def address():
    config.set_option("server.address", "127.0.0.1")
    return lambda host: config.set_option("server.address", host)


@pytest.fixture
def dataset(workspace, sample, analysed, sample_terms, monkeypatch):
    """The sample with its results stored. A page that runs a model over the file again fails."""
    added = datasets.add(workspace, "sample.csv", sample, model="hotels")
    keep_analysis(workspace, added, sample, analysed)
    for part in sample_terms:
        storage.save_terms(part, pipeline_of(workspace, added, pipelines.terms).terms)
    for module, name in ((jobs, "start"), (passes, "rate")):
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("the model ran again"))
    monkeypatch.setattr(progress, "need_topics", lambda *_, **__: None)
    return added


def opened(page):
    """A page on its own, as a deep link runs it."""
    app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=120).run()
    assert not app.exception
    return app


def content(app):
    """All that was sent to the browser, as text."""
    return " ".join(str(getattr(node, "proto", "")) for node in (*app.main, *app.sidebar))


def widget(widgets, label):
    return next(one for one in widgets if one.label.startswith(label))


@pytest.mark.parametrize("page", PAGES)
def test_an_empty_workspace_says_what_to_do_or_lets_one_try(page):
    hints = {
        "data": "Try the product sample",
        "reviews": "Share of attention",
        "terms": "is positive",
    }
    assert (hints | {"models": "hotels"}).get(page, "Add reviews") in content(opened(page))


@pytest.mark.parametrize(("page", "choices", "wanted"), VIEWS)
def test_every_view_full_then_filtered_to_one_review_then_to_none(
    workspace, dataset, page, choices, wanted
):
    for key, value in choices.items():
        workspace.remember(key.format(dataset.id), value)
    assert wanted in content(opened(page))
    for search in ("napkin animal", "zzzzzz"):
        workspace.remember(f"{dataset.id}:filter:search", search)
        assert not opened(page).error


def test_filters_survive_a_page_switch_and_a_reload(dataset):
    app = opened("overview")
    widget(app.sidebar.multiselect, "Hotel").select("Copperline Suites").run()
    widget(app.sidebar.slider, "Overall").set_range(4, 5).run()
    (count,) = (caption.value for caption in app.sidebar.caption)
    assert 0 < int(count.split()[0]) < 50
    other = opened("keywords")
    assert other.sidebar.caption[0].value == count
    widget(other.sidebar.button, "Clear filters").click().run()
    assert opened("reviews").sidebar.caption[0].value == "All 200 reviews"


def test_a_label_shows_in_place_of_the_prediction_and_leaves_the_queue(
    workspace, dataset, analysed
):
    row = int(analysed.uncertainty.argmax())
    assert "20 of 200 selected" in content(opened("uncertainty"))
    labels.save(workspace, dataset.id, [Label(row, analysed.aspects[0], 1)])
    workspace.remember(f"{dataset.id}:row", row)
    assert "your label" in content(opened("reviews"))
    assert "20 of 199 selected" in content(opened("uncertainty"))


def test_labels_are_imported_from_a_sheet(workspace, dataset, sample, analysed):
    workspace.remember("label:view", "Export and import")
    app = opened("label")
    sheet = f"review_id,label_room\n{sample.ids[4]},2\n{sample.ids[5]},9\n"
    app.file_uploader[0].upload("done.csv", sheet.encode()).run()
    assert app.dataframe[0].value.Where.tolist() == ["row 3"]
    widget(app.button, "Import 1 label").click().run()
    assert labels.load(workspace, dataset, analysed.aspects).rating[4, 1] == 2
    assert [metric.value for metric in app.metric] == ["0", "1", "0", "1"]


def test_a_theme_can_be_renamed_and_merged(workspace, dataset):
    app = opened("terms")
    widget(app.text_input, "Name").set_value("Bedrooms")
    widget(app.multiselect, "Merge").select("Staff")
    widget(app.button, "Save").click().run()
    edits = datasets.theme_edits(workspace, dataset.id)
    assert edits["room"] == edits["staff"] == "Bedrooms"
    app = opened("terms")
    assert app.subheader[0].value == "Bedrooms"
    assert datasets.theme_edits(workspace, dataset.id) == edits
    widget(app.button, "Yes, undo").click().run()
    assert datasets.theme_edits(workspace, dataset.id) == {}


def test_a_hidden_word_leaves_clouds_and_themes(workspace, dataset):
    workspace.remember("keywords:aspect", "room")
    shown = {"keywords": '"Praise", "spacious"', "terms": '"theme": "Staff"'}
    for hidden in ("", "Spacious, staffs"):
        workspace.remember(f"{dataset.id}:stop words", hidden)
        for page, click in shown.items():
            assert (click in content(opened(page)).replace("\\", "")) == (not hidden)


def uploaded(*files):
    app = opened("data")
    app.file_uploader[0].set_value([(name, data, "text/csv") for name, data in files]).run()
    assert not app.exception
    return app


def test_an_upload_shows_its_guesses_and_counts_and_asks_about_dates():
    table = pd.DataFrame(
        {"Comment": ["The phone's battery is bad"] * 5 + [""], "Stars": 4, "Date": "03/04/2024"}
    )
    app = uploaded(
        ("a.csv", table.to_csv(index=False).encode()),
        ("b.csv", table.to_csv(index=False, sep=";").encode()),
    )
    assert widget(app.multiselect, "Review text").value == ["Comment"]
    assert widget(app.selectbox, "Overall rating").value == "Stars"
    # The second file repeats the first. Within a file, so short a text may be five people's.
    assert [tab.label for tab in app.tabs][:3] == ["Rows: **12**", "Empty: **1**", "Repeats: **6**"]
    assert widget(app.button, "Analyse").disabled
    app.radio[0].set_value(True).run()
    assert not widget(app.button, "Analyse").disabled
    assert widget(app.selectbox, "Analyse with").value == "general"
    widget(app.selectbox, "Analyse with").set_value("hotels").run()
    assert "look unlike" in app.warning[0].value


def test_a_file_that_cannot_be_read_gets_its_cause():
    assert "PDF" in uploaded(("reviews.csv", b"%PDF-1.7\n\x00\x01")).error[0].value


def test_named_aspects_can_be_labelled_on_a_scale_of_ones_own(workspace, dataset):
    aspect_lists.save(workspace, dataset.id, [AspectSpec("coffee"), AspectSpec("seating")])
    app = opened("label")
    widget(app.selectbox, "Scale").set_value(Scale(1, 10)).run()
    assert datasets.get(workspace, dataset.id).label_scale == Scale(1, 10)
    assert "Seating" in content(app)


def test_a_damaged_model_is_named_and_can_be_deleted(workspace):
    (workspace.models / "odd-v1").mkdir(parents=True)
    (workspace.models / "odd-v1" / "config.json").write_text(json.dumps({"format_version": 9}))
    workspace.remember("models:chosen", "odd-v1")
    app = opened("models")
    assert "Upgrade" in app.error[0].value
    widget(app.button, "Move odd").click().run()
    assert not (workspace.models / "odd-v1").exists()


@pytest.mark.parametrize("page", PAGES)
def test_off_loopback_no_page_opens_without_signing_in(dataset, page, address, monkeypatch):
    address("192.0.2.1")  # only a setting: AppTest opens no socket
    refused = opened(page)
    assert "DMSC_PASSWORD" in refused.error[0].value
    monkeypatch.setenv("DMSC_PASSWORD", "sésame")
    app = opened(page)
    assert not (app.title or refused.title or app.sidebar.selectbox)
    app.text_input[0].set_value("sésame")
    assert app.button[0].click().run().title


def test_with_streamlits_login_configured_a_page_asks_for_it(address, monkeypatch):
    address("127.0.0.1")
    monkeypatch.setattr("dmsc_core.ui.access.providers", lambda: ["default"])
    app = opened("data")
    assert ([button.label for button in app.button], len(app.title)) == (["Sign in"], 0)


def test_the_benchmarks_view_holds_every_table_row_of_the_manual_and_no_dead_link():
    page = RESULTS.read_text(encoding="utf-8")
    shown = "".join(sections(page)[1].values())
    assert shown.count("\n|") == page.count("\n|") > 50
    assert sections("# T\nSee [this](a.md#b).\n## One\nx\n### Two\n") == (
        "See this.\n",
        {"One": "\nx\n### Two\n"},
    )


def test_the_preload_opens_the_dataset_that_was_last_shown(workspace, dataset, monkeypatch):
    datasets.add(workspace, "newer.csv", read_reviews(pd.DataFrame({"text": ["A fine room."]})))
    workspace.remember("dataset", dataset.id)
    preload.begin().join()
    monkeypatch.setattr(datasets, "load_reviews", lambda *_: pytest.fail("it was opened again"))
    assert "Mentioned by" in content(opened("overview"))


def test_the_preload_leaves_a_damaged_table_for_the_page_to_name(workspace, dataset):
    datasets.table_file(workspace, dataset.id, "").write_text("damaged")
    preload.begin().join()
    assert "cannot be read" in opened("overview").error[0].value


def test_markdown_is_escaped():
    assert as_text("**a** $c$") == r"\*\*a\*\* \$c\$"


def test_a_cache_slot_holds_one_value_of_its_own():
    assert [latest("a", 1, lambda: "x"), latest("b", 1, lambda: "y")] == ["x", "y"]
    assert latest("a", 1, lambda: "built again") == "x"
    assert [latest("a", key, lambda: "z") for key in (2, 1)] == ["z", "z"]


def test_a_filter_that_version_2_stored_on_a_yes_or_no_column_still_applies(
    workspace, dataset, sample, analysed
):
    reviews = read_reviews(sample.table.assign(verified=["True"] * 30 + ["False"] * 170))
    added = datasets.add(workspace, "verified.csv", reviews, model="hotels")
    keep_analysis(workspace, added, reviews, analysed)
    workspace.remember("dataset", added.id)
    workspace.remember(f"{added.id}:filter:segment:verified", ["True"])
    app = opened("reviews")
    assert app.sidebar.caption[0].value == "30 of 200 reviews"
    assert widget(app.sidebar.multiselect, "Verified").value == ["Verified"]
