"""The catalogue of statements: plain text files, one for each industry or shared part."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from dmsc_core.errors import InputError
from dmsc_core.text.masking import mask

SHIPPED = Path(__file__).parents[1] / "catalogue"
OWN_FOLDER = "DMSC_CATALOGUE"  # the environment variable that names a folder of the user's parts
PROBLEM, REQUEST, PRAISE, OTHER = KINDS = ("problem", "request", "praise", "other")
NONE = "none"  # the kind of a line whose phrasings state nothing
COMMON = "common"  # the part that applies to every file
URGENT = "urgent"  # the part whose statements make a review urgent, and are no topics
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
    def part(self) -> str:
        return self.key.partition("/")[0]

    @property
    def from_file(self) -> bool:
        return self.part == FOUND

    def masked(self) -> Statement:
        """Returns it without personal details, so that it can be stored."""
        return replace(self, text=mask(self.text), phrasings=tuple(map(mask, self.phrasings)))


@dataclass(frozen=True)
class Part:
    """One file of the catalogue.

    Attributes:
        uses: The shared parts that go with an industry. A shared part has None.
        replaces: The keys of the shared statements that an industry says in its own words.
    """

    name: str
    title: str
    uses: tuple[str, ...] | None
    statements: tuple[Statement, ...]
    replaces: tuple[str, ...] = ()

    @property
    def always_applies(self) -> bool:
        """Whether it is a part that the user added, and did not mark as an industry."""
        return self.uses is None and not (SHIPPED / f"{self.name}.tsv").exists()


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
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read. Save it as UTF-8 text.") from error
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("#"):
            name, _, value = line[1:].partition(":")
            header[name.strip()] = value.strip()
        elif line.strip():
            statement = _statement(path, number, line)
            if statement.key in statements:
                raise InputError(f"Line {number} of {path} repeats a key. Give it one of its own.")
            statements[statement.key] = statement
    lists = {name: tuple(value.replace(",", " ").split()) for name, value in header.items()}
    title, lines = header.get("title", path.stem), tuple(statements.values())
    return Part(path.stem, title, lists.get("uses"), lines, lists.get("replaces", ()))


def catalogue_files() -> list[Path]:
    """Returns the shipped files, and then the user's."""
    folders = [SHIPPED]
    if own := os.environ.get(OWN_FOLDER):
        folders.append(Path(own).expanduser())
        if not folders[-1].is_dir():
            raise InputError(f"{OWN_FOLDER} is {own}, which is no folder. Correct it, or unset it.")
    return [path for folder in folders for path in sorted(folder.glob("[!.]*.tsv"))]


def read_catalogue(files: Iterable[Path] | None = None) -> dict[str, Part]:
    """Returns the parts for topics, by name. A later file replaces an earlier one of its name."""
    paths = catalogue_files() if files is None else files
    return {path.stem: read_part(path) for path in paths if path.stem != URGENT}


def read_urgent() -> Part:
    """Returns the reasons for which a review needs an answer: the user's, if there are any."""
    return read_part([path for path in catalogue_files() if path.stem == URGENT][-1])
