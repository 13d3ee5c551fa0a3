"""The slides, read back from the file that PowerPoint would open."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from insights.made_up import STARS, book_of, findings_of, reviews_of, summary_of, topics_of
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from rich.cells import cell_len

from dmsc_core.insights import caveats, narrative, powerpoint, report, wording
from dmsc_core.insights.scope import Scope
from dmsc_core.schema import Ratings

ROW = np.arange(600)
LATER, OURS = ROW >= 300, ROW % 2 == 0
LOGIN, SLOW, FEES = np.where(LATER, ROW % 4 == 0, ROW % 20 == 0), ROW % 7 == 0, ROW % 11 == 0
JAPANESE = "更新してからログインできなくなり、何度やり直しても同じ画面に戻ってしまいます。"
ARABIC = "لا أستطيع تسجيل الدخول إلى التطبيق بعد التحديث الأخير، وخدمة العملاء لا ترد."


def shop(names=("Cannot log in", "It is slow", "Fees are high"), says=str, apps=("Acme", "Zed")):
    """Every part that a deck can have."""
    overall = 4.5 + np.tile([-0.5, 0, 0.5], 200) - 2 * LOGIN - SLOW - FEES
    reviews = reviews_of(
        600,
        overall.clip(1, 5),
        np.where(LATER, "2024-12-15", "2023-06-15"),
        [says(f"Review {row} {row}a {row}b {row}c {row}d {row}e.") for row in ROW],
        app=np.where(OURS, *apps),
    )
    reviews = replace(reviews, ratings={"support": Ratings(5.0 - 4 * LOGIN, STARS)})
    topics = topics_of(
        reviews,
        dict(zip(names, (LOGIN, SLOW, FEES), strict=True)),
        {"It is easy": ~(LOGIN | SLOW | FEES) & (ROW % 3 == 0)},
        requests={"Add a dark mode": ROW % 30 == 2},
    )
    findings = findings_of(np.where(SLOW, 1, 4), names=["speed"])
    return summary_of(reviews, findings, topics=topics, scope=Scope(ours=("app", apps[0])))


def awkward():
    """Names and reviews that are long, Japanese, Arabic, or would run in a spreadsheet."""
    names = (JAPANESE * 3, ARABIC * 2, '=HYPERLINK("x")\x00\x0b\ufffe <b>&')
    texts = iter(np.where(LOGIN, JAPANESE * 4, ARABIC * 3))
    apps = ("=1+1 \x1b" + " Wide Works" * 9, "شركة الاتصالات (2)")
    summary = shop(names, lambda text: f"{text[7:]} {next(texts)}", apps)
    return replace(summary, name="\x07" + JAPANESE * 2)


def slides_of(summary):
    deck = Presentation(io.BytesIO(powerpoint.render(summary)))
    return {texts(slide)[1].partition(" · ")[0]: slide for slide in deck.slides}


def texts(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]


def chart(slide):
    (found,) = (shape.chart for shape in slide.shapes if getattr(shape, "has_chart", False))
    return found


def figures(slide):
    plot = chart(slide).plots[0]
    return {one.name: dict(zip(plot.categories, one.values, strict=True)) for one in plot.series}


def quotes(slide):
    boxes = (shape.text_frame.paragraphs for shape in slide.shapes if shape.has_text_frame)
    return [box[0] for box in boxes if len(box) == 2 and box[0].text[0] in "“”"]


def test_each_slide_has_a_finding_for_its_title_a_native_chart_and_two_quotes():
    summary = shop()
    slides = slides_of(summary)
    assert list(slides) == [
        "Summary",
        "Problems",
        "What changed",
        "What to fix first",
        "The reviewers' own ratings",
        "Requests",
        "Praise",
        "How we compare",
    ]
    for section, slide in slides.items():
        assert slide.shapes.title.placeholder_format.type == PP_PLACEHOLDER.TITLE
        assert all(texts(slide)), f"{section} has an empty placeholder"
        assert chart(slide).plots[0].series
        assert len({quote.text for quote in quotes(slide)}) == 2, section
    titles = {section: slide.shapes.title.text for section, slide in slides.items()}
    assert titles["Problems"] == "The commonest problem is “Cannot log in”, in 30% of reviews"
    assert titles["What changed"] == narrative.what_changed(summary).title
    assert titles["What to fix first"] == narrative.what_to_fix(summary).title
    assert titles["How we compare"] == narrative.how_we_compare(summary).title


def test_the_charts_hold_what_a_count_by_hand_gives():
    slides = slides_of(shop())
    shares = {"Cannot log in": LOGIN, "It is slow": SLOW, "Fees are high": FEES}
    wanted = {name: hit[OURS].mean() for name, hit in shares.items()}
    assert figures(slides["Problems"])["Share"] == pytest.approx(wanted)
    changed, compared = figures(slides["What changed"]), figures(slides["How we compare"])
    assert len(chart(slides["What changed"]).plots[0].categories) == len(changed["2024"]) == 4
    assert [own["Cannot log in ▲"] for own in changed.values()] == pytest.approx([0.1, 0.5])
    assert {side: own["Support ▼"] for side, own in compared.items()} == pytest.approx(
        {"Acme": 5 - 4 * 0.3, "Zed": 5}
    )
    costs = figures(slides["What to fix first"])["Cost"]
    assert next(iter(costs.values())) == pytest.approx(2 * 0.3, abs=0.06)


def test_users_text_stays_text_in_the_slides_and_in_each_charts_workbook():
    slides = slides_of(awkward())
    cells = []
    for slide in slides.values():
        blob = chart(slide).part.chart_workbook.xlsx_part.blob
        rows = list(openpyxl.load_workbook(io.BytesIO(blob))["Sheet1"].rows)
        cells += [cell for row in rows for cell in row]
        for column, (name, values) in enumerate(figures(slide).items(), 1):
            assert rows[0][column].value == name
            in_book = {row[0].value: row[column].value for row in rows[1:]}
            assert in_book == pytest.approx(values)
        assert "_x00" not in " ".join(texts(slide))
    formulas = {cell.value[:5]: cell.data_type for cell in cells if str(cell.value)[0] == "="}
    assert formulas == {"=HYPE": "s", "=1+1 ": "s"}


def test_with_no_lead_or_lag_the_comparison_draws_each_competitors_outcome():
    app = np.array(["Acme", "Bolt", "Zed"])[ROW % 3]
    reviews = reviews_of(600, 3 + (app == "Bolt") - 1.0 * (app == "Zed") + ROW % 2, app=app)
    summary = summary_of(reviews, scope=Scope(ours=("app", "Acme")))
    drawn = figures(slides_of(summary)["How we compare"])
    assert drawn == {"Overall rating": {"Acme": 3.5, "Bolt ▲": 4.5, "Zed ▼": 2.5}}


def test_two_sides_whose_names_are_cut_alike_stay_two_series():
    summary = shop(apps=[f"{'Wide Works ' * 5}{end}" for end in "AB"])
    assert len(figures(slides_of(summary)["How we compare"])) == 2


def test_a_count_that_a_person_checked_says_so():
    summary = shop()
    problems = summary.problems
    problems.estimates[0] = problems.estimates[0]._replace(answers=90, exact=True)
    said, page = " ".join(texts(slides_of(summary)["Problems"])), report.render(summary)
    assert "of 300 reviews, checked" in said and wording.ABOUT_CHECKS in said
    assert "90, checked" in page and wording.ABOUT_CHECKS in page
    assert "hecked" not in report.render(shop()).partition("<body>")[2]


def test_only_a_quote_in_arabic_runs_from_the_right():
    japanese, arabic = quotes(slides_of(awkward())["Problems"])
    assert JAPANESE in japanese.text and ARABIC in arabic.text
    assert [one._p.get_or_add_pPr().get("rtl") for one in (japanese, arabic)] == [None, "1"]


def test_personal_details_are_masked_in_every_part_of_the_file():
    summary = shop(says=lambda text: f"{text} Write to jo.sample@example.com")
    with zipfile.ZipFile(io.BytesIO(powerpoint.render(summary))) as deck:
        everything = b"".join(map(deck.read, deck.namelist()))
    assert b"Write to [" in everything and b"jo.sample" not in everything


def test_a_file_with_only_text_gets_three_slides_and_a_line_on_what_is_missing():
    reviews = reviews_of(600)
    summary = summary_of(reviews, topics=topics_of(reviews, {"Slow": SLOW}, {"Easy": FEES}))
    slides = slides_of(summary)
    assert list(slides) == ["Summary", "Problems", "Praise"]
    assert "dates" in caveats.missing(summary)
    assert caveats.missing(summary) in " ".join(texts(slides["Summary"]))


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("read", [False, True])
def test_the_least_of_files_get_slides(count, read):
    stars, dates = np.arange(count) % 5 + 1, np.datetime64("2024-01-01") + np.arange(count) * 40
    reviews = reviews_of(count, stars, dates, shop=list("xy" * 6)[:count])
    slides = slides_of(summary_of(reviews, findings_of(stars) if read else None))
    assert 3 <= len(slides) <= 8
    assert "nan" not in " ".join(text for slide in slides.values() for text in texts(slide))


def test_the_workbook_has_the_table_of_competitors_and_the_own_ratings():
    book = book_of(shop())
    support = book["How we compare"].set_index("figure").loc["Support"]
    assert support[["Acme", "Zed"]].tolist() == pytest.approx([5 - 4 * LOGIN[OURS].mean(), 5])
    assert book["Own ratings"].loc[0, ["rating", "share_low"]].tolist() == ["Support", 0.3]
    assert book["Reviews"].complaint_aspects.eq("Speed").sum() == (SLOW & OURS).sum()


@pytest.mark.parametrize("text", [JAPANESE, f"A {JAPANESE}", "word " * 30, "x" * 99])
def test_text_is_cut_to_the_width_that_it_takes_up(text):
    cut = wording.shortened(text, 40)
    assert cut.endswith("…") and 30 < cell_len(cut) <= 40
