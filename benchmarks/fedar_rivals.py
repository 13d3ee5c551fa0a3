"""FEDAR's Tables 2 and 5 on the paper's hotel test: baselines, ablations and the paper's claims."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import rating_baselines
from benchmarks.common import Results, main
from benchmarks.rating_tests import FEDAR, paper_hotels
from recipes.long_training import Plan
from recipes.runs import kept

NETWORKS = {
    "w/o OR": Plan(FEDAR),
    "w/o OR, DA": Plan(replace(FEDAR, deliberation=False)),
    "w/o OR, FE": Plan(replace(FEDAR, **rating_baselines.NO_ENRICHMENT)),
    "MATTN": Plan(rating_baselines.MATTN),  # which is also FEDAR without OR, DA and FE
    "MLSTM": Plan(rating_baselines.MLSTM),
    "MCNN": Plan(rating_baselines.MLSTM, rating_baselines.Mcnn),
}
SIMPLE = {
    "MAJOR": rating_baselines.major,
    "lookup": rating_baselines.lookup,
    "BOWL": rating_baselines.bowl,
    "GLVL": rating_baselines.glvl,
    "MBERT": rating_baselines.mbert,
}
CLAIMS = (  # the paper has the first ahead of the second
    ("FEDAR", "w/o OR"),
    ("w/o OR", "w/o OR, DA"),
    ("w/o OR, FE", "MATTN"),
    ("w/o OR", "w/o OR, FE"),
    ("w/o OR, DA", "MATTN"),
    *(("w/o OR", rival) for rival in ("MATTN", "MLSTM", "MCNN", "MBERT", "BOWL")),
)


def measure(data: Path, runs: str = "runs") -> Results:
    """Train and score every baseline and ablation.

    Every network learns with and without the overall rating, and only FEDAR is given it.
    """
    trial, folder = paper_hotels(data), Path(runs)
    trained = {name: trial.run(folder, name, plan) for name, plan in NETWORKS.items()}
    both = {name: trial.ratings(run.network) for name, run in trained.items()}
    ratings = {name: kept(folder, name, partial(one, trial)) for name, one in SIMPLE.items()}
    ratings |= {name: text for name, (text, _) in both.items()} | {"FEDAR": both["w/o OR"][1]}
    return {
        "models": {name: trial.score(found) for name, found in ratings.items()},
        "claims": {f"{a} over {b}": trial.gain(ratings[a], ratings[b]) for a, b in CLAIMS},
        "dev_losses": {name: [e.loss for e in run.epochs] for name, run in trained.items()},
    }


if __name__ == "__main__":
    main(measure)
