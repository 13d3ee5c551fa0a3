"""How much of each language the general model's cut vocabulary spells as the whole one does.

Words are weighted by their frequency in wordfreq's lists. DATA is not read.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from benchmarks.common import Results, main
from dmsc_core.runtime.checkpoint import GENERAL, read_manifest
from recipes.vocabulary import ENCODER

WORDS = 100_000  # more than chose the vocabulary, for every language but English


def measure(data: Path) -> Results:
    from wordfreq import get_frequency_dict

    general, whole = read_manifest(GENERAL), Tokenizer.from_pretrained(ENCODER)
    kept = Tokenizer.from_file(str(general.folder / "tokenizer.json")).get_vocab()
    whole.no_padding()
    is_kept = np.array([whole.id_to_token(n) in kept for n in range(whole.get_vocab_size())])
    results = {}
    for code in general.languages:
        words, shares = zip(*list(get_frequency_dict(code).items())[:WORDS], strict=True)
        spelled = whole.encode_batch_fast(words, add_special_tokens=False)
        same = [is_kept[word.ids].all() for word in spelled]
        results[code] = round(100 * float(np.average(same, weights=shares)), 1)
    return results


if __name__ == "__main__":
    main(measure)
