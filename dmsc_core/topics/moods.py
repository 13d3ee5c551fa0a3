"""Telling a verdict that gives no reason from a passage that says what is wrong, or right.

The examples are model-written. A probe is fitted to their vectors when it is needed, so it suits
any encoder, and the encoder carries it over to its other languages.
"""

from __future__ import annotations

import numpy as np

from dmsc_core.schema import Array

MOODS = (
    "Terrible.", "so bad", "Not good.", "Awful, avoid.", "I hate it.", "I don't like it",
    "Very disappointing.", "We were really let down.", "What a horrible experience.",
    "The worst ever.", "this is useless rubbish", "So frustrating.", "A very poor product.",
    "This app is terrible.", "This restaurant is awful.", "A dreadful company.", "Worst hotel.",
    "I would not recommend it to anyone.", "Never again.", "We will not be back.",
    "Don't buy this.", "Go somewhere else.", "It was not what I had hoped for.", "Zero points.",
    "Please fix this.", "What a shame.", "Ugh.", "What is going on?", "I am fed up with you.",
    "I regret it.", "Overall a bad visit.", "There is a problem.", "Sadly I was not impressed.",
    "It was okay.", "Not bad.", "Nothing special.", "good", "nice one", "Excellent!",
    "Amazing, wow.", "Perfect.", "I love it.", "I like this thing", "The best ever.",
    "Very happy with my purchase.", "We had a wonderful time.", "Everything was great.",
    "A great product.", "very good app", "A fantastic place.", "One of my favourite restaurants.",
    "A lovely stay at this hotel.", "Highly recommended.", "Can't wait to come again.",
    "I would buy it again.", "Thank you so much.", "Keep it up.", "Top marks.",
    "It exceeded our expectations.", "An unforgettable experience, as always.",
)  # fmt: skip
REASONS = (
    "Terrible battery.", "so slow", "Too expensive.", "Awful smell.", "I hate the ads.",
    "I don't like the colour", "The screen is very disappointing.", "Rude driver.",
    "The delivery was a horrible experience.", "The worst coffee ever.", "The zip snapped.",
    "It won't turn on.", "This app freezes.", "This restaurant is dirty.", "Poor support.",
    "The hotel has no lift.", "They never sent my refund.", "We will not pay that fee again.",
    "Don't buy the small size.", "Please fix the search.", "Why was my order cancelled?",
    "There is a problem with notifications.", "I am fed up with the queues.", "Bad seats.",
    "The soup was cold.", "Nobody answers the phone.", "It leaks.", "A part was missing.",
    "We could not sleep for the traffic.", "I can't open my files", "The manager ignored us.",
    "The pool was okay.", "The flight left at noon.", "How do I change my address?",
    "good camera", "nice staff", "Excellent pizza!", "Amazing view.", "Perfect fit.",
    "I love the design.", "fast and safe", "Very happy with the price.", "Easy to install.",
    "We had a wonderful breakfast.", "Everything was spotless.", "A great location.",
    "This app saves me time.", "A quiet place.", "The bed is comfortable.", "It arrived early.",
    "I recommend the spa.", "Thank you for the quick reply.", "The plot kept me guessing.",
    "The teacher explains clearly.", "It is light to carry.", "They remembered our names.",
)  # fmt: skip
FILLERS = (
    "They told us that.", "He said so.", "She asked me.", "We were there.", "I had to do it.",
    "It did not.", "I can't.", "Why is that?", "How do I do this?", "Can you help me?",
    "You should know this.", "My wife and I went.", "We had two of them.",
    "It was a bit like that.", "It is too much.", "There were some others.", "Sometimes it does.",
    "I tried it again yesterday.", "I have been doing this for years.", "They never did.",
    "I would like to have one.", "But it was not.", "However, they were.", "I think it could be.",
    "What do I need?", "Please let me know.", "I noticed something.", "When we got it.",
    "This one is very.", "It has all of these things.", "I don't know.", "Is it possible?",
    "Also the other one.", "We didn't get any.", "It felt that way.", "I want it.",
)  # fmt: skip
EXAMPLES = MOODS + REASONS + FILLERS
RIDGE = 0.5


def subjectless(examples: Array) -> Array:
    """Of the vectors of `EXAMPLES`, those that differ in how a thing is said and not in what."""
    return np.concatenate([examples[: len(MOODS)], examples[-len(FILLERS) :]])


def probe(examples: Array) -> tuple[Array, float]:
    """From the unit vectors of `EXAMPLES`: a ridge fit that gives moods 1 and reasons 0."""
    examples = examples[: -len(FILLERS)]
    is_mood, middle = np.arange(len(examples)) < len(MOODS), examples.mean(0)
    centred = examples - middle
    kernel = centred @ centred.T + RIDGE * np.eye(len(examples))
    weights = centred.T @ np.linalg.solve(kernel, is_mood - is_mood.mean())
    return weights.astype(np.float32), float(is_mood.mean() - middle @ weights)
