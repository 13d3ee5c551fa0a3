"""The networks' busiest parts, as ONNX graphs that take their weights as inputs.

On a CPU a graph is quicker than torch, and leaves Python's lock free throughout. Each `.onnxtxt`
ships compiled, since importing onnx takes a second. After an edit: python -m recipes.graphs
"""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from dmsc_core.schema import Array

FOLDER = Path(__file__).parent


@cache
def _session(name: str) -> Any:
    """Return a graph's session, which all weights and threads share."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the runtime starts
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows's own tracing ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a batch of its own
    options.enable_mem_pattern = False  # batches differ in shape
    file = FOLDER / f"{name}.onnx"
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def run(name: str, inputs: Mapping[str, Array]) -> list[Array]:
    return list(_session(name).run(None, inputs))
