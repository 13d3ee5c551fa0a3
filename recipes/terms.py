"""Train checkpoints/terms: python -m recipes.terms DATA OUT STATE_FILE"""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from pathlib import Path

import torch

import dmsc_core
from dmsc_core.intake import Term, TermSentence, read_terms
from dmsc_core.schema import POLARITIES
from dmsc_core.terms.pwmha import PwMhaConfig
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_task import Source, TermTask
from dmsc_core.terms.term_training import calibrated, extraction_scores, split_off
from dmsc_core.training.loop import Schedule, fit
from recipes.common import card_in, record, report

ENCODER, LAYERS = "intfloat/e5-small-v2", 10
SCHEDULE = Schedule(epochs=5, learning_rate=1.3e-4)
TRAIN = {
    "restaurant": "semeval2014/Restaurants_Train_v2.xml",
    "laptop": "semeval2014/Laptop_Train_v2.xml",
    "mams": "mams/train.raw",
}
TEST = {
    "restaurant": "semeval2014/Restaurants_Test_Gold.xml",
    "laptop": "semeval2014/Laptops_Test_Gold.xml",
    "mams": "mams/dev.raw",
}


def read_oats(data: Path, domain: str) -> list[TermSentence]:
    """Return the sentences with explicit targets. A target judged in two ways has no polarity."""
    sentences = []
    for line in (data / f"terms/oats/{domain}.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        said: dict[tuple[int, int], set[str]] = {}
        for opinion in row["opinions"]:
            if opinion["start"] is not None:
                said.setdefault((opinion["start"], opinion["end"]), set()).add(opinion["polarity"])
        terms = tuple(
            Term(*span, next((p for p in POLARITIES if polarities == {p}), None))
            for span, polarities in said.items()
        )
        if terms:
            sentences.append(TermSentence(row["text"], terms))
    return sentences


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def without(sentences: list[TermSentence], tested: list[TermSentence]) -> list[TermSentence]:
    """Drop the sentences that are also in a test, whatever their spacing and case."""
    taken = {_letters(sentence.text) for sentence in tested}
    return [sentence for sentence in sentences if _letters(sentence.text) not in taken]


def sources(data: Path) -> tuple[list[Source], list[Source]]:
    """Train and dev. Dev is split from the training files; sentences in any test are dropped."""
    tested = [s for name in TEST.values() for s in read_terms(data / "terms" / name)]
    train, dev = [], []
    for domain, name in TRAIN.items():
        sentences = without(read_terms(data / "terms" / name), tested)
        kept, apart = split_off(sentences, 4 if domain == "mams" else 7)
        # MAMS marks shorter spans than SemEval does, so it teaches polarity alone.
        source = Source(kept, "none", 0.45) if domain == "mams" else Source(kept)
        train.append(source)
        dev.append(replace(source, sentences=apart))
    for domain in ("hotels", "courses", "food"):
        sentences = read_oats(data, domain)
        praise = [all(term.polarity == "positive" for term in s.terms) for s in sentences]
        for rare, share in ((True, 0.3), (False, 0.04)):  # four fifths of OATS is plain praise
            chosen = [s for s, plain in zip(sentences, praise, strict=True) if plain != rare]
            train.append(Source(chosen, "spans" if domain == "hotels" else "none", share))
    return train, dev


def main(data: Path, out: Path, state_file: Path) -> None:
    torch.manual_seed(SCHEDULE.seed)
    model = TermModel.from_encoder(ENCODER, PwMhaConfig(), layers=LAYERS)
    train, dev = sources(data)
    task = TermTask(model, train, dev, frozen_layers=2)
    print(fit(task, SCHEDULE, state_file=state_file, watch=report))
    tagged = [s for source in dev if source.tags == "all" for s in source.sentences]
    options = [replace(model, outside_bias=bias) for bias in (-1.0, -0.5, 0.0, 0.5)]
    scores = [extraction_scores(option, tagged)[2] for option in options]
    print("dev extraction F1 by bias", scores)
    calibrated(options[scores.index(max(scores))], task).save(out, card_in(out))
    tests = {name: dmsc_core.evaluate(data / "terms" / file, out) for name, file in TEST.items()}
    record(out, held_out=tests["restaurant"], tests=tests)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
