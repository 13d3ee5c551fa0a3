"""Working through the reviews that need an answer."""

import io

import pandas as pd
from driver import download, press, serving, settle
from makers import HOSTILE, run_here
from playwright.sync_api import expect

from dmsc_core.intake import read_reviews
from dmsc_core.workspace import datasets, requests, ticks
from dmsc_core.workspace.topic_store import TopicStore

REVIEWS = {
    f"The charger caught fire and burned my hand. {HOSTILE[1]}": "",
    "Somebody hacked into my account and changed the password.": "We are sorry to hear that.",
    "They froze my account with all my savings in it.": "",
    "Lovely colour, and it came early.": "",
}


def test_tick_filter_export_and_open(page, workspace):
    reviews = read_reviews(pd.DataFrame({"review": list(REVIEWS), "reply": REVIEWS.values()}))
    dataset = datasets.add(workspace, "shop.csv", reviews, model="general")
    TopicStore.of(workspace, dataset.id).want()
    run_here(workspace, requests.analysis(dataset))

    with serving() as url:
        page.goto(f"{url}/overview")
        press(page, "Needs an answer")
        boxes = page.locator("input[aria-label=Done]")
        expect(boxes).to_have_count(3)
        boxes.first.click()
        expect(page.get_by_text("2 open and 1 done")).to_be_visible()
        expect(boxes).to_have_count(3)
        assert ticks.load(workspace, dataset.id, reviews).done.tolist() == [1, 0, 0, 0]

        page.reload()
        expect(boxes).to_have_count(2)
        page.get_by_text("Without a reply").click()
        expect(boxes).to_have_count(1)
        settle(page)
        exported = pd.read_csv(io.BytesIO(download(page, "This list")))
        assert exported[["reason", "replied", "done"]].values.tolist() == [
            ["No access to money", False, False]
        ]
        page.get_by_text("They froze my account").click()
        expect(page).to_have_title("Reviews · DMSC Workbench")
