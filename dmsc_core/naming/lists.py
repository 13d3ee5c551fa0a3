"""A list of aspects as it is typed, downloaded, and described in a saved model's card."""

from __future__ import annotations

from collections.abc import Sequence

from dmsc_core.ratings.about import AspectSpec, parse
from dmsc_core.text import split_list


def from_typed(typed: str) -> tuple[AspectSpec, ...]:
    """Parse names with commas between them, or one name with its phrases. Blanks are kept."""
    lines = () if "=" in typed else split_list(typed)
    return tuple(map(parse, lines or [typed]))


def to_file(about: Sequence[AspectSpec]) -> str:
    """Return the list as `--about-file` reads it."""
    return "".join(f"{named}\n" for named in about)


def card(about: Sequence[AspectSpec], dataset: str, start: str) -> str:
    lines = (f"- {named} (yes or no answers: {len(named.answers)})\n" for named in about)
    return (
        f"# Aspects of {dataset}\n\n"
        f"The model `{start}`, whose card gives its data, licence and limits, with this list:\n\n"
        f"{''.join(lines)}\n"
        "It holds what the answers taught, and none of their sentences. It has not been tested "
        "on held-out reviews.\n"
    )
