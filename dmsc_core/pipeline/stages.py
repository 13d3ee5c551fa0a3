"""The stages whose results are cached, each with its declared version.

Raise a stage's version with any change to the code that changes its output. Only its results, and
those of the stages that need it, are then computed again. A model's weights are in the cache's key
already. tests/pipeline/test_stages.py fails if an output changes and its version does not.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    """A step of the pipeline whose result is worth keeping.

    Attributes:
        needs: The stages whose results it is computed from.
        kept: How many results a dataset keeps, such as one for each of its last models.
    """

    name: str
    version: int
    needs: tuple[Stage, ...] = ()
    kept: int = 3

    @property
    def versions(self) -> str:
        """Its version, followed by those of all that it needs."""
        return ".".join([str(self.version), *(stage.versions for stage in self.needs)])

    @property
    def tag(self) -> str:
        """A name that changes whenever its stored results go out of date."""
        return f"{self.name}-v{self.versions}"


READING = Stage("reading", 1)
"""Each row's language, status, id, date and ratings."""
DOMAIN = Stage("domain", 2)
"""Whether the reviews look like those that a fixed model was trained on."""
RATINGS = Stage("ratings", 4)
"""A fixed model's ratings, attention and keywords."""
ENCODING = Stage("encoding", 1, kept=2)
"""The encoder's output, which depends on no aspect. It is by far the slowest stage."""
KEYWORDS = Stage("keywords", 3, (ENCODING,), kept=2)
"""The keyword of each encoded word, which every list of aspects shares."""
NAMED_RATINGS = Stage("named-ratings", 2, (ENCODING, KEYWORDS), kept=2)
"""The ratings and attention for one list of named aspects."""
PASSAGES = Stage("passages", 2, (ENCODING,), kept=2)
"""What topics need to know of each passage."""
TOPICS = Stage("topics", 7, (PASSAGES,))
"""The statement that each passage says, for a whole dataset."""
URGENT = Stage("urgent", 6, (PASSAGES,))
"""The reason for an answer that each passage gives, for a whole dataset."""
VERDICTS = Stage("verdicts", 2)
"""A chat model's replies. They were paid for, so they depend on its prompts alone."""
TERMS = Stage("terms", 3)
"""Each review's terms, and the sentiment toward them."""
TABLES = Stage("tables", 1, (READING, RATINGS, NAMED_RATINGS, TERMS))
"""The tables that `dmsc analyze` and `dmsc terms` write in parts, for many files."""

ALL = (
    READING,
    DOMAIN,
    RATINGS,
    ENCODING,
    KEYWORDS,
    NAMED_RATINGS,
    PASSAGES,
    TOPICS,
    URGENT,
    VERDICTS,
    TERMS,
    TABLES,
)
VERSIONS = " ".join(stage.tag for stage in ALL)
