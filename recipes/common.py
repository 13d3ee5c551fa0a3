"""What the recipes share."""

from __future__ import annotations

from pathlib import Path

from dmsc_core.models.checkpoint import CARD
from dmsc_core.training.loop import Status


def report(status: Status) -> None:
    if status.step % 50 == 0 or status.step == status.steps:
        last = status.epochs[-1] if status.epochs else ""
        print(
            f"{status.step}/{status.steps} loss {status.loss:.3f}",
            f"{status.seconds_left / 60:.1f} min left {last}",
            flush=True,
        )


def card_in(folder: Path) -> str:
    """Shipped models' cards are written prose, so a rerun keeps the one that is there."""
    return (folder / CARD).read_text(encoding="utf-8") if (folder / CARD).exists() else ""
