"""Labellers get masked text and no needless column, and their labels still find their reviews."""

import io
import json
import zipfile

import pandas as pd
import pytest

from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.labelling.label_export import LabellingQueue
from dmsc_core.labelling.label_import import plan_import
from dmsc_core.results.tables import terms_to_label
from dmsc_core.results.verdicts import Labels
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Aspect

ROOM = (Aspect("room"),)
TABLE = pd.DataFrame(
    {
        "name": ["Jo Sample", "Al Example", "Bo Instance", "Cy Madeup"],
        "title": ["No refund", "Still nothing", "Still nothing", "About my order"],
        "review": [
            "Write to jo.sample@example.com about the $12.50 room.",
            "No refund for order 402-5519873.",
            "No refund for order 402-7700123.",
            "55198 never came, call +44 7700 900123.",
        ],
    }
)
EMAILS = [f"{name}@example.com" for name in ("jo", "al", "bo", "cy")]
DETAILS = ("Jo Sample", "Madeup", "example.com", "5519873", "900123")


def reviews_with(ids):
    table = TABLE.assign(review_id=ids) if ids else TABLE
    return read_reviews(table, options=ReadOptions(text=("title", "review"), segments=()))


def unpacked(content, form):
    if form == "csv":
        return content.decode()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(archive.read(name).decode() for name in archive.namelist())


@pytest.mark.parametrize("form", ["csv", "xlsx", "label-studio", "argilla"])
def test_no_export_holds_a_name_or_a_personal_detail_unless_asked(form):
    def exported(**options):
        queue = LabellingQueue(reviews_with(EMAILS), range(4), ROOM, None, **options)
        return unpacked(queue.download(form), form)

    masked = exported()
    assert [detail for detail in DETAILS if detail in masked] == []
    assert "about the $12.50 room" in masked
    assert "jo.sample@example.com" in exported(all_columns=True)


@pytest.mark.parametrize("ids", [None, ["1", "2", "3", "4"], ["k7x", "b2q", "z9m", "p4d"], EMAILS])
def test_labels_on_masked_text_return_to_their_own_reviews(ids):
    reviews, order = reviews_with(ids), [3, 2, 1, 0]
    queue = LabellingQueue(reviews, order, ROOM, None)
    sheet = table_bytes(queue.table().assign(label_room=[4, 3, 2, 1]), "csv")
    tasks = [
        task["data"] | {"annotation_id": row, "room": row + 1}
        for row, task in zip(order, json.loads(queue.label_studio_tasks()), strict=True)
    ]
    for content in (sheet, json.dumps(tasks).encode()):
        found = plan_import(content, "done", reviews, ROOM, Labels.none(4, 1))
        assert {label.row: label.rating for label in found.new} == {0: 1, 1: 2, 2: 3, 3: 4}


def test_a_segment_that_may_identify_a_person_is_left_out():
    segments = {
        "hotel_name": "Seaview",
        "name": "Jo Sample",
        "Customer": "Jo",
        "sent to": "12 High Street",
        "trip_type": "Solo",
    }
    options = ReadOptions(text=("review",), segments=tuple(segments))
    reviews = read_reviews(TABLE[["review"]].assign(**segments), options=options)
    sheet = LabellingQueue(reviews, [0], ROOM, None).table()
    assert [name for name in sheet if name in segments] == ["hotel_name", "trip_type"]


def test_masked_text_alone_finds_its_review_in_another_export():
    sheet = LabellingQueue(reviews_with(["1", "2", "3", "4"]), [0], ROOM, None).table()
    later = reviews_with(["4", "3", "2", "1"])
    content = table_bytes(sheet.assign(label_room=5), "csv")
    (label,) = plan_import(content, "done.csv", later, ROOM, Labels.none(4, 1)).new
    assert label.row == 0


def test_terms_to_label_point_into_the_masked_text():
    reviews = reviews_with(None)
    start = reviews.texts[0].index("room")
    term = {"row": 0, "start": start, "end": start + 4, "term": "room", "polarity": "neutral"}
    (found,) = terms_to_label(reviews, pd.DataFrame([term | {"confidence": 0.4}]), 1).itertuples()
    assert "example.com" not in found.text
    assert found.text[found.start : found.end] == found.term == "room"
