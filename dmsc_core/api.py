"""The Python API: one function for each command, returning what the command writes."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from dmsc_core.errors import DmscWarning
from dmsc_core.insights.scope_options import ScopeOptions, Several
from dmsc_core.insights.sheets import aspect_table
from dmsc_core.intake import ReadOptions, TermSentence, is_term_data, read_reviews, read_terms
from dmsc_core.intake.options import GUESS
from dmsc_core.keywords.akr import keyword_table
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.models import (
    AnyModel,
    choose_model,
    languages_of,
    load_term_model,
    rates,
    resolve_model,
    saved_list,
    takes_names,
)
from dmsc_core.paths import DEFAULT_MODEL, DEFAULT_TERM_MODEL
from dmsc_core.pipeline.build_summary import summarize
from dmsc_core.pipeline.reader_pass import ChatReader
from dmsc_core.pipeline.run import Run
from dmsc_core.ratings.about import AspectSpec, parse_list
from dmsc_core.ratings.rated_texts import from_files, with_sentiment_labels
from dmsc_core.records import to_data
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.held_out import leakage_warnings
from dmsc_core.schema import Progress, Reviews
from dmsc_core.training.settings import Trained, TrainSettings

if TYPE_CHECKING:
    from dmsc_core.training.loop import Status

Source: TypeAlias = Reviews | pd.DataFrame | Path | str | Sequence[str]
"""What `read_reviews` returned, or anything that it takes: a path, a data frame, some texts."""
About: TypeAlias = Sequence[str] | None
"""Aspects in your own words, each `"NAME"` or `"NAME=PHRASE, PHRASE"`."""


def _warn(message: str) -> None:
    warnings.warn(message, DmscWarning, stacklevel=2)


def _reviews(source: Source, options: ReadOptions = GUESS) -> Reviews:
    if isinstance(source, Reviews):
        return source
    reviews = read_reviews(source, options=options)
    for message in reviews.warnings:
        _warn(message)
    return reviews


def _rated(source: Source, options: ReadOptions, model: AnyModel | None) -> Reviews:
    """Return reviews with their ratings, as a model is to be trained or scored on them."""
    model = model or DEFAULT_MODEL
    reviews = _reviews(source, options).read_in(languages_of(model))
    rated = with_sentiment_labels(reviews, named=takes_names(model))
    for message in rated.warnings[len(reviews.warnings) :]:
        _warn(message)
    return rated


def _named(about: About) -> tuple[AspectSpec, ...]:
    return () if about is None else parse_list(about)


def _run(
    source: Source,
    progress: Progress | None,
    about: Sequence[AspectSpec] = (),
    reader: ChatReader | None = None,
) -> Run:
    return Run(_reviews(source), progress, _warn, about, reader)


def analyze(
    reviews: Source,
    model: AnyModel | None = None,
    *,
    about: About = None,
    overall: bool = False,
    evidence: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return the input's rows and columns, with aspect ratings and each review's uncertainty.

    Args:
        model: By default `hotels`, or with `about`, `general`. Given `general` and no `about`, the
            aspects are suggested from the reviews.
        overall: Give the model the reviewer's overall rating as an input.
        evidence: Add a column of the words behind each aspect.
        progress: Called with the number of reviews done, and the total.

    >>> row = analyze(["A lovely room, but the staff were rude."]).iloc[0]
    >>> print(row.pred_room > row.pred_service, row.mentioned_location < 0.5)
    True True
    >>> row = analyze(["The battery is terrible."], about=["battery", "fees=charges"]).iloc[0]
    >>> print(row.complaint_battery > row.praise_battery, row.mentioned_fees < 0.5)
    True True
    """
    model = resolve_model(model, named := _named(about))
    tables = _run(reviews, progress, named).results(model, overall=overall, evidence=evidence)
    return pd.concat(tables, ignore_index=True)


def keywords(
    reviews: Source,
    model: AnyModel | None = None,
    *,
    about: About = None,
    overall: bool = False,
    gamma: float | None = None,
    stop_words: Sequence[str] = (),
    plain: bool = False,
    top: int = 100,
    tagger: str = SHIPPED,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return each aspect's `top` nouns, and its `top` opinion words for each rating, by AKR.

    Args:
        gamma: Larger values favour common words. None suits it to the number of reviews.
        stop_words: Words and phrases to leave out, with their plurals.
        plain: Use the paper's equations alone, which count the words of every clause.
        tagger: The name of an installed spaCy pipeline to use in place of the shipped one.

    >>> words = keywords(["The staff were rude.", "Friendly staff, and a big room."])
    >>> words.query("aspect == 'service' and kind == 'aspect'").word.iloc[0]
    'staff'
    """
    model = resolve_model(model, named := _named(about))
    tallies = _run(reviews, progress, named).tallies(
        model, overall=overall, tagger=tagger, hidden=stop_words, plain=plain
    )
    return keyword_table(tallies, gamma=gamma, top=top)


def queue(
    reviews: Source,
    model: AnyModel | None = None,
    *,
    about: About = None,
    top: str | int = "10%",
    overall: bool = False,
    all_columns: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return the least certain reviews, with blank label columns. `top` is a count or a share.

    Personal details are masked, and columns with no role left out, unless `all_columns`.

    >>> queue(["Perfect in every way!", "The room was odd, I suppose."], top=1).iloc[0, 0]
    'The room was odd, I suppose.'
    """
    model = resolve_model(model, named := _named(about))
    run = _run(reviews, progress, named)
    return run.queue(model, top=top, overall=overall, all_columns=all_columns).table()


def terms(
    reviews: Source,
    model: AnyModel = DEFAULT_TERM_MODEL,
    *,
    targets: Sequence[str] = (),
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return one row a term, with the sentiment toward it.

    The terms are those listed in `targets`; else the spans in the input's `start` and `end`
    columns; else those that the model finds.

    >>> terms(["The screen is lovely but the battery is awful."])[["term", "polarity"]]
          term  polarity
    0   screen  positive
    1  battery  negative
    """
    return pd.concat(_run(reviews, progress).terms(model, targets), ignore_index=True)


def topics(
    reviews: Source,
    *,
    reader: str | None = None,
    reader_model: str | None = None,
    reader_budget: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return one row a passage, with its polarity, its kind and the topic that it says.

    Args:
        reader, reader_model: The address and name of a chat model, to read in the place of the
            built-in reader. The reviews' text is sent to it.
        reader_budget: The most reviews that it reads. Past that, it reads a random sample.

    >>> found = topics(["The app is terribly slow. I love the dark theme."])
    >>> found[["row", "start", "end", "polarity"]]
       row  start  end  polarity
    0    0      0   25  negative
    1    0     26   48  positive
    """
    chat = ChatReader.of(reader, reader_model, reader_budget, _warn)
    return _run(reviews, progress, reader=chat).topics()


def urgent(reviews: Source, *, progress: Progress | None = None) -> pd.DataFrame:
    """Return the reviews that need an answer, with `reason`, `quote` and `chance`, gravest first.

    >>> urgent(["A lovely kettle.", "It caught fire on the second day."]).reason.tolist()
    ['Danger or injury']
    """
    return _run(reviews, progress).urgent()


def find(
    reviews: Source,
    says: str | Sequence[str],
    *,
    reader: str | None = None,
    reader_model: str | None = None,
    reader_budget: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return one row a review and statement, with its likeliest passage. It counts from 0.5 up.

    >>> found = find(["A fine app.", "They billed my card two times."], "I was charged twice")
    >>> found[["row", "start", "end"]]  # the surest first
       row  start  end
    0    1      0   30
    1    0      0   11
    """
    chat = ChatReader.of(reader, reader_model, reader_budget, _warn)
    return _run(reviews, progress, reader=chat).find([says] if isinstance(says, str) else says)


def evaluate(
    reviews: Source,
    model: AnyModel | None = None,
    *,
    about: About = None,
    overall: bool = False,
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Score a model against a file's ratings or labelled terms, beside trivial baselines.

    >>> rated = pd.DataFrame({"review": ["A perfect room!", "A filthy room."], "room": [5, 1]})
    >>> evaluate(rated, "hotels")["baselines"]["majority"]["accuracy"]
    0.5
    """
    model = resolve_model(model, named := _named(about))
    if model is None and _holds_terms(reviews):
        model = DEFAULT_TERM_MODEL

    def check(texts: Sequence[str]) -> None:
        for message in leakage_warnings(model, texts) if isinstance(model, Path | str) else ():
            _warn(message)

    if model is None or rates(model):
        rated = _rated(reviews, options, model)
        check(rated.texts)
        return to_data(_run(rated, progress, named).evaluate(model, overall=overall))
    from dmsc_core.terms.term_training import evaluate_terms

    sentences = _term_sentences(reviews, options)
    check([sentence.text for sentence in sentences])
    return to_data(evaluate_terms(load_term_model(model), sentences))


def _holds_terms(source: Source) -> bool:
    return isinstance(source, Path | str) and is_term_data(source)


def _term_sentences(source: Source, options: ReadOptions) -> list[TermSentence]:
    if isinstance(source, Path | str):
        return read_terms(source, options=options)
    table = _reviews(source, options).table
    return read_terms(table.to_csv(index=False).encode(), name="table.csv", options=options)


def summary(
    reviews: Source,
    model: Path | str | None = None,
    *,
    about: About = None,
    by: Several = None,
    period: str | None = None,
    where: Several = None,
    search: str = "",
    ours: str | None = None,
    overall: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Return one row an aspect and group. By default, the model and aspects suit the reviews.

    Args:
        by: A column; "year", "quarter", "month", "week" or "day"; or a list of one of each.
        period: Only this one: "2024", "2024-Q2", "2024-03", "2024-03-31" or "FIRST..LAST".
        where: Only these groups, each "COLUMN=VALUE".
        search: Only the reviews that hold all these words.
        ours: Your own reviews, as "COLUMN=VALUE". A report sets them beside the other values'.

    >>> stays = pd.DataFrame({"review": ["A lovely room.", "A filthy room."], "room": [5, 2]})
    >>> print(*summary(stays, "hotels").set_index("aspect").loc["room", ["mean", "source"]])
    3.5 file
    """
    model = resolve_model(model, named := _named(about))
    run = _run(reviews, progress, named)
    scope_options = ScopeOptions(by, period, where, search, ours=ours)
    with summarize(run, model, _name(reviews), scope_options, overall=overall) as found:
        return aspect_table(found, found.scope.size, found.scope.segment)


def _name(source: Source) -> str:
    return Path(source).name if isinstance(source, Path | str) else "Reviews"


def report(
    reviews: Source,
    model: Path | str | None = None,
    *,
    about: About = None,
    title: str | None = None,
    by: Several = None,
    period: str | None = None,
    where: Several = None,
    search: str = "",
    compare: Sequence[str] | None = None,
    since: str | None = None,
    outcome: str | None = None,
    ours: str | None = None,
    topics: str = "sample",
    reader: str | None = None,
    reader_model: str | None = None,
    reader_budget: int | None = None,
    overall: bool = False,
    slides: bool = False,
    progress: Progress | None = None,
) -> str | bytes:
    """Return a one-page brief and a short report, as HTML. It takes what `summary` does.

    Args:
        compare: Two periods, or two groups of a column. By default, the latest periods.
        since: Compare the reviews from this period on with all those before it.
        outcome: What problems are costed in: "overall", "recommend" or "nps".
        topics: Find them in a "sample" of a large file, in "all" of it, or in "none".
        reader, reader_model, reader_budget: A chat model that reads for topics, as in `topics`.
        slides: Return the findings as slides instead: the bytes of a .pptx file.

    >>> "Review brief" in report(["The room was clean, and the hotel staff were kind."])
    True
    """
    from dmsc_core.insights.report import render, render_slides

    model = resolve_model(model, named := _named(about))
    run, scope_options = (
        _run(reviews, progress, named, ChatReader.of(reader, reader_model, reader_budget, _warn)),
        ScopeOptions(by, period, where, search, compare, since, outcome, ours),
    )
    name = title or _name(reviews)
    with summarize(run, model, name, scope_options, overall=overall, topics=topics) as found:
        return render_slides(found) if slides else render(found)


def train(
    reviews: Source,
    folder: Path | str,
    *,
    start: Path | str | None = None,
    about: About = None,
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
        about: Aspects to train `general` on, each rated by the column of its name.
        dev, test: Data to choose on and to report on, in place of rows held out of `reviews`.
        cues: By aspect, words that show a sentence to be about it.
        paper_size, vectors: Train FEDAR afresh, at the paper's size or on GloVe-format vectors.
        encoder: Train PW-MHA afresh on this Hugging Face encoder.
        options: How to read the files; `ReadOptions(aspects=...)` picks the rating columns.

    >>> train("lounges.csv", "lounge-model")["held_out"]["accuracy"]  # doctest: +SKIP
    """
    if named := _named(about):
        start = resolve_model(start, named)
    from dmsc_core.pipeline import fitting
    from dmsc_core.terms.term_training import train_terms

    def watch(status: Status) -> None:
        if progress:
            progress(status.step, status.steps)

    folder = Path(folder).expanduser().resolve()
    checkpoint.check_destination(folder)
    first = checkpoint.read_manifest(start) if start else None
    settings = TrainSettings(
        start=str(first.folder.resolve()) if first else DEFAULT_TERM_MODEL,
        source=Path(reviews).name if isinstance(reviews, Path | str) else TrainSettings.source,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        paper_size=paper_size,
        vectors=None if vectors is None else str(vectors),
        cues={aspect: list(words) for aspect, words in (cues or {}).items()},
        encoder=encoder,
    )
    trained: Trained[Any]
    if (
        encoder
        or (start and not rates(start))
        or (not (start and takes_names(start)) and _holds_terms(reviews))
    ):
        to_choose, to_test = (
            None if s is None else _term_sentences(s, options) for s in (dev, test)
        )
        sentences = _term_sentences(reviews, options)
        trained = train_terms(sentences, to_choose, to_test, settings, watch=watch)
    else:
        rated = _rated(reviews, options, start)
        if first is None:
            settings = replace(settings, start=choose_model(rated.texts, otherwise=DEFAULT_MODEL))
        others = (None if s is None else _rated(s, options, start) for s in (dev, test))
        listed = named or (saved_list(first) if first else ())
        data = from_files(rated, next(others), next(others), [aspect.name for aspect in listed])
        trained = fitting.train_ratings(data, settings, named, watch=watch, progress=progress)
    return to_data(fitting.save(trained, folder), skip_none=True)
