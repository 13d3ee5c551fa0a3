"""Praise of a brand is about no aspect, whatever the brand's name sounds like."""

import dmsc_core

GUSHING = [
    "I love Bonuspoint",
    "So happy with Bonuspoint",
    "I think Bonuspoint is the best",
    "Great experience with Bonuspoint",
    "Really enjoying Bonuspoint",
    "Thank you Bonuspoint",
    "We adore Bonuspoint",
]
PERKS = [
    "The cashback from Bonuspoint is really generous.",
    "I earn great rewards on every card payment.",
    "Love the cashback and the perks.",
]
OTHERS = [
    "Bank transfers arrive instantly.",
    "Sending money is so fast.",
    "The savings account pays good interest.",
    "No monthly account fees at all.",
]


def test_praise_counts_only_if_it_holds_without_the_brand():
    topics = dmsc_core.topics([*GUSHING, *PERKS, *OTHERS])
    counted = set(topics.row[(topics.topic >= 0) & (topics.aspect == "Perks")])
    assert counted >= {7, 8, 9}
    assert len(counted) <= 4  # without the rule, most of the seven others count too
