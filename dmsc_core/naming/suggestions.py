"""The aspects that reviews get when the user names none. They come from the catalogue."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from dmsc_core.ratings.about import LONGEST, MOST_NAMES, AspectSpec
from dmsc_core.results.verdicts import name_words
from dmsc_core.topics.catalogue import COMMON, NONE, Statement, read_catalogue
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.passages import Corpus

FEWEST, SUGGESTED = 3, 8  # aspects in a list


def _name(statement: Statement) -> str:
    return statement.aspect.lower()[:LONGEST]


def _commonest(statements: Iterable[Statement], most: int) -> list[str]:
    names = Counter(_name(statement) for statement in statements if statement.kind != NONE)
    return [name for name, _ in names.most_common(most)]


def industry_aspects() -> dict[str, tuple[AspectSpec, ...]]:
    """Return each industry's main aspects, and one of each shared part it uses, by its title."""
    catalogue, found = read_catalogue(), {}
    for part in catalogue.values():
        if part.uses is not None:
            shared = (catalogue[name] for name in (*part.uses, COMMON) if name in catalogue)
            names = _commonest(part.statements, SUGGESTED)
            names += [name for other in shared for name in _commonest(other.statements, 1)]
            found[part.title] = tuple(map(AspectSpec, dict.fromkeys(names)))[:MOST_NAMES]
    return dict(sorted(found.items()))


def rated_aspects(rating_columns: Iterable[str]) -> tuple[AspectSpec, ...]:
    """Return the aspects that a file has rating columns for, if their names are short."""
    names = dict.fromkeys(" ".join(name_words(column)) for column in rating_columns)
    short = (name for name in names if 0 < len(name.split()) <= 3 and not name.isdigit())
    return tuple(map(AspectSpec, short))[:MOST_NAMES]


def suggest_aspects(sample: Corpus, finder: TopicFinder) -> tuple[AspectSpec, ...]:
    """Return the aspects for reviews in any language, from a random sample of them. Never none.

    They are those that the file has ratings for, if that is enough. Otherwise they are those of the
    statements that the most reviews say, and failing that, of those that the passages come nearest.
    """
    if len(rated := rated_aspects(sample.reviews.ratings)) >= FEWEST:
        return rated
    listed = StatementList((COMMON,))
    if len(sample.distinct):
        listed = finder.with_parts(sample, StatementList())
    statements = finder.statements(listed)
    judged = finder.assign(sample, listed).assign(row=sample.passages.row)
    one_form = {_name(s).removesuffix("s"): _name(s) for s in statements}  # "camera", "cameras"
    aspects = {s.key: one_form[_name(s).removesuffix("s")] for s in statements}
    judged["aspect"] = judged.statement.map(aspects)
    said = judged[judged.counted].groupby("aspect").row.nunique().nlargest(SUGGESTED)
    near = judged.groupby("aspect").chance.sum().sort_values(ascending=False, kind="stable")
    names = dict.fromkeys([*said.index, *near.index, *aspects.values()])
    return tuple(map(AspectSpec, names))[: max(len(said), FEWEST)]
