"""PW-MHA's two ablations, and its paper's literal form, on a small encoder."""

from __future__ import annotations

from pathlib import Path

from benchmarks.common import Results, main
from benchmarks.term_tests import SHIPPED, Budget, compare_forms

BUDGET = Budget(
    "sentence-transformers/all-MiniLM-L6-v2", {"laptop": 2, "restaurant": 2}, 2.5e-4, seeds=3
)
FORMS = SHIPPED, "without position weights", "without the last attention", "the literal form"


def measure(data: Path, runs: str = "runs") -> Results:
    return compare_forms(data, BUDGET, FORMS, Path(runs))


if __name__ == "__main__":
    main(measure)
