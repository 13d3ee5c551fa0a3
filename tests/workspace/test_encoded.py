from dataclasses import replace

import numpy as np
import psutil
import pytest
from makers import cafes, one_sentence, run_here, wait_for

from dmsc_core.errors import StorageError
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model
from dmsc_core.pipeline import passes
from dmsc_core.ratings.about import Named
from dmsc_core.results.analysis import PER_REVIEW
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import SENTIMENT, Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import (
    aspect_lists,
    audits,
    datasets,
    jobs,
    labels,
    parts,
    requests,
    stored,
    versions,
)
from dmsc_core.workspace.encoded import Encoded


def test_parts_hold_each_row_once_and_fewer_rows_if_the_reviews_are_long():
    table = cafes(3000)[["review"]]
    short, long = read_reviews(table), read_reviews(table.head(300) + " It was fine." * 120)
    plan = passes.sample_first(short)
    assert [len(rows) for rows in plan[:4]] == [100, 100, 100, 150]
    assert sorted(np.concatenate(plan)) == list(range(3000))
    assert parts.size(passes.sample_of(short, plan)) == 1012
    assert len(passes.sample_first(long)[0]) == 25


def test_scattered_parts_gather_into_what_one_pass_gives(sample, hotels, analysed, tmp_path):
    plan = passes.sample_first(sample)
    wanted = passes.Wanted(tagger="tagger", rivals=True)
    found = [(rows, passes.analyze(sample.take(rows), hotels, wanted)) for rows in plan]
    store = stored.parts_in(tmp_path, sample)
    for rows, part in found:
        stored.save_analysis(part, store, rows)
    whole = stored.load_analysis(store, hotels.aspects)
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
    store = stored.parts_in(tmp_path, sample)
    stored.save_analysis(analysed, store, np.arange(len(sample)))
    read, unread = (stored.load_analysis(store, analysed.aspects) for _ in range(2))
    assert np.array_equal(replace(read.words, opens=None).end, analysed.words.end)
    (file,) = tmp_path.glob("*/words.safetensors")
    file.write_bytes(file.read_bytes()[:-1])
    assert np.array_equal(read.words.start, analysed.words.start)
    assert stored.load_analysis(store, analysed.aspects) is None
    assert store.left() == sample.readable.sum()
    with pytest.raises(StorageError, match="Reload the page"):
        unread.words.of(0)


def test_one_worker_follows_the_list_and_resumes_without_encoding_a_part_twice(workspace):
    reviews = read_reviews(one_sentence(330))
    dataset = datasets.add(workspace, "cafes", reviews, model="general", about=(Named("tea"),))
    general, job = versions.manifest(workspace, "general"), requests.encoding(workspace, dataset)
    encoded = Encoded(stored.encoding_folder(workspace, dataset, general), reviews)
    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda _: encoded.parts.stamp())
    first = encoded.parts.finished()[0].folder
    jobs.cancel(workspace, job.id)
    assert wait_for(workspace, job.id).state == jobs.CANCELLED
    assert 100 <= len(encoded.sample().rows) < 330
    written = first.stat().st_mtime_ns

    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda job: job.message == "Reading reviews")
    for name in ("price", "seating", "coffee"):
        dataset = aspect_lists.save(workspace, dataset.id, [Named(name)])
        jobs.start(workspace, requests.encoding(workspace, dataset))
    assert sum(job.id in child.cmdline() for child in psutil.Process().children()) == 1
    assert wait_for(workspace, job.id).message == "Done"
    assert first.stat().st_mtime_ns == written

    results = encoded.results(general, dataset.about, dataset.tagger)
    aspects = aspect_lists.aspects_of(general, dataset.about)
    found = stored.load_analysis(results, aspects)
    direct = load_general_model().about(dataset.about).read(reviews.texts[:20])
    assert found.read.all()
    assert found.mentioned[:20] == pytest.approx(direct.mentioned, abs=0.02)

    (results.finished()[0].folder / "words.safetensors").write_bytes(b"junk")
    assert stored.load_analysis(results, aspects).read.sum() == 230
    assert len(encoded.unrated(results, encoded.plan)) == 1
    (first / "arrays.safetensors").write_bytes(b"junk")
    assert len(encoded.sample().rows) == 230
    assert encoded.parts.left() == 100


def test_labels_train_a_model_from_general_that_keeps_the_phrases_and_the_encodings(workspace):
    table, aspect = cafes(60), Aspect("seating", SENTIMENT)
    reviews, about = read_reviews(table[["review"]]), (Named("seating", ("chairs",)),)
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
    assert (
        requests.encoding(workspace, promoted).product
        == requests.encoding(workspace, dataset).product
    )
