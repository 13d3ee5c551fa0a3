"""Progress on standard error, and results as tables for people."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from dmsc_core.runtime.scores import too_few


def escape_what_cannot_be_shown() -> None:
    """Print escapes for characters that the console lacks, as a Windows one often does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def warn(message: str) -> None:
    say(f"Note: {message}")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    drawn = Table(*header, box=None, pad_edge=False)
    for row in rows:
        drawn.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(drawn)
    print()


def _score(score: dict[str, Any]) -> list[str]:
    return [f"{score['accuracy']:.1%}", f"{score['mse']:.3f}", f"{score['macro_f1']:.1%}"]


def evaluation(result: dict[str, Any]) -> None:
    low, high = result["accuracy_interval"]
    accuracy = f"accuracy {result['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})"
    unit = "terms" if "terms" in result else "reviews"
    if doubt := too_few(result[unit], unit):
        accuracy = f"accuracy {result['accuracy']:.1%} ({doubt})"
    if "terms" in result:
        print(f"{result['terms']:,} terms: {accuracy}, macro-F1 {result['macro_f1']:.1%}")
        print(f"Always the commonest polarity: {result['majority']:.1%}")
        print(f"Exact-span extraction F1: {result['extraction_f1']:.1%}")
        return
    print(f"{result['reviews']:,} reviews: {accuracy}")
    print(f"Bias {result['bias']:+.3f}, calibration error {result['calibration_error']:.3f}\n")
    scores = {"model": result} | result["baselines"]
    table(["", "Accuracy", "MSE", "Macro-F1"], [[name, *_score(s)] for name, s in scores.items()])
    table(
        ["Aspect", "Rated", "Accuracy", "MSE", "Macro-F1", *result["baselines"]],
        [
            [
                a["aspect"],
                f"{a['rated']:,}",
                *_score(a),
                *(_score(b)[0] for b in a["baselines"].values()),
            ]
            for a in result["aspects"]
        ],
    )
    if curves := result.get("error_among_least_certain"):
        rows = [
            [method, *(f"{e:.1%}" for e in errors.values())] for method, errors in curves.items()
        ]
        table(["Error among the least certain", *curves["LEAD"]], rows)
