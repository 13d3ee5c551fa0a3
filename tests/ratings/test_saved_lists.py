"""What a model saved from `general` holds, and what is a fact of its network."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from makers import WORDS, tiny_tokenizer

from dmsc_core.errors import ModelError
from dmsc_core.models import languages_of, load_general_model
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.ratings.about import Answer, AspectSpec
from dmsc_core.ratings.general_model import Settings
from dmsc_core.ratings.general_network import General, GeneralConfig
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.bert import Bert, BertShape
from dmsc_core.runtime.scaling import Platt
from dmsc_core.runtime.weights import save_model

TEXTS = ["The room was good but the food was bad.", "Very bad staff."]
ROOM = [AspectSpec("room")]


def tiny_general(folder, statements=True):
    torch.manual_seed(0)
    encoder = Bert(BertShape(len(WORDS.split()), 8, 1, 2))
    encoder.embedding.weight.data.normal_()
    config = GeneralConfig(4, 3, statements, cls_id=2, sep_id=3)
    state = General(config, encoder).state_dict()
    save_model(folder, state, tiny_tokenizer(), Settings(config, encoder.shape), "")
    return load_general_model(folder)


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_a_list_names_the_shipped_network_and_holds_no_copy(general, tmp_path):
    model, folder = general.about(ROOM), tmp_path / "list"
    model.save(folder, "A card")
    load_general_model(folder).save(folder, "Saved over itself")
    assert names_in(folder) == {"config.json", "README.md"}
    manifest = checkpoint.read_manifest(folder)
    assert manifest.config["format_version"] == 2
    assert manifest.weights_version == checkpoint.read_manifest("general").weights_version
    assert load_general_model(folder).read(TEXTS).mentioned == pytest.approx(
        model.read(TEXTS).mentioned
    )


def test_a_list_on_another_network_keeps_its_copy(tmp_path):
    model = tiny_general(tmp_path / "tiny").about(ROOM)
    model.save(tmp_path / "list", "")
    shutil.rmtree(tmp_path / "tiny")
    assert load_general_model(tmp_path / "list").read(TEXTS).mentioned == pytest.approx(
        model.read(TEXTS).mentioned
    )


def test_a_list_whose_network_is_no_longer_shipped_says_so_and_can_be_mended(tmp_path, monkeypatch):
    then, folder = tmp_path / "then" / "general", tmp_path / "list"
    model = tiny_general(then).about(ROOM)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(checkpoint, "CHECKPOINTS", then.parent)
        model.save(folder, "")
    with pytest.raises(ModelError, match="another release's `general`.*copy model.safetensors"):
        load_general_model(folder)
    for name in checkpoint.NETWORK_FILES:
        shutil.copy(then / name, folder)
    assert load_general_model(folder).read(TEXTS).mentioned == pytest.approx(
        model.read(TEXTS).mentioned
    )


def test_another_programs_config_is_not_saved_over(general, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"mine": True}))
    with pytest.raises(ModelError, match="holds other files"):
        general.about(ROOM).save(tmp_path, "")


@pytest.mark.parametrize(("statements", "count"), [(True, 27), (False, 23)])
def test_the_languages_are_those_of_the_network(tmp_path, statements, count):
    model = tiny_general(tmp_path / "tiny", statements)
    assert languages_of(model) == languages_of(tmp_path / "tiny")
    assert len(set(model.languages)) == count
    assert ("zh" in model.languages) == statements
    assert languages_of(CHECKPOINTS / "hotels") == ("en",)


def test_a_no_holds_for_each_passage_of_a_sentence_and_a_yes_for_the_strongest(tmp_path):
    model = tiny_general(tmp_path / "tiny")
    encoding = model.encode(TEXTS[:1])
    before = model.about(ROOM).match(encoding).mentioned[:, 0]
    assert len(before) == 2
    no, yes = (
        model.about([AspectSpec("room", (), (Answer(TEXTS[0], said),))]) for said in (False, True)
    )
    assert (no.match(encoding).mentioned < 0.001).all()
    assert (yes.match(encoding).mentioned[:, 0] > 0.999).tolist() == list(before == before.max())
    assert no.settings.aspects[0].lesson.shift < 0 < yes.settings.aspects[0].lesson.shift


def test_a_passages_tone_is_the_sum_of_its_kinds(tmp_path):
    model = tiny_general(tmp_path / "tiny")
    last = model.reader.network.kind[-1]
    # problem, request, praise, other, displeased, pleased, advertising
    last.weight.data.zero_()
    last.bias.data = torch.tensor([0.4, 0.02, 0.1, 0.05, 0.2, 0.15, 0.08]).log()
    assert model.tone(model.encode(TEXTS[1:])) == pytest.approx(np.array([[0.6, 0.25]]))


def fix_output(layer, logits):
    layer.weight.data.zero_()
    layer.bias.data = torch.tensor(logits)


def test_the_request_shift_multiplies_a_requests_odds(tmp_path):
    reader = tiny_general(tmp_path / "tiny").reader
    fix_output(reader.network.kind[-1], [0.0] * 7)
    reader.network.config = replace(reader.network.config, request_shift=np.log(4))
    assert reader.describe(np.ones((1, 8)))[1][0] == pytest.approx([0.1, 0.4, *[0.1] * 5])


@pytest.mark.parametrize(("statements", "sides"), [(True, [0.6, 0.2]), (False, [0.48, 0.12])])
def test_a_side_is_the_lesser_of_mention_and_tone_or_in_format_1_their_product(
    tmp_path, statements, sides
):
    model = tiny_general(tmp_path / "tiny", statements).about(ROOM)
    fix_output(model.reader.network.tone[-1], [np.log(4).item(), -np.log(4).item()])  # 0.8, 0.2
    settings = replace(model.settings, mention_scaling=Platt(0, np.log(1.5)))  # 0.6
    found = replace(model, settings=settings).read(TEXTS[1:])
    assert [found.complaint.item(), found.praise.item()] == pytest.approx(sides)


def test_the_special_tokens_come_from_the_config(tmp_path):
    reader = tiny_general(tmp_path / "tiny").reader
    batch = reader.pieces(reader.split(["room"]).tokens).batch(np.arange(1), reader.device)
    wanted = torch.tensor([tiny_tokenizer().encode("room").ids], device=reader.device)
    assert torch.equal(reader.network.embed(batch)[0], reader.network.encoder.embed(wanted))
