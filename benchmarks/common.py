"""What the benchmarks share."""

from __future__ import annotations

import json
import os
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

Results = dict[str, Any]
BERT = "google-bert/bert-base-uncased"
TEST_SETS = Path(__file__).with_name("data")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def hotel_reviews(data: Path, count: int) -> pd.DataFrame:
    """Return a seeded sample of hotel reviews, with numbered copies if the file is too small."""
    table = pd.read_parquet(data / "hotels/train.parquet")
    table = table.sample(count, weights="weight", replace=True, random_state=0, ignore_index=True)
    table["text"] += " " + table.index.astype(str)
    return table.drop(columns=["varied", "weight"])


def main(measure: Callable[..., Results]) -> None:
    """Run a benchmark as a command. Arguments after OUT.json go to `measure` as they are."""
    if len(sys.argv) < 3:
        sys.exit(f"Usage: python -m benchmarks.{Path(sys.argv[0]).stem} DATA OUT.json")
    results = measure(Path(sys.argv[1]), *sys.argv[3:])
    results["hardware"] = f"{os.cpu_count()} cores, {platform.machine()}"
    text = json.dumps(results, indent=1, default=float)
    Path(sys.argv[2]).write_text(text + "\n", encoding="utf-8")
    print(text)
