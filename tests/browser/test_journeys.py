import io
import re
import sys
from dataclasses import replace

import pandas as pd
from driver import download, go, press, serving, settle, upload
from makers import HOSTILE, run_here, short_reviews
from playwright.sync_api import expect

from dmsc_core.intake import read_reviews
from dmsc_core.paths import APP
from dmsc_core.workspace import datasets, jobs, requests, versions

FIRST = "  * * * WOW * * * 😍😍 The chef’s “special” soup was cold. The staff were rude."
ROOMS = [  # a cloud leaves out a word that only one review uses
    "The room was spacious and comfortable.",
    "We loved our spacious, comfortable room.",
    "A lovely room, very comfortable and spacious.",
    "Our room was lovely and spacious.",
]


def test_read_highlights_open_a_cloud_word_and_download_the_queue(page, workspace):
    table = short_reviews(200)[::3].reset_index(drop=True)
    table.loc[: len(ROOMS), "review"] = [FIRST, *ROOMS]
    dataset = datasets.add(workspace, "reviews.csv", read_reviews(table), model="hotels")
    run_here(workspace, requests.analysis(dataset))
    jobs.write(workspace, replace(requests.analysis(dataset), state=jobs.CANCELLED))

    with serving() as url:
        page.goto(url)
        assert b"What to fix first" in download(page, "Report")
        assert b"ppt/slides/slide3.xml" in download(page, "Slides")
        page.locator(".row", has_text="Service").locator(".stack > div").first.click()
        expect(page.get_by_text("rated 1")).to_be_visible()
        expect(page.locator(".quote mark").first).to_be_visible()

        go(page, "Reviews")
        press(page, "Service")
        expect(page.locator("div.text mark").last).to_have_text("rude")
        expect(page.locator("div.text")).to_have_text(FIRST)
        page.locator(".row").nth(2).click()
        expect(page.locator("div.text")).not_to_have_text(FIRST)
        settle(page)
        chosen = page.locator("div.text").inner_text()
        page.reload()
        expect(page.locator("div.text")).to_have_text(chosen)
        expect(page.locator(".card.chosen")).to_contain_text("Service")

        go(page, "Keywords")
        word = page.locator("svg.cloud text").nth(1)
        word.click()
        expect(page.get_by_text(f"Sentences with “{word.text_content()}”")).to_be_visible()
        expect(page.locator(".quote mark").first).to_be_visible()
        assert download(page, "PNG").startswith(b"\x89PNG")

        go(page, "Uncertainty")
        press(page, "Export for labelling")
        queue = pd.read_csv(io.BytesIO(download(page, "CSV")))
        assert queue.pred_room.isna()[4]  # an audit review, which shows no prediction
        assert len(queue) in (7, 8)  # a tenth of 67, and the audit
        assert queue.review_id.is_unique
        assert queue.label_room.isna().all()


def test_click_a_term_and_see_its_weights_by_deep_link_on_a_fresh_server(page):
    with serving(sys.executable, "-m", "streamlit", "run", APP, port_flag="--server.port") as url:
        page.goto(f"{url}/terms")
        expect(page.get_by_text("“screen” is positive")).to_be_visible()
        page.locator("mark", has_text="battery").click()
        expect(page.get_by_text("“battery” is negative")).to_be_visible()
        expect(page.get_by_text("Position weights off")).to_be_visible()
        expect(page.locator(".js-plotly-plot .scatterlayer .point")).to_have_count(10)
        expect(page.get_by_text("Makes it negative")).to_be_visible()
        page.get_by_text("Compare two").click()
        expect(page.get_by_text("Words behind the verdict")).to_have_count(2)

        page.get_by_label("Sentence or review").fill(FIRST)
        page.keyboard.press("Control+Enter")
        words = page.locator("[data-start]")
        words.get_by_text("were").drag_to(words.get_by_text("rude"))
        expect(page.get_by_text("“were rude” is")).to_be_visible()


def test_train_label_retrain_promote_and_restart(page, workspace):
    table = short_reviews(100)
    table = table.assign(room_rating=table.overall, service_rating=table.overall)
    datasets.add(workspace, "rated.csv", read_reviews(table), model="hotels")

    def train_and_promote(name):
        press(page, "Start training")
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        expect(page.get_by_text("TF-IDF")).to_be_visible()
        press(page, "Promote: use for this dataset")
        assert datasets.every(workspace)[0].model == name

    def type_keys(keys, labelled):
        turn = page.locator(".form").get_attribute("data-turn")
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(".form")).not_to_have_attribute("data-turn", turn)
        expect(page.get_by_text(re.compile(f"^{labelled} reviews? labelled"))).to_be_visible()

    with serving() as url:
        page.goto(f"{url}/models")
        press(page, "Train")
        train_and_promote("rated-v1")

        go(page, "Label")
        for labelled in range(1, 6):
            type_keys(["2", "n", "Enter"], labelled)
        type_keys(["s"], 5)
        type_keys(["u"], 5)
        type_keys(["a", "Enter"], 6)
        type_keys(["u"], 5)
        press(page, "Retrain")
        train_and_promote("rated-v2")
        expect(page.get_by_text("Did it help?")).to_be_visible()
        press(page, "Roll back to rated-v1")

    with serving() as url:
        page.goto(f"{url}/label")
        expect(page.get_by_text("5 reviews labelled, 1 of them for the audit")).to_be_visible()
    assert (versions.own(workspace), datasets.every(workspace)[0].model) == (
        ["rated-v1", "rated-v2"],
        "rated-v1",
    )


def test_an_uploads_text_stays_text_on_every_page(page, tmp_path):
    marks = " ".join(HOSTILE) + " www.example.com :smile: :material/home:"
    table = short_reviews(40)
    review = marks + " " + table.review.str.replace(".", f" {HOSTILE[1]} {HOSTILE[2]} hotel room.")
    table = table.assign(review=review, hotel=HOSTILE[1:] * 20)
    table.rename(columns={"hotel": marks}).to_csv(
        path := tmp_path / "<img src=x> **a** :red[b] $c$.csv", index=False
    )

    def check(shown):
        expect(
            page.get_by_text(re.compile(re.escape(shown))).locator("visible=true").first
        ).to_be_visible()
        settle(page)
        assert page.locator("img[src=x], .katex, a[href=e], a[href*=example]").count() == 0
        assert page.locator("strong", has_text=re.compile("^a$")).count() == 0
        assert "😄" not in page.locator("body").inner_text()

    with serving() as url:
        page.goto(f"{url}/data")
        upload(page, path)
        check("<img src=x> **a**")
        page.get_by_role("button", name="Analyse 40").click()
        expect(page.get_by_text("Mentioned by")).to_be_visible()
        for view in ("What to fix first", "How we compare"):
            press(page, view)
            check(HOSTILE[1])
        for title in ("Topics", "Reviews", "Keywords", "Uncertainty", "Label", "Data"):
            go(page, title)
            check("**a**")
        go(page, "Terms")
        press(page, "Find terms")
        expect(page.get_by_text("Quotes: all")).to_be_visible()
        check(HOSTILE[1])
        press(page, "One review")
        expect(page.locator("div.text")).to_contain_text(marks)
        go(page, "Models")
        press(page, "Train")
        check("Learn from")
