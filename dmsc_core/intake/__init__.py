"""Files to tables, and tables to reviews. See docs/input.md."""

from dmsc_core.intake.columns import guess_columns
from dmsc_core.intake.dates import dates_are_ambiguous
from dmsc_core.intake.languages import language_name
from dmsc_core.intake.merge import combine
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.reader import read_table
from dmsc_core.intake.reviews import ReviewStream, read_reviews, stream_reviews, to_reviews
from dmsc_core.intake.table import Table
from dmsc_core.intake.terms import Term, TermSentence, is_term_data, read_terms

__all__ = [
    "ReadOptions",
    "ReviewStream",
    "Table",
    "Term",
    "TermSentence",
    "combine",
    "dates_are_ambiguous",
    "guess_columns",
    "is_term_data",
    "language_name",
    "read_reviews",
    "read_table",
    "read_terms",
    "stream_reviews",
    "to_reviews",
]
