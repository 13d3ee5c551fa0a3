import json
import pickle
import shutil

import numpy as np
import pytest
from makers import tiny_model

from dmsc_core.errors import InputError, ModelError
from dmsc_core.models import load_model, load_rating_model, load_term_model
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.ratings.vectors import from_glove
from dmsc_core.runtime import checkpoint

OPTIONAL = (checkpoint.HEADS, checkpoint.TRAINED_ON)  # which only training writes
FILES = [name for name in checkpoint.FILES if name not in OPTIONAL]


@pytest.fixture
def folder(tmp_path):
    tiny_model().save(tmp_path / "model", "A card")
    return tmp_path / "model"


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def test_a_saved_model_gives_the_same_results(folder):
    texts = ["the room was good", "bad staff"]
    assert np.allclose(
        load_model(folder).read(texts).probabilities,
        tiny_model().read(texts).probabilities,
        atol=1e-3,
    )
    assert sorted(path.name for path in folder.iterdir()) == sorted(FILES)


@pytest.mark.parametrize("name", [name for name in FILES if name != "README.md"])
def test_a_cut_off_file_is_called_damage(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match="is damaged"):
        load_model(folder)


def test_one_flipped_bit_is_noticed(folder):
    content = bytearray((folder / "model.safetensors").read_bytes())
    content[-1] ^= 1
    (folder / "model.safetensors").write_bytes(content)
    with pytest.raises(ModelError, match="checksum"):
        load_model(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit_config(folder, format_version=3)
    with pytest.raises(ModelError, match="format version 3.*Upgrade"):
        load_model(folder)


def test_a_pickle_in_place_of_weights_is_not_run(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    (folder / "model.safetensors").write_bytes(pickle.dumps(Trap()))
    checkpoint.write_config(folder, json.loads((folder / "config.json").read_text()))
    with pytest.raises(ModelError, match="is damaged"):
        load_model(folder)
    assert not (tmp_path / "ran").exists()


def test_code_named_in_an_encoders_settings_is_not_run(tmp_path):
    folder = shutil.copytree(CHECKPOINTS / "terms", tmp_path / "terms")
    (folder / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    encoder = json.loads((folder / "config.json").read_text())["encoder"]
    edit_config(folder, encoder=encoder | {"auto_map": {"AutoModel": "trap.Model"}})
    assert type(load_term_model(folder, trainable=True).network.encoder).__name__ == "BertModel"
    assert not (tmp_path / "ran").exists()


def test_a_wrong_name_or_kind_says_what_would_do():
    with pytest.raises(ModelError, match="beer, doctors, general, hotels, terms"):
        load_model("hotel")
    with pytest.raises(ModelError, match="dmsc terms"):
        load_rating_model("terms")


def test_saving_never_replaces_a_folder_of_other_files(folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="holds other files"):
        tiny_model().save(folder, "")
    assert (folder / "notes.txt").read_text() == "mine"


def test_the_shipped_models_fit_their_budget_and_doctors_keeps_the_hotel_table():
    sizes = [path.stat().st_size for path in CHECKPOINTS.rglob("*") if path.is_file()]
    assert sum(sizes) < 150e6
    assert max(sizes) < 50e6
    configs = [checkpoint.read_manifest(name).config for name in ("hotels", "doctors")]
    assert len({config["sha256"]["embeddings.safetensors"] for config in configs}) == 1


def test_glove_vectors(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("2 2\nroom 1 0\nStaff 0 -1\n")
    vectors = from_glove(path)
    assert vectors.tokenizer.encode("STAFF room pool").ids == [2, 1, 0]
    assert vectors.table.sign().tolist() == [[0, 0], [1, 0], [0, -1]]
    path.write_text("room 1 0\nstaff 0\n")
    with pytest.raises(InputError, match="Line 2 of vectors.txt"):
        from_glove(path)
