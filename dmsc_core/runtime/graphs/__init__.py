"""The networks' busiest parts, as ONNX graphs that hold no weights.

On a CPU a graph is quicker than torch, and leaves Python's lock free throughout. Each `.onnxtxt`
ships compiled, since importing onnx takes a second. After an edit: python -m recipes.graphs
"""

import os
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from dmsc_core.schema import Array

FOLDER = Path(__file__).parent
_STARTING = threading.Lock()  # the arena may be registered only once


@cache
def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the runtime starts
    import onnxruntime as ort

    ort.disable_telemetry_events()  # Windows's own tracing ignores the variable
    # One arena for all sessions, so that a layer works in memory that is still in the cache.
    arena = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = ort.OrtMemoryInfo("Cpu", arena, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))
    return ort


class Graph:
    """A serialised ONNX model and its session, which threads may share."""

    def __init__(self, model: bytes) -> None:
        with _STARTING:
            ort = _runtime()
        self.model, options = model, ort.SessionOptions()
        options.intra_op_num_threads = 1  # each core has a batch of its own
        options.enable_mem_pattern = False  # batches differ in shape
        # Its rewrites gain nothing on these graphs, and slow the start.
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.use_env_allocators", "1")
        self.session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: Mapping[str, Array]) -> list[Array]:
        return list(self.session.run(None, inputs))

    def __reduce__(self) -> tuple[type["Graph"], tuple[bytes]]:
        return Graph, (self.model,)  # a session cannot be pickled


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def initializer(name: str, array: Array) -> bytes:
    """Return a `ModelProto` that holds one constant. Protobuf merges it into a model before it."""
    dims = _field(1, b"".join(map(_varint, array.shape)))
    data_type = bytes([2 << 3, {"float32": 1, "int8": 3}[array.dtype.name]])
    tensor = dims + data_type + _field(8, name.encode()) + _field(9, array.tobytes())
    return _field(7, _field(5, tensor))  # graph.initializer


def load(name: str, constants: Mapping[str, Array]) -> Graph:
    """Return a graph with these weights. Unlike inputs, they are packed once and not every run."""
    weights = (initializer(own, array) for own, array in constants.items())
    return Graph(b"".join([(FOLDER / f"{name}.onnx").read_bytes(), *weights]))


@cache
def _shared(name: str) -> Graph:
    return load(name, {})


def run(name: str, inputs: Mapping[str, Array]) -> list[Array]:
    """Run a graph that takes its weights as inputs."""
    return _shared(name)(inputs)
