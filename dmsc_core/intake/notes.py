"""What the reader has to tell the user about a table."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Notes:
    """Warnings, which are shown on reading, and assumptions, which travel with the figures."""

    warnings: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def assume(self, sentence: str, advice: str = "") -> None:
        """Record a choice that changes a figure. The advice is only for whoever reads the file."""
        self.assumptions.append(sentence)
        self.warnings.append(f"{sentence} {advice}".strip())

    def extend(self, other: Notes, file: str = "") -> None:
        """Add the notes about one column, which are of `file` if the table has several."""
        prefix = f"In {file}, " if file else ""
        self.warnings += [prefix + message for message in other.warnings]
        self.assumptions += [prefix + sentence for sentence in other.assumptions]
