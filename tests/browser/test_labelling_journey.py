"""No label is lost to fast fingers, a second tab or a restart."""

import re
from urllib.parse import urlsplit

import numpy as np
from driver import go, press, serving, settle
from makers import run_here, short_reviews
from playwright.sync_api import expect

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.schema import Aspect, Scale
from dmsc_core.workspace import datasets, labels, requests

TEN = [Aspect("room", Scale(1, 10)), Aspect("staff", Scale(1, 10))]


def test_fast_keys_a_second_tab_and_a_restart_lose_no_label(page, workspace):
    reviews = read_reviews(short_reviews(30))
    about = (AspectSpec("room"), AspectSpec("staff"))
    dataset = datasets.add(
        workspace, "stays.csv", reviews, model="general", about=about, label_scale=Scale(1, 3)
    )
    run_here(workspace, requests.ratings(workspace, dataset))

    def saved():
        found = labels.load(workspace, dataset, TEN)
        return sorted(map(tuple, np.nan_to_num(found.rating[found.done]).tolist()))

    def labelled(tab, count):
        expect(tab.get_by_text(re.compile(f"^{count} reviews? labelled"))).to_be_visible()
        expect(tab.locator(".form")).to_be_visible()
        settle(tab)

    def warning(tab, words):
        return expect(tab.locator(".form [role=alert]", has_text=words))

    with serving() as url:
        page.goto(f"{url}/label")
        page.get_by_role("combobox", name="Scale").click()
        page.get_by_role("option", name="Your aspects, 1-10").click()
        expect(page.get_by_role("button", name="Room: 10")).to_be_visible()
        page.keyboard.type("11\n2n\n30\n99\nu4\n")  # faster than the server
        expect(page.locator(".form")).to_have_attribute("data-turn", re.compile(":6$"))
        assert saved() == [(1, 1), (2, 0), (3, 10), (4, 9)]

        page.keyboard.type("s")
        press(page, "Put 1 skipped review back in the queue")
        page.get_by_role("button", name="Room: 5").click()
        press(page, "Label here")
        page.keyboard.type("5\n")
        labelled(page, 5)

        other = page.context.new_page()
        other.goto(f"{url}/label")
        labelled(other, 5)
        expect(other.get_by_role("combobox", name="Scale")).to_have_value("Your aspects, 1-10")
        page.reload()
        labelled(page, 5)
        other.keyboard.type("66\n")
        labelled(other, 6)
        other.close()
        page.keyboard.type("77\n11\n")
        warning(page, "labelled while you had it open").to_be_visible()
        expect(page.get_by_text("Saved: Room 6, Staff 6")).to_be_visible()
        assert saved()[4:] == [(5, 5), (6, 6)]
        page.keyboard.press("Enter")
        warning(page, "").to_have_count(0)
        expect(page.get_by_text("Saved: Room")).to_have_count(0)
        page.keyboard.type("8")

    page.keyboard.type("8\n")
    warning(page, "Not saved yet").to_be_visible()
    with serving(port=urlsplit(url).port):
        labelled(page, 7)
        page.keyboard.type("99\n")
        labelled(page, 8)
        assert saved()[4:] == [(5, 5), (7, 7), (8, 8), (9, 9)]
        press(page, "Retrain")
        go(page, "Label")
        expect(page.get_by_role("button", name="Room: 10")).to_be_visible()
