"""From reviews that no model has read to an edited or a checked topic, in Chromium."""

from pathlib import Path

import pandas as pd
from driver import download, go, press, serving, settle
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


def test_a_question_is_asked_saved_and_checked_and_the_brief_says_so(page, workspace):
    table = pd.read_csv(Path(__file__).parents[1] / "topics/complaints.csv")
    datasets.add(workspace, "complaints.csv", read_reviews(table[["review"]]))
    with serving() as url:
        page.goto(f"{url}/overview")
        expect(page.locator(".row", has_text="battery").first).to_be_visible()
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        settle(page)
        page.get_by_label("Ask", exact=True).fill("the battery drains fast")
        page.keyboard.press("Enter")
        expect(page.locator(".quote", has_text="overnight").locator("mark")).to_be_visible()
        press(page, "Save as a topic")
        expect(page.locator(".row.chosen")).to_contain_text("The battery drains fast")
        press(page, "Check")
        form, yes = page.locator(".form"), 0
        for turn in range(30):
            expect(form).to_have_attribute("data-turn", str(turn))
            if not form.locator("mark").count():
                break
            says = "batter" in form.locator("mark").inner_text().lower()
            page.keyboard.press("y" if says else "n")
            yes += says
        expect(page.get_by_role("dialog")).to_contain_text(f"{yes}, checked")
        page.reload()
        expect(page.locator(".row.chosen")).to_contain_text(f"{yes}, checked")
        go(page, "Overview")
        assert f"{yes}, checked" in download(page, "Report").decode()
