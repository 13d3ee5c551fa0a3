"""Standing topics in a workspace, on made-up vectors."""

import pytest
from topic_makers import passages, reviews, said

from dmsc_core.errors import StorageError
from dmsc_core.pipeline import topic_pass
from dmsc_core.topics import topic_edits
from dmsc_core.topics.standing import Standing
from dmsc_core.workspace.encoded import Encoded
from dmsc_core.workspace.topic_parts import save_passages
from dmsc_core.workspace.topic_store import TopicStore

TEXTS = [*said("battery", 140), *said("delivery", 100)]


@pytest.fixture
def store(tmp_path):
    return TopicStore(tmp_path / "topics")


@pytest.fixture
def update(store, tmp_path):
    """Encodes what is left of the texts, or some parts of that, and lists the complaints."""

    def run(texts, encoder=0, parts=None):
        encoded = Encoded(tmp_path / f"encoding-{encoder}", reviews(texts))
        for rows in encoded.plan[len(encoded.parts.finished()) :][:parts]:
            with encoded.parts.new(rows) as draft:
                save_passages(passages([texts[row] for row in rows], encoder), draft)
        return store.update(encoded, in_use=True)

    return run


def sizes(topics):
    return topics.listed("negative").reviews.tolist()


def rename(store, topic, name):
    store.edit(name, lambda old: topic_edits.merge(old, topic, [], name))


def test_topics_of_a_first_part_give_way_to_those_of_the_whole(update, store):
    assert update(TEXTS, parts=0) is None
    assert sum(sizes(update(TEXTS, parts=1))) == 100
    whole = update(TEXTS)
    store.edit("afresh", lambda _: Standing())
    assert sizes(whole) == [140, 100]
    assert update(TEXTS).topics == whole.topics


def test_an_edit_outlives_the_rest_of_the_reading_another_encoder_and_changed_reviews(
    update, store
):
    early = update(TEXTS, parts=1)
    rename(store, next(t for t in early.topics if "battery" in t.name), "Power")
    edited = [*said("delivery", 1, 100), *TEXTS[1:], *said("refund", 7)]
    for texts, encoder, wanted in (
        (TEXTS, 0, [140, 100]),
        (edited, 0, [139, 101, 7]),
        (edited, 1, [139, 101, 7]),
        (TEXTS, 1, [140, 100]),
    ):
        topics = update(texts, encoder)
        assert (topics.listed("negative").name[0], sizes(topics)) == ("Power", wanted)


def test_undo_takes_back_one_edit_and_keeps_later_reviews(update, store):
    battery, delivery = update(TEXTS).topics
    assert store.last_edit() is None
    rename(store, battery, "Power")
    store.edit("merged", lambda old: topic_edits.merge(old, delivery, [old.topics[-1]], "All"))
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


def test_another_models_dataset_is_sampled_until_all_is_asked_for(store, tmp_path, monkeypatch):
    monkeypatch.setattr(topic_pass, "SAMPLE_CHARACTERS", 3000)
    encoded = Encoded(tmp_path / "encoding", reviews(TEXTS))
    store.want()
    assert list(map(len, store.plan(encoded, in_use=False))) == [100, 100]
    store.want_all()
    assert list(map(len, store.plan(encoded, in_use=False))) == [100, 100, 40]
