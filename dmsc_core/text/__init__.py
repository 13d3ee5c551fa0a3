"""Tokens, sentences and clauses, as offsets into the untouched text."""

from dmsc_core.text.boilerplate import boilerplate
from dmsc_core.text.clauses import CONTRASTS, clauses, passages, sentence_passages
from dmsc_core.text.repairs import mend
from dmsc_core.text.spelling import FUNCTION_WORDS, containing, fold, is_word, split_list, word_set
from dmsc_core.text.tokens import (
    Texts,
    Tokens,
    Transcript,
    sentence_at,
    sentence_spans,
    spans,
    tokenize,
    transcribe,
)

__all__ = [
    "CONTRASTS",
    "FUNCTION_WORDS",
    "Texts",
    "Tokens",
    "Transcript",
    "boilerplate",
    "clauses",
    "containing",
    "fold",
    "is_word",
    "mend",
    "passages",
    "sentence_at",
    "sentence_passages",
    "sentence_spans",
    "spans",
    "split_list",
    "tokenize",
    "transcribe",
    "word_set",
]
