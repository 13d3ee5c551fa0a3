"""Terms grouped into themes: by what they mean, or under the rated aspects."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from dmsc_core.keywords.akr import shrink_rare
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.schema import POLARITIES, SENTIMENT, Array
from dmsc_core.terms.term_parts import TermPart

OTHER = "Other"
MOST_THEMES = 20
FEWEST_TO_GROUP = 9
FEWEST_CLUSTERED, MOST_CLUSTERED = 60, 600
ALIKE = 0.33  # the mean cosine from which two clusters are one
NEAR = 0.42  # the cosine from which a lemma joins the theme of its nearest clustered lemma
OWNED = 0.25  # of an aspect's attention, on a clause whose terms are that aspect's


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def _directions(vectors: Array, counts: Array) -> Array:
    """Return unit vectors in which a lemma's context and its spelling count about equally."""
    context, spelling = np.array_split(vectors.astype(np.float32), 2, axis=1)
    context = _unit(context - np.average(context, 0, np.sqrt(counts)))
    return _unit(np.hstack([0.75 * context, 0.66 * _unit(spelling)]))


def group(part: TermPart) -> dict[str, str]:
    """Return the theme of every lemma.

    Repeated lemmas are clustered, and the largest clusters are the themes, each named after its
    commonest lemma. Any other lemma joins the nearest of them, or is `OTHER`.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    counts = (
        part.terms.lemma.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    if len(counts) < FEWEST_TO_GROUP:
        return {lemma: lemma.capitalize() for lemma in counts.index}
    vectors = _directions(
        part.vectors[pd.Index(part.lemmas).get_indexer(counts.index)], counts.to_numpy()
    )
    core = counts[: np.clip((counts > 1).sum(), FEWEST_CLUSTERED, MOST_CLUSTERED)]
    cluster = fcluster(linkage(vectors[: len(core)], "average", "cosine"), 1 - ALIKE, "distance")
    names = pd.Series(core.index.str.capitalize()).groupby(cluster).transform("first").to_numpy()
    placed = np.flatnonzero(
        np.isin(cluster, core.groupby(cluster).sum().nlargest(MOST_THEMES).index)
    )
    likeness = vectors @ vectors[placed].T
    theme = np.where(likeness.max(1) >= NEAR, names[placed[likeness.argmax(1)]], OTHER)
    return dict(zip(counts.index, theme.tolist(), strict=True))


def under_aspects(terms: pd.DataFrame, words: Words, verdicts: Verdicts) -> dict[str, str]:
    """Return for each lemma the mentioned aspect that most attends to its clause, or `OTHER`."""
    first, row = np.flatnonzero(words.opens), terms.row.to_numpy()
    opening = (words.row[first].astype(np.int64) << 32) + words.start[first]
    clause = np.searchsorted(opening, (row.astype(np.int64) << 32) + terms.end.to_numpy()) - 1
    mass = np.add.reduceat(words.attention, first)[clause] * verdicts.mentioned[row]
    rated = words.row[first[clause]] == row
    names = np.array([aspect.name for aspect in verdicts.aspects], dtype=object)
    votes = terms.assign(theme=np.where(mass.max(1) >= OWNED, names[mass.argmax(1)], OTHER))[rated]
    best = votes.value_counts(["lemma", "theme"]).reset_index().drop_duplicates("lemma")
    return dict.fromkeys(terms.lemma, OTHER) | dict(zip(best.lemma, best.theme, strict=True))


def with_edits(themes: Mapping[str, str], edits: Mapping[str, str]) -> dict[str, str]:
    """Apply the user's choices, which name a new theme for a lemma or for a whole found theme.

    Lemmas are in lower case and found themes are capitalised, so one mapping holds both.
    Names that differ only in case are one theme, in the user's spelling.
    """
    named = {lemma: edits.get(lemma) or edits.get(theme, theme) for lemma, theme in themes.items()}
    spelling = {name.casefold(): name for name in (*edits.values(), OTHER)}
    return {lemma: spelling.get(name.casefold(), name) for lemma, name in named.items()}


def merge(
    found: Mapping[str, str], now: Mapping[str, str], merged: Collection[str], name: str
) -> dict[str, str]:
    """Return the edits that merge some present (`now`) themes, given the `found` ones.

    A theme that already has the name, in any case, is merged too.
    """
    members = [
        lemma
        for lemma, theme in now.items()
        if theme in merged or theme.casefold() == name.casefold()
    ]
    # Found themes that move whole take along the lemmas that a run has yet to reach.
    whole = set(found.values()) - {found[lemma] for lemma in now.keys() - set(members)}
    return dict.fromkeys([*members, *whole], name)


def tones(terms: pd.DataFrame) -> pd.Series:
    """Return each term's polarity as -1, 0 or 1."""
    return terms.polarity.map(dict(zip(POLARITIES, SENTIMENT.values, strict=True)))


def summary(terms: pd.DataFrame, by: str) -> pd.DataFrame:
    """Count reviews by polarity for each value of a column, with their net sentiment.

    A review counts once, as the mean of its terms' tones. `OTHER` comes last.
    """
    tone = tones(terms).groupby([terms[by], terms.row]).mean().droplevel("row")
    sides = {
        name: np.sign(tone) == at for name, at in zip(POLARITIES, SENTIMENT.values, strict=True)
    }
    table = pd.DataFrame(sides).groupby(level=0).sum()
    table = table.assign(reviews=table.sum(axis=1), net=tone.groupby(level=0).mean())
    table = table.sort_values("reviews", ascending=False, kind="stable")
    return table.iloc[np.argsort(table.index == OTHER, kind="stable")].rename_axis(by).reset_index()


def opinion_words(cues: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """Return the words that weigh most on some terms, each with its usual `polarity`."""
    own = cues.join(terms[["polarity", "row"]], on="term", how="inner")
    weights = own.groupby(["word", "polarity"]).weight.sum().sort_values().reset_index("polarity")
    words = weights.groupby("word").agg(score=("weight", "sum"), polarity=("polarity", "last"))
    words = words.assign(score=shrink_rare(words.score, own.groupby("word").row.nunique()))
    return (
        words[words.score > 0].reset_index().sort_values(["score", "word"], ascending=[False, True])
    )
