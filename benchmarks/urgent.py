"""The reviews that need an answer: python -m benchmarks.urgent DATA OUT.json [dev|test]

The baselines list every review, the one-star reviews, or those that a keyword search finds. Those
keywords drew half of the reviews, which flatters their recall, so each half is also scored alone.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import TEST_SETS, Results, main
from benchmarks.draw_urgent import NETS, digest
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.schema import Mask
from dmsc_core.topics.urgent import SURE, UrgentReviews, judge_urgency
from recipes.censuses import source_texts
from recipes.judge import corpus_of

THRESHOLDS = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


def score(listed: Mask, urgent: Mask) -> Results:
    right = int((listed & urgent).sum())
    return {
        "listed": int(listed.sum()),
        "recall": round(right / max(urgent.sum(), 1), 3),
        "precision": round(right / max(listed.sum(), 1), 3),
    }


def measure(data: Path, split: str = "test") -> Results:
    labels = pd.DataFrame(json.loads((TEST_SETS / f"urgent_{split}.json").read_bytes()))
    texts = [source_texts(data, own.source, own.column)[own.row] for own in labels.itertuples()]
    if list(map(digest, texts)) != labels.sha256.tolist():
        raise ValueError(f"{data} does not hold the reviews that were labelled.")
    model, every = load_general_model(), np.ones(len(texts), dtype=bool)
    judged = judge_urgency(corpus_of(texts, model), finder_of(model))
    listed, urgent = UrgentReviews.of(judged, every).listed, labels.reasons.map(bool).to_numpy()
    keywords = "|".join(net for net, _ in NETS)
    lists = {
        "the list": labels.index.isin(listed.row),
        "without the doubtful": labels.index.isin(listed.row[listed.chance >= SURE]),
        "every review": every,
        "keyword search": pd.Series(texts).str.contains(rf"\b(?:{keywords})", case=False).values,
    }
    one_star = {"one star": (labels.rating <= labels.rating_max / 5).to_numpy()}
    subsets = {
        "all": (every, lists),
        "low": ((labels.stratum == "low").to_numpy(), lists),
        "keyword": ((labels.stratum == "keyword").to_numpy(), lists),
        "no close call": (~labels.borderline.to_numpy(), lists),
        "rated": (labels.rating.notna().to_numpy(), lists | one_star),
    }
    results: Results = {
        subset: {"reviews": int(rows.sum()), "urgent": int(urgent[rows].sum())}
        | {name: score(own[rows], urgent[rows]) for name, own in compared.items()}
        for subset, (rows, compared) in subsets.items()
    }
    found = labels.assign(found=lists["the list"]).explode("reasons").groupby("reasons").found
    results["found by reason"] = {name: f"{own.sum()} of {len(own)}" for name, own in found}
    if split == "dev":
        results["by threshold"] = {
            least: score(labels.index.isin(judged.row[judged.chance >= least]), urgent)
            for least in THRESHOLDS
        }
    return results


if __name__ == "__main__":
    main(measure)
