"""From a cloud to a review, and about the list of reviews."""

from driver import go, press, serving, settle
from makers import keep_analysis
from playwright.sync_api import expect

from dmsc_core.workspace import datasets


def test_a_quote_opens_its_passage_and_the_list_stays_where_it_is_put(
    page, workspace, sample, analysed
):
    dataset = datasets.add(workspace, "sample.csv", sample, model="hotels")
    keep_analysis(workspace, dataset, sample, analysed)
    workspace.remember("reviews:aspect", "location")
    workspace.remember("keywords:aspect", "service")
    text, chosen = page.locator("div.text"), page.locator(".row.chosen")

    def choose(label, option):
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option).click()
        settle(page)

    def find(asked):
        page.get_by_label("Go to a review").fill(asked)
        page.keyboard.press("Enter")
        settle(page)

    with serving() as url:
        page.goto(f"{url}/keywords")
        first = page.locator("svg.cloud text").first
        word = first.text_content()
        press(page, "Hide this word")
        expect(first).not_to_have_text(word)

        quote = page.locator(".quote > div").first.inner_text()
        page.locator(".quote").first.click()
        expect(page.locator(".passage")).to_have_text(quote)
        expect(page.locator(".card.chosen")).to_contain_text("Service")

        choose("Order", "Lowest rated first")
        expect(page.get_by_text("1–8 of 200")).to_be_visible()
        expect(page.locator(".row").first).to_have_class("row chosen")
        worst = text.inner_text()
        page.locator(".card", has_text="Value").click()
        expect(page.locator(".card.chosen")).to_contain_text("Value")
        expect(text).to_have_text(worst)

        find("150")
        expect(text).to_have_text(sample.texts[149])
        find("")
        expect(page.get_by_text("of 200")).to_be_visible()
        expect(chosen).to_contain_text("#150")
        find("napkin animal")
        expect(text).to_contain_text("napkin")

        go(page, "Keywords")
        expect(first).not_to_have_text(word)


def test_the_row_of_a_hidden_word_selects_its_successor(page, workspace, sample, analysed):
    dataset = datasets.add(workspace, "sample.csv", sample, model="hotels")
    keep_analysis(workspace, dataset, sample, analysed)
    third, table = page.locator("svg.cloud text").nth(2), page.get_by_test_id("stDataFrame")

    def choose_third():
        word = third.text_content()
        table.click(position={"x": 40, "y": 122})  # the header and the rows are 35 pixels high
        expect(page.get_by_text(f"Sentences with “{word}”")).to_be_visible()
        settle(page)
        return word

    with serving() as url:
        page.goto(f"{url}/keywords")
        expect(page.locator(".quote").first).to_be_visible()
        settle(page)
        hidden = choose_third()
        press(page, "Hide this word")
        expect(third).not_to_have_text(hidden)
        choose_third()
