"""Adding 1,000 reviews to a dataset of 100,000, beside analysing those 1,000 alone.

Each figure is a whole command's processor time, with its start-up. The 100,000 stored results are
those of 1,000 reviews, repeated: an addition never opens them, and so is spared rating them all.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, hotel_reviews, main
from dmsc_core.intake import read_reviews, read_table, to_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline import cache, storage
from dmsc_core.pipeline.passes import CHUNK_ROWS, AnalyzeOptions, analyze
from dmsc_core.results.analysis import concatenate
from dmsc_core.workspace import datasets, pipelines
from dmsc_core.workspace.store import Workspace

ADDED = 1000


def analysed_dataset(workspace: Workspace, table: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Store `table` that many times over as "Hotels", each text made distinct, with its results."""
    wanted = AnalyzeOptions(tagger="tagger", uncertainty_baselines=True)
    few = read_reviews(table)
    analysis = analyze(few, load_rating_model("hotels"), wanted)
    each = (table.assign(text=table.text + f" {n}") for n in range(copies))
    whole = read_table(pd.concat(each).to_csv(index=False).encode()).frame
    reviews = to_reviews(whole, known=np.tile(few.language, copies))
    dataset = datasets.add(workspace, "Hotels", reviews, model="hotels")
    store = pipelines.analysis(workspace, dataset, reviews, cache.digests(reviews.texts)).ratings
    together = min(max(CHUNK_ROWS // len(table), 1), copies)
    for rows in np.split(np.arange(len(reviews)), copies // together):
        storage.save_analysis(concatenate([analysis] * together), store, rows)
    return reviews.table


def processor_seconds(*arguments: object) -> float:
    before = os.times()
    subprocess.run([sys.executable, "-m", "dmsc_core", *map(str, arguments)], check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def measure(data: Path, keep: str = "") -> Results:
    """Time an addition. With `keep`, the large workspace is made in that folder and left."""
    table = hotel_reviews(data, 2 * ADDED)
    new = table[ADDED:]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        large = Workspace(Path(keep or scratch / "large"))
        old = analysed_dataset(large, table[:ADDED], 100)
        new.to_csv(scratch / "new.csv", index=False)
        pd.concat([new, old]).to_csv(scratch / "all.csv", index=False)
        found = {
            "analyze": processor_seconds("analyze", scratch / "new.csv", "-o", scratch / "o.csv")
        }
        for file in ("new", "all"):
            copy = shutil.copytree(large.folder, scratch / file)
            command = ("add", scratch / f"{file}.csv", "--to", "Hotels", "--workspace", copy)
            found[f"add {file}"] = processor_seconds(*command)
    return {name: {"seconds": own, "ratio": own / found["analyze"]} for name, own in found.items()}


if __name__ == "__main__":
    main(measure)
