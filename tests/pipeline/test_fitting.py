from types import SimpleNamespace

import numpy as np

from dmsc_core.pipeline import fitting
from dmsc_core.ratings.rated_texts import TEST, RatedTexts
from dmsc_core.schema import Aspect, Scale


def always(ratings):
    """A model that gives every text the same rating of each aspect."""

    def read(texts):
        return SimpleNamespace(ratings=np.tile(list(ratings.values()), (len(texts), 1)))

    return SimpleNamespace(aspects=tuple(ratings), read=read)


def test_models_are_compared_on_an_aspect_however_each_spells_it():
    old = always({Aspect("value"): 4.0, Aspect("check_in"): 2.0, Aspect("room", Scale(1, 10)): 4.0})
    new = always({Aspect("Check-in"): 4.0, Aspect("room"): 1.0})
    ratings, unknown = np.array([[4.0, 4.0]] * 3), np.full((3, 2), np.nan)
    test = RatedTexts(
        new.aspects, ["a", "b", "c"], ratings, unknown, unknown[:, 0], np.full(3, TEST)
    )
    found = fitting.compare(test, old, new)
    assert (found.reviews, found.old.accuracy, found.new.accuracy) == (3, 0, 1)
