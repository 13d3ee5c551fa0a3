from dataclasses import replace

import psutil
import pytest
from makers import cafes, one_sentence, pipeline_of, run_here, wait_for

from dmsc_core.errors import DmscError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.pipeline import storage
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.rated_texts import file_aspects
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import audits, datasets, jobs, labels, pipelines, requests, versions


def test_a_cancelled_terms_run_keeps_its_random_sample_and_resumes(workspace):
    dataset = datasets.add(workspace, "cafes", read_reviews(one_sentence(250)))
    job, store = requests.terms(dataset), pipeline_of(workspace, dataset, pipelines.terms).terms
    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda _: store.shards())
    jobs.cancel(workspace, job.id)
    assert wait_for(workspace, job.id).state == jobs.CANCELLED
    first = store.shards()[0].rows
    assert len(first) == 100
    assert first.max() > 200

    run_here(workspace, job)
    assert sorted(storage.load_terms(store).rows) == list(range(250))


def test_a_killed_training_is_noticed_and_resumes_from_its_last_epoch(workspace):
    table = cafes(120).rename(columns={"coffee": "room"})  # which the start model can find itself
    reviews = read_reviews(table, options=ReadOptions(aspects=("room",)))
    dataset = datasets.add(workspace, "cafes.csv", reviews)
    job = requests.training(workspace, dataset, file_aspects(reviews), TrainSettings(epochs=12))
    jobs.start(workspace, job)
    wait_for(workspace, job.id, lambda job: job.curve.epochs)
    (worker,) = (p for p in psutil.Process().children() if job.id in p.cmdline())
    worker.kill()
    stopped = wait_for(workspace, job.id)
    assert "stopped early" in stopped.message
    assert versions.own(workspace) == []

    run_here(workspace, stopped)
    finished = jobs.find(workspace, job.id)
    assert finished.state == jobs.DONE
    assert finished.curve.epochs[0] == stopped.curve.epochs[0]
    assert versions.manifest(workspace, "cafes-v1").aspects == file_aspects(reviews)


def test_a_user_with_no_ratings_can_train_from_labels_alone(workspace):
    table, aspect = cafes(150), Aspect("coffee")
    reviews = read_reviews(table[["review"]])
    dataset = datasets.add(
        workspace, "cafes", reviews, about=(AspectSpec("coffee"),), label_scale=aspect.scale
    )
    labels.save(
        workspace, dataset.id, [Label(row, aspect, int(table.coffee[row])) for row in range(150)]
    )
    audit = audits.load(workspace, dataset, reviews)
    audits.draw(workspace, dataset.id, audit, audit.pool[:15])
    job = requests.training(workspace, dataset, [aspect], TrainSettings())
    run_here(workspace, job)
    metrics = versions.manifest(workspace, "cafes-v1").metrics
    assert metrics.held_out.reviews == 15
    assert metrics.held_out.accuracy > 0.7
    assert f"coffee ({150 - len(audit.pool)})" in metrics.warnings[0]  # none of the pool
    assert versions.promote(workspace, dataset, "cafes-v1").label_scale == aspect.scale


def test_a_job_clears_the_results_of_earlier_releases_and_nothing_else(workspace):
    dataset = datasets.add(workspace, "cafes", read_reviews(one_sentence(5)), model="hotels")
    folder = datasets.folder(workspace, dataset.id)
    outdated = [folder / "encoding-1-2", folder / "cache" / "ratings-v0"]
    outdated.append(workspace.jobs / f"{dataset.id}-terms-1-2")
    kept = [folder / "topics" / "mine", workspace.jobs / "training-terms-v1"]
    for place in (*outdated, *kept):
        place.mkdir(parents=True)
    run_here(workspace, requests.analysis(dataset))
    assert [place for place in (*outdated, *kept) if place.exists()] == kept


def test_a_dashboard_that_outlives_an_upgrade_is_told_to_restart(workspace):
    job = requests.analysis(datasets.add(workspace, "cafes", read_reviews(one_sentence(5))))
    with pytest.raises(DmscError, match="start it again"):
        run_here(workspace, replace(job, request=replace(job.request, stages="ratings-v0")))
