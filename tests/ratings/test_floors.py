"""Each shipped model keeps its accuracy on a small set of clear, model-written cases.

Every set is balanced, so one answer for all scores a half with two labels, and a third with three.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dmsc_core.models import load_rating_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import voiced

FLOORS = {"general": 0.9, "hotels": 0.91, "beer": 0.9, "doctors": 0.9, "terms": 0.86}


def cases_of(model):
    return pd.read_csv(Path(__file__).with_name("floors") / f"{model}.csv")


def own_aspects(cases, analysis):
    """The index of each case's own aspect, in an (N, K) array."""
    names = [aspect.name for aspect in analysis.aspects]
    return np.arange(len(cases)), np.array([names.index(name) for name in cases.aspect])


def test_general_tells_praise_from_complaints_and_from_no_mention(general):
    cases = cases_of("general")
    found = general.about([AspectSpec(name) for name in cases.aspect.unique()]).read(
        cases.text.tolist()
    )
    own = own_aspects(cases, found)
    praised, criticised = voiced(found.praise[own]), voiced(found.complaint[own])
    sides = np.select(
        [praised & criticised, praised, criticised], ["both", "praise", "complaint"], "none"
    )
    assert np.mean(sides == cases.side) >= FLOORS["general"]


@pytest.mark.parametrize("model", ["hotels", "beer", "doctors"])
def test_a_fixed_model_rates_on_the_right_half_of_the_scale(model):
    cases = cases_of(model)
    found = load_rating_model(model).read(cases.text.tolist())
    middle = np.array([(aspect.scale.low + aspect.scale.high) / 2 for aspect in found.aspects])
    above = (found.expected > middle)[own_aspects(cases, found)]
    assert np.mean(above == (cases.polarity == "positive")) >= FLOORS[model]


def test_the_term_model_gives_each_term_its_polarity(terms_model):
    cases = cases_of("terms")
    starts = [text.index(term) for text, term in zip(cases.text, cases.term, strict=True)]
    spans = [[(start, start + len(term))] for start, term in zip(starts, cases.term, strict=True)]
    found = terms_model.read(cases.text.tolist(), spans).table
    assert np.mean(found.polarity.to_numpy() == cases.polarity) >= FLOORS["terms"]
