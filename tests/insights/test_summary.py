from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from made_up import book_of, findings_of, reviews_of, summary_of, topics_of

from dmsc_core.errors import InputError
from dmsc_core.insights import caveats, groups, measures, narrative, report, shares, sheets, wording
from dmsc_core.insights.intervals import Estimate, Gap
from dmsc_core.insights.scope import DateRange, Filter, Scope
from dmsc_core.insights.scope_options import ScopeOptions
from dmsc_core.intake import read_reviews
from dmsc_core.schema import Scale

NAN = np.nan
YEARS = np.repeat(["2023-06-15", "2024-12-15"], 300)
LATER = np.arange(600) >= 300
NOISE = np.tile([-0.5, 0, 0.5], 200)


def every(step):
    return np.arange(600) % step == 0


def test_the_scorecard_counts_only_reviews_that_mention_an_aspect():
    reviews = reviews_of(5, shop=list("xxxxy"))
    scope = Scope(Filter(segments={"shop": ["x"]}))
    said = summary_of(reviews, findings_of([2, 4, NAN, 3, 5]), scope=scope).scores[0].text
    assert (said.mean.mean, said.mentions, said.share) == (3, 3, 0.75)
    assert (said.complaints, said.praise, said.counts) == (1, 1, [0, 1, 1, 1, 0])


def test_the_files_own_figures_come_first_and_count_reviews_that_no_model_read():
    table = pd.DataFrame(
        {
            "review": ["A fine place to stay."] * 4 + [""],
            "overall": [5, 4, 3, 2, 1],
            "recommended": ["yes", "yes", "yes", "no", ""],
            "nps": [10, 9, 8, 6, 9],
            "a_rating": [5, 5, 4, 4, 2],
            "food_rating": [1, 2, 3, "", ""],
        }
    )
    reviews = read_reviews(table)
    summary = summary_of(reviews, findings_of([1, 2, 3, NAN, 5], reviews.readable))
    assert [(one.mean, one.count) for one in summary.figures] == [(3, 5), (0.75, 4), (40, 5)]
    found = sheets.aspect_table(summary)
    assert found[["aspect", "mean", "rated", "source", "reviews", "read"]].to_numpy().tolist() == [
        ["a", 4, 5, "file", 5, 4],
        ["food_rating", 2, 3, "file", 5, 4],
    ]
    assert (found.text_mean[0], found.mentions[0], found.nps[0]) == (2, 3, 40)
    assert "leaves out 1 review (20%): 1 empty" in " ".join(caveats.of(summary))


@pytest.mark.parametrize(
    ("first", "last", "name"),
    [
        ("2024-01-01", "2024-12-31", "2024"),
        ("2022-01-01", "2024-12-31", "2022–2024"),
        ("2024-04-01", "2024-06-30", "Q2 2024"),
        ("2024-01-01", "2024-06-30", "Jan–Jun 2024"),
        ("2023-09-01", "2024-08-31", "Sep 2023–Aug 2024"),
        ("2024-06-01", "2024-06-04", "1–4 Jun 2024"),
        ("2024-06-04", "2024-06-04", "4 Jun 2024"),
    ],
)
def test_days_are_named_in_the_largest_whole_periods(first, last, name):
    assert str(DateRange(date.fromisoformat(first), date.fromisoformat(last))) == name


def test_the_latest_periods_are_set_against_as_many_before():
    reviews = reviews_of(1000, dates=np.datetime64("2022-01-01") + np.arange(1000))

    def sides(**given):
        change = summary_of(reviews, scope=ScopeOptions(**given).scope(reviews)).change
        return [(side.name, side.rows.sum()) for side in (change.before, change.after)]

    assert sides(by=["year"]) == [("2023", 365), ("Jan–Sep 2024", 270)]
    assert sides(by=["month"]) == [("Oct 2022–Sep 2023", 365), ("Oct 2023–Sep 2024", 362)]
    assert sides(period="2023") == [("2022", 365), ("2023", 365)]
    assert sides(period="2022") == [("Jan–Jun 2022", 181), ("Jul–Dec 2022", 184)]
    assert sides(compare=["2024-Q1", "2022-02"]) == [("Feb 2022", 28), ("Q1 2024", 91)]


def test_dates_that_are_months_give_months():
    months = [f"{month} 2024" for month in ("January", "February", "March") for _ in range(40)]
    summary = summary_of(read_reviews(pd.DataFrame({"review": "A fine place", "date": months})))
    assert summary.periods.groups.names == ["Jan 2024", "Feb 2024", "Mar 2024"]
    assert str(summary.span) == "Q1 2024"
    with pytest.raises(InputError, match="one week from the next"):
        ScopeOptions(by="week").scope(summary.reviews)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"by": ["shops"]}, "no column 'shops'"),
        ({"by": ["year", "month"]}, "one period and one column"),
        ({"where": ["shop"]}, "COLUMN=VALUE"),
        ({"where": ["shop=z"]}, "It has x, y"),
        ({"period": "2024-13"}, "not a period"),
        ({"period": "2024..2023"}, "ends before"),
        ({"period": "1999"}, "No review passes"),
        ({"compare": ["2024", "2024-12"]}, "overlap"),
        ({"compare": ["2020", "2024"]}, "no review from 2020"),
        ({"compare": ["shop=x", "shop=x"]}, "two groups"),
    ],
)
def test_a_mistaken_scope_names_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        ScopeOptions(**given).scope(reviews_of(600, dates=YEARS, shop=["x", "y"] * 300))


def test_ratings_as_segments_are_in_order_and_small_groups_are_gathered():
    reviews = reviews_of(6, stars=["10", "10", "10", "2", "", "9"], shop=list("yyyxxz"))
    rows = np.ones(6, bool)
    assert groups.by_segment(reviews, "stars", rows).names == ["2", "9", "10", "(blank)"]
    found = groups.by_segment(reviews, "shop", rows, most=2)
    assert (found.names, found.count().tolist()) == (["y", "x", "(all others)"], [3, 2, 1])


def test_a_change_names_the_complaint_that_accounts_for_it_and_holds_within_segments():
    login, slow = np.where(LATER, every(4), every(20)), every(7)
    reviews = reviews_of(600, 4.5 + NOISE - 2 * login - slow, YEARS, shop=list("xxyyy") * 120)
    topics = topics_of(reviews, {"Cannot log in": login, "It is slow": slow})
    summary = summary_of(reviews, topics=topics)
    (driver,) = summary.change.movers
    assert driver.part == pytest.approx(-2 * 0.2, abs=0.02)
    assert narrative.what_changed(summary).sentences == [
        "The overall rating fell from 4.26 in 2023 to 3.86 in 2024 "
        "(−0.40; 95% interval −0.55 to −0.25).",
        "Complaints about “Cannot log in” rose from 5.0% of reviews to 25%, "
        "which goes with 0.40 of the fall.",
        "The gap holds like for like, by shop.",
    ]
    assert [wording.movement(item.change) for item in summary.problems.costliest] == [
        "up from 5.0% to 25%",
        "",
    ]
    assert shares.trend(summary.period_groups, topics.read, login)["count"].tolist() == [15, 75]


def test_a_topic_has_its_rankings_change_unless_it_is_too_rare_to_test():
    reviews = reviews_of(600, 4 + NOISE, YEARS)
    made = {"It is slow": every(3), "No login": np.where(LATER, every(4), every(20))}
    topics = topics_of(reviews, made | {"It is pink": every(200)})
    summary = summary_of(reviews, topics=topics)
    slow, login, pink = (summary.topic_change(topic.id) for topic in topics.topics)
    assert slow is summary.problems.commonest[0].change
    assert (slow.gap.judged, wording.movement(slow), pink) == (True, "", None)
    assert wording.movement(login) == "up from 5.0% to 25%"


def test_a_slow_drift_is_told_though_the_last_step_is_within_chance():
    year = np.arange(600) // 100
    reviews = reviews_of(600, 4 + NOISE - 0.08 * year, [f"{2019 + n}-12-15" for n in year])
    summary = summary_of(reviews)
    assert not replace(
        summary, scope=ScopeOptions(compare=["2023", "2024"]).scope(reviews)
    ).change.has_news
    told = narrative.what_changed(summary).sentences[0]
    assert told.startswith("The overall rating fell from 3.84 in 2019–2023 to 3.61 in 2024")


def test_a_change_of_mix_is_told_from_a_real_one():
    economy = np.where(LATER, ~every(5), every(5))
    cabin = np.where(economy, "Economy", "Business")

    def told(overall):
        summary = summary_of(reviews_of(600, overall, YEARS, cabin=cabin))
        return narrative.what_changed(summary).sentences[-1]

    assert told(4 + NOISE - economy) == (
        "Most of the gap comes from a different mix by cabin: Economy makes up 20% in 2023, "
        "80% in 2024. Like for like, the gap is 0.00, which chance could explain."
    )
    assert told(3.5 + NOISE - economy + 0.6 * LATER).startswith("A different mix by cabin hides")
    found = shares.commonest_in(reviews_of(600, cabin=cabin), np.ones(600, bool), LATER)
    assert found.to_numpy().tolist() == [["cabin", "Economy", 240, 0.8, pytest.approx(0.2)]]


def test_without_an_overall_rating_problems_go_by_count_and_rare_ones_are_not_listed():
    row = np.arange(40)
    values = np.where(np.column_stack([row < 5, row < 2, row < 9, row > 30]), 1, 4)
    texts = [f"This is review number {min(number, 31)}." for number in row]
    problems = summary_of(reviews_of(40, texts=texts), findings_of(values)).problems
    assert [(item.key, item.count) for item in problems.costliest] == [("c", 9), ("a", 5)]
    assert "no overall rating" in wording.how_ranked(problems)


def test_a_problem_that_only_happy_reviewers_have_is_listed_too():
    row = np.arange(600)
    reviews = reviews_of(600, np.where(row < 20, 1, 5))
    topics = topics_of(reviews, {"Minor": row >= 594, "Grave": row < 4})
    found = summary_of(reviews, topics=topics).by_kind["problem"]
    assert [item.title for item in found.commonest] == ["Minor", "Grave"]
    assert {item.title for item in found.costliest} == {"Minor", "Grave"}


def test_aspects_stand_for_the_problems_only_until_topics_are_read():
    row, reviews = np.arange(60), reviews_of(60)
    findings = findings_of(np.where(row < 20, 1, 5))
    topics = topics_of(reviews, {"Rare": row < 2})
    summary = summary_of(reviews, findings, topics=topics)
    assert summary.aspect_complaints.commonest and not summary.problems.commonest
    assert "No one problem was found in 3 reviews or more." in report.render(summary)
    unread = topics_of(reviews, {"Rare": row < 0}, read=row < 0)
    assert summary_of(reviews, findings, topics=unread).problems.mentions.kind == "aspect"


def test_uneven_coverage_is_shown_on_each_side_and_leads_the_brief():
    foreign = np.where(LATER, every(2), every(20))
    reviews = reviews_of(600, 4 + NOISE, YEARS, status=np.where(foreign, "not_english", "ok"))
    summary = summary_of(reviews, findings_of(4 + NOISE, ~foreign))
    assert caveats.by_side(summary.change.coverage).endswith("5.0% of 2023 and 50% of 2024.")
    page = report.render(summary).partition("<body>")[2]
    assert page.index("could not read 50% of 2024, against 5.0% of 2023") < page.index("Overall")
    even = replace(
        summary, scope=Scope(Filter(days=DateRange(date(2023, 1, 1), date(2023, 12, 31))))
    )
    assert "could not read" not in " ".join(caveats.of(even))


def test_a_period_with_few_reviews_has_no_share_in_a_trend():
    dates = np.where(np.arange(600) == 0, "2022-06-15", YEARS)
    reviews = reviews_of(600, dates=dates)
    topics = topics_of(reviews, {"Slow": every(4)})
    (slow,) = summary_of(reviews, topics=topics, scope=Scope(size="year")).problems.commonest
    assert slow.trend == pytest.approx([NAN, 74 / 299, 0.25], nan_ok=True)


def test_language_is_a_segment():
    reviews = replace(reviews_of(40), language=np.array(["en", "es"] * 20))
    assert summary_of(reviews).segments.groups.names == ["English", "Spanish"]
    assert ScopeOptions(where="language=es").scope(reviews).filter.rows(reviews).sum() == 20


def test_the_latest_addition_is_compared_with_the_rest_and_its_new_topics_are_named():
    reviews = reviews_of(600, 4.5 + NOISE - LATER)
    topics = topics_of(reviews, {"Crashes": LATER & every(10), "Slow": every(7)})
    summary = summary_of(reviews, topics=topics, scope=Scope(first_added=300))
    news = narrative.what_changed(summary).sentences
    assert news[0].startswith("The overall rating fell from 4.50 in the earlier reviews to 3.50")
    assert news[-1] == "New topics: “Crashes” (about 30)."


def test_topics_from_a_sample_or_from_none_are_said_to_be():
    reviews, findings = reviews_of(600, 4 + NOISE), findings_of(np.where(every(3), 1, 4))
    sampled = topics_of(reviews, {"Slow": every(6)}, read=LATER)
    summary = summary_of(reviews, findings, topics=sampled)
    assert [(item.count, item.share) for item in summary.problems.costliest] == [(100, 1 / 6)]
    assert caveats.of(summary) == [
        "Topic counts are scaled up from a random 300 of the 600 reviews."
    ]
    without = summary_of(reviews, findings)
    assert without.problems.mentions.kind == "aspect"
    assert "are not included" in caveats.of(without)[0]


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("read", [False, True])
def test_the_report_and_the_workbook_exist_for_the_least_of_files(count, read):
    dates = np.datetime64("2024-01-01") + np.arange(count) * 40
    reviews = reviews_of(count, np.arange(count) % 5 + 1, dates, shop=list("xy" * 6)[:count])
    summary = summary_of(reviews, findings_of(np.arange(count) % 5 + 1) if read else None)
    assert "nan" not in report.render(summary).partition("<body>")[2].replace("nant", "")
    book = book_of(summary)
    assert {"Summary", "Topics", "Reviews"} <= set(book)
    assert (len(book["Summary"]), len(book["Reviews"])) == (read, count)


def test_a_gap_that_rounds_to_nothing_keeps_its_digits():
    overall = measures.rating("overall", np.zeros(0), Scale(1, 5), measures.FILE)
    said = [wording.verdict(overall, Gap(size, size, size, True, True)) for size in (0.004, -0.25)]
    assert said == ["▲ 0.00", "▼ 0.25"]
    assert wording.cost_in(overall, Estimate(0.016, 0.003, 0.03, 9)) == ("0.016", "0.003 to 0.030")


def test_a_samples_counts_are_scaled_to_the_reviews_in_view():
    shop = np.where(np.arange(600) < 200, "x", "y")
    reviews = reviews_of(600, shop=shop)
    read = np.where(shop == "x", every(2), every(10))
    topics = topics_of(reviews, {"Slow": every(4)}, read=read)
    summary = summary_of(reviews, topics=topics, scope=Scope(Filter(segments={"shop": ["y"]})))
    (slow,) = summary.problems.commonest
    assert (slow.hits, slow.count, slow.estimate.shown) == (20, 200, "about 200")
    assert "about 200" in report.render(summary).partition("What people praise")[0]
    row = book_of(summary)["Topics"].loc[0, ["reviews", "of", "in_sample", "sample"]]
    assert row.tolist() == [200, 400, 20, 40]


def test_two_groups_shares_are_each_named_with_their_group():
    slow = np.where(LATER, every(20), every(4))
    reviews = reviews_of(600, 4.5 + NOISE - 2 * slow, shop=np.where(LATER, "North", "South"))
    topics = topics_of(reviews, {"Slow": slow})

    def told(*pair):
        return str(
            narrative.who_differs(summary_of(reviews, topics=topics, scope=Scope(pair=pair)))
        )

    assert "“Slow” are at 25% for South, 5.0% for North" in told("South", "North")
    assert "“Slow” are at 5.0% for North, 25% for South" in told("North", "South")


def test_the_workbook_ranks_what_to_fix_as_the_page_and_the_brief_do():
    hits = {"Common": every(3), "Costly": every(7), "Rare": every(50)}
    reviews = reviews_of(600, 4.5 + NOISE - 2 * every(7))
    summary = summary_of(reviews, findings_of(5 - 4 * every(7)), topics=topics_of(reviews, hits))
    book = book_of(summary)
    assert [item.title for item in summary.priorities[0].costliest] == ["Costly", "Common", "Rare"]
    assert book["What to fix first"].topic.tolist() == ["Costly", "Common", "Rare"]
    assert book["What to fix, by aspect"].aspect.tolist() == ["A"]
    assert "no clear change" not in report.render(summary)


@pytest.mark.parametrize(
    ("column", "values", "names"),
    [
        ("verified", [True, True, False], ["Verified", "Not verified"]),
        ("isVerified", ["TRUE", "true", "False"], ["Verified", "Not verified"]),
        ("verified_purchase", [1, 1, 0], ["Verified purchase", "Not verified purchase"]),
        ("has_photo", ["Yes", "yes", "No"], ["Has photo", "No photo"]),
        ("floor", ["0", "0", "1"], ["0", "1"]),
    ],
)
def test_a_yes_or_no_column_names_its_groups(column, values, names):
    reviews = reviews_of(3, **{column: values})
    assert summary_of(reviews).segments.groups.names == names
    for typed in (values[-1], names[-1]):
        chosen = ScopeOptions(where=f"{column}={typed}").scope(reviews).filter
        assert chosen.rows(reviews).tolist() == [False, False, True]


def test_a_rating_column_keeps_its_own_name():
    table = pd.DataFrame({"review": "A fine flight.", "overall": [5, 1], "SeatComfort": [4, 2]})
    summary = summary_of(read_reviews(table), findings_of([3, 3], names=["seat"]))
    assert [(one.subject.title, one.mean.mean) for one in summary.scores] == [("Seat comfort", 3)]


def test_a_repeated_review_is_in_no_figure_and_an_assumption_is_on_every_surface():
    reviews = reviews_of(3, [1, 5, 5], status=["ok", "ok", "repeat"])
    summary = summary_of(replace(reviews, assumptions=("A zero was read as not rated.",)))
    assert (summary.count, summary.figures[0].mean, caveats.left_out(summary)) == (2, 3, "")
    assert "A zero was read as not rated." in report.render(summary).partition("Overall rating")[0]
    book = book_of(summary)
    assert "A zero was read as not rated." in book["Notes"].note.tolist()
    assert len(book["Reviews"]) == 2
