"""The shipped term model: accuracy and speed in each number format, beside bert-base."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import Results, main, seconds
from dmsc_core.intake import TermSentence, read_terms
from dmsc_core.models import load_term_model
from dmsc_core.terms.term_training import evaluate_terms
from recipes.terms import TEST

BERT = "google-bert/bert-base-uncased"


@torch.inference_mode()
def bert_terms_a_second(sentences: list[TermSentence]) -> float:
    """A sentence-pair classifier at its best: batches of 32, sorted by length."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3).eval()
    pairs = [(s.text, s.text[term.start : term.end]) for s in sentences for term in s.terms]
    pairs.sort(key=lambda pair: len(tokenizer(*pair).input_ids))

    def classify(chosen: list[tuple[str, str]]) -> None:
        for at in range(0, len(chosen), 32):
            model(**tokenizer(chosen[at : at + 32], padding=True, return_tensors="pt"))

    classify(pairs[:32])
    return len(pairs) / seconds(partial(classify, pairs))


def measure(data: Path) -> Results:
    tests = {name: read_terms(data / "terms" / file) for name, file in TEST.items()}
    timed = [s for name in ("restaurant", "laptop") for s in tests[name] if s.terms]
    texts, spans = [s.text for s in timed], [[(t.start, t.end) for t in s.terms] for s in timed]
    bert = bert_terms_a_second(timed)
    models = {"int8": load_term_model("terms"), "float32": load_term_model("terms", trainable=True)}
    results: Results = {"bert_base_terms_a_second": bert}
    for form, model in models.items():
        model.read(texts[:32], spans[:32])
        speed = sum(map(len, spans)) / seconds(partial(model.read, texts, spans))
        results[form] = {"terms_a_second": speed, "times_bert_base": speed / bert}
        results[form] |= {name: asdict(evaluate_terms(model, test)) for name, test in tests.items()}
    return results


if __name__ == "__main__":
    main(measure)
