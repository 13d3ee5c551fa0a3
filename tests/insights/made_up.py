"""Reviews, findings and topics from plain arrays, with no model."""

import io

import numpy as np
import pandas as pd

from dmsc_core.insights import mentions, sheets
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.summary import Summary
from dmsc_core.results.analysis import Words
from dmsc_core.schema import Aspect, Columns, Ratings, Reviews, Scale
from dmsc_core.topics.results import Topic, Topics

STARS = Scale(1, 5)


def reviews_of(count, overall=None, dates=None, texts=None, status="ok", **segments):
    texts = texts or [f"This is review number {row}." for row in range(count)]
    return Reviews(
        table=pd.DataFrame({"text": texts, **segments}),
        columns=Columns(("text",), segments=tuple(segments)),
        texts=texts,
        ids=list(map(str, range(count))),
        status=np.broadcast_to(np.array(status, dtype=object), count),
        duplicate=pd.Index(texts).duplicated(),
        language=np.full(count, "en"),
        overall=None if overall is None else Ratings(np.array(overall, dtype=float), STARS),
        dates=None if dates is None else np.array(dates, dtype="datetime64[s]"),
    )


def findings_of(values, read=True, names=None):
    """Aspects a, b, c and so on. A rating under 3 is a complaint."""
    values = np.array(values, dtype=float).reshape(len(values), -1)
    read = np.broadcast_to(read, len(values))
    values[~read] = np.nan
    no, start, none = np.zeros(values.shape, bool), np.zeros(values.shape, int), np.arange(0)
    aspects = tuple(Aspect(name) for name in names or "abcdefghij"[: values.shape[1]])
    words = Words.untagged(none, none, none, values[:0])
    return Findings(
        aspects=aspects,
        read=read,
        value=values,
        rating=values.round(),
        focus=start,
        complaints=mentions.of_aspects(aspects, -1, read, values < 3, -values, start, words),
        praise=mentions.of_aspects(aspects, 1, read, values > 3, values, start, words),
        words=words,
        predicted=values,
        labelled=no,
        audited=no,
    )


def topics_of(reviews, complaints, praise=None, read=True, requests=None, unplaced=False):
    """From masks by name. Each passage is a whole review, and `unplaced` ones only complain.

    A name may be `Aspect > name`, and one in quotation marks was found in the file.
    """
    kinds = {"problem": complaints, "praise": praise or {}, "request": requests or {}}
    sides = {"problem": "negative", "praise": "positive", "request": "neutral"}
    named = [(name, kind, hit) for kind, own in kinds.items() for name, hit in own.items()]
    said = [(number, kind, hit) for number, (_, kind, hit) in enumerate(named)]
    passages = pd.DataFrame(
        [
            (row, 0, len(reviews.texts[row]), sides[kind], kind, number, 1.0, False)
            for number, kind, hit in [*said, (-1, "problem", unplaced)]
            for row in np.flatnonzero(hit & read)
        ],
        columns=["row", "start", "end", "polarity", "kind", "topic", "chance", "ignored"],
    )

    def topic(number, path, kind):
        aspect, _, name = path.rpartition(" > ")
        return Topic(number, name.strip("“”"), kind, aspect or "Other", quoted="“" in name)

    found = tuple(topic(number, name, kind) for number, (name, kind, _) in enumerate(named))
    sampled_from = None if np.all(read) else reviews.readable
    return Topics(passages, found, np.broadcast_to(read, len(reviews)), sampled_from)


def book_of(summary, **options):
    return pd.read_excel(io.BytesIO(sheets.workbook(summary, **options)), None, engine="calamine")


def summary_of(reviews, findings=None, **more):
    return Summary("Test", reviews, findings or Findings.none(len(reviews)), **more)
