import io
import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.errors import InputError
from dmsc_core.intake import read_reviews
from dmsc_core.labelling.label_export import LabellingQueue, control_names, label_studio_config
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.results.tables import labels_table, results_table
from dmsc_core.results.verdicts import Labels
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import SENTIMENT, Aspect

ASPECTS = (Aspect("room"), Aspect("Check in"))
REVIEWS = read_reviews(
    pd.DataFrame({"review_id": ["007", "=b", "c"], "text": ["Nice room", "Slow desk", "Fine stay"]})
)


def plan(content, saved=None, name="labels"):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return plan_import(content, name, REVIEWS, ASPECTS, saved or Labels.none(3, 2))


def said(labels):
    return {(label.row, label.aspect.name): label.rating for label in labels}


def choice(control, value):
    return {"from_name": control, "type": "choices", "value": {"choices": [value]}}


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_a_filled_in_sheet_comes_back_by_id(form):
    sheet = LabellingQueue(REVIEWS, [2, 1, 0], ASPECTS, None).table()
    assert (sheet[["label_room", "label_Check in"]] == "").all(axis=None)
    sheet["label_room"] = ["4.0", "Not mentioned", "5"]
    found = plan(table_bytes(sheet, form), name=f"queue.{form}")
    assert said(found.new) == {(2, "room"): 4, (1, "room"): None, (0, "room"): 5}


def test_problems_are_reported_by_row_and_a_repeat_changes_nothing():
    saved = Labels.none(3, 2)
    saved.given[[0, 2], 0], saved.rating[[0, 2], 0] = True, [5, 1]
    found = plan(b"review_id,label_room,label_Check in\n7,5,9\nc,2,3\nzz,1,\nc,,4\n", saved)
    assert (found.new, found.unchanged, said(found.replacements)) == ([], 1, {(2, "room"): 2})
    assert [(c.place, c.problem) for c in found.conflicts] == [
        ("row 3", "room is 2 here, and 1 is saved.")
    ]
    assert [(problem.place, problem.problem[:20]) for problem in found.rejected] == [
        ("row 2", "'9' is not a rating "),
        ("row 4", "No review in this da"),
        ("row 3", "The file disagrees w"),
    ]


def test_saved_labels_can_be_exported_and_imported_again():
    saved = Labels.none(3, 2)
    saved.given[1], saved.rating[1, 1] = True, 2
    content = table_bytes(labels_table(REVIEWS, ASPECTS, saved), "csv")
    assert said(plan(content).new) == {(1, "room"): None, (1, "Check in"): 2}
    assert plan(content, saved).unchanged == 2


def test_label_studio_full_json_leaves_out_skipped_annotations():
    annotations = [
        {"was_cancelled": True, "result": [choice("room", "1")]},
        {
            "was_cancelled": False,
            "result": [choice("room", "4"), choice("check_in", "not mentioned")],
        },
    ]
    task = {"id": 9, "data": {"review_id": "c"}, "annotations": annotations, "predictions": [3]}
    assert said(plan([task]).new) == {(2, "room"): 4, (2, "Check in"): None}


def test_label_studio_json_min_and_csv():
    rows = [{"id": 1, "review_id": "c", "room": "2", "check_in": [{"rating": 4}]}]
    as_csv = b'id,review_id,room,check_in\n1,c,2,"[{""rating"": 4}]"\n'
    assert said(plan(rows).new) == said(plan(as_csv).new) == {(2, "room"): 2, (2, "Check in"): 4}


def test_argilla_counts_only_submitted_responses():
    record = {
        "id": "c",
        "room.responses": ["1", "3"],
        "room.responses.status": ["draft", "submitted"],
    }
    unanswered = {"id": "007", "room.responses": None, "room.suggestion": "5"}
    assert said(plan([record, unanswered]).new) == {(2, "room"): 3}


def test_files_that_hold_no_labels_say_why():
    with pytest.raises(InputError, match="no review_id column"):
        plan(b"text,label_room\nNice room,4\n")
    with pytest.raises(InputError, match="no finished labels"):
        plan(b"review_id,room,label_room\nc,4,\n")


KEYS = ["id", "review_id", "data", "annotations", "result", "room", "room.responses", "responses"]
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["c", "3", "[", "submitted"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(JSON | st.binary(max_size=40))
def test_any_file_gives_valid_labels_or_our_own_error(content):
    try:
        found = plan(content)
    except InputError:
        return
    assert all(label.rating in (None, 1, 2, 3, 4, 5) for label in found.new)


def test_tasks_come_least_certain_first_and_audit_rows_carry_no_guess(sample, analysed):
    found = LabellingQueue(sample, [5, 9, 2], analysed.aspects, analysed, audit={9})
    tasks = json.loads(found.label_studio_tasks())
    assert [task["data"]["review_id"] for task in tasks] == [sample.ids[row] for row in (5, 9, 2)]
    scores = [task["predictions"][0]["score"] for task in tasks]
    assert scores == sorted(set(scores))
    assert [len(task["predictions"][0]["result"]) for task in tasks] == [7, 0, 7]
    assert [len(record["suggestions"]) for record in json.loads(found.argilla_records())] == [
        7,
        0,
        7,
    ]
    assert found.table().pred_room.isna().tolist() == [False, True, False]


def test_controls_never_collide_with_task_keys_or_each_other():
    aspects = [Aspect("Text"), Aspect('a "b" <c>'), Aspect("a b c")]
    assert control_names(aspects) == ["text_rating", "a_b_c", "a_b_c_rating"]
    config = ElementTree.parse(io.StringIO(label_studio_config(aspects)))
    assert [header.get("value") for header in config.iter("Header")] == [a.name for a in aspects]


def test_a_label_replaces_the_prediction_in_exports(sample, analysed):
    labels = Labels.none(len(sample), 7)
    labels.given[0, :2], labels.rating[0, 1] = True, 1
    row = results_table(sample, analysed, labels).iloc[0]
    assert (row.pred_room, row.mean_room, row.conf_room, row.labelled_room) == (1, 1, 1, True)
    assert pd.isna(row.pred_value)
    assert row.mentioned_value == 0


THREE_STEP = (Aspect("价格", SENTIMENT), Aspect("fees, charges/tips", SENTIMENT))


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_three_step_labels_come_back_from_words_and_from_a_saved_minus_one(form):
    def imported(sheet):
        content = table_bytes(sheet, form)
        return plan_import(content, f"q.{form}", REVIEWS, THREE_STEP, Labels.none(3, 2))

    sheet = LabellingQueue(REVIEWS, [0, 1, 2], THREE_STEP, None).table()
    sheet["label_价格"] = ["Negative", "neutral or mixed", "+1"]
    sheet["label_fees, charges/tips"] = ["−1", "mixed", "5"]
    found = imported(sheet)
    assert [label.rating for label in found.new] == [-1, -1, 0, 0, 1]
    assert "Use negative, neutral, mixed, positive" in found.rejected[0].problem
    saved = Labels.none(3, 2)
    saved.given[1, 0], saved.rating[1, 0] = True, -1
    assert said(imported(labels_table(REVIEWS, THREE_STEP, saved)).new) == {(1, "价格"): -1}


def test_the_tools_offer_words_under_names_that_do_not_depend_on_the_lists_order():
    assert 'value="neutral or mixed"' in label_studio_config(THREE_STEP)
    aspects = [Aspect("价格", SENTIMENT), Aspect("服务", SENTIMENT)]
    assert control_names([Aspect("qualité")]) == ["qualit"]  # as released
    assert control_names(aspects) == control_names(aspects[::-1])[::-1]
