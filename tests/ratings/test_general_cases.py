"""The shipped `general` reads plain, model-written cases rightly."""

import numpy as np
import pytest

from dmsc_core.ratings.about import parse_list
from dmsc_core.results.analysis import voiced
from dmsc_core.ui.reviews.page import EXAMPLE, EXAMPLE_ASPECTS

COMMON_ASPECTS = ["price", "service", "app", "quality", "location"]


def sides(general, text, names):
    """The names that a text complains of, and those that it praises."""
    found = general.about(parse_list(names)).read([text])
    return tuple(set(np.array(names)[voiced(side[0])]) for side in (found.complaint, found.praise))


def tone(general, text):
    """Whether some passage complains, and whether some praises, of anything."""
    return voiced(general.tone(general.encode([text]))).any(0).tolist()


@pytest.mark.parametrize(
    ("text", "praised", "criticised"),
    [
        ("Great screen, terrible battery.", "screen", "battery"),
        ("Lovely room, terrible location.", "room", "location"),
        ("Rude staff, beautiful room.", "room", "staff"),
        ("Despite the rude staff, the room was wonderful.", "room", "staff"),
        ("The room was dirty, but the staff could not have been more helpful.", "staff", "room"),
        ("The room was noisy, but the staff could not do enough for us.", "staff", "room"),
        ("Pros: location. Cons: staff.", "location", "staff"),
        ("Love the screen 😍 Delivery took a whole month 😡", "screen", "delivery"),
        ("room was spotless staff ignored us all week", "room", "staff"),
    ],
)
def test_each_aspect_of_a_two_sided_review_is_on_its_own_side(general, text, praised, criticised):
    assert sides(general, text, [praised, criticised]) == ({criticised}, {praised})


def test_the_reviews_pages_example_praises_the_staff(general):
    found = sides(general, EXAMPLE, EXAMPLE_ASPECTS.split(", "))
    assert found == ({"room size", "cleanliness"}, {"location", "staff"})


@pytest.mark.parametrize(
    "text", ["Must buy!", "Can't recommend it enough", "Can't get enough of this bank", "❤️"]
)
def test_an_idiom_or_emoji_of_praise_is_praise(general, text):
    assert tone(general, text) == [False, True]


@pytest.mark.parametrize(
    "text", ["The app logs me out every day.", "Thanks for charging me twice.", "🤬"]
)
def test_a_bare_fact_sarcasm_or_angry_emoji_is_a_complaint(general, text):
    assert tone(general, text) == [True, False]


def test_a_bare_fact_is_a_complaint_about_its_aspect(general):
    assert sides(general, "The app logs me out every day.", ["app"]) == ({"app"}, set())


@pytest.mark.parametrize(
    "text",
    [
        "London Heathrow to Singapore via Dubai.",
        "Use my referral code KX7P2Q",
        "https://example.com/p/48213",
        "Pros:",
    ],
)
def test_a_route_a_code_a_link_and_a_heading_say_nothing(general, text):
    assert tone(general, text) == [False, False]
    assert sides(general, text, COMMON_ASPECTS) == (set(), set())


def test_a_complaint_that_ends_a_glowing_review_counts(general):
    glowing = (
        "We stayed for four nights in June. The location is perfect, and the staff were wonderful. "
        "Our room was spacious, with a lovely view. Breakfast was excellent. "
    )
    text = glowing * 6 + "The bathroom was filthy with mould everywhere."
    assert sides(general, text, ["cleanliness", "staff"]) == ({"cleanliness"}, {"staff"})
