"""Every surface shows the one summary, and that is what pandas makes of the downloaded results."""

import io
import json
import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import topics_of
from makers import keep_analysis
from pptx import Presentation
from streamlit import config
from streamlit.testing.v1 import AppTest

import dmsc_core
from dmsc_core.intake import Table, read_reviews
from dmsc_core.paths import ROOT, SAMPLE
from dmsc_core.pipeline import passes
from dmsc_core.results.tables import results_table
from dmsc_core.ui import progress, widgets
from dmsc_core.workspace import additions, datasets, jobs

HOTELS = ["Copperline Suites", "Larkspur Quay Hotel", "The Wrenfield Arms"]
FILTERS = {"where": [f"hotel={name}" for name in HOTELS], "period": "2025", "search": "the"}
FLAGS = [*(f"--where={group}" for group in FILTERS["where"]), "--period=2025", "--search=the"]
SHOWN = ["reviews", "mentions", "complaints", "praise", "mean", "overall"]


@pytest.fixture(scope="module")
def table():
    found = pd.read_csv(SAMPLE)
    own = found.overall.where(found.index % 3 > 0)
    return found.assign(room_rating=own, **{f"group_{n}": found.index % n for n in (2, 3, 4)})


@pytest.fixture(scope="module")
def rated(table, hotels):
    """With the overall rating as an input."""
    segments = ("trip_type", "group_2", "group_3", "group_4", "hotel")
    options = dmsc_core.ReadOptions(overall="overall", aspects=("room_rating",), segments=segments)
    reviews = read_reviews(table, options=options)
    return reviews, passes.analyze(
        reviews, hotels, passes.AnalyzeOptions(overall=True, tagger="tagger")
    )


@pytest.fixture
def overview(workspace, rated, monkeypatch):
    """Opens the page with these choices, and gives it and its downloads by their labels."""
    config.set_option("server.address", "127.0.0.1")
    dataset = datasets.add(workspace, "stays.csv", rated[0], model="hotels", use_overall=True)
    keep_analysis(workspace, dataset, *rated)
    downloads = {}
    monkeypatch.setattr(jobs, "start", lambda *_: pytest.fail("the model ran again"))
    monkeypatch.setattr(progress, "need_topics", lambda _: None)
    monkeypatch.setattr(
        widgets, "download", lambda label, build, *_, **__: downloads.update({label: build})
    )

    def opened(view, **choices):
        workspace.remember("overview:view", view)
        for key, value in choices.items():
            workspace.remember(f"{dataset.id}:{key}", value)
        app = AppTest.from_file(ROOT / "pages/overview.py", default_timeout=60).run()
        assert not app.exception
        return app, downloads

    return opened


def by_pandas(results, aspects):
    found = {}
    for name in aspects:
        said = results[results[f"mentioned_{name}"] >= 0.5]
        found[name] = [
            len(results),
            len(said),
            (results[f"complaint_{name}"] >= 0.5).sum(),
            (results[f"praise_{name}"] >= 0.5).sum(),
            results.room_rating.mean() if name == "room" else said[f"mean_{name}"].mean(),
            results.overall.mean(),
        ]
    return pd.DataFrame.from_dict(found, orient="index", columns=SHOWN)


def words_on(app):
    """The text of the page's markup, with a space between elements."""

    def flat(node):
        return node if isinstance(node, str) else " ".join(map(flat, node["children"]))

    trees = (node.proto.json for node in app.main if hasattr(getattr(node, "proto", None), "json"))
    return " ".join(" ".join(flat(json.loads(tree)) for tree in trees).split())


def words_in(page):
    return " ".join(re.sub("<[^>]+>", " ", page.partition("<body>")[2]).split())


def test_every_surface_agrees_with_pandas_under_filters(table, rated, overview, dmsc, monkeypatch):
    reviews, analysis = rated
    results = results_table(reviews, analysis).assign(**table)
    kept = results.hotel.isin(HOTELS) & results.date.str.startswith("2025")
    results = results[kept & results.review.str.contains("the", case=False)]
    names = [aspect.name for aspect in analysis.aspects]
    wanted = by_pandas(results, names)

    def check(found, wanted=wanted):
        found = found.set_index("aspect").loc[names, SHOWN].astype(float)
        assert found.to_numpy() == pytest.approx(wanted.to_numpy(), abs=1e-4, nan_ok=True)

    found = dmsc_core.summary(reviews, "hotels", overall=True, **FILTERS)
    check(found)
    assert dict(zip(found.aspect, found.source, strict=True))["room"] == "file"
    monkeypatch.setattr(passes, "rate", lambda *_: analysis)  # one pass is slow enough
    table.to_csv("stays.csv", index=False)
    read = ["stays.csv", "--model=hotels", "--overall=overall", "--aspect=room_rating", *FLAGS]
    dmsc("summary", *read, "-o", "by.csv", "--by=quarter", "--by=hotel")
    quarter = pd.to_datetime(results.date).dt.to_period("Q").astype(str)
    written = dict(list(pd.read_csv("by.csv").groupby(["quarter", "hotel"])))
    for group, own in results.groupby([quarter, "hotel"]):
        check(written.pop(group), by_pandas(own, names))
    assert not written
    dmsc("report", *read, "-o", "report.html", "--topics=none")

    dmsc("report", *read, "-o", "slides.pptx", "--topics=none")

    filters = {"segment:hotel": HOTELS, "dates": ["2025-01-01", "2025-12-31"], "search": "the"}
    app, downloads = overview(
        "Summary", **{f"filter:{key}": value for key, value in filters.items()}
    )
    book = pd.read_excel(io.BytesIO(downloads["Workbook"]()), None, engine="calamine")
    check(book["Summary"])
    assert book["Reviews"].mean_value.mean() == pytest.approx(wanted["mean"]["value"], abs=1e-4)
    assert book["Reviews"].dtypes[["overall", "group_2"]].map(pd.api.types.is_numeric_dtype).all()
    by_api = dmsc_core.report(reviews, "hotels", topics="none", slides=True, **FILTERS)
    for deck in (downloads["Slides"](), Path("slides.pptx").read_bytes(), by_api):
        first = Presentation(io.BytesIO(deck)).slides[0]
        assert f"give {results.overall.mean():.2f} out of 5" in first.shapes.title.text
        (plot,) = (shape.chart.plots[0] for shape in first.shapes if shape.has_chart)
        drawn = wanted.loc[[name.lower().replace(" ", "_") for name in plot.categories]]
        assert plot.series[1].values == pytest.approx((drawn.complaints / len(results)).tolist())
    reports = downloads["Report"](), Path("report.html").read_text(encoding="utf-8")
    for page in (words_on(app), *map(words_in, reports)):
        assert f"Reviews {len(results)} " in page
        assert f"{results.overall.mean():.2f} / 5" in page
        for name, row in wanted.iterrows():
            line = (
                rf"{name.replace('_', ' ')} {row['mean']:.2f} / 5 .{{0,90}} {row.mentions:.0f} \("
            )
            counts = rf"[\d.]+%\) {row.complaints:.0f} (complain, )?{row.praise:.0f} "
            assert re.search(line + counts, page, re.IGNORECASE), name


def test_a_moved_period_stays_and_reaches_the_report(table, overview):
    app, downloads = overview("What changed", period="quarter")
    wanted = {"Earlier, to": "Q1 2025", "Later, from": "Q2 2025", "Later, to": "Q3 2025"}
    for label, period in wanted.items():
        app.selectbox(key=label).select(period).run()
    app, _ = overview("What changed")
    shown = [app.selectbox(key=label).value for label in ("Earlier, from", *wanted)]
    assert shown == ["Q1 2025", *wanted.values()]
    earlier = f"{table.overall[table.date < '2025-04'].mean():.2f} in Q1 2025"
    assert earlier in words_on(app)
    assert earlier in words_in(downloads["Report"]())
    app.selectbox(key="Earlier, to").select("Q2 2025").run()
    assert app.selectbox(key="Earlier, to").value == "Q2 2025"
    assert "ends before" in app.info[-1].value


def test_the_chosen_version_reaches_the_downloads(workspace, table, overview, monkeypatch):
    versions = table.assign(version=[f"1.{row // 50}" for row in table.index])
    added = datasets.add(workspace, "versions.csv", read_reviews(versions), model="hotels")
    workspace.remember("dataset", added.id)
    monkeypatch.setattr(progress, "need_analysis", lambda _: None)
    means = versions.groupby("version").overall.mean()
    for chosen in ("1.1", "1.3"):
        workspace.remember(f"{added.id}:changed between", f"version {chosen}")
        app, downloads = overview("What changed")
        said = f"{means[chosen]:.2f} in version {chosen}"
        assert any(said in one.value.replace("\\", "") for one in app.markdown)
        assert said in words_in(downloads["Report"]()).partition("The biggest problems")[0]


def test_the_chosen_groups_reach_the_brief(table, overview):
    app, downloads = overview("How we compare", segment="hotel")
    app.selectbox(key="This group").select(HOTELS[2]).run()
    app.selectbox(key="Against").select(HOTELS[0]).run()
    means = table.groupby("hotel").overall.mean()
    brief = words_in(downloads["Report"]()).partition("The biggest problems")[0]
    assert all(f"{means[name]:.2f} for {name}" in brief for name in (HOTELS[2], HOTELS[0]))
    assert all(name in words_on(app) for name in means.index)


def test_our_group_stays_with_the_dataset_and_the_brief_is_then_about_it(
    workspace, table, overview
):
    app, _ = overview("How we compare", segment="hotel")
    app.selectbox(key="Which is yours?").select(HOTELS[0]).run()
    assert datasets.every(workspace)[0].ours == ("hotel", HOTELS[0])
    ours, rest = (table.overall[(table.hotel == HOTELS[0]) == own] for own in (True, False))
    app, downloads = overview("How we compare")
    assert f"Overall rating {ours.mean():.2f} {rest.mean():.2f}" in words_on(app)
    assert f"Reviews of {HOTELS[0]} {len(ours)} " in words_on(app)
    assert f"{rest.mean():.2f} for all the rest" in words_in(downloads["Report"]())
    app, _ = overview("How we compare", **{"filter:segment:hotel": HOTELS[1:]})
    assert "Widen them" in app.info[-1].value
    app.selectbox(key="Which is yours?").select(None).run()
    assert datasets.every(workspace)[0].ours == ()


def test_topics_lead_and_the_latest_addition_shows_its_new_ones(
    workspace, table, overview, monkeypatch
):
    (dataset,) = datasets.every(workspace)
    later = table.head(20).assign(
        review=[f"Lift {n} was out of order." for n in range(20)], overall=1
    )
    additions.add(workspace, dataset.id, Table(later, "july.csv", "csv"))
    reviews, row = (
        datasets.load_reviews(workspace, datasets.get(workspace, dataset.id)),
        np.arange(220),
    )
    low = reviews.overall.values < 3
    complaints = {
        "The lift is broken": row >= 200,
        "Noisy": low & (row % 2 == 0),
        "Damp": low & (row < 99),
    }
    topics = topics_of(reviews, complaints, {"Kind staff": ~low})
    monkeypatch.setattr(progress, "need_topics", lambda _: topics)
    monkeypatch.setattr(progress, "need_analysis", lambda _: None)  # still running

    shown = words_on(overview("Summary")[0])
    assert shown.index("The commonest problems") < shown.index("Noisy") < shown.index("Kind staff")
    click = {"kind": "topic", "polarity": -1, "key": 0}
    app, downloads = overview(
        "What changed", **{"changed between": "latest addition", "clicked:What changed": click}
    )
    assert "New topics The lift is broken (about 20)" in words_on(app)
    assert "Lift 3 was out of order." in words_on(app)
    assert "to 1.00 in the latest addition" in words_in(downloads["Report"]())
    book = pd.read_excel(io.BytesIO(downloads["Workbook"]()), None, engine="calamine")
    assert book["Topics"].set_index("topic").reviews["The lift is broken"] == 20
    assert book["Reviews"].complaint_topics.str.contains("lift").sum() == 20


def test_a_file_in_another_language_gets_a_brief_from_its_topics():
    texts = [
        "El camarero fue muy maleducado con nosotros.",
        "Los camareros son maleducados y antipáticos.",
        "Un camarero muy antipático y maleducado nos atendió.",
        "Qué camarero tan maleducado, nos trató fatal.",
        "La camarera fue muy maleducada con mi madre.",
    ]
    brief = words_in(dmsc_core.report(texts)).partition("What people praise")[0]
    assert "maleducad" in brief.partition("The biggest problems")[2]
    assert dmsc_core.summary(texts).set_index("aspect").complaints.max() >= 4


def test_a_rating_from_the_file_opens_the_reviews_that_gave_it(table, overview):
    def caption(**click):
        app, _ = overview("Summary", **{"clicked:Summary": {"figure": "room"} | click})
        return next(one.value for one in app.caption if "Click one" in one.value), words_on(app)

    rated, shown = caption()
    assert rated.startswith(f"{table.room_rating.count()} reviews")
    assert re.search(r"Room [1-5]/5", shown)
    mentions = caption(text=True)[0].split()[0]
    assert re.search(rf"Room [\d.]+ / 5 .{{0,90}} {mentions} \(", shown)
    assert int(mentions) != table.room_rating.count()


def test_any_two_dates_can_be_typed_in_either_order(table, overview):
    app, _ = overview("Summary")
    app.date_input(key="To").set_value(date(2025, 3, 1)).run()
    app.date_input(key="From").set_value(date(2025, 6, 1)).run()
    assert "ends before it starts" in app.error[0].value
    app.date_input(key="To").set_value(date(2031, 1, 1)).run()
    assert [box.value for box in app.date_input] == [date(2025, 6, 1), date(2031, 1, 1)]
    assert f"Reviews {(table.date >= '2025-06').sum()} " in words_on(app)
