"""A column of people's details is no segment, however often its values repeat."""

import openpyxl
import pandas as pd
import pytest

from dmsc_core.intake import ReadOptions, read_reviews

NAMES = ["Ann Meier", "Bo Lindqvist", "Cy Okafor"]
STREETS = ["12 Harbour Road", "7 Mill Lane", "221 Baker Street"]
PHONES = ["+44 7700 900123", "07700 900456", "(415) 555-0132"]
EMAILS = ["ann@example.com", "bo@example.org", "cy@example.net"]
SHOPS = ["Harbour Inn", "Old Mill", "Copperline"]


def table(columns):
    texts = [f"The room on floor {n} was dirty and the staff were rude." for n in range(30)]
    return pd.DataFrame({"review": texts} | {name: cells * 10 for name, cells in columns.items()})


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("name|Full Name|guestName|surname|customer|What is your name?|Nachname", NAMES),
        ("app_user_name|patient_name|Customer's first name|parent_name", NAMES),
        ("address|shipping_address_1|Dirección|sent_to|hotel_guest_address", STREETS),
        ("address|Street", ["Harbour Road", "Mill Lane", "The Mews"]),
        ("tel|Mobile number|contact|reach_me|Q4", PHONES),
        ("E-mail|login|What is your e-mail address?", EMAILS),
        ("customer_id", ["C17", "C22", "C31"]),
    ],
)
def test_personal_columns_are_no_segments(names, cells):
    assert read_reviews(table(dict.fromkeys(names.split("|"), cells))).columns.segments == ()


def test_columns_about_products_and_places_stay_segments():
    columns = dict.fromkeys(("hotel_name", "course_name", "guest_country", "phone_model"), SHOPS)
    columns |= {"store_address": STREETS, "product_id": ["40123451", "40123462", "40123473"]}
    assert read_reviews(table(columns)).columns.segments == tuple(columns)


def test_a_personal_column_is_a_segment_when_it_is_chosen():
    chosen = read_reviews(table({"name": SHOPS}), options=ReadOptions(segments=("name",)))
    assert chosen.columns.segments == ("name",)


def test_the_workbook_holds_personal_columns_only_when_asked(dmsc):
    table({"name": NAMES, "address": STREETS, "tel": PHONES, "hotel": SHOPS}).to_csv(
        "stays.csv", index=False
    )

    def cells(*flags):
        dmsc(
            "summary",
            "stays.csv",
            "-o",
            "out.xlsx",
            "--model",
            "hotels",
            "--topics",
            "none",
            *flags,
        )
        sheets = openpyxl.load_workbook("out.xlsx")
        return " ".join(str(cell) for sheet in sheets for row in sheet.values for cell in row)

    default, whole = cells(), cells("--all-columns")
    assert SHOPS[0] in default
    for detail in (*NAMES, *STREETS, *PHONES):
        assert (detail in default, detail in whole) == (False, True)
