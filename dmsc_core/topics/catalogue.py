"""The catalogue of statements: plain text files, one for each industry or shared part."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dmsc_core.errors import InputError

SHIPPED = Path(__file__).parents[1] / "catalogue"
PROBLEM, REQUEST, PRAISE, OTHER = KINDS = ("problem", "request", "praise", "other")
NONE = "none"  # the kind of a line whose phrasings state nothing
COMMON = "common"  # the part that applies to every file
FOUND = "found"  # stands for the part in the key of a statement that was found in a file


@dataclass(frozen=True)
class Statement:
    """One thing that a review may say.

    Attributes:
        key: `part/name` for a line of the catalogue. It stays the same when the text is reworded.
        phrasings: Other ways in which reviews put it.
    """

    key: str
    kind: str
    aspect: str
    text: str
    phrasings: tuple[str, ...] = ()

    @property
    def wordings(self) -> tuple[str, ...]:
        return self.phrasings if self.kind == NONE else (self.text, *self.phrasings)

    @property
    def from_file(self) -> bool:
        return self.key.startswith(f"{FOUND}/")


@dataclass(frozen=True)
class Part:
    """One file of the catalogue. An industry `uses` shared parts, and a shared part has None."""

    name: str
    title: str
    uses: tuple[str, ...] | None
    statements: tuple[Statement, ...]


def _statement(path: Path, number: int, line: str) -> Statement:
    fields = [field.strip() for field in line.split("\t")]
    if len(fields) not in (4, 5) or not all(fields[:4]) or fields[1] not in (*KINDS, NONE):
        raise InputError(
            f"Line {number} of {path} is not a statement. Give a key, a kind ({', '.join(KINDS)} "
            f"or {NONE}), an aspect, the statement and its phrasings, with a tab between them."
        )
    name, kind, aspect, text, *rest = fields
    phrasings = (phrasing.strip() for field in rest for phrasing in field.split("|"))
    return Statement(f"{path.stem}/{name}", kind, aspect, text, tuple(filter(None, phrasings)))


def read_part(path: Path) -> Part:
    header, statements = {}, {}
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("#"):
            name, _, value = line[1:].partition(":")
            header[name.strip()] = value.strip()
        elif line.strip():
            statement = _statement(path, number, line)
            if statement.key in statements:
                raise InputError(f"Line {number} of {path} repeats a key. Give it one of its own.")
            statements[statement.key] = statement
    uses = tuple(header["uses"].replace(",", " ").split()) if "uses" in header else None
    return Part(path.stem, header.get("title", path.stem), uses, tuple(statements.values()))


def read_catalogue(folders: Iterable[Path] = (SHIPPED,)) -> dict[str, Part]:
    """Returns the parts by name. A later folder's file replaces an earlier one of the same name."""
    paths = (path for folder in folders for path in sorted(folder.glob("*.tsv")))
    return {path.stem: read_part(path) for path in paths}
