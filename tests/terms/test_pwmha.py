import math
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from makers import WORDS, tiny_tokenizer

from dmsc_core.errors import ModelError
from dmsc_core.models import load_term_model
from dmsc_core.terms.decoding import decode
from dmsc_core.terms.passages import WINDOW, split_pieces
from dmsc_core.terms.pwmha import (
    LITERAL,
    MARKED,
    PAIR,
    MultiHeadAttention,
    PwMhaConfig,
    position_weights,
)
from dmsc_core.terms.term_model import TermModel

SMALL = {"dim": 8, "heads": 2, "target_layers": 1}
FORMS = {
    "marked": PwMhaConfig(),
    "pair": PwMhaConfig(encoding=PAIR),
    "literal": LITERAL,
    "no position weights": PwMhaConfig(position_weights=False),
    "no final attention": PwMhaConfig(final_attention=False),
}


def tiny(folder, config, kind="bert"):
    torch.manual_seed(0)
    sizes = {"hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2}
    shape = transformers.AutoConfig.for_model(kind, vocab_size=len(WORDS.split()), **sizes)
    transformers.AutoModel.from_config(shape).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tiny_tokenizer()).save_pretrained(folder)
    model = TermModel.from_encoder(str(folder), replace(config, **SMALL))
    model.network.eval()
    return model


def test_position_weights_are_equations_7_and_8():
    # [CLS] The staff should be a bit more friendly . [SEP], then padding
    mask, target = torch.arange(14)[None] < 11, torch.arange(14)[None] == 2
    weights = position_weights(target, mask)[0].tolist()
    assert (weights[2], weights[8], weights[10], weights[11]) == (1, 0.625, 0.5, 0)
    two_words = position_weights(torch.tensor([[0, 1, 1, 0, 0]]).bool(), torch.ones(1, 5).bool())
    assert two_words[0].tolist() == pytest.approx([0.7, 0.9, 0.9, 0.7, 0.5])


def test_tanh_scores_are_equations_1_to_4():
    layer = MultiHeadAttention(replace(LITERAL, dim=1, heads=1)).eval()
    for linear in (layer.query, layer.key, layer.value, layer.output):
        linear.weight.data, linear.bias.data = torch.ones(1, 1), torch.zeros(1)
    layer.score.data = torch.tensor([[1.0], [2.0]])
    keys, query = torch.tensor([[[1.0], [-1.0]]]), torch.tensor([[[0.5]]])
    output, weights = layer(keys, query, torch.ones(1, 2).bool())
    first = math.exp(math.tanh(2)) / (math.exp(math.tanh(2)) + math.exp(math.tanh(0)))
    assert weights.flatten().tolist() == pytest.approx([first, 1 - first])
    assert output.item() == pytest.approx(2 * first - 1)


def test_dot_scores_equal_pytorchs_attention():
    layer = MultiHeadAttention(PwMhaConfig(dim=8, heads=2, residual=False)).eval()
    reference = torch.nn.MultiheadAttention(8, 2, batch_first=True)
    parts = (layer.query, layer.key, layer.value)
    reference.in_proj_weight.data = torch.cat([part.weight for part in parts])
    reference.in_proj_bias.data = torch.cat([part.bias for part in parts])
    reference.out_proj.load_state_dict(layer.output.state_dict())
    keys, queries, mask = torch.randn(1, 5, 8), torch.randn(1, 2, 8), torch.arange(5)[None] < 4
    wanted = reference(queries, keys, keys, key_padding_mask=~mask)[0]
    assert torch.allclose(layer(keys, queries, mask)[0], wanted, atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_ignores_its_batch_and_survives_saving(form, tmp_path):
    model = tiny(tmp_path / "encoder", FORMS[form])
    texts, spans = (
        ["food was good", "the rooms was very bad but a staff good"],
        [[(0, 4)], [(4, 9)]],
    )
    together = model.read(texts, spans).table.confidence
    assert together[0] == pytest.approx(model.read(texts[:1], spans).table.confidence[0])
    view = model.explain(texts[1], (4, 9))
    assert view.is_target.tolist() == [False, True] + [False] * 7
    assert np.array_equal(view.probabilities, view.without_position) == (
        form == "no position weights"
    )
    model.save(tmp_path / "model", "")
    again = load_term_model(tmp_path / "model").read(texts, spans).table.confidence
    assert again.tolist() == pytest.approx(together.tolist(), abs=0.01)


@pytest.mark.parametrize(
    ("kind", "encoding"), [("roberta", MARKED), ("distilbert", MARKED), ("electra", PAIR)]
)
def test_other_encoders_of_the_family(kind, encoding, tmp_path):
    model = tiny(tmp_path, PwMhaConfig(), kind)
    assert model.network.config.encoding == encoding
    texts = ["the food was good", "the staff was very very bad"]
    together = model.read(texts, [[(4, 8)], [(4, 9)]]).table.confidence[0]
    assert together == pytest.approx(model.read(texts[:1], [[(4, 8)]]).table.confidence[0])


def test_a_folder_that_is_no_encoder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="Could not load the encoder"):
        TermModel.from_encoder(str(tmp_path), PwMhaConfig())


def test_tags_decode_to_the_best_valid_spans_of_whole_words():
    text = "a good rooms staff"
    passage = split_pieces(tiny_tokenizer(), [text])[0].passages()[0]
    o, b, i = [5, 0, 0], [0, 5, 0], [0, 3, 5]
    assert decode(np.array([o, o, b, i, o, b, o]), passage, 0) == [(2, 12), (13, 18)]
    assert decode(np.array([o, o, o, i, o, o, o]), passage, 0) == [(7, 12)]


def test_a_long_sentence_is_read_whole_in_windows():
    whole = split_pieces(tiny_tokenizer(), ["rooms " * 400])[0]
    passages = whole.passages()
    assert sum(p.high - p.low for p in passages) == 800
    assert all(p.high - p.low <= WINDOW and whole.opens[p.low] for p in passages)
    window = whole.around(700, 702)
    assert (window.low, window.high) == (701 - WINDOW // 2, 701 + WINDOW // 2)
