import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.errors import InputError
from dmsc_core.intake import read_reviews
from dmsc_core.labelling.controls import control_names
from dmsc_core.labelling.label_export import LabellingQueue, argilla_settings, label_studio_config
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.labelling.sheets import saved_labels
from dmsc_core.results.tables import results_table
from dmsc_core.results.verdicts import Labels
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import SENTIMENT, Aspect, Scale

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


@pytest.mark.parametrize(
    "header",
    ["Label_Room,label check in", "LABEL ROOM,Label-Check_In", "labelRoom, label: CheckIn"],
)
def test_label_columns_are_matched_however_they_are_spelled(header):
    found = plan(f"review_id,{header}\nc,4,2\n".encode())
    assert (said(found.new), found.rejected) == ({(2, "room"): 4, (2, "Check in"): 2}, [])


def test_labels_that_match_no_aspect_are_named_as_unread():
    sheet = b"review_id,label_room,label_wifi,lable_room,notes,pred_room\nc,4,2,3,seen it,5\n"
    task = {"data": {"review_id": "c"}, "annotations": [{"result": [choice("Room", "4")]}]}
    task["annotations"][0]["result"].append(choice("wifi", "2"))
    for content, unread in ((sheet, ["label_wifi", "lable_room"]), ([task], ["wifi"])):
        found = plan(content)
        assert said(found.new) == {(2, "room"): 4}
        assert [problem.place for problem in found.rejected] == [f"column {n}" for n in unread]
    with pytest.raises(InputError, match="were not read: label_wifi"):
        plan(b"review_id,label_wifi\nc,4\n")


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
    content = table_bytes(saved_labels(REVIEWS, ASPECTS, saved), "csv")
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
        plan(b"note,label_room\nseen it,4\n")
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
    names = ["Text", "lead time", "place", "room", 'a "b" <c>', "a b c", "id", "id rating"]
    aspects = [Aspect(name) for name in names]
    controls = control_names(aspects)
    assert controls[:4] == ["text_rating", "lead_time_rating", "place_rating", "room"]
    assert len({*controls, "id"}) == 9
    assert control_names(aspects[::-1]) == controls[::-1]
    config = ElementTree.parse(io.StringIO(label_studio_config(aspects)))
    assert [header.get("value") for header in config.iter("Header")][1:] == names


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
    assert "Use negative, neutral, mixed or positive" in found.rejected[0].problem
    saved = Labels.none(3, 2)
    saved.given[1, 0], saved.rating[1, 0] = True, -1
    assert said(imported(saved_labels(REVIEWS, THREE_STEP, saved)).new) == {(1, "价格"): -1}


def test_the_tools_offer_words_under_names_that_do_not_depend_on_the_lists_order():
    assert 'value="neutral or mixed"' in label_studio_config(THREE_STEP)
    aspects = [Aspect("价格", SENTIMENT), Aspect("服务", SENTIMENT)]
    assert control_names(aspects) == control_names(aspects[::-1])[::-1]


CLASHING = tuple(
    Aspect(name) for name in ("place", "lead time", "label design", "design", "qualité")
)
RELEASED = ["place", "lead_time", "label_design", "design", "qualit"]


def exports(controls):
    """One review rated 1 to 5, as each tool writes it, with its own keys over ours."""
    answers = dict(zip(controls, "12345", strict=True))
    data = {"text": "Fine stay", "review_id": "c"}
    results = [choice(*pair) for pair in answers.items()]
    theirs = {"id": 7, "annotator": 1, "annotation_id": 2, "lead_time": 3.0}
    responses = {f"{name}.responses": [value] for name, value in answers.items()}
    statuses = {f"{name}.status": ["submitted"] for name in responses}
    unanswered = {"id": "007", "text": "Nice room", "place": 2, "_server_id": "x"}
    return {
        "full": [{"id": 7, "data": data, "annotations": [{"result": results}]}],
        "flat": [data | answers | theirs],
        "argilla": [data | {"id": "c", "place": 4} | responses | statuses, unanswered],
    }


@pytest.mark.parametrize("tool", ["full", "flat", "argilla"])
@pytest.mark.parametrize("controls", [control_names(CLASHING), RELEASED])
def test_aspects_named_like_a_tools_own_keys_come_back_rightly_or_with_a_message(tool, controls):
    content = json.dumps(exports(controls)[tool]).encode()
    found = plan_import(content, "x.json", REVIEWS, CLASHING, Labels.none(3, 5))
    wanted = {(2, aspect.name): rating for rating, aspect in enumerate(CLASHING, start=1)}
    if (tool, controls) == ("flat", RELEASED):
        del wanted[2, "lead time"]
        assert "lead time has no answers" in found.rejected.pop().problem
    assert (said(found.new), found.rejected) == (wanted, [])


def test_argilla_can_sort_by_the_place_in_the_queue():
    records = json.loads(LabellingQueue(REVIEWS, [2, 0], ASPECTS, None).argilla_records())
    (declared,) = json.loads(argilla_settings(ASPECTS))["metadata"]
    assert declared["settings"]["type"] == "integer"
    assert [(r["id"], r["metadata"][declared["name"]]) for r in records] == [("c", 1), ("007", 2)]


def month(ids, texts):
    return read_reviews(pd.DataFrame({"review_id": ids, "review": texts}))


@pytest.mark.parametrize("ids", [["1", "2", "3"], ["R01", "R02", "R03"], ["k7x", "b2q", "z9m"]])
@pytest.mark.parametrize("column", ["review", "Comment"])
def test_a_sheet_from_another_export_is_matched_by_text_and_never_by_a_reused_id(ids, column):
    texts = ["The room was small", "- Lovely  staff", "We would stay again"]
    sheet = pd.DataFrame({"review_id": ids, column: [texts[2], "Noisy all night", texts[1]]})
    content = table_bytes(sheet.assign(label_room=[5, 1, 4]), "csv")
    found = plan_import(content, "may.csv", month(ids, texts), ASPECTS, Labels.none(3, 2))
    assert said(found.new) == {(2, "room"): 5, (1, "room"): 4}
    assert [problem.place for problem in found.rejected] == ["row 3"]


def test_row_numbers_alone_are_refused_and_a_real_id_survives_spoiled_accents():
    texts = ["The café was très good", "The room was small"]

    def imported(ids, content):
        return plan_import(content, "q.csv", month(ids, texts), ASPECTS, Labels.none(2, 2))

    with pytest.raises(InputError, match="only row numbers"):
        imported(["1", "2"], b"review_id,label_room\n1,4\n")
    spoiled = b"review_id,review,label_room\nk7x,The caf? was tr?s good,4\n"
    assert said(imported(["k7x", "b2q"], spoiled).new) == {(0, "room"): 4}


def test_the_sheet_states_its_scale_and_is_refused_on_another():
    sheet = LabellingQueue(REVIEWS, [0], ASPECTS, None).table().assign(label_room=1)
    assert "from 1 (worst) to 5 (best)" in sheet.how_to_label[0]
    assert "'not mentioned'" in sheet.how_to_label[0]
    for scale in (SENTIMENT, Scale(1, 10)):
        with pytest.raises(InputError, match="rates room on another scale"):
            plan_import(table_bytes(sheet, "csv"), "q", REVIEWS, [Aspect("room", scale)], None)


def test_the_sheet_and_the_tools_suggest_alike_and_a_filled_sheet_reads_as_before(sample, analysed):
    found = LabellingQueue(sample, range(40), analysed.aspects, analysed)
    sheet, records = found.table(), json.loads(found.argilla_records())
    assert sheet.suggested_room.tolist() == [r["suggestions"]["room"]["value"] for r in records]
    silent = sheet.suggested_room == "not mentioned"
    assert 0 < silent.sum() < 40
    assert silent.tolist() == (analysed.mentioned[:40, 1] < 0.5).tolist()
    again = read_reviews(table_bytes(sheet.assign(label_room=sheet.pred_room), "csv"))
    assert (again.columns.text, again.columns.aspects) == (("review",), ("label_room",))


@pytest.mark.parametrize("name", ["label-studio-1.23.csv", "argilla-2.8.json"])
def test_what_the_real_servers_exported_comes_back(name):
    """Two reviews were answered, and a third was left."""
    exports = Path(__file__).with_name("exports")
    records = json.loads((exports / "argilla-2.8.json").read_bytes())
    reviews = month([record["id"] for record in records], [record["text"] for record in records])
    names = ["place", "lead time", "label design", "design", "качество", "status", "annotator"]
    aspects = [Aspect(aspect) for aspect in names]
    found = plan_import((exports / name).read_bytes(), name, reviews, aspects, Labels.none(3, 7))
    ratings = dict(zip(names, [2, 3, 4, 5, None, 1, 2], strict=True))
    rows = [reviews.ids.index(review_id) for review_id in ("1", "7")]
    assert said(found.new) == {(row, a): rating for row in rows for a, rating in ratings.items()}
    assert found.rejected == []


@pytest.mark.parametrize(("stored", "written"), [("1040", "1040.0"), ("1040.0", "1040")])
def test_an_id_that_became_a_float_finds_its_review(stored, written):
    frame = pd.DataFrame({"review_id": ["977", stored], "text": ["Nice room", "Slow desk"]})
    sheet = f"review_id,label_room\n{written},4\n".encode()
    found = plan_import(sheet, "labels.csv", read_reviews(frame), ASPECTS, Labels.none(2, 2))
    assert said(found.new) == {(1, "room"): 4}
