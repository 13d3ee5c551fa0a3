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
    run_here(workspace, requests.analysis(dataset))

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
        expect(page.locator(".form")).to_be_visible()
        settle(page)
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


def test_each_tab_keeps_its_place_through_a_restart_and_a_reload(page, workspace):
    choices = {"model": "general", "about": (AspectSpec("room"),), "label_scale": Scale(1, 10)}
    other_set, stays = (
        datasets.add(workspace, name, read_reviews(short_reviews(count)), **choices)
        for name, count in (("other.csv", 12), ("stays.csv", 10))
    )

    def shows(tab, name):
        expect(tab.get_by_role("combobox", name="Dataset")).to_have_value(name)
        settle(tab)

    with serving() as url:
        page.goto(f"{url}/models")
        shows(page, "stays.csv")
        go(page, "Label")
        expect(page.get_by_role("button", name="Room: 10")).to_be_visible()
        page.go_back()
        expect(page).to_have_title("Models · DMSC Workbench")
        page.locator(".st-key-sibling_links").get_by_role("link", name="Label").click()
        expect(page.get_by_role("button", name="Room: 10")).to_be_visible()
        other = page.context.new_page()
        other.goto(page.url)  # as "Duplicate tab" does
        other.get_by_role("combobox", name="Dataset").click()
        other.get_by_role("option", name="other.csv").click()
        shows(other, "other.csv")
        press(other, "Export and import")
        expect(other.get_by_text("Import labels")).to_be_visible()

    page.keyboard.type("7\n")
    with serving(port=urlsplit(url).port):
        expect(page.get_by_text("1 review labelled")).to_be_visible()
        found = labels.load(workspace, stays, TEN)
        assert found.rating[found.given].tolist() == [7]
        assert not labels.load(workspace, other_set, TEN).given.any()
        for tab in (other, page):
            tab.reload()
        shows(page, "stays.csv")
        expect(page.get_by_role("button", name="Room: 10")).to_be_visible()
        shows(other, "other.csv")
        expect(other.get_by_text("Import labels")).to_be_visible()

        other.goto(f"{url}/label")  # a new tab starts from the last choices made anywhere
        shows(other, "other.csv")
