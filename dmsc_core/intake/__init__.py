"""Files to tables, and tables to reviews."""

from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.terms import Term, TermSentence, read_terms

__all__ = ["ReadOptions", "Term", "TermSentence", "read_terms"]
