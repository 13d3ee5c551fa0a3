"""The pipeline's steps: their order, their samples, and what the cache spares them."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from makers import cafes, one_sentence, pipeline_of, run_here, wait_for

import dmsc_core
from dmsc_core.errors import StorageError
from dmsc_core.intake import Table, read_reviews
from dmsc_core.pipeline import cache, choices, passes, sampling, stages, storage, term_pass
from dmsc_core.pipeline.sampling import RandomOrder
from dmsc_core.pipeline.steps import temporary_pipeline
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.results.analysis import PER_REVIEW, PER_WORD
from dmsc_core.results.verdicts import Label
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import SENTIMENT, Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import (
    additions,
    aspect_lists,
    audits,
    datasets,
    jobs,
    labels,
    pipelines,
    requests,
    versions,
)
from dmsc_core.workspace.topic_store import TopicStore


def plan(reviews):
    order, waiting, shards = RandomOrder.of(reviews), reviews.readable.copy(), []
    while waiting.any():
        shards.append(order.next_shard(waiting, sum(map(len, shards))))
        waiting[shards[-1]] = False
    return shards


def shard_cache(folder, reviews):
    digests = cache.digests(reviews.texts)
    return cache.ShardCache(stages.RATINGS, folder / "result", digests, reviews.readable)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the encoder has been given."""
    texts, encode = [], GeneralModel.encode
    monkeypatch.setattr(
        GeneralModel, "encode", lambda m, t, *a: texts.extend(t) or encode(m, t, *a)
    )
    return texts


def test_shards_hold_each_row_once_and_fewer_rows_if_the_reviews_are_long():
    table = cafes(3000)[["review"]]
    short, long = read_reviews(table), read_reviews(table.head(300) + " It was fine." * 120)
    assert [len(rows) for rows in plan(short)[:4]] == [100, 100, 100, 150]
    assert sorted(np.concatenate(plan(short))) == list(range(3000))
    assert len(plan(long)[0]) == 25


def test_the_sample_of_a_grown_dataset_has_its_share_of_new_rows_and_no_other_old_ones():
    table = cafes(2000)[["review"]]
    before, after = (
        RandomOrder.of(read_reviews(table.head(size))).sample(np.ones(size, bool), rows=200)
        for size in (1500, 2000)
    )
    assert before[after[:1500]].all()
    assert 35 <= after[1500:].sum() <= 65


def test_a_report_encodes_each_review_once_for_suggestions_ratings_and_topics(encoded, monkeypatch):
    monkeypatch.setattr(sampling, "SUGGESTION_ROWS", 20)
    texts = [f"The coffee on day {day} was cold." for day in range(130)]
    dmsc_core.report(texts, "general")
    assert sorted(text for text in encoded if text in texts) == sorted(texts)


def test_topics_beside_a_fixed_model_come_from_the_filtered_reviews(monkeypatch):
    reviews, pool = read_reviews(one_sentence(60)), np.arange(60) >= 30

    def topics(characters):
        monkeypatch.setattr(sampling, "TOPIC_CHARACTERS", characters)
        choices = {"topics": "sample", "topic_pool": pool}
        with temporary_pipeline(reviews, read_manifest("hotels"), **choices) as pipeline:
            return pipeline.run().load_topics()

    sample, whole = topics(200), topics(10_000)
    assert 5 < sample.read.sum() == sample.read[pool].sum() < 15
    assert np.array_equal(sample.sampled_from, pool)
    assert (whole.read.all(), whole.sampled_from) == (True, None)


def test_a_fixed_model_gives_way_to_general_if_it_would_leave_many_reviews_out(sample):
    spanish = [f"La habitación número {n} estaba muy sucia y olía mal." for n in range(10)]
    assert choices.choose(read_reviews([*sample.texts[:40], *spanish[:2]])) == ("hotels", ())
    model, about = choices.choose(read_reviews([*sample.texts[:40], *spanish]))
    assert (model, AspectSpec("check_in", ("check in",)) in about) == ("general", True)
    assert choices.choose(read_reviews(spanish)) == ("general", ())


@pytest.mark.parametrize("model", ["hotels", "general", "terms"])
def test_only_new_and_edited_reviews_are_read(workspace, model, monkeypatch):
    def results(dataset):
        if model == "terms":
            run_here(workspace, requests.terms(dataset))
            found = pipeline_of(workspace, dataset, pipelines.terms).load()
            terms = found.terms.assign(cues=found.cues.groupby("term").word.sum())
            return terms[["row", "start", "term", "cues"]].sort_values(
                ["row", "start"], ignore_index=True
            )
        run_here(workspace, requests.analysis(dataset))
        found = pipeline_of(workspace, dataset).load_analysis()
        words = found.words.vocabulary.word.reindex(found.words.keyword).array
        mentioned = found.mentioned[found.words.row, 0]
        return pd.DataFrame({"row": found.words.row, "word": words, "mentioned": mentioned})

    def noting(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda r, rows: read.append(len(rows)) or original(r, rows)
        )

    first = cafes(9)[["review"]].assign(review_id=[f"a{n}f9c3e7" for n in range(9)])
    later = first.copy()
    later.loc[2, "review"] += " The tea was bitter."
    chosen = {"model": "general" if model == "general" else "hotels", "about": (AspectSpec("tea"),)}
    dataset, read = datasets.add(workspace, "cafes", read_reviews(first[:6]), **chosen), []
    before = results(dataset)
    noting(passes, "texts_of")
    noting(term_pass, "texts_of")
    additions.add(workspace, dataset.id, Table(later, "later.csv", "csv"))
    after, grown = results(dataset), datasets.get(workspace, dataset.id)
    assert read == [4]
    additions.undo(workspace, grown.id, additions.latest(workspace, grown))
    pd.testing.assert_frame_equal(results(dataset), before)
    assert read == [4]
    afresh = results(datasets.add(workspace, "whole", read_reviews(later), **chosen))
    pd.testing.assert_frame_equal(after, afresh, atol=0.02)


def test_results_come_back_exactly_and_damaged_ones_are_dropped(analysed, sample, tmp_path):
    store = shard_cache(tmp_path, sample)
    storage.save_analysis(analysed, store, np.arange(len(sample)))
    again = storage.load_analysis(store, analysed.aspects)
    assert all(np.array_equal(getattr(again, n), getattr(analysed, n)) for n in PER_REVIEW)
    assert all(
        np.array_equal(getattr(again.words, n), getattr(analysed.words, n)) for n in PER_WORD
    )
    assert list(again.uncertainty_baselines) == list(analysed.uncertainty_baselines)
    (store.shards()[0].folder / "words.safetensors").write_bytes(b"junk")
    assert storage.load_analysis(store, analysed.aspects) is None
    assert store.waiting().sum() == len(sample)


def test_scattered_shards_gather_into_what_one_pass_gives(sample, hotels, analysed, tmp_path):
    wanted = passes.AnalyzeOptions(tagger="tagger", uncertainty_baselines=True)
    found = [(rows, passes.analyze(sample.take(rows), hotels, wanted)) for rows in plan(sample)]
    store = shard_cache(tmp_path, sample)
    for rows, part in found:
        storage.save_analysis(part, store, rows)
    whole = storage.load_analysis(store, hotels.aspects)
    for name in PER_REVIEW:
        assert getattr(whole, name) == pytest.approx(getattr(analysed, name), abs=1e-3), name
    assert np.array_equal(whole.words.start, analysed.words.start)
    assert np.allclose(whole.words.attention, analysed.words.attention, atol=1e-3)

    def keywords(words, row):
        return words.vocabulary.word.reindex(words.keyword[words.of(row)]).fillna("").tolist()

    rows, part = found[1]
    assert any(keywords(part.words, 7))
    assert keywords(whole.words, rows[7]) == keywords(part.words, 7)


def test_words_are_read_when_asked_for_and_their_loss_is_told(sample, analysed, tmp_path):
    store = shard_cache(tmp_path, sample)
    storage.save_analysis(analysed, store, np.arange(len(sample)))
    read, unread = (storage.load_analysis(store, analysed.aspects) for _ in range(2))
    assert np.array_equal(replace(read.words, opens=None).end, analysed.words.end)
    (file,) = tmp_path.glob("*/*/words.safetensors")
    file.write_bytes(file.read_bytes()[:-1])
    assert np.array_equal(read.words.start, analysed.words.start)
    assert storage.load_analysis(store, analysed.aspects) is None
    assert store.waiting().sum() == sample.readable.sum()
    with pytest.raises(StorageError, match="Reload the page"):
        unread.words.of(0)


def test_one_worker_follows_the_list_and_resumes_without_encoding_twice(workspace, general):
    reviews = read_reviews(one_sentence(330))
    dataset = datasets.add(workspace, "cafes", reviews, model="general", about=(AspectSpec("tea"),))
    job, start = requests.analysis(dataset), pipeline_of(workspace, dataset)
    encodings = start.encodings(start.model)
    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda _: encodings.shards())
    jobs.cancel(workspace, job.id)
    assert wait_for(workspace, job.id).state == jobs.CANCELLED
    assert 100 <= encodings.done().sum() < 330
    first = encodings.shards()[0].folder
    written = first.stat().st_mtime_ns

    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda job: job.message == "Reading reviews")
    for name in ("price", "seating", "coffee"):
        dataset = aspect_lists.save(workspace, dataset.id, [AspectSpec(name)])
        jobs.start(workspace, requests.analysis(dataset))
    assert sum(job.id in child.cmdline() for child in psutil.Process().children()) == 1
    assert wait_for(workspace, job.id).message == "Done"
    assert first.stat().st_mtime_ns == written

    found = pipeline_of(workspace, dataset).load_analysis()
    direct = general.about(dataset.about).read(reviews.texts[:20])
    assert found.read.all()
    assert found.mentioned[:20] == pytest.approx(direct.mentioned, abs=0.02)


def test_only_what_is_lost_or_damaged_is_computed_again(workspace, encoded):
    reviews = read_reviews([f"The tea on day {day} was cold." for day in range(110)])
    dataset = datasets.add(workspace, "cafes", reviews, model="general", about=(AspectSpec("tea"),))
    TopicStore.of(workspace, dataset.id).want()

    def encoded_by_a_job():
        encoded.clear()
        run_here(workspace, requests.analysis(dataset))
        pipeline = pipeline_of(workspace, dataset)
        assert pipeline.load_analysis().read.all() and pipeline.load_topics().read.all()
        return len([text for text in encoded if text in reviews.texts])

    assert encoded_by_a_job() == 110
    pipeline = pipeline_of(workspace, dataset)
    (pipeline.ratings.shards()[1].folder / "words.safetensors").write_bytes(b"junk")
    assert pipeline.load_analysis().read.sum() == 100
    shutil.rmtree(pipeline.passages.place)
    shutil.rmtree(pipeline.topic_table.place)
    assert encoded_by_a_job() == 0
    shutil.rmtree(pipeline.ratings.place)
    (pipeline.encodings(pipeline.model).shards()[1].folder / "arrays.safetensors").write_bytes(b"")
    assert encoded_by_a_job() == 10


def test_labels_train_a_model_from_general_that_keeps_the_phrases_and_the_encodings(workspace):
    table, aspect = cafes(60), Aspect("seating", SENTIMENT)
    reviews, about = read_reviews(table[["review"]]), (AspectSpec("seating", ("chairs",)),)
    dataset = datasets.add(workspace, "cafes", reviews, model="general", about=about)
    given = [Label(row, aspect, 2 * int(good) - 1) for row, good in enumerate(table.seating)]
    labels.save(workspace, dataset.id, given)
    audit = audits.load(workspace, dataset, reviews)
    audits.draw(workspace, dataset.id, audit, pool := audit.pool)
    job = requests.training(workspace, dataset, [aspect], TrainSettings("general"))
    run_here(workspace, job)
    assert versions.manifest(workspace, "cafes-v1").metrics.origin.audit.reviews == len(pool)
    promoted = versions.promote(workspace, dataset, "cafes-v1")
    assert promoted.about == about
    pipeline = pipeline_of(workspace, promoted)
    assert pipeline.encodings(pipeline.model).place == pipeline.encodings(pipeline.general).place
