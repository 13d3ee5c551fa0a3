"""Whether the general model puts each aspect on its right side, and plain facts on neither.

The sets are in `benchmarks/data`. After OUT.json may come a model's folder, to score in place of
the shipped one.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import named
from benchmarks.common import TEST_SETS, Results, main
from dmsc_core.models import load_general_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.results.analysis import voiced
from dmsc_core.schema import Array
from dmsc_core.training.metrics import ratio_interval
from recipes.aspect_data import Domain, Row
from recipes.censuses import source_texts

ENGLISH_ROWS = 170  # the first of two_sided.csv
LANGUAGES = ("en", "zh", "ja", "ko", "ar")


def on_own_side(praise: Array, complaint: Array) -> Array:
    """Return (N, 2) whether the first aspect is praised only, and the second criticised only."""
    return np.asarray((voiced(praise) == [True, False]) & (voiced(complaint) == [False, True]))


def two_sided(general: GeneralModel) -> Results:
    """Score sentences that praise one aspect and criticise another.

    The baseline takes the name that comes first as praised, if the text holds both.
    """
    cases = pd.read_csv(TEST_SETS / "two_sided.csv").to_numpy().tolist()
    found = [general.about([AspectSpec(n) for n in names]).read([text]) for text, *names in cases]
    right = on_own_side(
        np.concatenate([one.praise for one in found]),
        np.concatenate([one.complaint for one in found]),
    )
    both = right[:, 0] & right[:, 1]
    places = [[text.lower().find(name.lower()) for name in names] for text, *names in cases]
    return {
        "rows": len(both),
        "both_right": both.mean(),
        "both_right_interval": ratio_interval(both, np.ones(len(both))),
        "both_right_english": both[:ENGLISH_ROWS].mean(),
        "both_right_other_languages": both[ENGLISH_ROWS:].mean(),
        "praised_right": right[:, 0].mean(),
        "criticised_right": right[:, 1].mean(),
        "both_right_first_is_praised": np.mean([0 <= first < second for first, second in places]),
    }


def translated(language: str) -> Iterator[Domain]:
    """Yield each domain of scripts.csv in one language, with English names for its aspects."""
    table = pd.read_csv(TEST_SETS / "scripts.csv", keep_default_na=False)
    for name, own in table.groupby("domain"):
        rows = []
        for text, praised, criticised in own[[language, "praised", "criticised"]].to_numpy():
            labels = dict.fromkeys(filter(None, praised.split(";")), "positive")
            labels |= dict.fromkeys(filter(None, criticised.split(";")), "negative")
            rows.append(Row(text, "test", labels))
        aspects = sorted({aspect for row in rows for aspect in row.labels})
        yield Domain(str(name), {aspect: [aspect] for aspect in aspects}, rows)


def in_language(general: GeneralModel, language: str) -> Results:
    return named.mean_scores(
        [named.scores(d, d.rows, named.read(general, d, d.rows)) for d in translated(language)]
    )


def strongest_tone(general: GeneralModel, texts: list[str]) -> Array:
    """Return (N, 2) the highest chances of a complaint, and of praise, in each text's passages."""
    encoding = general.encode(texts)
    return pd.DataFrame(general.tone(encoding)).groupby(encoding.passages.row).max().to_numpy()


def no_opinion(general: GeneralModel, data: Path, split: str) -> Results:
    """Return how often a text with no opinion is taken for one.

    Never finding a complaint would score 0, so read this beside the recall of complaints.
    """
    places = pd.read_csv(TEST_SETS / "no_opinion.csv")
    places = places[places.split == split]
    texts = [
        source_texts(data, source, "content" if source.endswith(".csv") else "text")[row][start:end]
        for source, row, start, end in places[["source", "row", "start", "end"]].to_numpy()
    ]
    complains, praises = voiced(strongest_tone(general, texts)).T
    return {
        "rows": len(texts),
        "complaints": complains.mean(),
        "complaints_interval": ratio_interval(complains, np.ones(len(texts))),
        "complaints_by_source": pd.Series(complains, places.source)
        .groupby(level=0)
        .mean()
        .to_dict(),
        "praise": praises.mean(),
    }


def tone_recall(general: GeneralModel) -> Results:
    """Return the share of the one-sided English sentences of scripts.csv whose tone is found."""
    table = pd.read_csv(TEST_SETS / "scripts.csv")
    table = table[table.praised.isna() != table.criticised.isna()]
    complains, praises = voiced(strongest_tone(general, table.en.tolist())).T
    return {
        "complaints": complains[table.criticised.notna()].mean(),
        "praise": praises[table.praised.notna()].mean(),
    }


def measure(data: Path, model: str = GENERAL_MODEL) -> Results:
    general = load_general_model(model)
    return {
        "two-sided": two_sided(general),
        "scripts": {language: in_language(general, language) for language in LANGUAGES},
        "no opinion": {split: no_opinion(general, data, split) for split in ("dev", "test")},
        "tone recall": tone_recall(general),
    }


if __name__ == "__main__":
    main(measure)
