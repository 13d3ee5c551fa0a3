"""Which parts of the catalogue apply to a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dmsc_core.schema import Array
from dmsc_core.topics.catalogue import COMMON, NONE, Part, Statement
from dmsc_core.topics.index import WordingIndex, by_statement
from dmsc_core.topics.passages import Corpus, unit

SAMPLE = 4000
RELATED = 0.5  # the cosine from which a statement counts as explaining a passage at all
LEAST_GAIN, NEXT_GAIN = 0.01, 0.3  # in mean cosine, and as a share of the first industry's
NEAR = 0.7  # the cosine from which a passage speaks for a statement's part
LEAST_SHARE = 0.06  # of all votes
FEWEST_VOTES = 3  # for a shared part that a chosen industry uses
TWINS = 0.87  # the cosine between two statements that say the same


def centres(statements: Sequence[Statement], index: WordingIndex) -> Array:
    """Returns the mean direction of each statement's wordings."""
    vectors = index([wording for statement in statements for wording in statement.wordings])
    return unit(np.array([own.sum(0) for own in by_statement(vectors, statements)]))


def choose_industries(nearness: dict[str, Array], shared: Array) -> list[str]:
    """Returns the industries in turn that bring the passages nearest to a statement.

    Each is credited only with what it adds to the shared parts and to the industries before it. So
    a restaurant's reviews do not also get the lounges' statements about food.
    """
    chosen: list[str] = []
    reached, least = shared, LEAST_GAIN
    for _ in nearness:
        gains = {name: (own - reached).clip(0).mean() for name, own in nearness.items()}
        name = max(gains, key=gains.__getitem__)
        if gains[name] < least:
            break
        chosen.append(name)
        reached, least = np.maximum(reached, nearness[name]), max(least, NEXT_GAIN * gains[name])
    return chosen


def applicable_parts(
    corpus: Corpus, catalogue: Mapping[str, Part], lines: Sequence[Statement], directions: Array
) -> list[str]:
    """Returns the file's industries, and then the shared parts that apply.

    For those, each passage votes for the part of its nearest statement. A part needs fewer votes if
    a chosen industry uses it. `lines` are all the statements, and `directions` their centres.
    """
    stating = corpus.passages.chance_of("problem", "request", "praise")[corpus.distinct] >= 0.5
    at = corpus.distinct[stating] if stating.any() else corpus.distinct
    cosines = corpus.vectors(at[:SAMPLE]) @ directions.T
    parts = np.array([line.part for line in lines])
    shared = [name for name, part in catalogue.items() if part.uses is None]
    industries = choose_industries(
        {n: cosines[:, parts == n].max(1, initial=0) for n in catalogue if n not in shared},
        cosines[:, np.isin(parts, shared)].max(1, initial=RELATED),
    )
    votes = Counter(parts[cosines.argmax(1)[cosines.max(1) >= NEAR]].tolist())
    enough = [name for name, count in votes.items() if count >= LEAST_SHARE * votes.total()]
    used = {name for industry in industries for name in catalogue[industry].uses or ()}
    used = {name for name in used if votes[name] >= FEWEST_VOTES} | {COMMON, *enough}
    return industries + [name for name in shared if name in used or not enough]


def lines_of(
    names: Sequence[str], catalogue: Mapping[str, Part], index: WordingIndex
) -> list[Statement]:
    """Returns these parts' lines, without those of an industry that repeat an earlier industry's.

    The shared lines that the first part replaces are left out too. A later export never changes
    which part is first, so it takes no topic away.
    """
    parts = [catalogue[name] for name in names if name in catalogue]
    kept: list[Statement] = []
    earlier: list[Statement] = []
    for part in parts:
        lines = [line for line in part.statements if line.key not in parts[0].replaces]
        if part.uses is not None and lines:
            if earlier:
                alike = (centres(lines, index) @ centres(earlier, index).T).max(1)
                lines = [line for line, cosine in zip(lines, alike, strict=True) if cosine < TWINS]
            earlier += [line for line in lines if line.kind != NONE]
        kept += lines
    return kept
