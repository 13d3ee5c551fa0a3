"""The whole `dmsc analyze` command beside a bare bert-base pass, and how it grows with the file."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.common import Results, hotel_reviews, main, seconds
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.runtime.checkpoint import read_manifest

BERT, BERT_REVIEWS = "google-bert/bert-base-uncased", 64
# A child's peak memory starts from its parent's, so a small process stands between the two.
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments: str | Path) -> Results:
    """Wall time and peak memory (as Linux counts it) of one run of `dmsc`, start-up included."""
    began = time.perf_counter()
    whole = [
        sys.executable,
        "-c",
        _MEASURED,
        sys.executable,
        "-m",
        "dmsc_core",
        *map(str, arguments),
    ]
    kilobytes = int(subprocess.run(whole, check=True, capture_output=True).stdout)
    return {"seconds": time.perf_counter() - began, "peak_gb": kilobytes * 1024 / 1e9}


@torch.inference_mode()
def bert_reviews_a_second(texts: list[str]) -> float:
    """The forward pass alone, on reviews cut to 512 pieces and spread evenly over all lengths."""
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()
    step = len(texts) // BERT_REVIEWS
    chosen = sorted(texts, key=len)[step // 2 :: step]
    batches = [
        tokenizer(chosen[at : at + 4], padding=True, truncation=True, return_tensors="pt")
        for at in range(0, len(chosen), 4)
    ]
    model(**batches[0])
    return len(chosen) / seconds(lambda: [model(**batch) for batch in batches])


@torch.inference_mode()
def lead_cost(texts: list[str]) -> float:
    model = FixedModel.load(read_manifest("hotels"))
    began = time.perf_counter()
    summary = model.encode(texts).summary
    model.logits(summary)
    plain = time.perf_counter() - began
    model.assess(summary)
    return (time.perf_counter() - began) / plain


def measure(data: Path, large: str = "100000") -> Results:
    table = hotel_reviews(data, 10_000)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "reviews.csv"), Path(folder, "out.csv")
        run = partial(command, "analyze", source, "-o", out)
        table.to_csv(source, index=False)
        results: Results = {
            "analyze 10000": run(),
            "keywords 10000": command("keywords", source, "-o", out),
        }
        if int(large):
            hotel_reviews(data, int(large)).to_csv(source, index=False)
            results[f"analyze {large}"] = run()
    taken, bert = results["analyze 10000"]["seconds"], bert_reviews_a_second(table.text.tolist())
    return results | {
        "bert_base_reviews_a_second": bert,
        "times_bert_base": len(table) / taken / bert,
        "keywords_over_analyze": results["keywords 10000"]["seconds"] / taken,
        "lead_over_plain": lead_cost(table.text[:2000].tolist()),
    }


if __name__ == "__main__":
    main(measure)
