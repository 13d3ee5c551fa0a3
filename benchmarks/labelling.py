"""Learning curves: accuracy against labels spent, for each way of picking the next batch.

The writers' own ratings are hidden, and shown for the reviews that are picked. Each round trains
anew from a model of another domain, as `dmsc train` does. Hotels start from `doctors`, since
`hotels` has nothing left to learn from a few hundred more.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.cluster import KMeans

import dmsc_core
from benchmarks.common import Results, main
from dmsc_core.ratings import mention_targets
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.rated_texts import TEST, TRAIN, RatedTexts, from_files
from dmsc_core.results.analysis import Analysis
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Array, Rows
from dmsc_core.text import tokenize
from dmsc_core.training import baselines
from dmsc_core.training.metrics import score
from dmsc_core.training.settings import TrainSettings
from recipes.runs import kept

DOMAINS = {"hotels": ("hotels/test.parquet", "doctors"), "lounges": ("other/lounges.csv", "hotels")}
"""Each domain's file, and the model that it starts from."""
SPENT = (50, 100, 150)  # the first are picked at random for every way
SEEDS = 5
MOST_WORDS, POOL = 100, 900
SHORTLIST = 3  # times the batch's size

Picker = Callable[[Analysis, int, np.random.Generator], Rows]
"""Returns which of the unlabelled reviews to label next, given their analysis and how many."""


def _top(scores: Array, count: int) -> Rows:
    return np.argsort(-scores, kind="stable")[:count]


def _mentioned_doubt(analysis: Analysis) -> Array:
    """Return LEAD's doubt, summed over the aspects that each review mentions."""
    return np.asarray((analysis.doubt * analysis.mentioned).sum(1))


def _varied(analysis: Analysis, scores: Array, count: int) -> Rows:
    """Return one review from each cluster of a shortlist, clustered by ratings and mentions."""
    rows = _top(scores, SHORTLIST * count)
    features = stats.zscore(np.hstack([analysis.expected, analysis.mentioned])[rows])
    clusters = KMeans(count, random_state=0).fit_predict(features)
    return rows[np.unique(clusters, return_index=True)[1]]


PICKERS: dict[str, Picker] = {
    "random": lambda found, count, rng: rng.permutation(len(found))[:count],
    "LEAD": lambda found, count, _: _top(found.uncertainty, count),
    "varied": lambda found, count, _: _varied(found, found.uncertainty, count),
    "mentioned": lambda found, count, _: _varied(found, _mentioned_doubt(found), count),
}


@dataclass(frozen=True, eq=False)
class Domain:
    """Reviews to pick from and to test on. `mentions` has each pool review's sentence targets."""

    start: str
    pool: RatedTexts
    test: RatedTexts
    mentions: list[Array]

    def train(self, rows: Rows, seed: int) -> tuple[FixedModel, float]:
        """Return a model that is trained on these rows of the pool, and its test accuracy."""
        settings = TrainSettings(start=self.start, seed=seed)
        targets = np.concatenate([self.mentions[row] for row in rows])
        model = train_fixed(self.pool.take(rows), settings, targets=targets).model
        predicted = model.read(self.test.texts).ratings
        return model, score(self.test.ratings, predicted, self.test.aspects).accuracy


def load_domain(path: Path, start: str) -> Domain:
    whole = from_files(dmsc_core.read_reviews(path))
    whole = whole.without(np.array([len(text.split()) > MOST_WORDS for text in whole.texts]))
    rows = np.flatnonzero((whole.split != TEST) & whole.rated.any(1))
    pool = whole.take(np.random.default_rng(0).permutation(rows)[:POOL])
    pool = replace(pool, split=np.full(len(pool.texts), TRAIN))
    tokens, names = tokenize(pool.texts), [aspect.name for aspect in pool.aspects]
    vectors = FixedModel.load(read_manifest(start)).vectors
    about = mention_targets.estimate(pool.texts, tokens, names, vectors)
    first_sentences = tokens.sentence[np.flatnonzero(np.diff(tokens.text)) + 1]
    return Domain(start, pool, whole.part(TEST), np.split(about, first_sentences))


def simulate(domain: Domain, seed: int) -> dict[str, list[float]]:
    """Return each way's accuracy at each of `SPENT`."""
    rng, everything = np.random.default_rng(seed), np.arange(len(domain.pool.texts))
    first_rows = rng.permutation(everything)[: SPENT[0]]
    first_model, first_accuracy = domain.train(first_rows, seed)
    first_found = first_model.read(domain.pool.texts)
    curves = {}
    for name, pick in PICKERS.items():
        rows, model, curves[name] = first_rows, first_model, [first_accuracy]
        for spent in SPENT[1:]:
            left = np.setdiff1d(everything, rows)
            is_first = model is first_model
            found = first_found.take(left) if is_first else model.read(domain.pool.take(left).texts)
            rows = np.concatenate([rows, left[pick(found, spent - len(rows), rng)]])
            model, accuracy = domain.train(rows, seed)
            curves[name].append(accuracy)
    print(seed, curves, flush=True)
    return curves


def _mean_and_margin(runs: Array) -> Results:
    """Return the mean over seeds, with half the width of a 95% t interval."""
    margin = stats.t.ppf(0.975, len(runs) - 1) * stats.sem(runs)
    return {"mean": runs.mean(0).tolist(), "margin": margin.tolist()}


def measure(data: Path, runs: str = "runs") -> Results:
    results: Results = {"labels": SPENT}
    for name, (file, start) in DOMAINS.items():
        domain = kept(Path(runs), f"{name} pool", partial(load_domain, data / file, start))
        seeds = [
            kept(Path(runs), f"{name} curves {seed}", partial(simulate, domain, seed))
            for seed in range(SEEDS)
        ]
        curves = {way: np.array([run[way] for run in seeds]) for way in PICKERS}
        pool, test, random = domain.pool, domain.test, curves["random"]
        commonest = baselines.majority(pool.ratings, pool.aspects, len(test.texts))
        results[name] = {
            "pool": len(pool.texts),
            "reviews": len(test.texts),
            "majority": score(test.ratings, commonest, test.aspects).accuracy,
            "accuracy": {way: _mean_and_margin(curve) for way, curve in curves.items()},
            "gain_over_random": {
                way: _mean_and_margin((curve - random)[:, 1:].mean(1))
                for way, curve in curves.items()
            },
            "gain_with_a_third_fewer_labels": {
                way: _mean_and_margin(curve[:, -2] - random[:, -1]) for way, curve in curves.items()
            },
        }
    return results


if __name__ == "__main__":
    main(measure)
