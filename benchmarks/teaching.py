"""Simulated teaching on the unseen domains: dev rows are asked about, and test rows are scored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.common import Results, main
from dmsc_core.models import load_general_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.passages import Encoding, Matches
from dmsc_core.ratings.teaching import least_certain
from dmsc_core.results.analysis import MENTIONED
from dmsc_core.schema import Array
from dmsc_core.training.adapter import fit_adapter
from recipes.aspect_data import Domain, Row, mention_f1, public

STOPS, SEEDS, POOL_SHARE = (0, 10, 20, 40, 80), 5, 0.8


@dataclass(frozen=True, eq=False)
class Side:
    """A domain's rows of one split, as S sentences and K aspects.

    Attributes:
        truth: (N, K) whether each row mentions each aspect.
        yes: (S, K) what a person would answer; NaN where the labels cannot tell.
    """

    matches: Matches
    embedding: Array
    logits: Array
    truth: Array
    yes: Array


def side(domain: Domain, rows: Sequence[Row], encoding: Encoding, matches: Matches) -> Side:
    """A sentence is a yes if it holds a marked span. Where a row's label has no span, it goes to
    the model's strongest sentence; in a domain with no spans at all, only those are asked about."""
    passages, truth = matches.passages, domain.labels(rows) != ""
    leads = matches.mentioned == matches.of_texts(matches.mentioned)[passages.row]
    yes = (leads & truth[passages.row]).astype(float)
    for at, row in enumerate(passages.row):
        for k, aspect in enumerate(domain.wordings):
            if spans := rows[row].evidence.get(aspect):
                yes[at, k] = any(a < passages.end[at] and b > passages.start[at] for a, b in spans)
    if not any(row.evidence for row in rows):
        yes[~leads] = np.nan
    logits = special.logit(matches.mentioned.astype(float).clip(1e-6, 1 - 1e-6))
    return Side(matches, encoding.embedding.astype(np.float32), logits, truth, yes)


def teach(pool: Side, test: Side, k: int, seed: int, *, at_random: bool) -> Iterator[Array]:
    """Yield one aspect's mentions in the test rows, after each of `STOPS` answers."""
    rng = np.random.default_rng(seed)
    drawn = (rng.random(len(pool.truth)) < POOL_SHARE)[pool.matches.passages.row]
    usable = rng.permutation(np.flatnonzero(drawn & ~np.isnan(pool.yes[:, k])))
    embedding, logits, yes = pool.embedding[usable], pool.logits[usable, k], pool.yes[usable, k]
    strings, asked = [pool.matches.passages.strings[at] for at in usable], dict[str, int]()
    for count in range(STOPS[-1] + 1):
        own = list(asked.values())
        lesson = fit_adapter(embedding[own], logits[own], yes[own])
        if count in STOPS:
            chances = special.expit(test.logits[:, k] + lesson(test.embedding))
            yield test.matches.of_texts(chances) >= MENTIONED
        chances = rng.random(len(yes)) if at_random else special.expit(logits + lesson(embedding))
        if (at := least_certain(chances, strings, asked)) is not None:
            asked[strings[at]] = at


def curve(pool: Side, test: Side, seed: int, *, at_random: bool) -> list[float]:
    aspects = range(pool.truth.shape[1])
    found = np.array([list(teach(pool, test, k, seed, at_random=at_random)) for k in aspects])
    return [mention_f1(test.truth, found[:, stop].T) for stop in range(len(STOPS))]


def measure(data: Path) -> Results:
    general, records = load_general_model(), []
    for domain in public(data, "unseen"):
        model, sides = general.about([AspectSpec(name) for name in domain.wordings]), []
        for rows in (domain.part(split, short=True) for split in ("dev", "test")):
            encoding = model.encode([row.text for row in rows])
            sides.append(side(domain, rows, encoding, model.match(encoding)))
        records += [
            (how, domain.name, seed, *curve(sides[0], sides[1], seed, at_random=how == "random"))
            for how in ("least certain", "random")
            for seed in range(SEEDS)
        ]
    table = pd.DataFrame(records, columns=["how", "domain", "seed", *map(str, STOPS)])
    results = {}
    for how, own in table.set_index(["domain", "seed"]).groupby("how"):
        scores = own.drop(columns="how")
        by_seed = scores.groupby("seed").mean()
        results[str(how)] = {
            "mean": by_seed.mean().to_dict(),
            "standard_error": by_seed.sem().to_dict(),
            "domains": scores.groupby("domain").mean().to_dict("index"),
        }
    return results


if __name__ == "__main__":
    main(measure)
