"""Who reads the reviews for topics, and the yes that is needed before any is sent."""

import os
import shutil
from dataclasses import replace

import pandas as pd
import streamlit as st

from dmsc_core.errors import DmscError
from dmsc_core.pipeline import reader_trial
from dmsc_core.pipeline.reader_pass import ChatReader, Reading
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.reader.client import KEY, ChatModel
from dmsc_core.results.style import percent
from dmsc_core.topics.passages import Corpus
from dmsc_core.ui import access
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import consent, jobs, requests
from dmsc_core.workspace.consent import FIXED_URL, Consent

BUDGET = 2000  # reviews, until the user sets another


def _use(current: Current, model: ChatModel | None) -> None:
    given = Consent.of(model, current.pipeline) if model else None
    consent.save(current.topic_store, given)
    if current.pipeline.reader:  # so that the reviews which it could not read are tried again
        shutil.rmtree(current.pipeline.topic_table.place, ignore_errors=True)
    jobs.start(current.workspace, requests.analysis(current.dataset))
    st.rerun()


def _model(last: ChatModel | None) -> ChatModel | None:
    """Draws the model's settings, and returns it once they are filled in."""
    fixed = os.environ.get(FIXED_URL, "")
    if not fixed and access.is_configured():
        st.info(as_text(f"Whoever starts this dashboard can offer one, by setting {FIXED_URL}."))
        return None
    url = st.text_input(
        "Address",
        fixed or (last.url if last else ""),
        placeholder="http://localhost:11434/v1",
        help=as_text(f"Any server with the OpenAI chat API. Its key is read from {KEY}."),
        disabled=bool(fixed),
    )
    left, right = st.columns(2)
    name = left.text_input("Model", last.name if last else "", max_chars=100).strip()
    budget = right.number_input(
        "Most reviews to read",
        min_value=1,
        value=(last and last.budget) or BUDGET,
        step=500,
        help="If there are more, it reads a random sample, and the counts are estimates.",
    )
    return ChatModel(url, name, budget) if (url := fixed or url.strip()) and name else None


def _test(current: Current, model: ChatModel) -> None:
    with st.spinner(f"Reading {len(reader_trial.TEXTS)} test reviews"):
        chat, built_in = reader_trial.run_trial(model, current.general_model)
    rows = [(percent(own.right), percent(own.found), own.unread) for own in (chat, built_in)]
    columns = ["Right, of those counted", "Found, of those stated", "Unread"]
    st.table(pd.DataFrame(rows, ["This model", "Built-in reader"], columns))
    if chat.right + chat.found <= built_in.right + built_in.found:
        st.warning("This model did no better than the built-in reader. Do not rely on it.")


def _offer(current: Current, model: ChatModel | None) -> None:
    pipeline, rows = current.pipeline, current.pipeline.passages.wanted.nonzero()[0]
    if model:
        notice = Reading(ChatReader(model, pipeline.folder), current.reviews, rows).notice()
        again = "When a topic is added later, the reviews that are nearest to it are sent again."
        st.info(as_text(f"{notice} {again}"))
    # With the model in its key, a click counts only for what was on screen.
    with st.container(horizontal=True):
        if st.button("Send and read", f"send:{model!r}", type="primary", disabled=not model):
            _use(current, model)
        tip = "Sends only model-written reviews with known answers, and none of yours."
        testing = st.button("Test this model", f"test:{model!r}", tip, disabled=not model)
    if testing and model:
        _test(current, model)


@st.dialog("Let a chat model read the reviews", width="medium")
def _dialog(current: Current) -> None:
    given = consent.load(current.topic_store)
    st.caption(
        "A large chat model finds far more of what reviews say than the built-in reader does. It "
        "says which topics each review states, with a quote, and the counting is done here."
    )
    try:
        _offer(current, _model(given.model if given else None))
    except DmscError as error:
        st.error(as_text(str(error)))
    if given and st.button("Go back to the built-in reader", type="tertiary"):
        _use(current, None)


def button(current: Current) -> None:
    """Draws who reads, as the button that changes it."""
    reader = current.pipeline.reader
    label = f"Read by {reader.model.name if reader else 'the built-in reader'}"
    if st.button(as_text(label), icon=":material/tune:"):
        _dialog(current)


def ask_again(current: Current) -> None:
    """Says that a chat model waits for a new yes, if the reviews have changed since the last."""
    if not current.pipeline.reader and (given := consent.load(current.topic_store)):
        with st.container(horizontal=True, vertical_alignment="center"):
            waits = f"The reviews have changed, and {given.model} waits for your yes."
            st.info(as_text(f"{waits} Until then, the built-in reader counts the topics."))
            if st.button("See what would be sent"):
                _dialog(current)


def answer(current: Current, chat: ChatReader, corpus: Corpus, question: str) -> pd.DataFrame:
    """Returns the chat model's answer to a question. The page stops here until it has a yes."""
    chat = replace(chat, warn=lambda message: st.warning(as_text(message)))
    work = Reading(chat, corpus.reviews, corpus.passages.row)
    finder = finder_of(current.general_model)
    asked = current.pipeline.topic_table.place, question
    agreed = st.session_state.setdefault("agreed", set())
    if asked not in agreed and (notice := work.notice_of(question, corpus, finder)):
        st.info(as_text(notice))
        st.button("Send and answer", on_click=agreed.add, args=[asked], type="primary")
        st.stop()
    with st.spinner("The chat model is reading"):
        return work.ask(question, corpus, finder)
