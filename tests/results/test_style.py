import pytest

from dmsc_core.results.style import signed, title


def test_what_rounds_to_nothing_has_no_sign():
    assert list(map(signed, (-0.004, 0.0, -0.006, 0.5))) == ["0.00", "0.00", "−0.01", "+0.50"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("SeatComfort", "Seat comfort"),
        ("seatType", "Seat type"),
        ("TypeOfTraveller", "Type of traveller"),
        ("Type_Of_Traveller", "Type of traveller"),
        ("TYPE_OF_TRAVELLER", "Type of traveller"),
        ("Food&Beverages", "Food & beverages"),
        ("check_in", "Check in"),
        ("check-in", "Check-in"),
        ("score_WorkLifeBalance", "Work life balance"),
        ("subratings.Service", "Service"),
        ("user.country", "User country"),
        ("NPSGroup", "NPS group"),
        ("NPS", "NPS"),
        ("rating", "Rating"),
        ("appVersion", "App version"),
        ("WiFi", "WiFi"),
        ("PayPal", "PayPal"),
        ("iPhone", "iPhone"),
        ("Q3.1", "Q3.1"),
        ("How was your stay in New York?", "How was your stay in New York?"),
        ("_", "_"),
        ("", ""),
    ],
)
def test_a_column_name_is_shown_as_words(name, words):
    assert title(name) == words
