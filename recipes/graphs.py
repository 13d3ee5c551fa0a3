"""Compile the ONNX graphs in dmsc_core/runtime/graphs: python -m recipes.graphs"""

from __future__ import annotations

from pathlib import Path

import onnx
from onnx.inliner import inline_local_functions

from dmsc_core.runtime.graphs import FOLDER


def compiled(source: Path) -> onnx.ModelProto:
    return inline_local_functions(onnx.parser.parse_model(source.read_text(encoding="utf-8")))


if __name__ == "__main__":
    for source in FOLDER.glob("*.onnxtxt"):
        onnx.save(compiled(source), source.with_suffix(".onnx"))
