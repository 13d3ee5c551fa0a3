"""The shipped rating models on their tests, with every uncertainty score's error curve."""

from __future__ import annotations

from pathlib import Path

import dmsc_core
from benchmarks.common import Results, main

TESTS = {
    "hotels": ("hotels", "hotels/test.parquet", False),
    "hotels, with the overall rating": ("hotels", "hotels/test.parquet", True),
    "hotels on paper_test": ("hotels", "hotels/paper_test.parquet", False),
    "hotels on paper_test, with the overall rating": ("hotels", "hotels/paper_test.parquet", True),
    "beer": ("beer", "beer/test.parquet", False),
    "doctors": ("doctors", "doctors/test.parquet", False),
}


def measure(data: Path) -> Results:
    results = {}
    for name, (model, file, overall) in TESTS.items():
        results[name] = dmsc_core.evaluate(data / file, model, overall=overall)
        del results[name]["aspects"]
    return results


if __name__ == "__main__":
    main(measure)
