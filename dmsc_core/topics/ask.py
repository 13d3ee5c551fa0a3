"""The chance that each passage says what a user typed."""

import numpy as np
import pandas as pd

from dmsc_core.schema import Rows
from dmsc_core.topics.catalogue import KINDS, Statement
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.judge import TEMPERATURE, Judge
from dmsc_core.topics.parts import centres
from dmsc_core.topics.passages import Corpus

ASKED = "asked"  # stands for the part in the key of a statement that a user asked about
SAYS, DOUBTFUL = 0.5, 0.2  # the chances from which a passage is counted, and is shown apart
DISTINCT = 0.8  # the cosine below which another statement competes
RIVALS = 12
LEAST_COSINE, MOST_JUDGED = 0.4, 20_000
VOTERS = 10  # the nearest passages, whose kind the typed text is taken to have


def judge_of(
    corpus: Corpus, finder: TopicFinder, listed: StatementList, text: str
) -> tuple[Judge, Rows]:
    """Returns a judge whose first statement is `text`, and the passages that may say it.

    The dataset's nearest statements that mean something else compete with it. It takes no wordings
    from a like statement, which is often broader than what was typed.
    """
    direction = finder.index([text])[0]
    cosines = corpus.cosines(direction)[corpus.distinct]
    nearest = np.argsort(-cosines, kind="stable")[:MOST_JUDGED]
    voters = corpus.passages.take(corpus.distinct[nearest[:VOTERS]])
    votes = np.exp(cosines[nearest[:VOTERS]] / TEMPERATURE)
    kind = max(KINDS, key=lambda kind: votes @ voters.chance_of(kind))
    lines = [line for line in finder.lines(listed) if line.wordings]
    alike = centres(lines, finder.index) @ direction
    rivals = [lines[n] for n in np.argsort(-alike) if alike[n] < DISTINCT][:RIVALS]
    asked = Statement(ASKED, kind, "", text)
    judge = Judge(corpus, [asked, *rivals], finder.index, finder.question_weights)
    return judge, corpus.distinct[np.sort(nearest[cosines[nearest] >= LEAST_COSINE])]


def ask(corpus: Corpus, finder: TopicFinder, listed: StatementList, text: str) -> pd.DataFrame:
    """Returns the `row`, `start` and `end` of every passage, and the `chance` that it says `text`.

    Copies and advertising have a chance of 0.
    """
    passages, chance = corpus.passages, np.zeros(len(corpus.passages), np.float32)
    if len(corpus.distinct):
        judge, at = judge_of(corpus, finder, listed, text)
        if len(at):
            candidates, chances = judge.chances(at)
            chance[at] = (chances * (candidates == 0)).max(1)
    places = {name: getattr(passages, name) for name in ("row", "start", "end")}
    return pd.DataFrame(places).assign(chance=chance[corpus.first] * ~corpus.copied)
