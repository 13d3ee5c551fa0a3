"""Whether the general model finds the reviews that report a problem, or that ask for something.

The labels are Mini-BAR's, on reviews of Garmin's app. After OUT.json may come a model's folder, to
score in place of the shipped one.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from dmsc_core.models import load_general_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.results.analysis import voiced
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.training.metrics import ratio_interval
from recipes.aspect_data import mention_f1

LOW_STARS = 3


def kind_chances(general: GeneralModel, texts: list[str]) -> pd.DataFrame:
    """Return each review's highest chance of each kind among its passages.

    A network that knows no kinds has only `problem`, which is its chance of a complaint.
    """
    encoding = general.encode(texts)
    if general.reader.network.config.statements:
        chances = pd.DataFrame(
            general.reader.describe(encoding.embedding)[1], columns=PASSAGE_KINDS
        )
    else:
        chances = pd.DataFrame({"problem": general.tone(encoding)[:, 0]})
    return chances.groupby(encoding.passages.row).max()


def measure(data: Path, model: str = GENERAL_MODEL) -> Results:
    reviews = pd.read_csv(data / "problems/human/kinds_garmin.csv", keep_default_na=False)
    chances = kind_chances(load_general_model(model), reviews.text.tolist())
    results: Results = {"rows": len(reviews)}
    for kind in ("problem", "request"):
        truth = reviews[kind].to_numpy(bool)
        results[kind] = {
            "f1_always": mention_f1(truth, np.ones_like(truth)),
            "f1_low_stars": mention_f1(truth, reviews.stars.to_numpy() <= LOW_STARS),
        }
        if kind in chances:
            said = voiced(chances[kind].to_numpy())
            results[kind] |= {
                "f1": mention_f1(truth, said),
                "f1_interval": ratio_interval(2 * (truth & said), truth.astype(int) + said),
                "precision": truth[said].mean(),
                "recall": said[truth].mean(),
            }
    return results


if __name__ == "__main__":
    main(measure)
