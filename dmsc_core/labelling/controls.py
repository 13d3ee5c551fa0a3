"""The names that aspects go by in Label Studio and Argilla."""

import re
import zlib
from collections.abc import Sequence

from dmsc_core.schema import Aspect

TASK_KEYS = frozenset({"text", "review", "review_id", "id"})
LABEL_STUDIO_KEYS = frozenset(
    {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
)
"""The keys that its JSON-MIN, CSV and TSV exports write over any control of the same name."""
_RECORD_KEYS = frozenset(
    {"place", "status", "inserted_at", "data", "annotations", "fields", "metadata", "responses"}
)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "aspect"


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_rating"
    taken.add(name)
    return name


def version_1_names(aspects: Sequence[Aspect]) -> list[str]:
    """Return the control names of release 1.0, whose exported queues can still be imported."""
    taken = set(TASK_KEYS)
    return [_free(_slug(aspect.name), taken) for aspect in aspects]


def control_names(aspects: Sequence[Aspect]) -> list[str]:
    """Return a name for each aspect that both tools accept, and that is no key of theirs.

    A list may be reordered while its queue is out. So a name that plain letters do not tell from
    another ends in a checksum, and none depends on its place.
    """
    slugs, names = [_slug(aspect.name) for aspect in aspects], []
    taken = {*TASK_KEYS, *LABEL_STUDIO_KEYS, *_RECORD_KEYS}
    for aspect, slug in zip(aspects, slugs, strict=True):
        clashes = slugs.count(slug) > 1 or (slug in taken and f"{slug}_rating" in slugs)
        if clashes or not aspect.name.isascii():
            slug += f"_{zlib.crc32(aspect.name.encode()):08x}"
        names.append(slug + "_rating" * (slug in taken))
    return names
