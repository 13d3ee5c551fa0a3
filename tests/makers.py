"""Small data and tiny models for tests."""

import shutil
import time

import numpy as np
import pandas as pd
import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from dmsc_core.paths import SAMPLE
from dmsc_core.pipeline import cache, storage
from dmsc_core.pipeline.steps import Pipeline
from dmsc_core.ratings.fedar import Fedar, FedarConfig
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Aspect, Scale
from dmsc_core.workspace import datasets, jobs, pipelines, worker

WORDS = "[PAD] [UNK] [CLS] [SEP] the was but room staff food good bad not very . , ##s ##ly a"
ASPECTS = (Aspect("room"), Aspect("staff", Scale(0, 1)))
HOSTILE = ['=HYPERLINK("x")', "<img src=x onerror=alert(1)>", "**a** :red[b] $c$ [d](e)"]


def tiny_tokenizer():
    vocabulary = {word: number for number, word in enumerate(WORDS.split())}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def tiny_model(**switches):
    torch.manual_seed(0)
    config = FedarConfig(**{"hidden_dim": 6, "attention_dim": 4, "classifier_dim": 5} | switches)
    network = Fedar(config, torch.randn(len(WORDS.split()), 8), [5, 2])
    return FixedModel(network.frozen(), tiny_tokenizer(), ASPECTS, mentions="trained")


def cafes(count, seed=0):
    """Reviews whose ratings follow from their words: coffee 1 to 5, and seating 0 or 1."""
    rng = np.random.default_rng(seed)
    coffee = ["disgusting", "poor", "average", "good", "outstanding"]
    seating = ["uncomfortable and cramped", "comfortable and roomy"]
    rows = []
    for number in range(count):
        c, s = rng.integers(5), rng.integers(2)
        parts = [f"The coffee was {coffee[c]}.", f"The seating is {seating[s]}."]
        text = " ".join([*rng.permutation(parts), f"We went there on day {number}."])
        rows.append((text, c + 1, s))
    return pd.DataFrame(rows, columns=["review", "coffee", "seating"])


def one_sentence(count):
    return cafes(count).review.str.partition(".")[0].to_frame("review")


def short_reviews(count, path=SAMPLE):
    """A sample's first rows, cut to a sentence each: the encoders take 0.2 s for a whole review."""
    table = pd.read_csv(path).head(count)
    return table.assign(review=table.review.str.extract(r"^(.{15,}?[.!]|.*)", expand=False))


def pipeline_of(workspace, dataset, build=pipelines.analysis):
    """As the dataset's job would make it now."""
    dataset = datasets.get(workspace, dataset.id)
    languages = pipelines.rating_model(workspace, dataset).languages
    reviews = datasets.load_reviews(workspace, dataset).read_in(languages)
    return build(workspace, dataset, reviews, cache.digests(reviews.texts))


def keep_analysis(workspace, dataset, reviews, analysis):
    """Store it, as the job of the dataset's fixed model would."""
    storage.save_analysis(
        analysis, pipeline_of(workspace, dataset).ratings, np.arange(len(reviews))
    )


def encode_into(folder, reviews):
    """Fill a cache with the reviews' encodings, for copying into a dataset's folder."""
    general, digests = read_manifest("general"), cache.digests(reviews.texts)
    return Pipeline(folder, reviews, digests, general, about=(), interactive=True).run()


def use_encodings(workspace, dataset, encoded, monkeypatch):
    """Give a dataset what `encode_into` made. Encoding any review again then fails."""
    shutil.copytree(encoded.folder, datasets.folder(workspace, dataset.id), dirs_exist_ok=True)
    monkeypatch.setattr(Pipeline, "_encode", lambda *_: pytest.fail("it was encoded again"))


def run_here(workspace, job):
    """To its end, without the seconds that a worker takes to start."""
    worker.finish(workspace, job, lambda *_: None)


def wait_for(workspace, job_id, reached=lambda job: not job.active):
    deadline = time.monotonic() + 240
    while not reached(job := jobs.find(workspace, job_id)):
        assert job.active, job.message
        assert time.monotonic() < deadline, job
        time.sleep(0.05)
    return job
