import io
import re

import pandas as pd
from driver import download, go, press, serving, settle, upload
from playwright.sync_api import expect

from dmsc_core.paths import SAMPLE_PRODUCT
from dmsc_core.workspace import aspect_lists, datasets

NAMES = ["battery life", "picture quality", "wifi"]
FIRST = "The battery is flat after two days. The picture is lovely and sharp."


def figure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def read_attention_and_clouds(page):
    go(page, "Reviews")
    press(page, "Battery life")
    expect(page.locator("div.text")).to_have_text(FIRST)
    expect(page.locator("div.text mark", has_text="battery")).to_be_visible()
    press(page, "Picture quality")  # which the blind answers below leave alone
    expect(page.locator("div.text mark", has_text="picture")).to_be_visible()
    expect(page.locator("div.text mark", has_text="battery")).to_have_count(0)
    go(page, "Keywords")
    press(page, "What it is about")
    for name, word in zip(NAMES, ("battery", "picture", "wifi"), strict=True):
        press(page, name.capitalize())
        expect(page.locator("svg.cloud text", has_text=word).first).to_be_visible()


def least_certain(page):
    go(page, "Uncertainty")
    press(page, "Export for labelling")
    return pd.read_csv(io.BytesIO(download(page, "CSV")))


def test_name_three_aspects_read_them_teach_one_export_and_restart(page, tmp_path, workspace):
    table = pd.read_csv(SAMPLE_PRODUCT).head(50)
    table.loc[0, "review"] = FIRST
    table.to_csv(tmp_path / "doorbell.csv", index=False)

    with serving() as url:
        page.goto(f"{url}/data")
        upload(page, tmp_path / "doorbell.csv")
        page.get_by_role("button", name="Analyse").click()
        expect(page.locator(".row", has_text="Battery").first).to_be_visible()  # suggested
        go(page, "Aspects")
        press(page, "Other lists")
        press(page, "Empty list")
        page.keyboard.press("Escape")
        box = page.get_by_label("New aspect")
        box.fill(", ".join(NAMES))
        box.press("Enter")
        expect(page.locator(".row .dot")).to_have_count(3)
        expect(box).to_have_value("")
        expect(page.locator(".quote").first).to_contain_text(re.compile("battery", re.I))

        press(page, "Teach")
        expect(figure(page, "Your answers")).to_have_text("0")
        before = int(figure(page, "Matching reviews").inner_text())
        box.press_sequentially("sunny")  # typing, which answers nothing
        box.blur()
        page.keyboard.type("yyysnuyyy")  # faster than the server
        expect(page.locator(".form")).to_have_attribute("data-turn", "9")
        settle(page)
        expect(figure(page, "Your answers")).to_have_text("6")
        taught = int(figure(page, "Matching reviews").inner_text())
        assert taught > before

        read_attention_and_clouds(page)
        queue = least_certain(page)
        assert len(queue) >= 5
        assert {f"label_{name}" for name in NAMES} <= set(queue.columns)

    with serving() as url:
        page.goto(f"{url}/aspects")
        expect(figure(page, "Your answers")).to_have_text("6")
        expect(figure(page, "Matching reviews")).to_have_text(str(taught))
        read_attention_and_clouds(page)
        pd.testing.assert_frame_equal(least_certain(page), queue)
    about = aspect_lists.load(workspace, datasets.every(workspace)[0])
    assert [named.name for named in about] == NAMES
    assert [answer.yes for answer in about[0].answers] == [True] * 6
