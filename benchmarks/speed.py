"""Whole commands beside a bare bert-base pass. Name any of `COMMANDS` to run only those."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.common import BERT, Results, hotel_reviews, main, seconds
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.runtime.checkpoint import read_manifest

BERT_REVIEWS = 64
ASPECTS = "room", "location", "service", "cleanliness", "value", "breakfast", "noise", "parking"
ABOUT = [f"--about={name}" for name in ASPECTS]
COMMANDS = {
    "analyze": (10_000, ["analyze"]),
    "keywords": (10_000, ["keywords"]),
    "large": (100_000, ["analyze"]),
    "about": (10_000, ["analyze", *ABOUT]),
    "few-about": (1000, ["analyze", *ABOUT]),
    "few-summary": (1000, ["summary", *ABOUT, "--topics=all"]),
}
# A child's peak memory starts from its parent's, so a small process stands between the two.
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments: str | Path) -> Results:
    """Return the wall time and peak memory (on Linux) of one run of `dmsc`, with its start-up."""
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
    """Time the forward pass alone, on reviews of all lengths cut to 512 pieces."""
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


def measure(data: Path, *names: str) -> Results:
    texts, results = hotel_reviews(data, 10_000).text.tolist(), {}
    bert = bert_reviews_a_second(texts)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "reviews.csv"), Path(folder, "out.csv")
        for name in names or COMMANDS:
            count, arguments = COMMANDS[name]
            hotel_reviews(data, count).to_csv(source, index=False)
            found = command(*arguments, source, "-o", out)
            results[name] = found | {"times_bert_base": count / found["seconds"] / bert}
    return results | {
        "bert_base_reviews_a_second": bert,
        "lead_over_plain": lead_cost(texts[:2000]),
    }


if __name__ == "__main__":
    main(measure)
