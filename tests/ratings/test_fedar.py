import math

import numpy as np
import pytest
import torch
from makers import tiny_model

from dmsc_core.ratings.fedar import (
    Attention,
    Enrichment,
    Factorization,
    FedarConfig,
    Highway,
)
from dmsc_core.ratings.fedar_task import rating_loss
from dmsc_core.ratings.fedar_weights import PAPER_SIZE
from dmsc_core.text import tokenize

TEXTS = ["The rooms was very good , but the staff was not good .", "bad", "food was badly good"]
SWITCHES = [
    "freeze_embeddings", "highway", "bidirectional", "max_feature", "mean_feature",
    "factorization", "global_attention", "deliberation", "overall", "mentions",
]  # fmt: skip


def batch_of(model, texts):
    return model.pieces(tokenize(texts)).batch(np.arange(len(texts)), model.network.device)


def assign(parameter, values):
    parameter.data = torch.tensor(values, dtype=torch.float32)


def test_highway_is_equation_1():
    layer = Highway(2)
    assign(layer.transform.weight, [[2, 0], [0, 2]])
    assign(layer.transform.bias, [0, 0])
    assign(layer.gate.weight, [[0, 0], [0, 0]])
    assign(layer.gate.bias, [math.log(3)] * 2)  # a gate of 0.75
    assert layer(torch.tensor([4.0, -4.0])).tolist() == pytest.approx([7, -1])


def test_factorization_is_equation_2():
    layer = Factorization(3, 2)
    assign(layer.linear.weight, [[1, 2, 3]])
    assign(layer.linear.bias, [0.5])
    assign(layer.factors, [[1, 0], [1, 1], [0, 2]])
    # 0.5 + (1 + 4 + 9) + (1*1*2 + 0*1*3 + 2*2*3)
    assert layer(torch.tensor([1.0, 2.0, 3.0])).item() == pytest.approx(28.5)


def test_max_and_mean_pool_over_units():
    layer = Enrichment(FedarConfig(hidden_dim=3, factorization=False))
    assert torch.cat(layer(torch.tensor([[1.0, 5.0, 0.0]])), -1).tolist() == [[1, 5, 0, 5, 2]]


def test_attention_is_equation_4_and_ignores_padding():
    layer = Attention(aspects=1, state_dim=1, dim=1)
    assign(layer.weight, [[[1]]])
    states = torch.tensor([[[math.atanh(0.5)], [0.0], [9.0]]])
    weights = layer(states, torch.tensor([[2 * math.log(3)]]), torch.tensor([[True, True, False]]))
    assert weights.flatten().tolist() == pytest.approx([0.75, 0.25, 0])


def test_deliberation_follows_equations_5_and_6():
    model = tiny_model(attention_dim=None)
    network, batch = model.network, batch_of(model, TEXTS[:1])
    reading = network(batch)
    h = network.encoder(network.highway(network.embedding(batch.pieces)), batch)[0]
    for k in range(2):
        s_global = reading.global_attention[0, k] @ h
        keys = torch.tanh(h @ network.deliberate.weight[k].T + network.deliberate.bias[k])
        alpha = (keys @ s_global).softmax(0)
        assert torch.allclose(reading.deliberate_attention[0, k], alpha, atol=1e-6)
        assert torch.allclose(reading.summary[0, k], s_global + alpha @ h, atol=1e-6)


def test_the_encoder_equals_pytorchs_bidirectional_lstm():
    model = tiny_model(layers=2, max_feature=False, mean_feature=False, factorization=False)
    encoder, batch = model.network.encoder, batch_of(model, TEXTS)
    reference = torch.nn.LSTM(8, 6, 2, batch_first=True, bidirectional=True)
    reference.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: weight
            for suffix, stack in (("", encoder.ahead), ("_reverse", encoder.back))
            for layer, lstm in enumerate(stack)
            for name, weight in lstm.state_dict().items()
        }
    )
    inputs = model.network.embedding(batch.pieces)
    states = encoder(inputs, batch)
    for row, length in enumerate(batch.lengths):
        alone, real = reference(inputs[row, :length])[0], batch.mask[row]
        words = torch.cat([alone[batch.last[row][real], :6], alone[batch.first[row][real], 6:]], 1)
        assert torch.allclose(states[row][real], words, atol=1e-6)


@pytest.mark.parametrize("switch", [None, *SWITCHES])
def test_with_any_part_off_a_result_does_not_depend_on_its_batch(switch):
    model = tiny_model(**({switch: False} if switch else {}))
    together = model.network(batch_of(model, TEXTS))
    for row, text in enumerate(TEXTS):
        alone = model.network(batch_of(model, [text]))
        assert torch.allclose(together.summary[row], alone.summary[0], atol=1e-6)
        assert torch.allclose(together.attention[row].sum(-1), torch.ones(2))


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_changes_what_is_trained(switch):
    def trained(model):
        return sum(p.numel() for p in model.network.parameters() if p.requires_grad)

    assert trained(tiny_model(**{switch: False})) != trained(tiny_model())


def test_attention_rests_on_whole_content_words_unless_switched():
    tokens = tokenize(["The rooms , badly", "the ."])
    pieces = tiny_model().pieces(tokens)
    assert pieces.token.tolist() == [1, 3, 4, 5]  # a text with no content word keeps every token
    assert (pieces.first[:2].tolist(), pieces.last[:2].tolist()) == ([1, 4], [2, 5])
    assert tiny_model(skip_function_words=False).pieces(tokens).token.tolist() == [0, 1, 3, 4]


def test_each_aspect_has_its_own_scale_and_the_overall_rating_is_optional():
    model = tiny_model()
    summary = model.encode(TEXTS).summary
    alone, informed = model.chances(summary), model.chances(summary, np.array([1.0, math.nan, 0.3]))
    assert (alone[:, 1, 2:] == 0).all()
    assert np.array_equal(informed[1], alone[1])
    assert not np.allclose(informed[0], alone[0])


@pytest.mark.parametrize("overall", [None, np.array([1.0, math.nan, 0.3], np.float32)])
def test_a_frozen_classifier_gives_what_the_trained_one_gives(overall):
    model = tiny_model()
    classifier, summary = model.network.classifier, model.encode(TEXTS).summary
    for weight in classifier.parameters():
        weight.data += torch.randn_like(weight)
    given = None if overall is None else torch.from_numpy(overall)
    expected = classifier(torch.from_numpy(summary), given).detach()
    assert np.allclose(classifier.frozen()(summary, overall), expected, atol=1e-5)


def test_missing_ratings_are_left_out_of_equation_8():
    logits = torch.tensor([[[0.5, 0.5], [0.1, 0.9]], [[0.2, 0.8], [0.5, 0.5]]]).log()
    loss = rating_loss(logits, torch.tensor([[0, -1], [1, -1]]), torch.tensor([1.0, 3.0]))
    assert loss.item() == pytest.approx(-(math.log(0.5) + 3 * math.log(0.8)) / 4)


def test_the_papers_states_are_1206_wide():
    assert PAPER_SIZE.state_dim == 2 * (600 + 3)
