"""The shipped term model: accuracy and speed in each number format, beside bert-base."""

from __future__ import annotations

import importlib.util
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import Results, main, seconds
from dmsc_core.intake import TermSentence, read_terms
from dmsc_core.models import load_term_model
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_training import evaluate_terms
from recipes.terms import TEST

BERT = "google-bert/bert-base-uncased"


class _Stack(torch.nn.Module):
    def __init__(self, layers: torch.nn.ModuleList) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, states: torch.Tensor, blocked: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            states = layer(states, attention_mask=blocked)
        return states


def on_onnx_runtime(model: TermModel) -> TermModel:
    """The same model with its encoder layers run by ONNX Runtime, quantized to int8."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    network, sessions = model.network, {}
    split = -network.config.target_layers
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    with tempfile.TemporaryDirectory() as folder:
        for layers in (network.layers[:split], network.layers[split:]):
            plain, small = Path(folder, "plain.onnx"), Path(folder, "small.onnx")
            torch.onnx.export(
                _Stack(layers).eval(),
                (torch.zeros(2, 9, len(network.marker)), torch.zeros(2, 1, 1, 9)),
                plain,
                input_names=["states", "blocked"],
                dynamic_axes={"states": [0, 1], "blocked": [0, 3]},
                dynamo=False,
            )
            quantize_dynamic(plain, small, per_channel=True, reduce_range=True)
            sessions[layers[0]] = onnxruntime.InferenceSession(small, options)

    def through(layers: Any, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        blocked = torch.where(mask, 0.0, -1e9)[:, None, None]
        inputs = {"states": states.numpy(), "blocked": blocked.numpy()}
        return torch.from_numpy(sessions[layers[0]].run(None, inputs)[0])

    network._through = through  # type: ignore[method-assign]
    return model


@torch.inference_mode()
def bert_terms_a_second(sentences: list[TermSentence]) -> float:
    """A sentence-pair classifier at its best: batches of 32, sorted by length."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3).eval()
    pairs = [(s.text, s.text[term.start : term.end]) for s in sentences for term in s.terms]
    pairs.sort(key=lambda pair: len(tokenizer(*pair).input_ids))

    def classify(chosen: list[tuple[str, str]]) -> None:
        for at in range(0, len(chosen), 32):
            model(**tokenizer(chosen[at : at + 32], padding=True, return_tensors="pt"))

    classify(pairs[:32])
    return len(pairs) / seconds(partial(classify, pairs))


def measure(data: Path) -> Results:
    tests = {name: read_terms(data / "terms" / file) for name, file in TEST.items()}
    timed = [s for name in ("restaurant", "laptop") for s in tests[name] if s.terms]
    texts, spans = [s.text for s in timed], [[(t.start, t.end) for t in s.terms] for s in timed]
    bert = bert_terms_a_second(timed)
    models = {"int8": load_term_model("terms"), "float32": load_term_model("terms", trainable=True)}
    if importlib.util.find_spec("onnxruntime"):
        models["onnx runtime int8"] = on_onnx_runtime(load_term_model("terms", trainable=True))
    results: Results = {"bert_base_terms_a_second": bert}
    for form, model in models.items():
        model.read(texts[:32], spans[:32])
        speed = sum(map(len, spans)) / seconds(partial(model.read, texts, spans))
        results[form] = {"terms_a_second": speed, "times_bert_base": speed / bert}
        results[form] |= {name: asdict(evaluate_terms(model, test)) for name, test in tests.items()}
    return results


if __name__ == "__main__":
    main(measure)
