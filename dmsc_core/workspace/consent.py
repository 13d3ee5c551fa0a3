"""A user's yes to one chat model reading a dataset's reviews as they now stand."""

import json
import os
from dataclasses import dataclass, replace

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.files import whole_file
from dmsc_core.pipeline.reader_pass import ChatReader
from dmsc_core.pipeline.steps import Pipeline
from dmsc_core.reader.client import ChatModel
from dmsc_core.records import from_data, to_data
from dmsc_core.workspace.topic_store import CONSENT, TopicStore

FIXED_URL = "DMSC_READER_URL"  # the environment variable that leaves the dashboard one address


@dataclass(frozen=True)
class Consent:
    """A model, and a hash of the reviews that it may be sent. It never holds a key."""

    model: ChatModel
    reviews: str

    @classmethod
    def of(cls, model: ChatModel, pipeline: Pipeline) -> "Consent":
        return cls(model, pipeline.passages.fingerprint(np.flatnonzero(pipeline.passages.wanted)))


def load(store: TopicStore) -> Consent | None:
    """Returns the last yes. One that is damaged, or for another address than the fixed, is none."""
    try:
        given = from_data(Consent, json.loads((store.folder / CONSENT).read_bytes()))
    except (OSError, ValueError, InputError):
        return None
    return given if (os.environ.get(FIXED_URL) or given.model.url) == given.model.url else None


def save(store: TopicStore, given: Consent | None) -> None:
    with whole_file(store.folder / CONSENT) as draft:
        draft.write_text(json.dumps(given and to_data(given)), encoding="utf-8")


def applied(given: Consent | None, pipeline: Pipeline) -> Pipeline:
    """Returns the pipeline with the chat model, unless the reviews have changed since the yes."""
    if given is None or given != Consent.of(given.model, pipeline):
        return pipeline
    return replace(pipeline, reader=ChatReader(given.model, pipeline.folder))
