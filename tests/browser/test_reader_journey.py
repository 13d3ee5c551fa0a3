"""From choosing a chat model to its topics and its answer, in Chromium, with a local mock."""

from pathlib import Path

import pandas as pd
from driver import press, serving, settle
from playwright.sync_api import expect
from reader import chat_server

from dmsc_core.intake import read_reviews
from dmsc_core.workspace import datasets


def test_a_chat_model_is_tested_agreed_to_and_asked(page, workspace):
    table = pd.read_csv(Path(__file__).parents[1] / "topics/complaints.csv")
    datasets.add(workspace, "complaints.csv", read_reviews(table[["review"]]))
    with chat_server.serving() as chat, serving() as url:
        page.goto(f"{url}/topics")
        expect(page.locator(".row", has_text="battery").first).to_be_visible()
        press(page, "Read by the built-in reader")
        for label, value in ("Address", chat.url), ("Model", "**mock**"):
            page.get_by_role("textbox", name=label).fill(value)
            page.keyboard.press("Enter")
            settle(page)
        expect(page.get_by_text("40 reviews goes to **mock** at 127.0.0.1")).to_be_visible()
        press(page, "Test this model")
        expect(page.get_by_text("no better than the built-in reader")).to_be_visible()
        assert set(chat.judged()).isdisjoint(table.review)
        press(page, "Send and read")
        expect(page.locator(".row", has_text="Parcels come late")).to_be_visible()
        page.reload()
        expect(page.get_by_text("by the chat model **mock**")).to_be_visible()
        assert sorted(chat.judged()) == sorted(table.review)
        page.get_by_role("textbox", name="Ask").fill("The battery drains overnight")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Send and answer")).to_be_visible()
        assert not chat.requests
        press(page, "Send and answer")
        expect(page.get_by_text("Say it (1)")).to_be_visible()
