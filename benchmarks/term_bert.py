"""PW-MHA's Table 2 as the paper ran it, on bert-base."""

from __future__ import annotations

from pathlib import Path

from benchmarks.common import BERT, Results, main
from benchmarks.term_tests import SHIPPED, SPC, Budget, compare_forms

BUDGET = Budget(BERT, {"laptop": 3, "restaurant": 3, "twitter": 1}, learning_rate=8e-5)


def measure(data: Path, runs: str = "runs") -> Results:
    return compare_forms(data, BUDGET, (SHIPPED, SPC), Path(runs))


if __name__ == "__main__":
    main(measure)
