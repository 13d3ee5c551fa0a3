"""Named aspects beside the NLI peer, and the whole command's memory on a large file."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import nli_peer
from benchmarks.common import Results, main, seconds
from benchmarks.speed import command
from dmsc_core.models import load_rating_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import parse_list
from recipes.aspect_data import public

NAMES = "price,quality,comfort,design,delivery,customer service,ease of use,durability".split(",")  # noqa: SIM905
REVIEWS, PEER_REVIEWS = 400, 16


def against_peer(data: Path) -> Results:
    """Both loaded, on the unseen domains' rows; the peer on a part, spread over all lengths."""
    rows = [row for d in public(data, "unseen") for row in d.part("test", short=True)]
    texts = [rows[at].text for at in np.random.default_rng(0).permutation(len(rows))[:REVIEWS]]
    step = REVIEWS // PEER_REVIEWS
    few = sorted(texts, key=len)[step // 2 :: step]
    model = load_rating_model(GENERAL_MODEL, parse_list(NAMES))
    model.read(few[:1])
    nli_peer.score(few[0], NAMES)
    ours = len(texts) / seconds(lambda: model.read(texts))
    peer = len(few) / seconds(lambda: [nli_peer.score(text, NAMES) for text in few])
    return {
        "words_a_review": np.mean([len(text.split()) for text in texts]),
        "reviews_a_second": ours,
        "peer_reviews_a_second": peer,
        "times_peer": ours / peer,
    }


def measure(data: Path, large: str = "100000") -> Results:
    results = against_peer(data)
    if int(large):
        apps = next(domain for domain in public(data, "seen") if domain.name == "services")
        texts = pd.Series([row.text for row in apps.rows], name="review")
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder, "reviews.csv"), Path(folder, "out.csv")
            texts.sample(int(large), replace=True, random_state=0).to_csv(source, index=False)
            about = [f"--about={name}" for name in NAMES]
            results[f"analyze {large}"] = command("analyze", source, "-o", out, *about)
    return results


if __name__ == "__main__":
    main(measure)
