"""Word breaks in Chinese and Japanese, which are written without spaces."""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate
from typing import Any

_KANA = "\\u3040-\\u30ff"
UNSPACED = re.compile(f"[{_KANA}\\u3400-\\u9fff]")
_JAPANESE = re.compile(f"[{_KANA}]")


@cache
def _parser(japanese: bool) -> Any:
    import budoux

    if japanese:
        return budoux.load_default_japanese_parser()
    return budoux.load_default_simplified_chinese_parser()


def word_breaks(run: str) -> list[int]:
    """Return where BudouX cuts a run of letters. A Japanese word keeps its particles."""
    words = _parser(bool(_JAPANESE.search(run))).parse(run)
    breaks = accumulate(map(len, words[:-1]))
    return [at for at in breaks if UNSPACED.search(run[at - 1 : at + 1])]  # "wifi" stays whole
