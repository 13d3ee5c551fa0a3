"""A chat model in the place of the built-in judge. Its verdicts become rows of the same table.

Each verdict is a row with its quote, and takes the place of the row of the passage in which most of
the quote lies. So one passage may count under several statements, and Check works as before.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from dmsc_core.errors import InputError
from dmsc_core.pipeline import cache, stages
from dmsc_core.reader import reading
from dmsc_core.reader.client import ChatModel
from dmsc_core.reader.quotes import unmasked
from dmsc_core.reader.verdicts import Verdicts
from dmsc_core.results.style import count
from dmsc_core.schema import Progress, Reviews, Rows
from dmsc_core.text.masking import mask
from dmsc_core.topics.ask import ASKED
from dmsc_core.topics.catalogue import NONE, OTHER, PRAISE, PROBLEM, Statement
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.parts import centres
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import NEGATIVE, POSITIVE, Topics
from dmsc_core.topics.state import TopicState, passage_table, topic_of

FEWEST_NEW = 30  # reviews from which more statements are proposed
NEAR, NEAREST = 0.35, 50  # a candidate has a passage with this cosine, or is among the nearest


def candidates(corpus: Corpus, finder: TopicFinder, statement: Statement) -> Rows:
    """Returns the reviews that are likeliest to say a statement."""
    cosines = pd.Series(corpus.cosines(centres([statement], finder.index)[0]))
    best = cosines.groupby(corpus.passages.row).max()
    return best.nlargest(max(NEAREST, (best >= NEAR).sum())).index.to_numpy()


def _users_own(state: TopicState, finder: TopicFinder) -> list[Statement]:
    """Returns the statements that the user wrote, edited, split or checked, but no question."""
    answered = (state.owners[a.statement] for a in state.answers if a.statement in state.owners)
    edited = (topic for topic in state.topics if topic != topic_of(topic.statements[0], topic.id))
    parts = (part for part in finder.catalogue.values() if part.always_applies)
    own = [
        *(statement for statement in state.statements.added if not statement.from_file),
        *(statement for topic in (*edited, *answered) for statement in topic.statements),
        *(line for part in parts for line in part.statements if line.kind != NONE),
    ]
    return [statement for statement in dict.fromkeys(own) if statement.part != ASKED]


def _is_new(lacking: Sequence[Statement], listed: Sequence[Statement]) -> bool:
    """Returns whether a text that lacks these verdicts has yet to be read against the list."""
    return 2 * len(lacking) > len(listed) and lacking[0].part != ASKED


@dataclass(frozen=True)
class ChatReader:
    """A chat model, the folder whose cache holds its verdicts, and a way to tell the user."""

    model: ChatModel
    folder: Path
    warn: Callable[[str], object] = lambda _: None

    @classmethod
    def of(
        cls, url: str | None, name: str | None, budget: int | None, warn: Callable[[str], None]
    ) -> "ChatReader | None":
        """Returns the reader that a command names, if any. All commands share one cache."""
        if url is None and name is None and budget is None:
            return None
        if not (url and name):
            raise InputError("A chat model needs both --reader URL and --reader-model NAME.")
        return cls(ChatModel(url, name, budget), user_cache_path("dmsc-workbench"), warn)

    def credited(self, topics: Topics) -> Topics:
        """Returns the topics of its table, with who read for them, and which reviews."""
        read = topics.read & np.isin(np.arange(len(topics.read)), topics.passages.row)
        tried = min(int(topics.read.sum()), self.model.budget or len(read))
        return replace(topics, read=read, reader=str(self.model), unread=tried - int(read.sum()))


class Reading:
    """A chat model's work on some rows, or on a sample of them if they are over its budget.

    A review is read once, against the whole list. A question, or a statement that comes later, is
    asked only of its `candidates`. A question is asked alone, so it takes no remark from a topic.
    """

    def __init__(self, reader: ChatReader, reviews: Reviews, among: Rows) -> None:
        self.model, self.warn = reader.model, reader.warn
        rows = reading.sample(reviews.texts, np.unique(among), self.model.budget)
        self.texts = pd.Series([mask(reviews.texts[row]) for row in rows], rows, object)
        inputs = [self.model.url.rstrip("/"), self.model.name]
        self.verdicts = Verdicts(cache.place(reader.folder, stages.VERDICTS, inputs))
        self.proposed, self.new = self.verdicts.list_for(self.texts)
        self.proposes = not self.proposed or len(self.new) >= FEWEST_NEW

    def _notice(self, texts: Sequence[str], statements: Sequence[Statement], more: int = 0) -> str:
        tokens = round(reading.tokens_to_judge(texts, statements) + more, -2)
        return (
            f"The text of {count(len(texts), 'review')} goes to {self.model}, with personal "
            f"details masked: about {tokens:,} tokens."
        )

    def notice(self) -> str:
        """Says what `tabulate` will send, and where."""
        lacking = self.verdicts.missing(self.texts, self.proposed).items()
        unread = [text for own, texts in lacking if _is_new(own, self.proposed) for text in texts]
        if not (unread := unread if self.proposed else self.new):
            return f"{self.model} has read these reviews before."
        proposing = reading.tokens_to_propose(self.new) * self.proposes
        return self._notice(unread, self.proposed, proposing)

    def _statements(self, state: TopicState, finder: TopicFinder) -> list[Statement]:
        """Returns the user's statements and the model's, which proposes more for new texts."""
        own, proposed = _users_own(state, finder), self.proposed
        if self.proposes:
            lines = finder.statements(state.statements)
            found = reading.excerpts([line for line in lines if line.from_file], self.new)
            ready = tuple(line for line in lines if not line.from_file)
            more = reading.propose(self.model, self.new, found, ready, [*own, *proposed])
            self.verdicts.add_list(proposed := (*proposed, *more) or ready, self.texts)
        by_text: dict[str, Statement] = {}
        for statement in (s for s in (*own, *proposed) if s.key not in state.statements.dropped):
            by_text.setdefault(statement.text, statement)
        return [*by_text.values(), *state.statements.asked]

    def _pending(
        self, statements: Sequence[Statement], corpus: Corpus, finder: TopicFinder
    ) -> dict[tuple[Statement, ...], list[str]]:
        """Returns the texts to be sent, by the statements that they are to be judged against."""
        listed = [own for own in statements if own.part != ASKED]
        work = self.verdicts.missing(self.texts, listed)
        for question in (own for own in statements if own.part == ASKED):
            work |= self.verdicts.missing(self.texts, [question])
        for lacking in (own for own in work if not _is_new(own, listed)):
            near = np.concatenate([candidates(corpus, finder, own) for own in lacking])
            likely = set(self.texts[self.texts.index.isin(near)])
            work[lacking] = [text for text in work[lacking] if text in likely]
        return work

    def _table(
        self,
        statements: Sequence[Statement],
        corpus: Corpus,
        finder: TopicFinder,
        progress: Progress = lambda *_: None,
    ) -> pd.DataFrame:
        """Has the model judge what is pending, and returns the rows of the reviews that it read."""
        work = self._pending(statements, corpus, finder)
        fault = reading.judge(self.model, work, self.verdicts, progress)
        left = self._pending(statements, corpus, finder).values()
        read = self.texts[~self.texts.isin([text for texts in left for text in texts])]
        if unread := len(self.texts) - len(read):
            if fault and not self.verdicts.has_any(statements):
                raise fault
            self.warn(f"{count(unread, 'review')} could not be read. {fault or ''}".strip())
        table, passages, found = passage_table(corpus), corpus.passages, []
        of_row = table.groupby("row").indices
        for number, statement, span in self.verdicts.said(read, statements):
            own = of_row[row := read.index[number]]
            start, end = unmasked(span, corpus.reviews.texts[row])
            shared = np.minimum(passages.end[own], end) - np.maximum(passages.start[own], start)
            if not corpus.copied[at := own[shared.argmax()]]:
                side = {PROBLEM: NEGATIVE, PRAISE: POSITIVE}.get(statement.kind, table.polarity[at])
                found.append((at, start, end, side, statement.key))
        quoted = pd.DataFrame(found, columns=["at", "start", "end", "polarity", "statement"])
        said = table.iloc[quoted["at"].astype(int)].reset_index(drop=True)
        said = said.assign(**quoted.drop(columns="at"), ignored=False).astype(table.dtypes)
        rest = table[table.row.isin(read.index) & ~table.index.isin(quoted["at"])]
        table = pd.concat([said, rest.assign(statement="")], ignore_index=True)
        counted = table.statement != ""
        table = table.assign(chance=counted.astype("float32"), counted=counted)
        return table.astype({"statement": "category"})

    def tabulate(
        self, state: TopicState, corpus: Corpus, finder: TopicFinder, progress: Progress
    ) -> tuple[pd.DataFrame, TopicState]:
        """Returns what `state.tabulate` does, and the state with the model's statements."""
        self.warn(self.notice())
        progress(0, len(self.texts))
        statements = self._statements(state, finder)
        return self._table(statements, corpus, finder, progress), state.with_topics_for(statements)

    def notice_of(self, question: str, corpus: Corpus, finder: TopicFinder) -> str:
        """Says what `ask` will send, if anything."""
        asked = (Statement(ASKED, OTHER, "", mask(question)),)
        texts = self._pending(asked, corpus, finder).get(asked)
        return self._notice(texts, asked) if texts else ""

    def ask(self, question: str, corpus: Corpus, finder: TopicFinder) -> pd.DataFrame:
        """Returns what `topics.ask` does, for the reviews that were read."""
        table = self._table([Statement(ASKED, OTHER, "", mask(question))], corpus, finder)
        return table[["row", "start", "end", "chance"]]
