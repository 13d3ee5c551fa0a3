"""With the real models, every surface gives one file the same aspects, topics and figures."""

import html
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
import streamlit as st
from makers import short_reviews
from streamlit import config
from streamlit.testing.v1 import AppTest

import dmsc_core
from dmsc_core.paths import ROOT, SAMPLE_PRODUCT
from dmsc_core.pipeline import sampling
from dmsc_core.results import style

SPANISH = [
    "La batería se agota en dos días y tarda mucho en cargar.",
    "La batería dura muy poco, hay que cargarla cada semana.",
    "La imagen es muy nítida, incluso de noche.",
    "El servicio al cliente nunca responde a mis mensajes.",
]
ROOMS = [f"{floor}{door}" for floor in ("A", "B", "C") for door in "abcdefghij"]


def run_page(app):
    assert not app.run().exception
    return app


def words_on(app):
    def flat(node):
        return node if isinstance(node, str) else " ".join(map(flat, node["children"]))

    trees = (json.loads(part.proto.json) for part in app.get("bidi_component"))
    return " ".join(" ".join(map(flat, trees)).split())


def words_in(report):
    return html.unescape(re.sub("<[^>]+>", " ", report.partition("<body")[2])).split()


def sheets(workbook):
    return pd.read_excel(workbook, None, engine="calamine")


@pytest.fixture
def overview(jobs_run_here, monkeypatch):
    """Uploads a file and accepts every default. Returns the findings' text, and the downloads."""
    config.set_option("server.address", "127.0.0.1")
    downloads = {}
    monkeypatch.setattr(
        st, "download_button", lambda name, data, *_, **__: downloads.update({name: data})
    )

    def opened(path):
        app = run_page(AppTest.from_file(ROOT / "app.py", default_timeout=240))
        app = run_page(app.switch_page("pages/data.py"))
        app.file_uploader[0].set_value([(path.name, path.read_bytes(), "text/csv")])
        next(b for b in run_page(app).button if b.label.startswith("Analyse")).click()
        app = run_page(run_page(app).switch_page("pages/overview.py"))
        assert not app.get("progress")
        report, book = downloads["Report"](), sheets(io.BytesIO(downloads["Workbook"]()))
        return words_on(app) + words_on(run_page(app.switch_page("pages/topics.py"))), report, book

    return opened


def agreed(path, overview, dmsc):
    """Checks that the surfaces agree, and returns the workbook."""
    page, report, book = overview(path)
    dmsc("report", path, "-o", "report.html")
    assert words_in(Path("report.html").read_text("utf-8")) == words_in(report)
    assert words_in(dmsc_core.report(path)) == words_in(report)
    dmsc("summary", path, "-o", "summary.xlsx")
    written = sheets("summary.xlsx")
    assert list(written) == list(book)
    for name, sheet in book.items():
        pd.testing.assert_frame_equal(written[name], sheet, obj=name)
    figures = ["aspect", "read", "mentions", "complaints", "praise", "mean"]
    by_api = dmsc_core.summary(path)[figures]
    pd.testing.assert_frame_equal(by_api, book["Summary"][figures], check_dtype=False, atol=1e-4)
    for row in by_api.head(3).itertuples():
        assert re.search(rf"{style.title(row.aspect)} .{{0,120}}\b{row.mentions}\b", page), row
    assert any(name in page for name in book["Topics"].topic)
    return book


def test_reviews_of_a_product_in_two_languages_get_the_same_suggested_aspects(overview, dmsc):
    table = short_reviews(60, SAMPLE_PRODUCT)
    table.loc[: len(SPANISH) - 1, "review"] = SPANISH
    table.to_csv(path := Path("doorbells.csv"), index=False)
    book = agreed(path, overview, dmsc)
    summary = book["Summary"].set_index("aspect")
    assert set(summary.read) == {60}
    assert summary.filter(regex="(?i)battery", axis=0).complaints.sum() >= 2

    rated = dmsc_core.analyze(path, "general")
    for aspect, mentions in summary.mentions.items():
        assert (rated[f"mentioned_{aspect}"] >= 0.5).sum() == mentions
    dmsc("analyze", "doorbells.*", "--model", "general", "-o", "parts")
    in_parts = pd.read_parquet("parts").filter(like="mentioned_")
    pd.testing.assert_frame_equal(
        in_parts, rated.filter(like="mentioned_"), atol=0.02, check_dtype=False
    )
    counted = dmsc_core.topics(path).query("topic >= 0").groupby("name").row.nunique()
    assert counted[book["Topics"].topic].tolist() == book["Topics"].reviews.tolist()


def test_hotel_reviews_get_the_same_model_and_the_same_sample_for_topics(
    overview, dmsc, monkeypatch
):
    table = short_reviews(120)
    table.loc[::4, "review"] = [f"Room {n} was too noisy to sleep in." for n in ROOMS]
    monkeypatch.setattr(sampling, "TOPIC_CHARACTERS", table.review.str.len().sum() // 2)
    table.to_csv(path := Path("stays.csv"), index=False)
    book = agreed(path, overview, dmsc)
    assert {"room", "check_in", "cleanliness"} <= set(book["Summary"].aspect)
