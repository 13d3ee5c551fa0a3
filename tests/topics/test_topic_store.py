"""The topics' state in a workspace, on made-up vectors."""

import json
from types import SimpleNamespace

import pytest
from makers import pipeline_of
from topic_makers import finder, passages, reviews, said, topic

from dmsc_core.errors import StorageError
from dmsc_core.pipeline import cache, sampling, storage, topic_pass
from dmsc_core.pipeline.sampling import RandomOrder
from dmsc_core.pipeline.steps import Pipeline
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.topics import edits
from dmsc_core.topics.state import TopicState
from dmsc_core.workspace import datasets
from dmsc_core.workspace.topic_store import TopicStore

TEXTS = [*said("battery", 140), *said("delivery", 100)]


@pytest.fixture
def store(tmp_path):
    return TopicStore(tmp_path / "topics")


@pytest.fixture
def update(store, tmp_path, monkeypatch):
    """Stores the passages that are left, or some shards of them, and returns the topics."""

    def run(texts, encoder=0, parts=None):
        monkeypatch.setattr(topic_pass, "finder_of", lambda _: finder(encoder))
        state, draft = store.load()
        choices = {"topics": "all", "topic_state": state, "draft_topics": draft}
        folder, digests = tmp_path / f"encoder-{encoder}", cache.digests(texts)
        now = Pipeline(folder, reviews(texts), digests, read_manifest("general"), (), **choices)
        for _ in range(len(texts) if parts is None else parts):
            if (waiting := now.passages.waiting()).any():
                rows = RandomOrder.of(now.reviews).next_shard(waiting, 0)
                storage.save_passages(
                    passages([texts[r] for r in rows], encoder), now.passages, rows
                )
        if (now.passages.done() & now.topic_table.waiting()).any():
            no_models = SimpleNamespace(general=lambda _: None)
            now = topic_pass.find_topics(now, no_models, lambda *_: None)
            store.save_found(state, now.topic_state, draft=now.draft_topics)
        return now.load_topics()

    return run


def sizes(topics):
    return topics.listed("problem").reviews.tolist()


def rename(store, seen, name):
    store.edit(name, lambda old: edits.rename(old, seen, name))


def test_topics_of_a_first_part_give_way_to_those_of_the_whole(update, store):
    assert update(TEXTS, parts=0) is None
    assert sum(sizes(update(TEXTS, parts=1))) == 100
    whole = update(TEXTS)
    store.edit("afresh", lambda _: TopicState())
    assert sizes(whole) == [140, 100]
    assert update(TEXTS).topics == whole.topics


def test_an_edit_outlives_the_rest_of_the_reading_another_encoder_and_changed_reviews(
    update, store
):
    early = update(TEXTS, parts=1)
    rename(store, topic(early, "battery"), "Power")
    edited = [*said("delivery", 1, 100), *TEXTS[1:], *said("refund", 7)]
    for texts, encoder, wanted in (
        (TEXTS, 0, [140, 100]),
        (edited, 0, [139, 101, 7]),
        (edited, 1, [139, 101, 7]),
        (TEXTS, 1, [140, 100]),
    ):
        topics = update(texts, encoder)
        assert (topics.listed("problem").name[0], sizes(topics)) == ("Power", wanted)


def test_undo_takes_back_one_edit_and_keeps_later_reviews(update, store):
    battery, delivery, *_ = update(TEXTS).topics
    assert store.last_edit() is None
    rename(store, battery, "Power")
    rename(store, battery, "Power")  # a second click
    assert store.last_edit().number == 1
    store.edit("merged", lambda old: edits.merge(old, delivery, [battery], "All"))
    later = [*TEXTS, *said("delivery", 5, 100)]
    assert sizes(update(later)) == [245]
    last = store.last_edit()
    store.undo(last.number)
    store.undo(last.number)  # a second click
    assert (store.last_edit().edit, sizes(update(later))) == ("Power", [140, 105])


def test_a_damaged_state_is_reported_and_kept(update, store):
    update(TEXTS)
    (path,) = store.folder.glob("state-*")
    path.write_bytes(b"cut short")
    with pytest.raises(StorageError, match="cannot be read"):
        update(TEXTS)
    assert path.read_bytes() == b"cut short"


def test_a_state_of_a_later_format_is_refused(update, store):
    update(TEXTS)
    (path,) = store.folder.glob("state-*")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 2}))
    with pytest.raises(StorageError, match="newer"):
        store.load()


def test_a_rewording_is_judged_by_the_next_step_and_can_be_undone(update, store):
    battery, *_ = update(TEXTS).topics
    store.edit("reworded", lambda old: edits.reword(old, battery, "The screen cracks"))
    assert sizes(update(TEXTS)) == [100]
    store.undo(store.last_edit().number)
    assert sizes(update(TEXTS)) == [140, 100]


def test_a_jobs_topics_do_not_overwrite_an_edit_made_meanwhile(update, store):
    battery, *_ = update(TEXTS).topics
    before, _ = store.load()
    rename(store, battery, "Power")
    store.save_found(before, TopicState(), draft=False)
    assert "Power" in [topic.name for topic in store.load()[0].topics]


def test_another_models_dataset_is_sampled_until_all_is_asked_for(workspace, monkeypatch):
    monkeypatch.setattr(sampling, "TOPIC_CHARACTERS", sum(map(len, TEXTS)) // 2)
    dataset = datasets.add(workspace, "made up", reviews(TEXTS), model="hotels")
    store = TopicStore.of(workspace, dataset.id)
    readable = pipeline_of(workspace, dataset)._readable_for_topics.sum()
    assert not pipeline_of(workspace, dataset).passages.wanted.any()
    store.want()
    assert 110 < pipeline_of(workspace, dataset).passages.wanted.sum() < 130
    store.want_all()
    assert pipeline_of(workspace, dataset).passages.wanted.sum() == readable > 200
