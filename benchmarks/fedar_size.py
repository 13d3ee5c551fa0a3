"""A few steps of FEDAR at the paper's size: does it learn, and how fast?"""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.common import Results, main
from benchmarks.rating_tests import paper_hotels
from dmsc_core.ratings.fedar_weights import PAPER_SIZE
from dmsc_core.training.loop import Schedule, fit
from recipes.long_training import LongTask, Plan, untrained

ROWS, BATCH_SIZE, DEV_ROWS = 160, 8, 48


def measure(data: Path) -> Results:
    training_set = paper_hotels(data).training_set
    torch.manual_seed(0)
    network = untrained(training_set, Plan(replace(PAPER_SIZE, mentions=False))).eval()
    rows, lengths = training_set.train[:ROWS], training_set.examples.pieces.lengths
    parts = rows, training_set.dev[:DEV_ROWS], BATCH_SIZE
    task = LongTask(network, training_set.examples, *parts, training_set=training_set)
    with torch.no_grad():
        before = task.check()
    began = time.perf_counter()
    (after,) = fit(task, Schedule(epochs=1, learning_rate=5e-4))
    rate = lengths[rows].sum() / (time.perf_counter() - began)
    return {
        "parameters": sum(p.numel() for p in network.parameters() if p.requires_grad),
        "dev_loss": [before and before.loss, after.dev_loss],
        "pieces_a_second": rate,
        "hours_an_epoch": lengths[training_set.train].sum() / rate / 3600,
    }


if __name__ == "__main__":
    main(measure)
