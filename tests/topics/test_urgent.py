"""The reviews that need an answer, from the catalogue to the commands."""

import numpy as np
import pandas as pd
import pytest
from makers import pipeline_of

import dmsc_core
from dmsc_core.intake import Table, read_reviews
from dmsc_core.intake.replies import replied
from dmsc_core.pipeline import sampling
from dmsc_core.topics.catalogue import NONE, OWN_FOLDER, read_catalogue, read_urgent
from dmsc_core.topics.urgent import UrgentReviews
from dmsc_core.workspace import additions, datasets, ticks

HACKED = "Somebody hacked into my account last night and changed the password."
FIRE = "The charger caught fire and burned my hand."
CALM = ["Lovely colour, and it came early.", "The waiter was rude.", "It is too expensive."]


def test_the_six_reasons_are_no_part_of_the_topics():
    reasons = [line.aspect for line in read_urgent().statements if line.kind != NONE]
    assert list(dict.fromkeys(reasons)) == [
        "Danger or injury",
        "Fraud or hacked account",
        "No access to money",
        "Legal action or regulator",
        "Discrimination",
        "About to leave",
    ]
    assert "urgent" not in read_catalogue()


def test_sure_reviews_come_first_and_then_the_gravest_reason():
    judged = pd.DataFrame(
        [
            (0, "Leaving", 1, 0.9),
            (0, "Danger", 0, 0.2),
            (1, "Danger", 0, 0.25),
            (2, "Leaving", 1, 0.95),
            (2, "Danger", 0, 0.65),
            (4, "Danger", 0, 0.01),
            (5, "Danger", 0, 0.7),
        ],
        columns=["row", "reason", "rank", "chance"],
    )
    listed = UrgentReviews.of(judged, np.ones(6, dtype=bool)).listed
    assert listed.row.tolist() == [5, 2, 0, 1]
    assert listed.reason.tolist() == ["Danger", "Danger", "Leaving", "Danger"]


def test_the_command_writes_the_inputs_columns_and_the_reason(dmsc):
    texts = [
        CALM[0],
        f"Nice design. {HACKED}",
        *CALM[1:],
        FIRE,
        FIRE,
        "",
        "บริการแย่มากและอาหารไม่อร่อยเลย",
    ]
    table = pd.DataFrame({"id": [f"r{n}" for n in range(8)], "review": texts, "reason": "gift"})
    table.to_csv("in.csv", index=False)
    printed = dmsc("urgent", "in.csv", "-o", "out.csv")
    found = pd.read_csv("out.csv")
    assert list(found) == ["id", "review", "reason", "reason_dmsc", "quote", "chance"]
    assert found.id.tolist() == ["r4", "r5", "r1"]
    assert found.reason_dmsc.tolist() == [*["Danger or injury"] * 2, "Fraud or hacked account"]
    assert found.quote[0] == FIRE and found.quote[2].startswith("Somebody hacked")
    assert "Only 6 of 7 reviews were read" in printed.err
    assert dmsc_core.urgent("in.csv").chance.tolist() == found.chance.tolist()


@pytest.mark.parametrize("texts", [CALM, ["👍", "..."]])
def test_an_empty_list_keeps_its_columns(texts):
    found = dmsc_core.urgent(read_reviews(pd.DataFrame({"review": [*texts, "Good."]})))
    assert found.empty and list(found) == ["review", "reason", "quote", "chance"]


def test_a_reviews_chance_does_not_depend_on_the_rest_of_the_file():
    crowd = [f"The staff at desk {name} were very rude." for name in "ABCDEFGHIJKLMNOPQRST"]
    alone, among = (dmsc_core.urgent(texts).chance[0] for texts in ([FIRE], [FIRE, *crowd]))
    assert among == pytest.approx(alone, abs=0.01)


def test_the_users_file_replaces_the_reasons(tmp_path, monkeypatch):
    monkeypatch.setenv(OWN_FOLDER, str(tmp_path))
    line = "rude\tproblem\tConduct\tThe staff were rude\trude waiter | the manager insulted us\n"
    (tmp_path / "urgent.tsv").write_text(line)
    found = dmsc_core.urgent([CALM[0], CALM[1], FIRE])
    assert (found.quote.tolist(), found.reason.tolist()) == ([CALM[1]], ["Conduct"])
    (tmp_path / "urgent.tsv").write_text("# None.\n")
    assert dmsc_core.urgent([FIRE]).empty


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("replyContent", ["We will look into it.", None, "n/a"], [True, False, False]),
        ("repliedAt", [None, "2025-03-01", None], [False, True, False]),
        ("Owner response", ["", "", "Call us."], [False, False, True]),
        ("has_reply", [False, True, False], [False, True, False]),
        ("Antwort", [None, None, None], [False, False, False]),
        ("extra", ["Dear guest, we are sorry to hear that.", "", ""], [True, False, False]),
        ("Response ID", ["R_1", "R_2", "R_3"], None),
        ("Response Type", ["Email", "Email", "Link"], None),
        ("seller", ["Acme", "Acme", "Bolt"], None),
    ],
)
def test_replies_are_told_from_other_columns(column, cells, expected):
    found = replied(read_reviews(pd.DataFrame({"review": CALM, column: cells})))
    assert (found if found is None else found.tolist()) == expected


def test_a_tick_follows_its_review_until_the_text_changes(workspace):
    table = pd.DataFrame({"review_id": list("abcde"), "review": [*CALM, HACKED, FIRE]})
    dataset = datasets.add(workspace, "shop", read_reviews(table[:3]))

    def add(frame):
        additions.add(workspace, dataset.id, Table(frame.reset_index(drop=True), "more", "csv"))
        return datasets.load_reviews(workspace, datasets.get(workspace, dataset.id))

    def ticked(reviews):
        saved, ids = ticks.load(workspace, dataset.id, reviews), np.array(reviews.ids)
        return ids[saved.done].tolist(), ids[saved.edited].tolist()

    reviews = add(table)
    for row in (0, 3, 3):
        ticks.tick(workspace, dataset.id, reviews, row)
    ticks.untick(workspace, dataset.id, 0)
    latest = additions.latest(workspace, datasets.get(workspace, dataset.id))
    additions.undo(workspace, dataset.id, latest)
    assert ticked(add(table[4:])) == ([], [])
    assert ticked(add(table[::-1])) == (["d"], [])
    table.loc[3, "review"] += " It has happened again."
    assert ticked(add(table)) == ([], ["d"])


def test_an_addition_is_read_whole_and_its_news_is_printed(workspace, dmsc, monkeypatch):
    first = [f"Room {100 + n} was bright, with a lovely view." for n in range(30)]
    later = [FIRE, HACKED, *(f"Room {200 + n}: no hot water." for n in range(28))]
    monkeypatch.setattr(sampling, "TOPIC_CHARACTERS", 20 * len(first[0]))
    reviews = read_reviews(pd.DataFrame({"review": first}))
    dataset = datasets.add(workspace, "stays", reviews, model="hotels")
    pd.DataFrame({"review": later}).to_csv("later.csv", index=False)

    lines = dmsc("add", "later.csv", "--to", "stays").out.splitlines()
    assert lines[1:5] == [
        "Needs an answer: 2 new, 2 open in all.",
        "  Danger or injury: 1",
        "  Fraud or hacked account: 1",
        "  Only 50 of 60 reviews were read, so others may need an answer.",
    ]
    assert lines[5] == "New topics: 1." and "water" in lines[6]
    pipeline = pipeline_of(workspace, dataset)
    assert pipeline.load_urgent().read[30:].all() and not pipeline.load_topics().read[30:].all()

    ticks.tick(workspace, dataset.id, pipeline.reviews, 30)
    again = dmsc("add", "later.csv", "--to", "stays").out
    assert "0 new, 1 open in all" in again and "topics" not in again


def test_ordinary_complaints_that_sound_like_harm_are_not_listed():
    texts = [
        "The apples were soft and bruised.",
        "There are no power sockets near the seats.",
        "The toast was burnt again.",
        "I cut my hand badly on the broken blade.",
    ]
    assert dmsc_core.urgent(texts).quote.tolist() == texts[-1:]
