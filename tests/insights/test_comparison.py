"""What changed, what to fix and how we compare, each against a calculation by hand in pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import findings_of, reviews_of, summary_of, topics_of
from scipy import stats

from benchmarks import changes
from dmsc_core.errors import InputError
from dmsc_core.insights import caveats, intervals, narrative, report, sheets, tables
from dmsc_core.insights.scope import Scope
from dmsc_core.insights.scope_options import ScopeOptions
from dmsc_core.intake import read_reviews

SUPPORT = ["Support > No reply", "Support > Rude", "Support > A bot"]
PROBLEMS = [*SUPPORT, "Price > Too dear", "Speed > Slow"]
WANTED, PRAISED = "Design > Add a dark mode", "Design > It looks good"


@pytest.fixture(scope="module")
def table():
    """Our support gets worse from 2020 on, Bolt is dear, and Comet's design is praised."""
    rng, count = np.random.default_rng(0), 2400
    app, year = rng.choice(["Ours", "Bolt", "Comet"], count), rng.integers(2016, 2023, count)
    worse = (app == "Ours") & (year >= 2020)
    chances = dict.fromkeys(SUPPORT, np.where(worse, 0.11, 0.02)) | {
        "Price > Too dear": np.where(app == "Bolt", 0.35, 0.08),
        "Speed > Slow": 0.2,
        WANTED: 0.05,
        PRAISED: np.where(app == "Comet", 0.4, 0.1),
    }
    found = pd.DataFrame({name: rng.random(count) < chance for name, chance in chances.items()})
    found["support"] = found[SUPPORT].any(axis=1)
    help_rating, look_rating = (
        rng.integers(3, 6, count) - 2 * found.support,
        rng.integers(1, 6, count),
    )
    liking = 4.2 - 1.5 * found.support - found["Price > Too dear"] - 0.3 * found["Speed > Slow"]
    liking += rng.normal(0, 0.6, count)
    return found.assign(
        review=[f"This is review number {row}." for row in range(count)],
        app=app,
        date=[f"{one}-12-15" for one in year],
        overall=liking.round().clip(1, 5),
        recommended=np.where(liking > 3, "yes", "no"),
        nps=(2.2 * liking).round().clip(0, 10),
        help_rating=help_rating,
        look_rating=look_rating,
    )


def summarized(table, **options):
    reviews = read_reviews(table.loc[:, "review":])
    said = (
        {name: table[name].to_numpy() for name in own} for own in (PROBLEMS, [PRAISED], [WANTED])
    )
    topics = topics_of(reviews, next(said), next(said), requests=next(said))
    return summary_of(reviews, topics=topics, scope=ScopeOptions(**options).scope(reviews))


def slopes(outcome, marks):
    design = marks.assign(constant=1).astype(float)
    return pd.Series(np.linalg.lstsq(design, outcome.astype(float))[0], design.columns)


def test_what_changed_matches_pandas(table):
    summary = summarized(table, ours="app=Ours", since="2020")
    own = table[table.app == "Ours"].assign(later=lambda own: own.date >= "2020")
    means = own.groupby("later")[["overall", "support", *SUPPORT]].mean()
    (change,), gaps = summary.changes, means.diff().loc[True]
    assert (change.before.name, change.after.name) == ("2016–2019", "2020–2022")
    assert change.headline[0].gap.size == pytest.approx(gaps.overall)
    (mover,) = change.movers
    assert [mover.change.before.mean, mover.change.after.mean] == pytest.approx(list(means.support))
    by_topic = {f"Support > {topic.title}": topic.change.gap.size for topic in mover.topics}
    assert by_topic == pytest.approx(dict(gaps[SUPPORT]))
    part = slopes(own.overall, own[["support", *PROBLEMS[3:], "later"]]).support * gaps.support
    assert mover.part == pytest.approx(part, abs=1e-3)
    told = narrative.what_changed(summary)
    assert told.title.endswith("in 2020–2022, with more complaints about support")
    assert f"to {means.support[True]:.0%}, which goes with {-part:.2f} of the fall" in str(told)
    assert {quote.row for quote in summary.quotes(mover, 1)} <= set(
        own.index[own.later & own.support]
    )


@pytest.mark.parametrize("outcome", ["overall", "recommend", "nps"])
def test_what_to_fix_matches_pandas_in_each_outcomes_own_points(table, outcome):
    summary = summarized(table, outcome=outcome)
    values = {
        "overall": table.overall,
        "recommend": table.recommended == "yes",
        "nps": 100 * (table.nps >= 9) - 100 * (table.nps <= 6),
    }[outcome]
    costs = -slopes(values, table[[*PROBLEMS, PRAISED]])[PROBLEMS] * table[PROBLEMS].mean()
    for item in summary.problems.costliest:
        says = table[f"{item.parent} > {item.title}"]
        assert item.cost.mean == pytest.approx(costs[says.name], rel=0.1)  # it is shrunk a little
        assert item.cost.low < costs[says.name] < item.cost.high
        assert item.outcome_means == pytest.approx((values[says].mean(), values[~says].mean()))
    first = summary.problems.costliest[0]
    points = f"{first.cost.mean * (100 if outcome == 'recommend' else 1):.1f} points"
    size = f"{first.cost.mean:.2f}" if outcome == "overall" else points
    told = narrative.what_to_fix(summary)
    assert told.title.startswith("Fix “Too dear” first") and told.title.endswith(f"about {size}")
    assert "not proof of cause" in str(told)

    helped, looks = summary.rating_drivers
    low = table[["help_rating", "look_rating"]] < 3
    assert (helped.measure.name, looks.gain) == ("help_rating", None)
    assert helped.correlation == pytest.approx(table.help_rating.corr(values))
    assert helped.low_share == pytest.approx(low.help_rating.mean())
    gain = -slopes(values, low).help_rating * helped.low_share
    assert helped.gain.mean == pytest.approx(gain, rel=0.03)


def test_how_we_compare_matches_pandas(table):
    summary = summarized(table, ours="app=Ours")
    rivals, figures = summary.rivals, table.assign(Support=table.support)
    assert summary.count == (table.app == "Ours").sum()
    assert summary.problems.commonest[0].hits == table["Speed > Slow"][table.app == "Ours"].sum()
    assert {side.name for side in rivals.sides[2:]} == {"Bolt", "Comet"}
    rows = {row.title: row for own in tables.of_rivals(rivals).sections.values() for row in own}
    columns = {"Overall rating": "overall", "Support": "support", "Too dear": "Price > Too dear"}
    for title, column in columns.items():
        by_hand = dict(figures.groupby("app")[column].mean())
        by_hand["all the rest"] = figures[column][figures.app != "Ours"].mean()
        found = {cell.within: cell.estimate.mean for cell in rows[title].cells}
        assert found == pytest.approx(by_hand)
    under_support = [title for title in rows if f"Support > {title}" in SUPPORT]
    assert under_support[0] in table[table.app == "Ours"][SUPPORT].sum().idxmax()
    assert [one.measure.title for one in rivals.leads] == ["Price"]
    assert [one.measure.title for one in rivals.lags] == ["Help", "Support"]
    comet = table.overall[table.app == "Comet"].mean()
    assert f"behind Comet ({comet:.2f})" in str(narrative.how_we_compare(summary))
    (opening,) = rivals.openings
    assert (opening.asked.title, opening.praised.title) == ("Add a dark mode", "Design")
    assert "ask for “Add a dark mode”" in str(narrative.how_we_compare(summary))


def test_one_competitor_is_shown_once_and_none_leaves_the_part_out(table):
    two = summarized(table, ours="app=Ours", where=["app=Ours", "app=Bolt"]).rivals
    assert [side.name for side in two.sides] == ["Ours", "Bolt"]
    alone = summarized(table, ours="app=Ours", where="app=Ours")
    assert narrative.how_we_compare(alone) is None
    assert "would show how you compare" in caveats.missing(alone)


def test_a_file_with_only_text_says_in_one_line_what_it_lacks():
    summary = summary_of(reviews_of(40), findings_of(np.ones(40)))
    parts = (narrative.what_changed, narrative.what_to_fix, narrative.how_we_compare)
    assert [part(summary) for part in parts] == [None] * 3
    assert all(need in caveats.missing(summary) for need in ("dates", "NPS", "competitors"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"outcome": "stars"}, "one of overall, recommend, nps"),
        ({"outcome": "nps"}, "--nps, or choose overall"),
        ({"ours": "app=Dash"}, "It has"),
        ({"ours": "app=Ours", "where": "app=Bolt"}, "No review of Ours"),
        ({"since": "2030"}, "none on one side"),
        ({"since": "2020", "compare": ["2017", "2018"]}, "only one"),
    ],
)
def test_a_mistaken_request_names_its_cause(table, given, message):
    with pytest.raises(InputError, match=message):
        summarized(table.head(200).drop(columns="nps"), **given)


@pytest.mark.parametrize(
    ("column", "names"),
    [
        ("appVersion", ["1.8", "1.9", "1.10", "2.0"]),
        ("product", ["Go 8", "Go 9", "Go 10", "Go 11"]),
    ],
)
def test_versions_are_compared_in_their_natural_order(column, names):
    step = np.repeat([2, 0, 3, 1], [100, 90, 110, 10])
    reviews = reviews_of(len(step), **{column: np.array(names)[step]})
    crashes = np.arange(len(step)) % np.where(step >= 2, 3, 30) == 0
    summary = summary_of(reviews, topics=topics_of(reviews, {"Stability > Crashes": crashes}))
    shown = ["version " * (column == "appVersion") + name for name in names]
    joined = f"{shown[0]}–{names[1]}"  # the second has too few reviews to stand alone
    steps = [(one.before.name, one.after.name) for one in summary.versions]
    assert steps == [(shown[2], shown[3]), (joined, shown[2])]
    assert narrative.what_changed(summary).title == (
        f"Complaints about stability rose from {crashes[step < 2].mean():.1%} to 34% in {shown[2]}"
    )
    picked = replace(summary, scope=Scope(between=shown[3]))
    assert [one.after.name for one in picked.changes] == [shown[3]]
    typed = [f"{column}={names[0]}", f"{column}={names[3]}"]
    for compare in (typed, typed[::-1]):
        (chosen,) = replace(summary, scope=ScopeOptions(compare=compare).scope(reviews)).changes
        assert (chosen.before.name, chosen.after.name) == (names[0], names[3])


def test_a_topic_that_moves_inside_a_steady_aspect_is_named():
    row = np.arange(600)
    later = row >= 300
    reviews = reviews_of(600, dates=np.where(later, "2024-12-15", "2023-12-15"))
    new, old = later & (row % 10 == 0), row % 10 < 4
    topics = topics_of(reviews, {"App > Logs me out": new, "App > Slow": old})
    summary = summary_of(reviews, topics=topics)
    assert [shift.title for shift in summary.change.movers] == ["Logs me out"]
    assert [item.title for item in summary.rising_topics] == ["Logs me out"]


@pytest.mark.parametrize("read", [True, np.arange(600) % 2 == 0])
def test_an_aspect_has_one_count_of_complaints_even_if_topics_are_sampled(read):
    row = np.arange(600)
    reviews = reviews_of(600, dates=np.where(row < 300, "2023-12-15", "2024-12-15"))
    findings = findings_of(np.where(row % 6 == 1, 1, 5), names=["catering"])
    seats = {f"Seats > Hard {n}": (row >= 300) & (row % 30 == 2 * n) for n in range(3)}
    topics = topics_of(reviews, {"Catering > Cold": row % 10 == 0} | seats, read=read)
    summary = summary_of(reviews, findings, topics=topics)
    catering = summary.aspect_complaints.commonest[0]
    assert catering.count == summary.scores[0].text.complaints == 100
    assert sheets.aspect_table(summary).complaints.tolist() == [100]
    assert sorted(catering.ranking.quotes(0, summary.rows).rows) == list(row[row % 6 == 1])
    shifts = {shift.title: shift for shift in summary.change.by_aspect}
    assert shifts["Catering"].change.after.mean == pytest.approx(100 / 600)
    assert [topic.title for topic in shifts["Catering"].topics] == ["Cold"]
    assert summary.change.movers[0].title == "Seats"


def test_a_topics_aspect_and_its_rated_twin_are_listed_once():
    row, reviews = np.arange(40), reviews_of(40)
    findings = findings_of(np.ones((40, 2)), names=["catering", "career_opp"])
    made = {"Food > Cold": row < 9, "Career > No promotion": row < 8, "Waiting > Slow": row < 7}
    topics = topics_of(reviews, made | {"Stale": row < 6})
    held = ("catering", None, "catering", "catering")
    linked = (replace(one, rated_aspect=a) for one, a in zip(topics.topics, held, strict=True))
    summary = summary_of(reviews, findings, topics=replace(topics, topics=tuple(linked)))
    assert summary.aspect_complaints.mentions.titles == ["Catering", "Career opp", "Waiting"]
    assert summary.problems.mentions.parents == ["Catering", "Career opp", "Waiting", "Catering"]


def test_a_first_fix_with_the_smaller_estimate_says_why_it_leads():
    row = np.arange(400)
    slow, crash = row % 4 == 0, row % 9 == 0
    reviews = reviews_of(400, 4 + np.tile([-1, 0, 1, 0, 0], 80) - 0.5 * slow - 1.4 * crash)
    summary = summary_of(reviews, topics=topics_of(reviews, {"Slow": slow, "Crashes": crash}))
    first, second = summary.fixes
    assert first.title == "Slow" and first.cost.mean < second.cost.mean
    why = "may cost more, but the ranges overlap and it is no commoner (11% of reviews against 25%)"
    assert f"“Crashes” {why}" in report.render(summary).partition("The biggest problems")[0]


def test_dots_that_coincide_get_labels_that_do_not():
    dots = [(50.0, 50.0), (50.0, 50.0), (52.0, 51.0), (200.0, 10.0)]
    places = np.array(report.label_places(dots))
    apart = np.abs(places[:, None] - np.vstack([places, dots])).max(2)
    assert np.sort(apart, axis=1)[:, 1].min() > 8
    assert places[-1].tolist() == [209, 10]


def test_the_exact_test_is_fishers_less_half_the_chance_of_the_table_seen():
    fisher = stats.fisher_exact([[18, 282], [9, 41]]).pvalue
    seen = stats.hypergeom.pmf(9, 350, 27, 50)
    assert intervals.exact_p([18, 9], [300, 50]) == pytest.approx(fisher - seen / 2)


def test_a_rise_spread_over_three_topics_is_named_and_shuffled_dates_seldom_name_anything():
    found = changes.rates(100, fall=1)
    chance = np.sqrt([0.9 * 0.1 / 100, 0.05 * 0.95 / 100])  # one standard error of so few runs
    assert found["rise_named"] >= 0.9 - chance[0] > found["rise_named_topic_by_topic"]
    assert found["shuffled_dates_name_something"] <= 0.05 + chance[1]
