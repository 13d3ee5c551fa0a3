"""Topics with the shipped encoder, catalogue and judge. The reviews are model-written."""

from pathlib import Path

import pandas as pd

import dmsc_core
from dmsc_core.topics.catalogue import OWN_FOLDER
from dmsc_core.topics.finder import COUNTED

HERE = Path(__file__).parent
COLUMNS = ["row", "start", "end", "polarity", "topic", "name", "kind", "aspect", "chance"]
ONE_REFUND = {"A refund is refused": "A refund is late or never arrives"}
"""The files' keys have one refund problem, where the catalogue tells two apart."""


def test_a_file_with_nothing_to_read_has_no_passages():
    table = dmsc_core.topics(pd.DataFrame({"review": ["...", "!!"], "stars": [1, 2]}))
    assert (list(table), len(table)) == (COLUMNS, 0)


def test_the_command_gathers_one_problem_across_languages(dmsc):
    """There are four problems, each three times in English."""
    source = HERE / "complaints.csv"
    dmsc("topics", source, "-o", "out.csv", "--text", "review")
    table = pd.read_csv("out.csv").replace({"name": ONE_REFUND})
    assert list(table) == COLUMNS
    assert (table.polarity == "negative").mean() >= 0.8
    assert (table.chance[(table.topic >= 0) & (table.kind != "other")] >= COUNTED).all()
    names = []
    for _, own in table.join(pd.read_csv(source), on="row").groupby("problem"):
        names.append(name := own.name.mode()[0])
        assert own.language[own.name == name].nunique() >= 6
    assert len(set(names)) == 4


def test_three_problems_in_many_languages_are_three_topics():
    table = dmsc_core.topics(HERE / "three_problems.csv").replace({"name": ONE_REFUND})
    key = pd.read_csv(HERE / "three_problems.key.csv")
    table = table.join(key, on="row").drop_duplicates(["row", "name"])
    problems = table[(table.kind == "problem") & (table.topic >= 0)]
    found = pd.crosstab(problems.name, problems.expected_problem)[["batt", "late", "refund"]]
    assert (found.to_numpy() > 1).sum() == 3, found  # a lone passage may stray to a near statement
    assert found.max().sum() >= 0.95 * found.to_numpy().sum()
    assert (found.max() >= 0.8 * key.expected_problem.value_counts()[found.columns]).all(), found
    battery, late, refund = found.idxmax()
    assert battery in {"The battery runs out quickly", "The device's battery runs out quickly"}
    assert (late, refund) == ("Delivery is late", "A refund is late or never arrives")


def test_advertising_and_copies_are_not_counted():
    copied = "My parcel arrived two weeks later than the date they had promised me."
    advert = "Use my referral code AB12CD to get free delivery and a $20 bonus when you sign up!"
    table = dmsc_core.topics([copied, copied, copied, "Delivery was very late.", advert])
    assert table.row[table.topic >= 0].tolist() == [0, 3]


def test_a_statement_that_the_user_adds_is_counted(tmp_path, monkeypatch):
    (tmp_path / "hives.tsv").write_text(
        "bees_leave\tproblem\tBees\tThe bees abandon the hive\tthe colony flew off | my bees left "
        "the hive | the swarm absconded | no bees stayed in it | the hive was deserted by the bees"
    )
    monkeypatch.setenv(OWN_FOLDER, str(tmp_path))
    table = dmsc_core.topics(["All my bees abandoned this hive.", "Delivery was very late."])
    assert table.loc[0, ["name", "aspect"]].tolist() == ["The bees abandon the hive", "Bees"]
