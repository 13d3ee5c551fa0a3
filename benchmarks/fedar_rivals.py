"""FEDAR's Tables 2 and 5 on the paper's hotel test: baselines and ablations at one small budget."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from benchmarks import rating_baselines as rivals
from benchmarks.common import Results, main
from benchmarks.rating_tests import FEDAR, Trial, like_the_papers, paper_hotels
from dmsc_core.ratings.fedar import Fedar
from dmsc_core.ratings.rated_texts import TEST
from dmsc_core.training.loop import Schedule, fit

ROWS, SCHEDULE = 8000, Schedule(epochs=1, learning_rate=4e-3)
NO_OVERALL = replace(FEDAR, overall=False)
NETWORKS = {
    "MCNN": (rivals.MLSTM, rivals.Mcnn),
    "MLSTM": (rivals.MLSTM, Fedar),
    "MATTN": (rivals.MATTN, Fedar),  # which is also FEDAR without OR, DA and FE
    "w/o OR, FE": (replace(NO_OVERALL, **rivals.NO_ENRICHMENT), Fedar),
    "w/o OR, DA": (replace(NO_OVERALL, deliberation=False), Fedar),
    "w/o OR": (NO_OVERALL, Fedar),
    "FEDAR": (FEDAR, Fedar),
}
SIMPLE = {
    "MAJOR": rivals.major,
    "lookup": rivals.lookup,
    "GLVL": rivals.glvl,
    "BOWL": rivals.bowl,
    "MBERT": rivals.mbert,
}


def measure(data: Path, *names: str) -> Results:
    """Of the models named, or of all."""
    hotels = paper_hotels(data)
    trial = Trial.training_on(hotels, like_the_papers(hotels)[:ROWS])
    results: Results = {"reviews": len(trial.rows(TEST))}
    for name in names or (*SIMPLE, *NETWORKS):
        if name in SIMPLE:
            results[name] = trial.score(SIMPLE[name](trial))
        else:
            task = trial.task(*NETWORKS[name])
            fit(replace(task, dev=task.dev[:0]), SCHEDULE)  # one epoch leaves nothing to choose
            results[name] = trial.score_network(task)
        print(name, results[name], flush=True)
    return results


if __name__ == "__main__":
    main(measure)
