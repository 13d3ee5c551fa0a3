"""The encoded sample on which the Aspects page tries names while a person waits."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from dmsc_core.models import ModelLoader
from dmsc_core.pipeline import sampling, storage
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.passages import Encoding
from dmsc_core.schema import Rows
from dmsc_core.ui import progress
from dmsc_core.ui.current import Current, general_model, latest
from dmsc_core.workspace import requests


@dataclass(frozen=True, eq=False)
class Sample:
    """Random reviews with their encoding, whose `sentences.row` counts in `rows`.

    Attributes:
        key: A value that tells it from any other sample.
        suggested: The aspects that the pipeline suggests.
    """

    rows: Rows
    encoding: Encoding
    key: tuple[object, ...]
    suggested: tuple[AspectSpec, ...]


def _encoded(current: Current) -> tuple[int, ...]:
    """Return how many of the sample are encoded, or 0 until the dataset has a list."""
    pipeline = current.pipeline
    if pipeline.about is None or pipeline.sample(sampling.SUGGESTION_ROWS).waiting().any():
        return (0,)
    return (int(pipeline.sample(sampling.PREVIEW_ROWS).done().sum()),)


def need_sample(current: Current) -> Sample | None:
    """Return as much of the sample as is encoded, under the progress of the job that encodes it."""
    pipeline, (shown,) = current.pipeline, _encoded(current)
    stored = pipeline.sample(sampling.PREVIEW_ROWS)
    if not stored.wanted.any():
        st.info("None of these reviews has words in a language that can be read.")
        return None
    if shown < stored.wanted.sum():
        progress.follow(current, requests.analysis(current.dataset), _encoded)
    if not shown:
        st.caption("The list appears as soon as the first reviews are read.")
        return None
    model = general_model(current.model)
    key = stored.place, stored.fingerprint(np.flatnonzero(stored.done()))
    loaded = latest(
        "sample", key, lambda: storage.load_encoding(stored.shards(), current.reviews, model)
    )
    if loaded is None:
        st.rerun()  # its files were damaged, so it is now waiting to be encoded again
    suggested = latest(
        "suggested",
        (stored.place, current.reading),
        lambda: pipeline.suggest(ModelLoader({current.model.folder: model})),
        "Finding what the reviews speak of",
    )
    return Sample(*loaded, key, suggested or ())
