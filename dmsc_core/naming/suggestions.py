"""The aspects that reviews get when the user names none, and the starter sets they come from."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.ratings.about import MOST_NAMES, AspectSpec, parse_list
from dmsc_core.results.analysis import MENTIONED
from dmsc_core.results.verdicts import name_words

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.ratings.passages import Encoding
    from dmsc_core.schema import Reviews

FEWEST = 3  # aspects that make a list


@cache
def starter_sets() -> dict[str, tuple[AspectSpec, ...]]:
    """Return the lists that the Aspects page offers, by their titles."""
    sets = tomllib.loads(Path(__file__).with_name("starter_sets.toml").read_text("utf-8"))
    return {title: parse_list(lines) for title, lines in sets.items()}


def rated_aspects(rating_columns: Iterable[str]) -> tuple[AspectSpec, ...]:
    """Return the aspects that a file has rating columns for, if their names are short."""
    names = dict.fromkeys(" ".join(name_words(column)) for column in rating_columns)
    short = (name for name in names if 0 < len(name.split()) <= 3 and not name.isdigit())
    return tuple(map(AspectSpec, short))[:MOST_NAMES]


def _closest_starter_set(sample: Encoding, model: GeneralModel) -> tuple[AspectSpec, ...]:
    """Return the set whose own names, which no other set has, are surest of the most passages."""
    sets = list(starter_sets().values())
    uses = Counter(named.name for listed in sets for named in listed)
    names = [name for name, count in uses.items() if count == 1]
    mentioned = model.about([AspectSpec(name) for name in names]).match(sample).mentioned

    def fit(listed: Sequence[AspectSpec]) -> float:
        own = np.isin(names, [named.name for named in listed])
        return float((mentioned[:, own].max(1) ** 4).sum())

    return max(sets, key=fit)


def suggest_aspects(
    reviews: Reviews, sample: Encoding, model: GeneralModel
) -> tuple[AspectSpec, ...]:
    """Return the aspects for reviews in any language, from a random sample of them. Never none.

    They are those that the file has ratings for, if that is enough. Otherwise they are those of the
    closest starter set that the sample mentions, the most mentioned first.
    """
    if len(rated := rated_aspects(reviews.ratings)) >= FEWEST:
        return rated
    listed = _closest_starter_set(sample, model)
    mentions = (model.about(listed).match(sample).mentioned >= MENTIONED).sum(0)
    order = np.argsort(-mentions, kind="stable")
    return tuple(listed[k] for k in order[: max(np.count_nonzero(mentions), FEWEST)])
