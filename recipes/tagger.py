"""Train checkpoints/tagger, taught by en_core_web_md: python -m recipes.tagger DATA OUT TEACHER"""

from __future__ import annotations

import json
import random
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from dmsc_core.intake import read_terms
from dmsc_core.keywords.tagger import KINDS, OTHER, look_up
from dmsc_core.text import FUNCTION_WORDS, is_word, tokenize

EPOCHS = 4
WIDTH = 64
ENCODER = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": WIDTH,
        "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
        "rows": [8000, 200, 2500, 300],
        "include_static_vectors": False,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": WIDTH,
        "depth": 3,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}
HEAD = {
    "@architectures": "spacy.Tagger.v2",
    "tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH},
}


def reviews(data: Path, split: str, scale: float) -> list[str]:
    """Return reviews of several domains. A file with no split gives its last tenth to test."""
    texts: list[str] = []
    for domain, rows in (("hotels", 1500), ("beer", 1200), ("doctors", 900)):
        table = pd.read_parquet(data / domain / f"{split}.parquet")
        texts += table.text.sample(int(rows * scale), random_state=0).str[:1500].tolist()
    for name, rows in (("food", 3000), ("courses", 2000)):
        lines = (data / f"terms/oats/{name}.jsonl").read_text(encoding="utf-8").splitlines()
        part = lines[:rows] if split == "train" else lines[-int(rows * scale) :]
        texts += [json.loads(line)["text"] for line in part]
    if split == "train":
        for name in ("Laptop_Train_v2.xml", "Restaurants_Train_v2.xml"):
            texts += [sentence.text for sentence in read_terms(data / "terms/semeval2014" / name)]
    return texts


def tag_with_teacher(teacher: Language, student: Language, texts: list[str]) -> list[Doc]:
    """Return the teacher's tags, moved from its tokens onto ours by where each starts."""
    tokens = tokenize(texts)
    docs = []
    for row, read in enumerate(teacher.pipe(texts, batch_size=32)):
        own = slice(tokens.bounds[row], tokens.bounds[row + 1])
        words = [tokens.forms[form] or "." for form in tokens.form[own]]
        starts = np.array([token.idx for token in read])
        found = [read[int(i)] for i in np.searchsorted(starts, tokens.start[own], "right") - 1]
        pairs = list(zip(words, found, strict=True))
        # A lemma keeps its word's capital, so that one edit rule serves "Rooms" and "rooms".
        lemmas = [
            w if t.text != w or t.lemma_.lower() == w.lower() else
            w[0] + t.lemma_[1:] if w[0].lower() == t.lemma_[0].lower() else t.lemma_
            for w, t in pairs
        ]  # fmt: skip
        docs.append(Doc(student.vocab, words, pos=[t.pos_ for t in found], lemmas=lemmas))
    return docs


def agreement(student: Language, texts: list[str], gold: list[Doc]) -> dict[str, float]:
    """Return the agreement with the teacher on AKR's classes: noun, opinion word, neither."""
    guessed = student.pipe(Doc(student.vocab, [token.text for token in doc]) for doc in gold)
    pairs = [pair for both in zip(gold, guessed, strict=True) for pair in zip(*both, strict=True)]
    true = np.array([KINDS.get(a.pos_, OTHER) for a, _ in pairs])
    same = true == np.array([KINDS.get(b.pos_, OTHER) for _, b in pairs])
    lemmas = np.array([a.lemma_.lower() == b.lemma_.lower() for a, b in pairs])
    tokens = tokenize(texts)
    words = tokens.where(is_word)
    content = np.flatnonzero(words & tokens.where(lambda f: f.lower() not in FUNCTION_WORDS))
    index, entries = look_up(student, tokens, content)
    sampled = np.array([entry.kind for entry in entries])[index] == true[content]
    return {
        "words": int(words.sum()),
        "class_agreement": float(same[words].mean()),
        "class_agreement_on_nouns_and_opinion_words": float(same[true != OTHER].mean()),
        "majority_class": float(pd.Series(true[words]).value_counts(normalize=True).iloc[0]),
        "lemma_agreement": float(lemmas[true != OTHER].mean()),
        "one_class_a_word_on_content_words": float(sampled.mean()),
    }


def main(data: Path, out: Path, teacher_name: str) -> None:
    fix_random_seed(0)
    teacher = spacy.load(teacher_name, exclude=["parser", "ner"])
    student = spacy.blank("en")
    student.add_pipe("tok2vec", config={"model": ENCODER})
    student.add_pipe("morphologizer", config={"model": HEAD})
    student.add_pipe("trainable_lemmatizer", config={"model": HEAD, "min_tree_freq": 4})
    docs = tag_with_teacher(teacher, student, reviews(data, "train", 1))
    examples = [Example(Doc(student.vocab, [token.text for token in doc]), doc) for doc in docs]
    optimizer = student.initialize(lambda: examples)
    batches = []
    for _ in range(EPOCHS):
        random.shuffle(examples)
        batches += list(minibatch(examples, 24))
    for step, batch in enumerate(batches):
        optimizer.learn_rate = 4e-3 * min((step + 1) / 50, 1 - step / len(batches))
        student.update(batch, sgd=optimizer, drop=0.05)
        if step % 200 == 0:
            print(step, len(batches), flush=True)

    test = reviews(data, "test", 0.2)
    student.meta |= {"name": "reviews_tagger", "version": "1.0.0", "license": "MIT"}
    student.meta["agreement"] = agreement(student, test, tag_with_teacher(teacher, student, test))
    print(student.meta["agreement"])
    # The string store holds every word that was read. Only the lemma rules' affixes are needed.
    student.to_disk(out, exclude=["vocab"])
    clean, lemmatizer = spacy.blank("en"), student.components[-1][1]
    for tree in lemmatizer.label_data["trees"]:  # type: ignore[attr-defined]
        for affix in (tree.get("orig", ""), tree.get("subst", "")):
            clean.vocab.strings.add(affix)
    clean.vocab.to_disk(out / "vocab")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
