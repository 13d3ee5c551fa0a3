"""Sentence labels for the hotel model: which aspects each sentence speaks of."""

from __future__ import annotations

import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from dmsc_core.schema import Array
from dmsc_core.text import Tokens, sentence_spans

ASPECTS = ("value", "room", "location", "cleanliness", "check_in", "service", "business")

# Model-written cue words: features for `fill_unlabelled`, as labelled sentences are scarce.
CUES = {
    "value": """price prices priced pricey overpriced value cost costs rate rates money worth cheap
        cheaper expensive inexpensive bargain deal affordable budget paid paying charge charges
        charged fee fees reasonable pay costly $""",
    "room": """room rooms bed beds bathroom bathrooms shower suite suites pillows mattress tv
        spacious furniture balcony toilet tub decor apartment closet fridge""",
    "location": """location located situated walk walking distance metro subway station tube central
        blocks block close near nearby neighborhood neighbourhood downtown attractions centre
        convenient position""",
    "cleanliness": """clean cleaned cleaning cleanliness cleanest spotless spotlessly dirty filthy
        stains stained dust dusty mold mould moldy mildew immaculate tidy smelled smelly musty
        bugs roaches cockroaches unclean grimy dirt""",
    "check_in": """check checked checking checkin checkout reception receptionist receptionists
        desk arrival arrived reservation upgraded upgrade""",
    "service": """staff service services helpful friendly rude concierge courteous attentive polite
        unhelpful unfriendly employees manager management housekeeping doorman personnel
        accommodating""",
    "business": """internet wifi wi wireless business computer computers broadband conference
        printer laptop ethernet fax""",
}

# TripAdvisor asked for these ratings as "check in / front desk" and "business service (e.g.,
# internet access)". The labellers read both names more narrowly, and a model that followed them
# would call a complaint about the wifi "not mentioned". So such a sentence's target has a floor.
# benchmarks/mention_floors.py measures the effect.
FLOORS = (
    ("business", r"\bwi-? ?fi\b|\binternet\b|\bbroadband\b|\bbusiness (cent|serv|facil)", 0.8),
    ("check_in", r"\bcheck(ing)?[- ]*(in|out)\b(?! (the|a|their)\b)", 0.8),
    ("check_in", r"\bfront desk\b|\breception", 0.55),
)


@dataclass(frozen=True)
class Labelled:
    """A review, the aspects its labellers looked for, and (start, end, aspects) a sentence.

    `opinions` holds every (aspect, polarity) that some sentence has.
    """

    text: str
    judged: tuple[str, ...]
    sentences: list[tuple[int, int, list[str]]]
    opinions: set[tuple[str, str]]

    @property
    def voiced(self) -> Array:
        """(K, 2) whether it complains of each aspect, and praises it. NaN if nobody looked."""
        found = [[(a, side) in self.opinions for side in ("negative", "positive")] for a in ASPECTS]
        return np.where(np.isin(ASPECTS, self.judged)[:, None], found, np.nan)

    @property
    def mentions(self) -> list[bool]:
        return [any(aspect in names for *_, names in self.sentences) for aspect in ASPECTS]


def read_evidence(data: Path, split: str) -> list[Labelled]:
    """Return a split's reviews. Of every five, two are train, one is dev and two are test."""
    places = {"train": (0, 1), "dev": (2,), "test": (3, 4)}[split]
    lines = (data / "hotels/evidence.jsonl").read_text(encoding="utf-8").splitlines()
    reviews = [json.loads(line) for number, line in enumerate(lines) if number % 5 in places]
    return [
        Labelled(
            r["text"],
            ASPECTS,
            [(s["start"], s["end"], s["aspects"]) for s in r["sentences"]],
            {pair for s in r["sentences"] for pair in s["polarity"].items()},
        )
        for r in reviews
    ]


def _oats_aspects(category: str) -> list[str]:
    """Return our aspects for an OATS category. A dirty room is both room and cleanliness."""
    entity, _, attribute = category.partition("#")
    by_attribute = {"PRICES": "value", "CLEANLINESS": "cleanliness"}
    by_entity = {"ROOMS": "room", "ROOM_AMENITIES": "room", "SERVICE": "service"}
    subject = by_entity.get(entity, entity.lower())
    if (subject, attribute) == ("room", "CLEANLINESS"):
        return ["room", "cleanliness"]
    return [by_attribute.get(attribute, subject)]


def read_oats(data: Path, every: int = 1) -> list[Labelled]:
    """Return oATS's hotel reviews, or one in `every`.

    It has no category for check-in or business.
    """
    lines = (data / "terms/oats/hotels.jsonl").read_text(encoding="utf-8").splitlines()
    judged = ("value", "room", "location", "cleanliness", "service")
    reviews = []
    for number, rows in itertools.groupby(map(json.loads, lines), key=lambda row: row["review"]):
        if number % every:
            continue
        text, sentences, opinions = "", [], set()
        for row in rows:
            own = [
                (a, o["polarity"]) for o in row["opinions"] for a in _oats_aspects(o["category"])
            ]
            sentences.append((len(text), len(text) + len(row["text"]), [a for a, _ in own]))
            opinions.update(own)
            text += row["text"] + " "
        reviews.append(Labelled(text, judged, sentences, opinions))
    return reviews


def targets(tokens: Tokens, labelled: dict[int, Labelled]) -> Array:
    """Return (sentences, aspects) of 0 and 1 for the labelled texts, and NaN elsewhere."""
    text, start, end = sentence_spans(tokens)
    about = np.full((len(text), len(ASPECTS)), np.nan, dtype=np.float32)
    for row in np.flatnonzero(np.isin(text, list(labelled))):
        review = labelled[text[row]]
        found = {
            a for s, e, names in review.sentences if s < end[row] and start[row] < e for a in names
        }
        for aspect in review.judged:
            about[row, ASPECTS.index(aspect)] = aspect in found
    return about


def fill_unlabelled(tokens: Tokens, about: Array, trust: Array) -> Array:
    """Fill the unknown cells of `about` from a logistic regression on the known ones.

    `trust` weighs each sentence. The features are its words and the count of each aspect's cues.
    """
    word, words = pd.factorize(np.array([form.lower() for form in tokens.forms], dtype=object))
    ones = np.ones(len(tokens.form), dtype=np.float32)
    bag = sparse.csr_matrix((ones, (tokens.sentence, word[tokens.form]))).sign()
    cues = np.stack([pd.Index(words).isin(CUES[aspect].split()) for aspect in ASPECTS], axis=1)
    hits = bag @ cues.astype(np.float32)
    features = sparse.hstack([bag * 0.4, 2.0 * (hits > 0), np.log1p(hits)], format="csr")
    filled = about.copy()
    for column in filled.T:
        known = ~np.isnan(column)
        teacher = LogisticRegression(C=1.0, solver="liblinear")
        teacher.fit(features[known], column[known], sample_weight=trust[known])
        column[~known] = teacher.predict_proba(features[~known])[:, 1]
    return filled


def with_floors(about: Array, tokens: Tokens, texts: list[str]) -> Array:
    """Return the training targets, raised where a sentence matches one of `FLOORS`."""
    sentences = [texts[row][a:b] for row, a, b in zip(*sentence_spans(tokens), strict=True)]
    raised = about.copy()
    for aspect, pattern, floor in FLOORS:
        found = np.flatnonzero([bool(re.search(pattern, s, re.IGNORECASE)) for s in sentences])
        k = ASPECTS.index(aspect)
        raised[found, k] = floor + (1 - floor) * raised[found, k]
    return raised
