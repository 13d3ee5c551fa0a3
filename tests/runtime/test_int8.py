import copy
import os
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest
import torch
from transformers import BertConfig, BertModel

from dmsc_core.runtime import int8
from dmsc_core.runtime.int8 import Int8Linear, to_int8


@pytest.mark.parametrize("after_gelu", [False, True])
@torch.inference_mode()
def test_int8_is_close_and_ignores_its_batch(after_gelu):
    torch.manual_seed(0)
    linear = torch.nn.Linear(64, 32)
    inputs = torch.randn(4, 64) * torch.tensor([[1], [1], [0], [99]])
    inputs = torch.nn.functional.gelu(inputs) if after_gelu else inputs
    layer = Int8Linear(linear, after_gelu=after_gelu)
    assert torch.allclose(layer(inputs)[:3], linear(inputs)[:3], atol=0.03)
    assert torch.allclose(layer(inputs)[:1], layer(inputs[:1]), atol=1e-6)


@pytest.mark.parametrize("after_gelu", [False, True])
@torch.inference_mode()
def test_the_largest_products_do_not_saturate(after_gelu):
    linear = torch.nn.Linear(64, 2)
    linear.weight[0], linear.weight[1], linear.bias[:] = 1, -1, 0
    outputs = Int8Linear(linear, after_gelu=after_gelu)(torch.full((8, 64), 3.0))
    assert torch.allclose(outputs, torch.tensor([192.0, -192.0]))


def test_an_encoder_is_swapped_whole_and_shared_by_threads():
    torch.manual_seed(0)
    shape = BertConfig(
        vocab_size=50,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,
    )
    exact = BertModel(shape).eval().requires_grad_(False)
    to_int8(rounded := copy.deepcopy(exact))
    assert not any(isinstance(layer, torch.nn.Linear) for layer in rounded.modules())
    batches = [torch.randint(50, (3, length)) for length in range(1, 17)]
    with ThreadPoolExecutor(4) as pool:
        for batch, found in zip(batches, pool.map(rounded, batches), strict=True):
            assert torch.allclose(found[0], exact(batch)[0], atol=0.1)


def test_telemetry_is_off_whatever_the_environment_said(monkeypatch):
    int8._session()  # so that the runtime never starts with it on
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    int8._session.__wrapped__()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_shipped_graph_is_its_source_compiled():
    source = int8.GRAPH.with_suffix(".onnxtxt").read_text(encoding="utf-8")
    shipped = onnx.load(int8.GRAPH)
    assert onnx.printer.to_text(shipped) == onnx.printer.to_text(onnx.parser.parse_model(source))
