"""Topics of banking77's test messages, beside BERTopic on the same vectors.

Neither is told the number of topics. A message is scored by the topic of its longest placed
passage, and each unplaced message is a topic of its own. Needs `pip install bertopic`.
A third argument names another sentence encoder, to tell the grouping from the vectors.
"""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from benchmarks.common import Results, main
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.topic_pass import passages_of
from dmsc_core.schema import Array
from dmsc_core.topics import moods, standing
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import unit
from dmsc_core.topics.topic_results import Topics


def by_review(topics: Topics) -> Array:
    placed = topics.passages[topics.passages.topic >= 0]
    placed = placed.iloc[np.argsort(placed.end - placed.start, kind="stable")]
    longest = placed.groupby("row").topic.last()
    return longest.reindex(range(len(topics.read)), fill_value=-1).to_numpy()


def scores(truth: Array, found: Array) -> Results:
    alone = np.where(found < 0, -1 - np.arange(len(found)), found)
    return {
        "nmi": 100 * normalized_mutual_info_score(truth, alone),
        "ari": 100 * adjusted_rand_score(truth, alone),
        "unplaced": 100 * (found < 0).mean(),
        "topics": len(set(found) - {-1}),
    }


def ours(corpus: Corpus, truth: Array) -> Results:
    """The time is from passages with their vectors to named topics."""
    began = time.process_time()
    topics = standing.find(corpus, np.ones(len(truth), dtype=bool))
    return {"seconds": time.process_time() - began} | scores(truth, by_review(topics))


def bertopic(texts: list[str], vectors: Array, truth: Array) -> Results:
    """Its defaults, seeded. Outliers go to the topic with the nearest vector."""
    from bertopic import BERTopic
    from umap import UMAP

    began = time.process_time()
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    peer = BERTopic(umap_model=reducer, language="english", embedding_model=None)
    found, _ = peer.fit_transform(texts, vectors)
    moved = peer.reduce_outliers(texts, found, strategy="embeddings", embeddings=vectors)
    return {"seconds": time.process_time() - began} | scores(truth, np.array(moved))


def other_vectors(name: str, texts: list[str]) -> Array:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    found = np.zeros((len(texts), network.config.hidden_size), np.float32)
    for some in np.array_split(np.argsort([len(text) for text in texts]), len(texts) // 32 + 1):
        batch = tokenizer([texts[at] for at in some], padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = network(**batch).last_hidden_state
            found[some] = (states * batch.attention_mask[..., None]).sum(1).numpy()
    return unit(found)


def measure(data: Path, *others: str) -> Results:
    table = pd.read_csv(data / "topics/banking77_test.csv")
    texts, truth, model = table.text.tolist(), table.category.to_numpy(), load_general_model()
    reviews, encoding = read_reviews(texts), model.encode(texts)
    encoded = {"general": passages_of(encoding, model)}
    for name in others:
        examples = other_vectors(name, list(moods.EXAMPLES))
        meaning = other_vectors(name, encoding.passages.strings)
        encoded[name] = replace(encoded["general"], meaning=meaning, examples=examples)
    results: Results = {"one topic for all": scores(truth, np.zeros(len(truth), int))}
    for name, passages in encoded.items():
        weighted = unit(passages.meaning) * passages.words[:, None]
        firsts = np.flatnonzero(np.diff(passages.row, prepend=-1))
        whole = unit(np.add.reduceat(weighted, firsts))
        own, peer = ours(Corpus(passages, reviews), truth), bertopic(texts, whole, truth)
        results[name] = {"ours": own, "bertopic": peer, "speed": peer["seconds"] / own["seconds"]}
    return results


if __name__ == "__main__":
    main(measure)
