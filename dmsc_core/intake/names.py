"""What a column's name says of its role."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


BODY = word_set(
    """text review reviews content body comment comments feedback description verbatim message
    sentence opinion remarks tweet testo recensione commento texte avis commentaire texto resena
    comentario kommentar rezension"""
)
TITLE = word_set("title headline heading summary subject titolo titre titulo titel")
PROS = word_set("pros pro positive positives liked likes like advantages")
CONS = word_set("cons con negative negatives disliked dislikes dislike disadvantages")
REPLY = word_set("reply replies response owner developer management manager admin seller")
PERSON = word_set("author user username reviewer nickname email phone by")
LINK = word_set("link url uri href image images photo avatar website")
RATING = word_set(
    "rating ratings score scores star stars rated grade voto note bewertung sterne nps"
)
OVERALL = word_set("overall total general global")
GENERIC = word_set("review reviews reviewer user customer guest your given out of")
ASPECT = word_set(
    """value room rooms location cleanliness service business staff food price quality comfort
    ambience ambiance atmosphere look appearance smell aroma feel palate taste punctuality
    helpfulness knowledge delivery battery screen sleep breakfast wifi checkin check"""
)
DATE = word_set(
    """date datetime time timestamp at created posted published submitted day month when stayed
    datum data fecha"""
)
OTHER_DATE = word_set(
    "visit stay travel flown updated modified edited scraped crawled birth replied"
)
ID = word_set("id uuid guid key")
SEGMENT = word_set(
    """hotel product restaurant company brand store branch country city region category model app
    airline airport type style variation language source channel version specialty asin"""
)
QUANTITY = word_set(
    """count counts number num no nr n votes vote helpful useful funny cool likes thumbs upvotes
    age nights guests days years year quantity qty amount duration length weight index idx row
    start end offset rank page lat lng latitude longitude size children adults progress"""
)
NOT_RATING = QUANTITY | ID | word_set("version average avg month day week quarter floor code class")
_KNOWN = BODY | TITLE | RATING | ID | word_set("pros cons overall date name author reviewer")
_EXPORTED = re.compile(
    r"(pred|mean|conf|mentioned)_.*|(uncertainty|status|evidence|how_to_label)([_.]\w+)?"
)


def words(name: str) -> frozenset[str]:
    """`reviewText`, `Review Text` and `review_text` all give review and text."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)
    return frozenset(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def is_known(name: str) -> bool:
    """Whether a cell reads as a column's name, unlike "Great review"."""
    found = words(name[:80])
    return bool(found & _KNOWN) and found <= _KNOWN | GENERIC | SEGMENT | ASPECT | PERSON


def is_exported(name: str, header: Container[str]) -> bool:
    """Whether this is one of the columns that an analysis adds. `complaint_text` alone is not."""
    if name.startswith("language"):
        return name == "language_dmsc" or (
            name == "language" and "uncertainty" in header and "language_dmsc" not in header
        )
    side = re.fullmatch("(?:complaint|praise|suggested)_(.+)", name)
    return bool(_EXPORTED.fullmatch(name) or (side and f"pred_{side[1]}" in header))


def is_placeholder(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+|\d+", name))


def make_unique(header: Iterable[object]) -> tuple[list[str], list[str]]:
    """Distinct, non-blank names, and a note if any had to change."""
    written = [str(name).strip().encode(errors="replace").decode() for name in header]
    taken, seen = set(written), set()
    unique, changes = [], []
    for position, name in enumerate(written, 1):
        new = name
        if not name or name in seen:
            new = free_name(name or f"column_{position}", taken)
            taken.add(new)
            changes.append(f"column {position} is now '{new}'")
        seen.add(name)
        unique.append(new)
    notes = [f"Blank or repeated column names were replaced: {', '.join(changes[:10])}."]
    return unique, notes if changes else []


def free_name(name: str, taken: set[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
