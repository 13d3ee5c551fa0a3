"""Files to tables, and tables to reviews. See docs/input.md."""

from dmsc_core.intake.columns import Guess, guess_columns, guess_roles
from dmsc_core.intake.dashboard_messages import for_dashboard
from dmsc_core.intake.languages import language_name
from dmsc_core.intake.multi_file import combine, read_files
from dmsc_core.intake.options import ReadOptions, spelled_out
from dmsc_core.intake.ordering import segment_order
from dmsc_core.intake.reader import read_table
from dmsc_core.intake.reviews import read_reviews, to_reviews
from dmsc_core.intake.table import Table
from dmsc_core.intake.terms import Term, TermSentence, is_term_data, read_terms

__all__ = [
    "Guess",
    "guess_roles",
    "for_dashboard",
    "spelled_out",
    "segment_order",
    "ReadOptions",
    "Table",
    "Term",
    "TermSentence",
    "combine",
    "guess_columns",
    "is_term_data",
    "language_name",
    "read_files",
    "read_reviews",
    "read_table",
    "read_terms",
    "to_reviews",
]
