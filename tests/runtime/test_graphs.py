import os

import onnx
import pytest

from dmsc_core.runtime import graphs
from recipes.graphs import compiled


def test_telemetry_is_off_whatever_the_environment_said(monkeypatch):
    graphs._session("tone_layer")  # so that the runtime never starts with it on
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    graphs._session.__wrapped__("tone_layer")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("name", sorted({file.stem for file in graphs.FOLDER.glob("*.onnx*")}))
def test_a_shipped_graph_is_its_source_compiled(name):
    shipped = onnx.load(graphs.FOLDER / f"{name}.onnx")
    assert shipped == compiled(graphs.FOLDER / f"{name}.onnxtxt")
