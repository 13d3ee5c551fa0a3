"""A chat model's score on a few dozen reviews with known answers, beside the built-in reader's."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dmsc_core.intake import read_reviews
from dmsc_core.pipeline.topic_pass import finder_of, passages_of
from dmsc_core.reader import reading
from dmsc_core.reader.client import ChatModel
from dmsc_core.reader.verdicts import Verdicts
from dmsc_core.topics.catalogue import COMMON, PROBLEM
from dmsc_core.topics.finder import StatementList
from dmsc_core.topics.passages import Corpus

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

_LINES = Path(reading.__file__).with_name("trial.tsv").read_text("utf-8").splitlines()[1:]
KEYS, TEXTS = zip(*(line.split("\t") for line in _LINES), strict=True)
LISTED = StatementList(("delivery", "support", "billing", COMMON))


class Score(NamedTuple):
    """The precision and recall over pairs of a review and a problem, and the unread reviews."""

    right: float
    found: float
    unread: int = 0


def _score(said: set[tuple[int, str]], unread: int = 0) -> Score:
    true = {(row, key) for row, keys in enumerate(KEYS) for key in keys.split()}
    shared = sum((row, key.partition("/")[2]) in true for row, key in said)
    return Score(shared / max(len(said), 1), shared / len(true), unread)


def run_trial(model: ChatModel, general: "GeneralModel") -> tuple[Score, Score]:
    """Returns the chat model's score, and the built-in reader's. No text of the user's goes."""
    finder = finder_of(general)
    statements = finder.statements(LISTED)
    problems = [statement for statement in statements if statement.kind == PROBLEM]
    with tempfile.TemporaryDirectory(prefix="dmsc-") as folder:
        verdicts = Verdicts(Path(folder))
        fault = reading.judge(model, {tuple(statements): TEXTS}, verdicts)
    unread = sum(map(len, verdicts.missing(TEXTS, statements).values()))
    if fault and unread == len(TEXTS):
        raise fault
    said = {(row, statement.key) for row, statement, _ in verdicts.said(TEXTS, problems)}
    corpus = Corpus(passages_of(general.encode(TEXTS), general), read_reviews(list(TEXTS)))
    own = finder.assign(corpus, LISTED).assign(row=corpus.passages.row)
    own = own[own.counted & own.statement.isin([statement.key for statement in problems])]
    return _score(said, unread), _score(set(zip(own.row, own.statement, strict=True)))
