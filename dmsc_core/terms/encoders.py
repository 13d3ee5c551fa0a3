"""PW-MHA's encoder: fetched, which is the product's one download, or made from saved weights."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from dmsc_core.errors import ModelError
from dmsc_core.runtime import bert


def _hub_answers(name: str) -> bool:
    """Return whether the hub can be reached, since transformers would retry for minutes."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=10)
    except Exception as error:  # the kind depends on the hub's HTTP library
        return isinstance(error, errors.HfHubHTTPError)
    return True


def fetch_encoder(name: str, layers: int | None) -> tuple[Any, Tokenizer]:
    """Return an encoder, or its first `layers` layers, and its tokenizer, by name or folder."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    unreached = not Path(name).is_dir() and not _hub_answers(name)
    source: dict[str, Any] = {"trust_remote_code": False, "local_files_only": unreached}
    try:
        shape = AutoConfig.from_pretrained(name, **source)
        shape.num_hidden_layers = layers or shape.num_hidden_layers
        shape.attention_probs_dropout_prob = 0.0  # lets the fused attention kernel train too
        encoder = AutoModel.from_pretrained(name, config=shape, dtype=torch.float32, **source)
        tokenizer = AutoTokenizer.from_pretrained(name, **source).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        if unreached:
            cause = "it is no folder here, and Hugging Face did not answer. Check the network."
        raise ModelError(
            f"Could not load the encoder '{name}': {cause} "
            "Give a Hugging Face name or a folder of a BERT-family model."
        ) from error
    encoder.pooler = None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return encoder, tokenizer


def rebuilt(shape: dict[str, Any]) -> Any:
    """Return an encoder of this shape, with no weights yet."""
    from transformers import AutoConfig, AutoModel

    encoder = AutoModel.from_config(AutoConfig.for_model(**shape), trust_remote_code=False)
    encoder.pooler = None
    return encoder


class Int8Encoder(nn.Module):
    """An int8 stand-in for a `BertModel` under a marked target, for inference on a CPU."""

    @staticmethod
    def fits(shape: dict[str, Any]) -> bool:
        usual = {
            "model_type": "bert",
            "hidden_act": "gelu",
            "layer_norm_eps": bert.EPSILON,
            "intermediate_size": 4 * shape.get("hidden_size", 0),
        }
        return usual.items() <= shape.items()

    def __init__(self, shape: dict[str, Any], network: dict[str, Tensor]) -> None:
        super().__init__()
        self.config = SimpleNamespace(**shape)
        own = {name.removeprefix("encoder."): weight for name, weight in network.items()}
        sizes = shape["num_hidden_layers"], shape["num_attention_heads"]
        self.bert = bert.from_hugging_face(own, *sizes)
        self.bert.to_int8()

    def embeddings(self, pieces: Tensor) -> Tensor:
        return self.bert.embed(pieces)

    def get_input_embeddings(self) -> nn.Module:
        return self.bert.embedding
