"""The Python API: one function for each command, returning what the command writes."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from dmsc_core.errors import DmscWarning, InputError
from dmsc_core.intake import ReadOptions, TermSentence, is_term_data, read_reviews, read_terms
from dmsc_core.intake.options import GUESS
from dmsc_core.keywords.akr import keyword_table
from dmsc_core.models import load_model, load_rating_model, load_term_model
from dmsc_core.pipeline.run import Run
from dmsc_core.ratings.domain import closest_shipped
from dmsc_core.ratings.fixed_model import RatingModel
from dmsc_core.runtime import checkpoint
from dmsc_core.schema import Progress, Reviews
from dmsc_core.terms.term_model import TermModel
from dmsc_core.terms.term_training import evaluate_terms
from dmsc_core.training.loop import Status

Source: TypeAlias = Reviews | pd.DataFrame | Path | str | Sequence[str]
"""What `read_reviews` returned, or anything that it takes: a path, a data frame, some texts."""


def _warn(message: str) -> None:
    warnings.warn(message, DmscWarning, stacklevel=2)


def _reviews(source: Source, options: ReadOptions = GUESS) -> Reviews:
    if isinstance(source, Reviews):
        return source
    reviews = read_reviews(source, options=options)
    for message in reviews.warnings:
        _warn(message)
    return reviews


def _run(source: Source, progress: Progress | None) -> Run:
    reviews = _reviews(source)
    return Run([reviews], len(reviews), progress, _warn)


def _rater(model: RatingModel | TermModel | Path | str) -> RatingModel:
    if isinstance(model, TermModel):
        raise InputError(
            "This needs a model that rates aspects, such as 'hotels', not a term model."
        )
    return model if isinstance(model, RatingModel) else load_rating_model(model)


def _judge(model: RatingModel | TermModel | Path | str) -> TermModel:
    if isinstance(model, RatingModel):
        raise InputError("This needs a term model, such as 'terms', not one that rates aspects.")
    return model if isinstance(model, TermModel) else load_term_model(model)


def analyze(
    reviews: Source,
    model: RatingModel | Path | str = "hotels",
    *,
    overall: bool = False,
    evidence: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The input's rows and columns, with each aspect's rating and the review's uncertainty.

    Args:
        overall: Give the model the reviewer's overall rating as an input.
        evidence: Add a column of the words behind each aspect.
        progress: Called with the number of reviews done, and the total.
    """
    tables = _run(reviews, progress).results(_rater(model), overall=overall, evidence=evidence)
    return pd.concat(tables, ignore_index=True)


def keywords(
    reviews: Source,
    model: RatingModel | Path | str = "hotels",
    *,
    overall: bool = False,
    gamma: float | None = None,
    stop_words: Sequence[str] = (),
    top: int = 100,
    tagger: str = "tagger",
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Each aspect's `top` nouns, and its `top` opinion words for each rating, by AKR.

    Args:
        gamma: Larger values favour common words. None suits it to the number of reviews.
        tagger: The name of an installed spaCy pipeline to use in place of the shipped one.
    """
    tallies = _run(reviews, progress).tallies(_rater(model), overall=overall, tagger=tagger)
    return keyword_table(tallies, gamma=gamma, stop_words=stop_words, top=top)


def queue(
    reviews: Source,
    model: RatingModel | Path | str = "hotels",
    *,
    top: str | int = "10%",
    overall: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The least certain reviews first, with blank label columns. `top` is a count or a share."""
    return _run(reviews, progress).queue(_rater(model), top=top, overall=overall).table()


def terms(
    reviews: Source,
    model: TermModel | Path | str = "terms",
    *,
    targets: Sequence[str] = (),
    progress: Progress | None = None,
) -> pd.DataFrame:
    """One row a term, with the sentiment toward it.

    The terms are those listed in `targets`; else the spans in the input's `start` and `end`
    columns; else those that the model finds.
    """
    return pd.concat(_run(reviews, progress).terms(_judge(model), targets), ignore_index=True)


def evaluate(
    reviews: Source,
    model: RatingModel | TermModel | Path | str | None = None,
    *,
    overall: bool = False,
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Score a model against a file's ratings or labelled terms, beside trivial baselines."""
    if model is None and isinstance(reviews, Path | str) and is_term_data(reviews):
        model = "terms"
    elif model is None:
        reviews = _reviews(reviews, options)
        model = closest_shipped(reviews)
    loaded = load_model(model) if isinstance(model, Path | str) else model
    if isinstance(loaded, RatingModel):
        return _run(_reviews(reviews, options), progress).evaluate(loaded, overall=overall)
    return asdict(evaluate_terms(loaded, _term_sentences(reviews, options)))


def _term_sentences(source: Source, options: ReadOptions) -> list[TermSentence]:
    if isinstance(source, Path | str):
        return read_terms(source, options=options)
    table = _reviews(source, options).table
    return read_terms(table.to_csv(index=False).encode(), name="table.csv", options=options)


def report(
    reviews: Source,
    model: Path | str | None = None,
    *,
    title: str | None = None,
    progress: Progress | None = None,
) -> str:
    """A self-contained HTML report. Without `model`, the shipped one that suits the reviews."""
    name = title or (Path(reviews).name if isinstance(reviews, Path | str) else "Reviews")
    return _run(reviews, progress).report(model, name)


def train(
    reviews: Source,
    folder: Path | str,
    *,
    start: Path | str | None = None,
    dev: Source | None = None,
    test: Source | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    cues: Mapping[str, Sequence[str]] | None = None,
    paper_size: bool = False,
    vectors: Path | str | None = None,
    encoder: str | None = None,
    seed: int = 0,
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Train a model on rated reviews or labelled terms, save it, and return its held-out scores.

    Args:
        start: The model to begin from; by default the shipped one that suits the reviews.
        dev, test: Data to choose on and to report on, in place of rows held out of `reviews`.
        cues: By aspect, words that show a sentence to be about it.
        paper_size, vectors: Train FEDAR afresh, at the paper's size or on GloVe-format vectors.
        encoder: Train PW-MHA afresh on this Hugging Face encoder.
        options: How to read the files; `ReadOptions(aspects=...)` picks the rating columns.
    """
    from dmsc_core.pipeline import fitting
    from dmsc_core.training.settings import TrainSettings

    def watch(status: Status) -> None:
        if progress:
            progress(status.step, status.steps)

    folder = Path(folder).expanduser().resolve()
    checkpoint.check_destination(folder)
    is_file = isinstance(reviews, Path | str)
    source = Path(str(reviews)).name if is_file else "the user's reviews"
    if (epochs is not None and epochs < 1) or (
        learning_rate is not None and not 0 < learning_rate < 1
    ):
        raise InputError("--epochs must be 1 or more, and --learning-rate between 0 and 1.")
    from_terms = start is not None and checkpoint.read_manifest(start).kind == checkpoint.TERMS
    if encoder or from_terms or (is_file and is_term_data(str(reviews))):
        if paper_size or vectors or cues:
            raise InputError(
                "--paper-size, --vectors and --cue are for ratings, not labelled terms."
            )
        labelled = [None if s is None else _term_sentences(s, options) for s in (dev, test)]
        return fitting.term_model(
            _term_sentences(reviews, options), *labelled, folder=folder, source=source,
            start=start or "terms", encoder=encoder, epochs=epochs, learning_rate=learning_rate,
            seed=seed, watch=watch,
        )  # fmt: skip
    rated = _reviews(reviews, options)
    settings = TrainSettings(
        start=str(checkpoint.locate(start).resolve()) if start else closest_shipped(rated),
        paper_size=paper_size,
        vectors=None if vectors is None else str(vectors),
        epochs=epochs,
        learning_rate=learning_rate,
        cues={aspect: list(words) for aspect, words in (cues or {}).items()},
        seed=seed,
    )
    others = [None if s is None else _reviews(s, options) for s in (dev, test)]
    return fitting.rating_model(
        rated, *others, settings=settings, folder=folder, source=source, watch=watch
    )
