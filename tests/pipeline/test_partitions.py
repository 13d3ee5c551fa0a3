import os
from dataclasses import replace

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from makers import short_reviews

import dmsc_core
from dmsc_core.errors import InputError, ModelError
from dmsc_core.intake import ReadOptions
from dmsc_core.keywords.akr import keyword_table
from dmsc_core.paths import SAMPLE
from dmsc_core.pipeline import partitions, stages
from dmsc_core.pipeline.partitions import Batch, Task
from dmsc_core.pipeline.topic_batch import write_topics
from dmsc_core.ratings.about import parse_list


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "PART_ROWS", dict.fromkeys(partitions.PART_ROWS, 5))
    (tmp_path / "in").mkdir()
    pd.read_csv(SAMPLE)[:30].to_csv(tmp_path / "in" / "a.csv", index=False)
    short_reviews(50)[30:].to_csv(tmp_path / "in" / "b.tsv", index=False, sep="\t")
    return tmp_path / "in"


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and one worker process, as each would have to load every model."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as started:
        yield started


def job(source, command="analyze", model="hotels", scheduler=None, progress=lambda *_: None):
    return Batch(source, ReadOptions(), Task(command, model).pinned(), scheduler, progress, print)


def test_a_folder_gives_parts_that_equal_each_files_own_results(folder, tmp_path):
    assert job(folder).write(tmp_path / "out") == (10, 0)
    found = pd.read_parquet(tmp_path / "out").query("source_file == 'b.tsv'").reset_index(drop=True)
    pd.testing.assert_frame_equal(
        found.drop(columns="source_file"), dmsc_core.analyze(folder / "b.tsv"), atol=1e-3
    )


def test_files_with_different_columns_give_parts_that_read_as_one_table(tmp_path):
    (source := tmp_path / "in").mkdir()
    (source / "a.csv").write_text("text,stars\nThe room was clean.,5\n")
    (source / "b.jsonl").write_text(
        '{"review_id": 7, "review": "They were rude.", "stars": 1, "status": "new", "ok": true}'
    )
    job(source).write(tmp_path / "out")
    found = pd.read_parquet(tmp_path / "out").astype(object)
    wanted = {
        "text": ["The room was clean.", None],
        "review": [None, "They were rude."],
        "stars": ["5", "1"],
        "ok": [None, True],
        "status": [None, "new"],
        "status_dmsc": ["ok", "ok"],
        "source_file": ["a.csv", "b.jsonl"],
    }
    assert found.where(found.notna(), None)[list(wanted)].to_dict("list") == wanted
    assert found.pred_room.notna().all() and found.review_id_dmsc.notna().all()
    first, second = (pd.read_parquet(part).dtypes for part in (tmp_path / "out").glob("part-*"))
    pd.testing.assert_series_equal(first, second)


def test_a_rerun_skips_finished_parts_and_drops_stale_ones(folder, tmp_path):
    out, pattern = tmp_path / "out", folder / "*.?sv"
    job(pattern).write(out)
    next(out.glob("part-*")).unlink()
    assert job(pattern).write(out) == (1, 9)
    pd.read_csv(SAMPLE)[100:103].to_csv(folder / "a.csv", index=False)
    assert job(pattern).write(out) == (1, 4)
    assert len(pd.read_parquet(out)) == 23


def test_parts_that_other_code_made_are_made_again(folder, tmp_path, monkeypatch):
    job(folder / "b.tsv").write(tmp_path / "out")
    monkeypatch.setattr(stages, "TABLES", stages.Stage("tables", 0))
    assert job(folder / "b.tsv").write(tmp_path / "out") == (4, 0)
    assert len(pd.read_parquet(tmp_path / "out")) == 20


def test_mistakes_are_named(folder, tmp_path):
    with pytest.raises(InputError, match="is in use"):
        job(folder).write(folder)
    with pytest.raises(InputError, match="No review file"):
        job(folder / "*.xlsx").write(tmp_path / "out")
    with pytest.raises(ModelError, match="another version"):
        partitions._model(Task("analyze", "hotels", versions=("older", "older")))


def test_terms_and_keywords_on_a_cluster_equal_those_of_one_process(folder, tmp_path, cluster):
    tables = []
    for name, address in (("here", None), ("there", cluster.scheduler_address)):
        job(folder / "b.tsv", "terms", "terms", address).write(tmp_path / name)
        keywords = keyword_table(job(folder, "keywords", scheduler=address).tallies(), top=5)
        tables.append((pd.read_parquet(tmp_path / name), keywords))
    assert tables[0][0].row.max() > 15
    pd.testing.assert_frame_equal(tables[0][0], tables[1][0], atol=0.02)
    pd.testing.assert_frame_equal(tables[0][1], tables[1][1], atol=1e-4)


def test_topics_of_a_folder_on_a_cluster_are_those_of_its_files_as_one(folder, tmp_path, cluster):
    out, files = tmp_path / "out", sorted(folder.iterdir())
    assert write_topics(job(folder, "topics", "general", cluster.scheduler_address), out) == (10, 0)
    texts = [text for file in files for text in dmsc_core.read_reviews(file).texts]
    found, wanted = pd.read_parquet(out), dmsc_core.topics(texts)
    found["row"] += 30 * (found.pop("source_file") == "b.tsv")
    assert found[["row", "start", "end"]].equals(wanted[["row", "start", "end"]])
    assert (wanted.topic >= 0).mean() > 0.2
    assert (found.name.fillna("") == wanted.name.fillna("")).mean() > 0.9  # int8 rounds by batch
    files[1].unlink()
    assert write_topics(job(folder, "topics", "general"), out) == (0, 6)
    assert set(pd.read_parquet(out).source_file) == {"a.csv"}


def test_named_aspects_on_a_cluster_equal_those_of_one_process(folder, tmp_path, cluster):
    about = ["breakfast", "staff=reception"]
    task = Task("analyze", "general", about=parse_list(about)).pinned()
    batch = Batch(folder / "b.tsv", ReadOptions(), task, cluster.scheduler_address, print, print)
    assert batch.write(tmp_path / "out") == (4, 0)
    there = pd.read_parquet(tmp_path / "out").drop(columns="source_file")
    pd.testing.assert_frame_equal(
        there, dmsc_core.analyze(folder / "b.tsv", about=about), atol=1e-3
    )


def test_results_are_the_same_when_a_worker_is_killed_midway(folder, tmp_path, cluster):
    cluster.scale(2)
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        victim = psutil.Process(max(client.run(os.getpid).values()))
    killed = []

    def kill_once(done, _):
        if done >= 25 and not killed:
            killed.append(victim.kill())

    job(folder, scheduler=cluster.scheduler_address, progress=kill_once).write(tmp_path / "there")
    job(folder).write(tmp_path / "here")
    assert killed
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(tmp_path / n) for n in ("here", "there")), atol=1e-3
    )


def test_waiting_is_said_once_and_a_lost_scheduler_is_one_error(
    folder, tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr("dmsc_core.pipeline.cluster.PATIENCE", 2)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    said, out = [], tmp_path / "out"
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **local) as empty:

        def add_a_worker(message):
            said.append(message)
            empty.scale(1)

        def stop_midway(done, _):
            if done == 25:
                empty.close()

        batch = job(folder, scheduler=empty.scheduler_address, progress=stop_midway)
        with pytest.raises(InputError, match="stopped answering"):
            replace(batch, warn=add_a_worker).write(out)
    assert [message.startswith("Waiting for a worker") for message in said] == [True]
    assert "Traceback" not in capfd.readouterr().err
    written, kept = job(folder).write(out)
    assert kept >= 3
    assert written + kept == 10
