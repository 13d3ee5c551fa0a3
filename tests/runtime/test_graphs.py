import os

import numpy as np
import onnx
import pytest

from dmsc_core.runtime import graphs
from recipes.graphs import compiled


def test_telemetry_is_off_whatever_the_environment_said(monkeypatch):
    graphs._runtime()  # so that the runtime never starts with it on
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    monkeypatch.setattr(graphs._runtime(), "create_and_register_allocator", lambda *_: None)
    graphs._runtime.__wrapped__()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("name", sorted({file.stem for file in graphs.FOLDER.glob("*.onnx*")}))
def test_a_shipped_graph_is_its_source_compiled(name):
    shipped = onnx.load(graphs.FOLDER / f"{name}.onnx")
    assert shipped == compiled(graphs.FOLDER / f"{name}.onnxtxt")


@pytest.mark.parametrize("shape", [(1,), (127,), (128, 3), (130, 16_400)])
@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_onnx_reads_a_constant_that_follows_a_model(shape, dtype):
    array = np.random.default_rng(0).integers(-127, 128, shape).astype(dtype).T
    bare = (graphs.FOLDER / "tone_layer.onnx").read_bytes()
    expected = onnx.load_from_string(bare)
    expected.graph.initializer.append(onnx.numpy_helper.from_array(array, "added"))
    assert onnx.load_from_string(bare + graphs.initializer("added", array)) == expected
