"""The chance that each passage says what a user typed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dmsc_core.topics.catalogue import KINDS, Statement
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.parts import TWINS, centres
from dmsc_core.topics.passages import Corpus

ASKED = "asked"  # stands for the part in the key of a statement that a user asked about
SAYS, DOUBTFUL = 0.5, 0.2  # the chances from which a passage is counted, and is shown apart
NEAREST = 20_000  # passages that are judged
VOTERS = 10  # the nearest passages, whose kind the typed text is taken to have


def ask(corpus: Corpus, finder: TopicFinder, listed: StatementList, text: str) -> pd.DataFrame:
    """Returns the `row`, `start` and `end` of every passage, and the `chance` that it says `text`.

    The text is judged as a statement among the dataset's own. It takes the place of any that means
    the same, and borrows its wordings. Copies and advertising have a chance of 0.
    """
    passages, chance = corpus.passages, np.zeros(len(corpus.passages), np.float32)
    if len(corpus.distinct):
        vector, known = finder.index([text])[0], finder.statements(listed)
        cosines = corpus.cosines(vector)[corpus.distinct]
        at = corpus.distinct[np.argsort(-cosines, kind="stable")[:NEAREST]]
        kind = max(KINDS, key=lambda kind: passages.take(at[:VOTERS]).chance_of(kind).sum())
        twins = [known[n] for n in np.flatnonzero(centres(known, finder.index) @ vector >= TWINS)]
        wordings = tuple(wording for twin in twins for wording in twin.wordings)
        rivals = listed.replacing([twin.key for twin in twins], [])
        statement = Statement(ASKED, kind, "", text, wordings)
        judge = finder.judge(corpus, replace(rivals, added=(*rivals.added, statement)))
        best, chances = judge(at)
        chance[at] = chances * (best == len(judge.statements) - 1)
    places = {name: getattr(passages, name) for name in ("row", "start", "end")}
    return pd.DataFrame(places).assign(chance=chance[corpus.first] * ~corpus.copied)
