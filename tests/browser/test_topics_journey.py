"""From reviews that no model has read to an edited topic and its review, in Chromium."""

from pathlib import Path

import pandas as pd
from driver import press, serving, settle
from playwright.sync_api import expect

from dmsc_core.intake import read_reviews
from dmsc_core.workspace import datasets


def test_topics_are_found_renamed_and_traced_to_a_review(page, workspace):
    table = pd.read_csv(Path(__file__).parents[1] / "topics/complaints.csv")
    datasets.add(workspace, "complaints.csv", read_reviews(table[["review"]]))
    with serving() as url:
        page.goto(f"{url}/topics")
        page.locator(".row", has_text="battery").first.click()
        expect(page.get_by_role("heading", name="battery")).to_be_visible()
        settle(page)
        press(page, "Rename or merge")
        page.get_by_label("Name", exact=True).fill("<b>Power</b> runs out")
        press(page, "Save")
        page.reload()
        expect(page.locator(".row.chosen")).to_contain_text("<b>Power</b> runs out")
        press(page, "Undo")
        expect(page.locator(".row.chosen")).to_contain_text("attery")
        page.locator(".quote", has_text="overnight").click()
        expect(page).to_have_title("Reviews · DMSC Workbench")
        expect(page.locator(".text").first).to_contain_text("drains overnight")
