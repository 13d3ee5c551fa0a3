"""Ask: the box for a question, and the reviews that answer it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.errors import InputError
from dmsc_core.insights import measures
from dmsc_core.insights.mentions import NEITHER, quotation
from dmsc_core.insights.quotes import Quote, Quotes, of_span
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Reviews
from dmsc_core.text import sentence_at
from dmsc_core.text.masking import mask
from dmsc_core.topics import edits
from dmsc_core.topics.ask import DOUBTFUL, SAYS, ask
from dmsc_core.topics.questions import by_review, clean_question
from dmsc_core.topics.results import UNPLACED, Topic
from dmsc_core.ui import quotes, reader, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.topics import detail, editing
from dmsc_core.ui.widgets import as_text

QUESTION = "topics:question"
SHORT_REVIEW = 300  # characters up to which a review is quoted whole


def _box(**options: Any) -> str:
    return st.text_input(
        "Ask",
        placeholder="Ask how many say something, such as “I was charged twice”",
        icon=":material/search:",
        label_visibility="collapsed",
        **options,
    )


def box(current: Current) -> str:
    """Draws the box on Topics, and returns what it holds."""
    return _box(**state.kept(current.key(QUESTION), ""))


def box_elsewhere(current: Current) -> None:
    """Draws the box on another page. The answer opens on Topics."""
    if typed := _box(key="question elsewhere"):
        state.put(current.key(QUESTION), typed)
        st.switch_page("pages/topics.py")


def _matches(current: Current, question: str) -> pd.DataFrame:
    """Returns the best passage of each review that says it or may do so, whatever the filters."""
    if chat := current.pipeline.reader:
        found = reader.answer(current, chat, current.corpus, question)
        return by_review(found[found.chance >= DOUBTFUL])
    listed = current.pipeline.topic_state.statements

    def build() -> pd.DataFrame:
        found = ask(current.corpus, finder_of(current.general_model), listed, question)
        return by_review(found[found.chance >= DOUBTFUL])

    table = current.pipeline.topic_table
    return latest("answer", (table.place, table.stamp(), question), build, "Reading the reviews")


def _marked(reviews: Reviews, row: int, start: int, end: int) -> Quote:
    text = reviews.texts[row]
    span = 0, len(text)
    if len(text) > SHORT_REVIEW:
        span = sentence_at(text, start)[0], max(sentence_at(text, end - 1)[1], end)
    return of_span(reviews, row, span, [(start, end, 0.2)])


def _export(reviews: Reviews, question: str, found: pd.DataFrame) -> bytes:
    texts = [reviews.texts[row] for row in found.row]
    table = found.assign(
        chance=found.chance.astype(float).round(3),
        counted=found.chance >= SAYS,
        passage=list(map(mask, texts, found.start, found.end)),
        review=list(map(mask, texts)),
    )
    if reviews.dates is not None:
        table["date"] = reviews.dates[found.row]
    if reviews.overall is not None:
        table["overall"] = reviews.overall.values[found.row]
    table.insert(0, "statement", question)
    return table_bytes(table, "csv")


def _open(current: Current, topic: Topic) -> None:
    state.put(current.key(QUESTION), "")
    editing.show(current, topic)


def _save(current: Current, topic: Topic) -> None:
    store = current.topic_store
    store.edit(f"Saved “{topic.name}”", lambda old: edits.save_question(old, topic))
    _open(current, store.load()[0].owners[topic.statements[0].key])


def _actions(current: Current, question: str, topic: Topic, found: pd.DataFrame) -> None:
    if len(found):
        name = f"{Path(current.dataset.name).stem}-answer.csv"
        tip = "The reviews in view that say it, and the doubtful ones, surest first."
        widgets.download(
            "Export", lambda: _export(current.reviews, question, found), name, help=tip
        )
    if saved := current.pipeline.topic_state.owners.get(topic.statements[0].key):
        widgets.action("Open its topic", _open, current, saved, type="primary")
    else:
        tip = "It is then listed, can be checked, and is counted in later exports too."
        widgets.action("Save as a topic", _save, current, topic, type="primary", help=tip)
    widgets.action("Close", state.put, current.key(QUESTION), "")


def _quotes(current: Current, said: pd.DataFrame, doubtful: pd.DataFrame, topic: Topic) -> None:
    lists = {f"Say it ({len(said):,})": said, f"Doubtful ({len(doubtful):,})": doubtful}
    lists = {name: found for name, found in lists.items() if len(found)}
    if not lists:
        return
    shown = lists[widgets.choose("Reviews", list(lists), current.key("topics:answer"))]
    places = shown[["row", "start", "end"]].to_numpy().tolist()
    found = Quotes(shown.row.to_numpy(), lambda at: _marked(current.reviews, *places[at]))
    if shown is said:
        quotes.listing(current, found, detail.polarity(topic), ", the surest first")
    else:
        quotes.listing(current, found, NEITHER, " near it, and not counted")


def _twin(current: Current, view: TopicView, said: pd.DataFrame) -> None:
    """Names the topic that counts most of these passages, so that it is not saved a second time."""
    own = view.topics.overlapping(said).topic
    sizes = own[own != UNPLACED].value_counts()
    for number in sizes.index[2 * sizes > len(said)][:1]:
        topic = view.by_id[number]
        label = f"{sizes[number]:,} of them count under {quotation(topic.name)}"
        widgets.action(
            as_text(label), _open, current, topic, icon=":material/list:", type="tertiary"
        )


def draw(current: Current, summary: Summary, view: TopicView, typed: str) -> None:
    """Draws the answer to what was typed."""
    try:
        question = clean_question(typed, current.pipeline.general.languages)
    except InputError as error:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(as_text(str(error)))
            widgets.action("Close", state.put, current.key(QUESTION), "")
        return
    every = _matches(current, question)
    topic = edits.question_topic(question, every[every.chance >= SAYS], view.topics)
    found = every[view.read[every.row]]
    said, doubtful = found[found.chance >= SAYS], found[found.chance < SAYS]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(as_text(question), anchor=False)
        _actions(current, question, topic, found)
    if said.empty:
        among = "that pass the filters" if (view.topics.read & ~view.read).any() else "read"
        st.info(
            f"Nobody says that, in the {widgets.count(int(view.read.sum()), 'review')} {among}."
        )
        _quotes(current, said, doubtful, topic)
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        _quotes(current, said, doubtful, topic)
    with right:
        hit = np.isin(np.arange(len(view.read)), every.row[every.chance >= SAYS])
        share = measures.share("", hit, view.topics.read)  # it holds the earlier period's too
        change = summary.change.changes([share])[0] if summary.change else None
        detail.figures(summary, view, topic, said, change)
        _twin(current, view, said)
