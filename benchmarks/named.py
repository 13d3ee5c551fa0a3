"""The general model on domains, languages and narrow names that it was not trained on.

After OUT.json may come a model's folder, to score in place of the shipped one. With a second
folder, it is also set beside the NLI peer, whose slow answers are kept there.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from benchmarks import nli_peer
from benchmarks.common import TEST_SETS, Results, main
from dmsc_core.models import load_general_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.results.analysis import MENTIONED, Analysis
from dmsc_core.schema import Array
from dmsc_core.training.metrics import ratio_interval
from recipes.aspect_data import Domain, Row, best_thresholds, mention_f1, public, written
from recipes.censuses import read_census

PEER_ROWS = {"dev": 40, "test": 60}
LONG_ROWS = 60
NARROW_RECALL = 0.6


def read(general: GeneralModel, domain: Domain, rows: Sequence[Row]) -> Analysis:
    model = general.about([AspectSpec(names[0]) for names in domain.wordings.values()])
    return model.read([row.text for row in rows])


def holds_name(domain: Domain, rows: Sequence[Row]) -> Array:
    """Return the trivial baseline: whether the text holds a word of the name."""
    names = [set(names[0].lower().split()) - {"and", "for"} for names in domain.wordings.values()]
    return np.array([[any(w in row.text.lower() for w in own) for own in names] for row in rows])


def scores(domain: Domain, rows: Sequence[Row], found: Analysis) -> Results:
    labels, said = domain.labels(rows), found.mentioned >= MENTIONED
    truth = labels != ""
    results = {
        "rows": len(rows),
        "f1": mention_f1(truth, said),
        "f1_interval": ratio_interval(2 * (truth & said).sum(1), truth.sum(1) + said.sum(1)),
        "f1_always": mention_f1(truth, np.ones_like(truth)),
        "f1_holds_name": mention_f1(truth, holds_name(domain, rows)),
    }
    for side, label, rating in (("praise", "positive", 1), ("complaint", "negative", -1)):
        if (own := labels == label).any():
            results[f"{side}_recall"] = (found.ratings == rating)[own].mean()
            chances = getattr(found, side)
            results[f"{side}_f1"] = mention_f1(own | (labels == "mixed"), chances >= MENTIONED)
    return results


def mean_scores(domains: Sequence[Results]) -> Results:
    """Return the mean F1s of several domains, and the mean recall of praise and complaints."""
    table = pd.DataFrame(domains)
    means = table[["f1", "f1_always", "f1_holds_name"]].mean()
    return {**means, "mean_recall": table[["praise_recall", "complaint_recall"]].mean().mean()}


def precision_at(truth: Array, chances: Array, recall: float) -> float:
    """Return the precision at the highest threshold that reaches this recall."""
    precisions, recalls, _ = precision_recall_curve(truth, chances)
    return float(precisions[recalls >= recall][-1])


def narrow_problems(general: GeneralModel, data: Path) -> Results:
    """Score the chance of a complaint about real problems' short names, pooled over them all."""
    truth, chances, plain = [], [], []
    for name, problems in pd.read_csv(TEST_SETS / "narrow_names.csv").groupby("census"):
        census = read_census(data / f"problems/test/{name}.json")
        wordings = {key: [own] for key, own in zip(problems.key, problems.name, strict=True)}
        rows = [
            Row(text, "test", {key: "negative" for _, _, key in spans})
            for text, spans in zip(census.texts, census.spans, strict=True)
        ]
        domain = Domain(census.name, wordings, rows)
        truth += (domain.labels(rows) != "").ravel().tolist()
        chances += read(general, domain, rows).complaint.ravel().tolist()
        plain += holds_name(domain, rows).ravel().tolist()
    right, said, holds = np.array(truth), np.array(chances) >= MENTIONED, np.array(plain)
    return {
        "matches": right.sum(),
        "precision_at_recall": precision_at(right, np.array(chances), NARROW_RECALL),
        "precision": right[said].mean(),
        "recall": said[right].mean(),
        "precision_always": right.mean(),
        "precision_holds_name": right[holds].mean(),
        "recall_holds_name": holds[right].mean(),
    }


def near_misses(general: GeneralModel) -> Results:
    """Score narrow names in the model-written test domains, on their aspect's sentences."""
    truth, chances, plain = [], [], []
    for domain in written():
        if not (rows := domain.part("test")):
            continue
        aspects, labels = list(domain.wordings), domain.labels(rows) != ""
        found, holds = read(general, domain, rows).mentioned, holds_name(domain, rows)
        for k, aspect in enumerate(aspects):
            if "." in aspect:
                near = labels[:, aspects.index(aspect.partition(".")[0])]
                truth += labels[near, k].tolist()
                chances += found[near, k].tolist()
                plain += holds[near, k].tolist()
    right, said = np.array(truth), np.array(chances) >= MENTIONED
    return {
        "matches": right.sum(),
        "near_misses": (~right).sum(),
        "recall": said[right].mean(),
        "near_misses_matched": said[~right].mean(),
        "f1": mention_f1(right, said),
        "f1_always": mention_f1(right, np.ones_like(right)),
        "f1_holds_name": mention_f1(right, np.array(plain)),
    }


def against_peer(domains: Sequence[Domain], ours: Sequence[Analysis], folder: Path) -> Results:
    """Compare with the peer on each split's first rows, with its threshold chosen on dev."""
    peer, truth = {}, {}
    for split, count in PEER_ROWS.items():
        rows = [domain.part(split, short=True)[:count] for domain in domains]
        truth[split] = [d.labels(own) != "" for d, own in zip(domains, rows, strict=True)]
        peer[split] = [
            nli_peer.saved_scores(
                [row.text for row in own], list(d.wordings), folder / f"{d.name}-{split}.json"
            )
            for d, own in zip(domains, rows, strict=True)
        ]
    threshold = best_thresholds(peer["dev"], truth["dev"])[0]
    return {"threshold": threshold} | {
        domain.name: {
            "rows": len(true),
            "general": mention_f1(true, found.mentioned[: len(true)] >= MENTIONED),
            "peer": mention_f1(true, theirs >= threshold),
        }
        for domain, found, theirs, true in zip(
            domains, ours, peer["test"], truth["test"], strict=True
        )
    }


def measure(data: Path, model: str = GENERAL_MODEL, peer_folder: str | None = None) -> Results:
    general = load_general_model(model)
    unseen, results, analyses = public(data, "unseen"), {}, []
    for domain in [*unseen, *public(data, "languages")]:
        rows = domain.part("test", short=True)
        analyses.append(read(general, domain, rows))
        results[domain.name] = scores(domain, rows, analyses[-1])
        if len(rows := domain.part("test", short=False)[:LONG_ROWS]) >= 10:
            results[f"{domain.name}, longer"] = scores(domain, rows, read(general, domain, rows))
    results["unseen, mean"] = mean_scores([results[domain.name] for domain in unseen])
    results["narrow names"] = near_misses(general)
    results["narrow problems"] = narrow_problems(general, data)
    if peer_folder:
        results["peer"] = against_peer(unseen, analyses[: len(unseen)], Path(peer_folder))
    return results


if __name__ == "__main__":
    main(measure)
