import socket

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from dmsc_core.errors import ModelError
from dmsc_core.terms.encoders import fetch_encoder
from dmsc_core.terms.passages import split_pieces
from dmsc_core.terms.pwmha import PwMhaConfig
from dmsc_core.terms.term_model import TermModel

PIECES = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁the", "▁batt", "ery", "▁died"]


def sentencepiece():
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def test_a_sentencepiece_span_starts_at_its_word():
    text = "the battery died"
    [found] = split_pieces(sentencepiece(), [text])
    pieces = [text[start:end] for start, end in zip(found.start, found.end, strict=True)]
    assert pieces == ["the", "batt", "ery", "died"]


def test_a_deberta_encoder_judges_a_term(tmp_path):
    from transformers import DebertaV2Config, DebertaV2Model, PreTrainedTokenizerFast

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = DebertaV2Config(vocab_size=8, num_hidden_layers=1, conv_kernel_size=3, **sizes)
    torch.manual_seed(0)
    DebertaV2Model(config).save_pretrained(tmp_path)
    PreTrainedTokenizerFast(tokenizer_object=sentencepiece()).save_pretrained(tmp_path)
    model = TermModel.from_encoder(str(tmp_path), PwMhaConfig())
    found = model.read(["the battery died"], targets=[[(4, 11)]])
    assert found.table.term.tolist() == ["battery"]


def test_without_a_network_a_name_fails_with_no_retry(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("It waited to try again."))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_: address)
        with pytest.raises(ModelError, match="Hugging Face did not answer"):
            fetch_encoder("an/encoder", None)
