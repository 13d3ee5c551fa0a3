"""The word lists by which glued words are told from whole ones, from the package wordfreq.

Its data, and so these lists, are by Robyn Speer and under CC BY-SA 4.0.

python -m recipes.word_lists
"""

from __future__ import annotations

import gzip

from wordfreq import iter_wordlist, top_n_list

from dmsc_core.text.repairs import SHORTEST_PART, WORD_LISTS, joints

LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "pl", "cs", "tr")
COMMON, KNOWN = 8000, 40_000
SHORT_AND_COMMON = 500  # rarer words of three letters are mostly chance parts of a misspelling


def main() -> None:
    english = [word for word in top_n_list("en", KNOWN) if word.isascii() and word.isalpha()]
    common = {word for word in english[:COMMON] if len(word) > SHORTEST_PART}
    common |= {word for word in english[:SHORT_AND_COMMON] if len(word) == SHORTEST_PART}
    whole = set(english)
    for language in LANGUAGES:
        whole |= {word for word in iter_wordlist(language) if any(joints(word, common))}
    lists = "\n\n".join("\n".join(sorted(words)) for words in (common, whole - common))
    WORD_LISTS.write_bytes(gzip.compress(lists.encode(), mtime=0))


if __name__ == "__main__":
    main()
