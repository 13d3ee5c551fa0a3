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
        rows = page.locator(".row[role=button]")
        first, second = (rows.nth(at).locator(".name").inner_text() for at in (0, 1))
        rows.first.click()
        settle(page)
        hide = page.get_by_role("button", name="Hide", exact=True)
        hide.click()
        expect(page.locator(".row", has_text=first)).to_have_count(0)
        settle(page)
        hide.dispatch_event("click", {"detail": 2})  # a slow double click's second half
        settle(page)
        expect(page.locator(".row", has_text=second)).to_have_count(1)
        press(page, "Undo")
        expect(page.locator(".row", has_text=first)).to_have_count(1)
        page.locator(".row", has_text="battery").first.click()
        page.locator(".quote", has_text="overnight").click()
        expect(page).to_have_title("Reviews · DMSC Workbench")
        expect(page.locator(".text").first).to_contain_text("drains overnight")
