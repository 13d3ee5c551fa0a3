"""Named aspects beside the NLI peer; or with `memory` after OUT.json, on a large file."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import nli_peer
from benchmarks.common import Results, main, seconds
from benchmarks.speed import command
from dmsc_core.models import load_general_model, load_rating_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import parse_list
from dmsc_core.runtime.weights import load_weights, save_model
from recipes.aspect_data import public

NAMES = "price,quality,comfort,design,delivery,customer service,ease of use,durability".split(",")  # noqa: SIM905
REVIEWS, PEER_REVIEWS, LARGE = 400, 16, 100_000


def against_peer(data: Path) -> Results:
    """Time both loaded models on the unseen domains. The peer reads a part, of all lengths."""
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


def _without_layers(folder: Path) -> None:
    """Save a copy of the model that makes arrays of the same sizes, far more quickly."""
    model = load_general_model()
    settings = replace(model.settings, encoder=replace(model.settings.encoder, layers=0))
    state = {n: t for n, t in load_weights(model.folder).items() if ".layers." not in n}
    save_model(folder, state, model.reader.tokenizer, settings, "")


def memory(data: Path) -> Results:
    """Measure the peak memory on a large file.

    The large file is read without the encoder's layers, and a small one shows what they add.
    """
    apps = next(domain for domain in public(data, "seen") if domain.name == "services")
    texts, results = pd.Series([row.text for row in apps.rows], name="review"), {}
    with tempfile.TemporaryDirectory() as folder:
        source, out, thin = (Path(folder, name) for name in ("in.csv", "out.csv", "thin"))
        _without_layers(thin)
        for count, model in ((300, Path(GENERAL_MODEL)), (300, thin), (LARGE, thin)):
            texts.sample(count, replace=True, random_state=0).to_csv(source, index=False)
            options = ["--model", str(model), *(f"--about={name}" for name in NAMES)]
            results[f"{model.name} {count}"] = command("analyze", source, "-o", out, *options)
    return results


def measure(data: Path, part: str = "speed") -> Results:
    return {"speed": against_peer, "memory": memory}[part](data)


if __name__ == "__main__":
    main(measure)
