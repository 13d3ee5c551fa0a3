"""Whole commands here and in another checkout, by turns: give that checkout after OUT.json.

The times are processor seconds, on one thread. The reviews are short ones of apps and shops.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import Results, main
from benchmarks.speed import ABOUT
from dmsc_core.paths import ROOT

COMMANDS = {
    "analyze, 10 reviews": (10, "out.csv", ["analyze"]),
    "report, 10 reviews": (10, "out.html", ["report"]),
    "analyze --about, 1,000 reviews": (1000, "out.csv", ["analyze", *ABOUT]),
    "report, 2,000 reviews": (2000, "out.html", ["report"]),
}


def processor_seconds(checkout: Path, arguments: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    whole = [sys.executable, "-m", "dmsc_core", *arguments]
    subprocess.run(whole, check=True, capture_output=True, cwd=checkout, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(data: Path, other: str) -> Results:
    texts = pd.read_json(data / "aspects/seen/services.jsonl", lines=True).text.drop_duplicates()
    results = Results()
    with tempfile.TemporaryDirectory() as folder:
        for name, (count, out, command) in COMMANDS.items():
            texts.sample(count, random_state=0).to_csv(file := f"{folder}/in.csv", index=False)
            arguments = [*command, file, "-o", f"{folder}/{out}"]
            turns = range(3 if count < 100 else 1)
            times = [
                [processor_seconds(at, arguments) for at in (ROOT, Path(other))] for _ in turns
            ]
            here, there = map(min, zip(*times, strict=True))
            results[name] = {"here": here, "other": there, "times as fast": there / here}
    return results


if __name__ == "__main__":
    main(measure)
