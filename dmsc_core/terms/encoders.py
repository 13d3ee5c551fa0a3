"""A Hugging Face encoder to train PW-MHA on: the one thing that the product may download."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from dmsc_core.errors import ModelError


def _hub_answers(name: str) -> bool:
    """Asked once, since transformers would retry each of a model's files for minutes."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=10)
    except Exception as error:  # the kind depends on the hub's HTTP library
        return isinstance(error, errors.HfHubHTTPError)
    return True


def fetch_encoder(name: str, layers: int | None) -> tuple[Any, Tokenizer]:
    """By name or from a folder, whole or its first `layers` layers."""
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
