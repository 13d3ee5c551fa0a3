"""The shipped term model: accuracy in each number format, and `dmsc terms` beside bert-base."""

from __future__ import annotations

import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import BERT, Results, main, seconds
from benchmarks.speed import command
from dmsc_core.intake import TermSentence, read_terms
from dmsc_core.models import load_term_model
from dmsc_core.terms.term_training import evaluate_terms
from recipes.terms import TEST, TRAIN

BERT_PAIRS = 640


@torch.inference_mode()
def bert_terms_a_second(sentences: list[TermSentence]) -> float:
    """Time a sentence-pair classifier at its best, in batches of 32 sorted by length."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3).eval()
    pairs = [(s.text, s.text[term.start : term.end]) for s in sentences for term in s.terms]
    pairs.sort(key=lambda pair: len(tokenizer(*pair).input_ids))
    step = len(pairs) // BERT_PAIRS
    pairs = pairs[step // 2 :: step]

    def classify(chosen: list[tuple[str, str]]) -> None:
        for at in range(0, len(chosen), 32):
            model(**tokenizer(chosen[at : at + 32], padding=True, return_tensors="pt"))

    classify(pairs[:32])
    return len(pairs) / seconds(partial(classify, pairs))


def whole_command(sentences: list[TermSentence]) -> Results:
    """Time `dmsc terms` on a file with a row for each given term."""
    rows = [(s.text, term.start, term.end) for s in sentences for term in s.terms]
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "terms.csv"), Path(folder, "out.csv")
        pd.DataFrame(rows, columns=["text", "start", "end"]).to_csv(source, index=False)
        found = command("terms", source, "-o", out)
        terms = len(pd.read_csv(out))
    speed, bert = terms / found["seconds"], bert_terms_a_second(sentences)
    return found | {
        "terms": terms,
        "bert_base_terms_a_second": bert,
        "times_bert_base": speed / bert,
    }


def measure(data: Path) -> Results:
    tests = {name: read_terms(data / "terms" / file) for name, file in TEST.items()}
    files = [part[name] for part in (TRAIN, TEST) for name in ("restaurant", "laptop")]
    results = whole_command([s for file in files for s in read_terms(data / "terms" / file)])
    timed = [s for name in ("restaurant", "laptop") for s in tests[name] if s.terms]
    texts, spans = [s.text for s in timed], [[(t.start, t.end) for t in s.terms] for s in timed]
    bert = bert_terms_a_second(timed)
    models = {"int8": load_term_model("terms"), "float32": load_term_model("terms", trainable=True)}
    for form, model in models.items():
        model.read(texts[:32], spans[:32])
        speed = sum(map(len, spans)) / seconds(partial(model.read, texts, spans))
        results[form] = {"terms_a_second": speed, "times_bert_base": speed / bert}
        results[form] |= {name: asdict(evaluate_terms(model, test)) for name, test in tests.items()}
    return results


if __name__ == "__main__":
    main(measure)
