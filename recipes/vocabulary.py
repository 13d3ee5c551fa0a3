"""The multilingual encoder, cut to the word pieces that the supported languages use."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import regex
import torch
from tokenizers import Regex, Tokenizer, normalizers

from dmsc_core.runtime.bert import Bert, from_hugging_face

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = "en es fr de it pt nl pl cs ru tr ar ko".split()  # noqa: SIM905
NEIGHBOURS = "sv da nb fi ro hu sk uk bg ca id el".split()  # noqa: SIM905
COMMONEST = {"en": 100_000} | dict.fromkeys(LANGUAGES[1:], 50_000) | dict.fromkeys(NEIGHBOURS, 8000)
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
EMOJI = Path(__file__).with_name("emoji.txt")
SPECIAL = 4  # opening, padding, closing, unknown
MOST_PIECES_A_WORD = 8


def _needed(tokenizer: Tokenizer) -> Counter[int]:
    from wordfreq import top_n_list

    words = [word for language, count in COMMONEST.items() for word in top_n_list(language, count)]
    found = tokenizer.encode_batch_fast(words, add_special_tokens=False)
    return Counter(piece for word in found for piece in word.ids)


def _is_fallback(piece: str) -> bool:
    """Return whether a piece is a number, mark, emoji or letter, which can spell any word."""
    letters = [c for c in piece if c.isalpha()]
    if len(letters) != 1:
        return not letters and len(piece) < 6
    script = unicodedata.name(letters[0], "").split(" ")[0]
    return piece == piece.lower() and script in ("LATIN", "CYRILLIC", "GREEK")


def _is_unspaced(piece: str) -> bool:
    """Return whether a piece is Chinese or Japanese. All are kept, for want of a word list."""
    return bool(regex.fullmatch(f"[{UNSPACED}]+|▁?\\p{{Hangul}}", piece))


@torch.no_grad()
def _explain_emoji(encoder: Bert, tokenizer: Tokenizer) -> None:
    """Start each emoji's vector from words for it, as emoji were rare in pretraining."""
    table = encoder.embedding.weight
    for line in EMOJI.read_text("utf-8").splitlines():
        words, _, emoji = line.partition(" = ")
        rows = table[[piece for word in words.split() for piece in tokenizer.encode(word).ids]]
        meant = rows.mean(0) * rows.norm(dim=1).mean() / rows.mean(0).norm()
        for number in filter(None, map(tokenizer.token_to_id, emoji.split())):
            table[number] = meant


def as_bert(model: Any, kept: list[int]) -> Bert:
    """Return a Hugging Face BERT in our form, with only the `kept` rows of its table."""
    weights, table = model.state_dict(), "embeddings.word_embeddings.weight"
    sizes = model.config.num_hidden_layers, model.config.num_attention_heads
    return from_hugging_face(weights | {table: weights[table][kept]}, *sizes)


def pruned_encoder() -> tuple[Bert, Tokenizer]:
    """Return the multilingual encoder and its tokenizer, with the vocabulary cut.

    Text is lower-cased, so a word that the lists hold is split exactly as it was before.
    """
    from huggingface_hub import hf_hub_download
    from transformers import AutoModel

    whole = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    whole.no_padding()
    needed, spec = _needed(whole), json.loads(whole.to_str())
    pieces = spec["model"]["vocab"]
    kept = [
        number
        for number, (piece, _) in enumerate(pieces)
        if number < SPECIAL or number in needed or _is_fallback(piece) or _is_unspaced(piece)
    ]
    spec["model"]["vocab"] = [[pieces[number][0], round(pieces[number][1], 4)] for number in kept]
    spec["model"]["vocab"][spec["model"]["unk_id"]][0] = "[UNK]"
    bare: dict[str, Any] = {"pre_tokenizer": None, "post_processor": None, "added_tokens": []}
    tokenizer = Tokenizer.from_str(json.dumps(spec | bare))
    # It is given one token at a time, and only a word has a space before it.
    tokenizer.normalizer = normalizers.Sequence(
        [
            tokenizer.normalizer,
            normalizers.Lowercase(),
            normalizers.Prepend("▁"),
            normalizers.Replace(Regex(rf"▁(?![\p{{L}}\p{{N}}])|▁(?=[{UNSPACED}])|\u0307"), ""),
        ]
    )
    tokenizer.enable_truncation(MOST_PIECES_A_WORD)

    encoder = as_bert(AutoModel.from_pretrained(ENCODER), kept)
    _explain_emoji(encoder, tokenizer)
    return encoder, tokenizer
