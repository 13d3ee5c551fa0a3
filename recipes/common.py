"""What the recipes share."""

from __future__ import annotations

from pathlib import Path

from dmsc_core.runtime.checkpoint import CARD, read_manifest, write_config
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
    """Return the card that a folder has, so that a rerun keeps its prose."""
    return (folder / CARD).read_text(encoding="utf-8") if (folder / CARD).exists() else ""


def record(folder: Path, **metrics: object) -> None:
    """Add scores, measured on the model as it was saved, to its config."""
    config = read_manifest(folder).config
    write_config(folder, config | {"metrics": config["metrics"] | metrics})
