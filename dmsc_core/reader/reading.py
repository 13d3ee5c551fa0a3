"""A chat model's two roles: it proposes statements, and it judges texts against them."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dmsc_core.reader import prompts
from dmsc_core.reader.client import BadReplyError, ChatModel
from dmsc_core.reader.quotes import locate
from dmsc_core.reader.verdicts import Verdicts
from dmsc_core.schema import Progress, Rows, Span
from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.discovery import NAME_LENGTH, NO_ASPECT
from dmsc_core.topics.passages import text_key

PROPOSED = "proposed"  # stands for the part in the key of a statement that a chat model wrote
BATCH_TEXTS, BATCH_CHARACTERS = 40, 12_000
SAMPLE_CHARACTERS, SAMPLED_LENGTH = 60_000, 1500  # for a proposal: in all, and of one review
GROUPS, PASSAGES_A_GROUP = 30, 4
HALVINGS = 6  # of a proposal's sample
MOST_STATEMENTS = 80  # from one proposal
MOST_FAILURES = 12  # requests in a row. Halving a batch down to one text takes seven.
BYTES_A_TOKEN, LIST_TOKENS = 3.6, 1000  # for estimates; the second is for a list of statements


def sample(texts: Sequence[str], rows: Rows, budget: int | None) -> Rows:
    """Returns up to `budget` of these rows, in a random order that depends on the texts alone.

    So a later export's sample is mostly the same reviews, wherever they now stand in it.
    """
    copies, draws = Counter[str](), []
    for row in rows:
        copies[texts[row]] += 1
        draws.append(text_key(f"{copies[texts[row]]} {texts[row]}"))
    return rows[np.argsort(draws)][:budget]


def _batches(texts: Sequence[str], most: int | None, characters: int) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == most or sum(map(len, batch)) + len(text) > characters):
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


def tokens_to_propose(texts: Sequence[str]) -> int:
    shown = next(_batches(texts, None, SAMPLE_CHARACTERS), [])
    return _tokens(prompts.to_propose(shown, [], [], [])) + 2 * LIST_TOKENS


def tokens_to_judge(texts: Sequence[str], statements: Sequence[Statement]) -> int:
    """Returns about how many tokens are sent. The statements may have yet to be proposed."""
    unknown = 0 if statements else LIST_TOKENS
    batches = _batches(texts, BATCH_TEXTS, BATCH_CHARACTERS)
    return sum(_tokens(prompts.to_judge(own, statements)) + unknown for own in batches)


def _tokens(messages: prompts.Messages) -> int:
    return round(sum(len(message["content"].encode()) for message in messages) / BYTES_A_TOKEN)


def excerpts(found: Sequence[Statement], texts: Sequence[str]) -> list[list[str]]:
    """Returns a few passages of each topic that was found in the file, from these texts only."""
    joined = " ".join(" ".join(texts).split())
    groups = ([w for w in statement.wordings if w in joined] for statement in found)
    return [group[:PASSAGES_A_GROUP] for group in groups if len(group) > 1]


def _statements(
    reply: prompts.Proposal, catalogue: Sequence[Statement], listed: Sequence[Statement]
) -> list[Statement]:
    """Returns the new statements. One that is a line of the catalogue keeps that line's key."""
    ready = {(line.kind, line.text.casefold()): line for line in catalogue}
    found = {statement.text.casefold(): statement for statement in listed}
    known = len(found)
    for one in reply.statements[:MOST_STATEMENTS]:
        text, aspect = (" ".join(own.split()).rstrip(".") for own in (one.text, one.aspect))
        if 0 < len(text) <= NAME_LENGTH:
            key = f"{PROPOSED}/{text_key(f'{one.kind} {text}') % 16**12:012x}"
            new = Statement(key, one.kind, aspect[:40] or NO_ASPECT, text).masked()
            found.setdefault(text.casefold(), ready.get((one.kind, text.casefold()), new))
    return list(found.values())[known:]


def propose(
    model: ChatModel,
    texts: Sequence[str],
    found: Sequence[Sequence[str]],
    catalogue: Sequence[Statement],
    listed: Sequence[Statement] = (),
) -> list[Statement]:
    """Returns the statements that the list lacks, from the first texts and the `found` groups."""
    starts = [text[:SAMPLED_LENGTH] for text in texts]
    for halved in range(HALVINGS):
        shown = next(_batches(starts, None, SAMPLE_CHARACTERS >> halved))
        messages = prompts.to_propose(shown, found[: GROUPS >> halved], catalogue, listed)
        try:
            return _statements(model.complete(messages, prompts.Proposal), catalogue, listed)
        except BadReplyError as error:
            failure = error
    raise failure


def _judge_batch(
    model: ChatModel, texts: Sequence[str], statements: Sequence[Statement]
) -> dict[str, dict[Statement, Span]]:
    """Returns the quotes of each text that got a valid answer. A made-up quote is dropped."""
    reply = model.complete(prompts.to_judge(texts, statements), prompts.Judgement)
    text_of, statement_of = dict(enumerate(texts, 1)), dict(enumerate(statements, 1))
    found: dict[str, dict[Statement, Span]] = {}
    for review in reply.reviews:
        if review.id in text_of and all(said.statement in statement_of for said in review.says):
            quotes = found.setdefault(text := text_of[review.id], {})
            for said in review.says:
                if span := locate(said.quote, text):
                    quotes.setdefault(statement_of[said.statement], span)
    if not found:
        raise BadReplyError(f"{model} answered for none of the reviews. Choose a stronger model.")
    return found


def judge(
    model: ChatModel,
    work: Mapping[tuple[Statement, ...], Sequence[str]],
    verdicts: Verdicts,
    progress: Progress = lambda *_: None,
) -> BadReplyError | None:
    """Has some texts judged against each list, stores the verdicts, and returns the last fault.

    What a request leaves unanswered is asked again in halves, until a text has failed alone.
    """
    queue = deque(
        (statements, batch)
        for statements, texts in work.items()
        for batch in _batches(texts, BATCH_TEXTS, BATCH_CHARACTERS)
    )
    done, total, failures, fault = 0, sum(map(len, work.values())), 0, None
    while queue and failures < MOST_FAILURES:
        progress(done, total)
        (statements, batch), found = queue.popleft(), {}
        try:
            found, failures = _judge_batch(model, batch, statements), 0
            verdicts.add(statements, found)
        except BadReplyError as error:
            failures, fault = failures + 1, error
        done, left = done + len(found), [text for text in batch if text not in found]
        halves = (left[len(left) // 2 :], left[: len(left) // 2]) if len(batch) > 1 else ()
        queue.extendleft((statements, half) for half in halves if half)
    return fault
