import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import BertConfig, BertModel

from dmsc_core.runtime.bert import BertShape, Int8Layer, Layer, blocking, from_hugging_face

pytestmark = pytest.mark.usefixtures("no_gradients")


@pytest.fixture
def no_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture
def theirs():
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 128}
    model = BertModel(BertConfig(vocab_size=50, num_hidden_layers=2, **sizes)).eval()
    for weight in model.parameters():
        weight.data += 0.08 * torch.randn_like(weight)
    return model


def read(bert, pieces):
    return bert(bert.embed(pieces), pieces > 0)


def test_our_bert_is_hugging_faces(theirs):
    pieces = torch.tensor([[5, 6, 7, 8], [9, 3, 0, 0]])
    expected = theirs(pieces, attention_mask=(pieces > 0).long())[0]
    found = read(from_hugging_face(theirs.state_dict(), 2, 2), pieces)
    assert torch.allclose(found, expected, atol=1e-5)


def test_int8_is_close_ignores_its_batch_and_is_shared_by_threads(theirs):
    exact = from_hugging_face(theirs.state_dict(), 2, 2)
    (rounded := copy.deepcopy(exact)).to_int8()
    batches = [torch.randint(1, 50, (3, length)) for length in range(2, 17)]
    for batch in batches:
        batch[1, -1] = 0
    with ThreadPoolExecutor(4) as pool:
        for batch, found in zip(batches, pool.map(read, [rounded] * 15, batches), strict=True):
            assert 0 < (found - read(exact, batch)).abs().max() < 0.1
            assert torch.allclose(found[:1], read(rounded, batch[:1]), atol=1e-6)


def test_the_largest_products_do_not_saturate():
    layer = Layer(BertShape(1, width=64, heads=2))
    for linear in (layer.qkv_proj, layer.out_proj, layer.fc1, layer.fc2):
        linear.weight[:], linear.bias[:] = 0.01, 0
    layer.out_proj.weight[::2] = layer.fc2.weight[::4] = -0.01
    layer.attention_norm.weight[:], layer.attention_norm.bias[:] = (
        1e-4,
        3,
    )  # so every input is at its peak
    states, blocked = torch.full((1, 8, 64), 3.0), blocking(torch.ones(1, 8, dtype=torch.bool))
    layer.fc2.bias[1::4] = 5  # a known size, beside which the norm cannot hide a short sum
    assert torch.allclose(Int8Layer(layer)(states, blocked), layer(states, blocked), atol=0.01)
