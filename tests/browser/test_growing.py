"""A dataset from month to month, with a hurried person's double clicks."""

from driver import go, press, serving, settle, upload
from makers import run_here, short_reviews
from playwright.sync_api import expect

from dmsc_core.intake import read_reviews
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect
from dmsc_core.workspace import datasets, labels, requests


def click_twice(page, name):
    """The second click comes once the page has been drawn again, on whatever is there then."""
    box = page.get_by_role("button", name=name, exact=True).bounding_box()
    for _ in range(2):
        page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        settle(page)


def test_add_undo_upload_again_delete_and_restore(page, workspace, tmp_path, dmsc):
    table = short_reviews(60).assign(review_id=[f"h{n:03}" for n in range(60)])
    table[:40].to_csv(first := tmp_path / "may.csv", index=False)
    table.loc[35, "review"] += " Update: they never sent the refund."
    table[30:50][::-1].to_csv(second := tmp_path / "june.csv", index=False)
    table.to_excel(third := tmp_path / "july.xlsx", index=False)
    datasets.add(workspace, "other", read_reviews(["The lid leaks."]), model="general")
    dataset = datasets.add(workspace, "may.csv", read_reviews(first), model="hotels")
    run_here(workspace, requests.analysis(dataset))
    labels.save(workspace, dataset.id, [Label(35, Aspect("room"), 2)])

    with serving() as url:
        page.goto(f"{url}/data")
        upload(page, second)
        expect(page.get_by_role("tab", name="Edited: 1")).to_be_visible()
        page.get_by_role("button", name="Add 10 reviews").dblclick()
        expect(page).to_have_title("Overview · DMSC Workbench")
        go(page, "Data")
        expect(page.get_by_text("10 new, 9 already there, 1 edited")).to_be_visible()
        expect(page.get_by_text("Look again at 1 edited review")).to_be_visible()

        printed = dmsc("add", third, "--to", "may.csv").out
        assert printed.startswith("10 new, 50 already there, 0 edited")
        page.reload()
        expect(page.get_by_role("tab", name="Rows: 60")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_count(0)
        press(page, "Undo")
        click_twice(page, "Undo this addition")
        grown = datasets.get(workspace, dataset.id)
        assert grown.rows == 50

        upload(page, first)
        press(page, "Open the dataset")
        go(page, "Data")
        press(page, "Delete")
        click_twice(page, "Delete this dataset")
        assert [one.name for one in datasets.every(workspace)] == ["other"]
        page.get_by_text("Bin (1)").click()
        press(page, "Restore")
        expect(page.get_by_role("tab", name="Rows: 50")).to_be_visible()
    assert datasets.get(workspace, dataset.id) == grown
    assert labels.load(workspace, grown, [Aspect("room")]).rating[35, 0] == 2
