"""FEDAR at its best on the paper's hotel test: several networks, distilled into one.

A third argument names the folder that keeps each run, here and in the papers' other benchmarks.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import Results, main
from benchmarks.fedar_rivals import NETWORKS
from benchmarks.rating_tests import paper_hotels
from dmsc_core.ratings.rated_texts import DEV, TEST
from recipes.long_training import STUDENT, chances, learn
from recipes.runs import kept

TEACHERS = "w/o OR", "w/o OR, DA", "w/o OR, FE"  # the first is the whole of FEDAR


def measure(data: Path, runs: str = "runs") -> Results:
    trial, folder = paper_hotels(data), Path(runs)
    training_set, every = trial.training_set, np.arange(len(trial.data.texts))
    networks = {name: trial.run(folder, name, NETWORKS[name]).network for name in TEACHERS}
    said = {
        name: kept(folder, f"{name} chances", partial(chances, network, training_set, every))
        for name, network in networks.items()
    }
    said["together"] = np.mean(list(said.values()), axis=0)
    taught = replace(training_set, taught=said["together"])
    student = kept(folder, "student", partial(learn, taught, STUDENT, networks[TEACHERS[0]]))
    ratings = {name: trial.likeliest(found[trial.rows(TEST)]) for name, found in said.items()}
    ratings["distilled"] = trial.ratings(student.network)
    classes = training_set.examples.classes[trial.rows(DEV)]
    return {name: trial.score_both(both) for name, both in ratings.items()} | {
        "reviews": len(trial.rows(TEST)),
        "distilled over one network": trial.gain(ratings["distilled"][0], ratings[TEACHERS[0]][0]),
        "dev_accuracy": {
            name: (found[trial.rows(DEV), 0].argmax(-1) == classes)[classes >= 0].mean()
            for name, found in said.items()
        },
        "student_dev_accuracy": [epoch.accuracy for epoch in student.epochs],
    }


if __name__ == "__main__":
    main(measure)
