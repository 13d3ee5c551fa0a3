"""A stage's version is raised whenever its output changes, and only its results are then lost."""

import copy
from dataclasses import replace

import pytest
from stage_outputs import compute, recorded, undeclared_changes

from dmsc_core.pipeline import cache, stages

RECORD = "run `python -m tests.pipeline.stage_outputs`"


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    return compute(tmp_path_factory.mktemp("stages"))


@pytest.mark.parametrize("name", [stage.name for stage in stages.ALL])
def test_a_stages_output_changes_only_with_its_version(outputs, name):
    now, then = outputs[name], recorded().get(name, {})
    assert now["output"]
    assert (now["tag"], now["models"]) == (then.get("tag"), then.get("models")), f"Now {RECORD}."
    assert not undeclared_changes(now, then), f"Raise the stage's version, and {RECORD}."


def test_a_change_is_told_from_rounding():
    then = recorded()["ratings"]

    def shifted(name, by):
        now = copy.deepcopy(then)
        now["output"][name]["values"][0] += by
        return now

    chances, offsets = "arrays.safetensors:mentioned", "words.safetensors:start"
    assert undeclared_changes(shifted(chances, 0.0005), then) == []
    assert undeclared_changes(shifted(chances, 0.01), then) == [chances]
    assert undeclared_changes(shifted(offsets, 1), then) == [offsets]
    assert undeclared_changes(shifted(offsets, 1) | {"tag": "ratings-v0"}, then) == []


def test_an_upgrade_drops_a_changed_stage_and_those_that_need_it(tmp_path, monkeypatch):
    encoding, reading = stages.Stage("encoding", 1), stages.Stage("reading", 1)
    passages = stages.Stage("passages", 1, (encoding,))
    places = [cache.place(tmp_path, stage, "model") for stage in (reading, encoding, passages)]
    for place in places:
        place.mkdir(parents=True)
    monkeypatch.setattr(stages, "ALL", (reading, encoding, replace(passages, version=2)))
    cache.drop_outdated(tmp_path)
    assert [place.exists() for place in places] == [True, True, False]
    places[2].mkdir(parents=True)
    newer = replace(encoding, version=2)
    monkeypatch.setattr(stages, "ALL", (reading, newer, replace(passages, needs=(newer,))))
    cache.drop_outdated(tmp_path)
    assert [place.exists() for place in places] == [True, False, False]
