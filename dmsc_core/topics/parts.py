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
NEAR = 0.7  # the cosine from which a passage speaks for a statement's part
SECOND_INDUSTRY = 0.35  # of the votes of the first
LEAST_SHARE = 0.06  # of all votes
FEWEST_VOTES = 3  # for a shared part that a chosen industry uses
TWINS = 0.87  # the cosine between two statements that say the same


def centres(statements: Sequence[Statement], index: WordingIndex) -> Array:
    """Returns the mean direction of each statement's wordings."""
    vectors = index([wording for statement in statements for wording in statement.wordings])
    return unit(np.array([own.sum(0) for own in by_statement(vectors, statements)]))


def applicable_parts(
    corpus: Corpus, catalogue: Mapping[str, Part], lines: Sequence[Statement], directions: Array
) -> list[str]:
    """Returns the industries that the passages are nearest to, and then the shared parts.

    Each passage votes for the part of its nearest statement. A shared part needs fewer votes if a
    chosen industry uses it. `lines` are all the statements, and `directions` their centres.
    """
    stating = corpus.passages.chance_of("problem", "request", "praise")[corpus.distinct] >= 0.5
    at = corpus.distinct[stating] if stating.any() else corpus.distinct
    cosines = corpus.vectors(at[:SAMPLE]) @ directions.T
    votes = Counter(lines[n].part for n in cosines.argmax(1)[cosines.max(1) >= NEAR])
    enough = [name for name, count in votes.most_common() if count >= LEAST_SHARE * votes.total()]
    industries = [name for name in enough if catalogue[name].uses is not None]
    industries = [n for n in industries if votes[n] >= SECOND_INDUSTRY * votes[industries[0]]]
    used = {name for industry in industries for name in catalogue[industry].uses or ()}
    used = {name for name in used if votes[name] >= FEWEST_VOTES} | {COMMON, *enough}
    shared = [n for n, p in catalogue.items() if p.uses is None and (n in used or not enough)]
    return industries + shared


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
