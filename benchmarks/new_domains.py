"""Training with default settings on two files as a user would bring them."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

import dmsc_core
from benchmarks.common import Results, main


def measure(data: Path, *names: str) -> Results:
    results = {}
    for name in names or ("lounges", "employers"):
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            held_out = dmsc_core.train(data / "other" / f"{name}.csv", folder)["held_out"]
        del held_out["aspects"]
        results[name] = held_out | {"seconds": time.perf_counter() - began}
    return results


if __name__ == "__main__":
    main(measure)
