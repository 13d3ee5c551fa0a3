"""From a file's reviews to their summary, for `dmsc summary`, `dmsc report` and the API."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dmsc_core.errors import InputError
from dmsc_core.insights import findings, trust
from dmsc_core.insights.asking import Asked
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.models import choose_model, load_rating_model, model_for
from dmsc_core.pipeline import passes, topic_pass
from dmsc_core.pipeline.passes import Wanted
from dmsc_core.pipeline.run import Run
from dmsc_core.results.analysis import PER_WORD, Analysis, concatenate
from dmsc_core.runtime.checkpoint import GENERAL, languages_of, read_manifest
from dmsc_core.schema import Reviews, join_reviews, within
from dmsc_core.topics.topic_results import Topics

REPORT_TEXT = 900_000_000  # characters times aspects whose attention a report holds: about 200 MB
REPORT_SAMPLE = 5_000_000  # characters whose attention it holds if there are more
TOPIC_SAMPLE = 400_000  # characters encoded for topics alone, which is slow beside a fixed model
TOPICS = ("sample", "all", "none")


@dataclass(frozen=True)
class Depth:
    """
    Attributes:
        overall: Give the model the reviewer's overall rating, if it takes one.
        topics: Find them in a "sample" of a large file, in "all" of it, or in "none". Named
            aspects encode every review anyway, so their sample is the whole file.
        keywords: Tag the words, for clouds.
    """

    overall: bool = False
    topics: str = "none"
    keywords: bool = False


def _thinned(analysis: Analysis, every: int) -> Analysis:
    """With the words of only one review in `every`."""
    kept = analysis.words.row % every == 0
    words = {name: getattr(analysis.words, name)[kept] for name in PER_WORD}
    return replace(analysis, words=replace(analysis.words, **words))


def _topics(run: Run, reviews: Reviews, depth: Depth) -> Topics | None:
    if depth.topics == "none":
        return None
    sample = TOPIC_SAMPLE if depth.topics == "sample" else None
    return topic_pass.find_topics(reviews, sample=sample, progress=run.progress)


def _rated(run: Run, blank: Summary, model: Path | str, depth: Depth) -> Summary:
    reviews, rater, notes = blank.reviews, load_rating_model(model, run.about), [*blank.notes]
    size, every = sum(map(len, reviews.texts)), 1
    if size * len(rater.aspects) > REPORT_TEXT:
        every = size // REPORT_SAMPLE + 2
        notes.append(f"Clouds and highlights come from one review in {every}.")
    tagger, thin, topics = SHIPPED if depth.keywords else None, partial(_thinned, every=every), None
    if rater.kind == GENERAL and depth.topics != "none":
        analysis, topics = topic_pass.analyze_with_topics(
            reviews, rater, tagger, run.progress, thin
        )
    else:
        wanted, parts = Wanted(depth.overall, tagger), list[Analysis]()
        for chunk in passes.chunks(reviews):
            advance = within(run.progress, sum(map(len, parts)), len(reviews))
            parts.append(thin(passes.analyze(chunk, rater, wanted, advance)))
        analysis = concatenate(parts)
        if topics := _topics(run, reviews, depth):
            topics = topics.under(analysis)
    return replace(blank, findings=findings.from_ratings(analysis), topics=topics, notes=notes)


def summarize(run: Run, model: Path | str | None, name: str, asked: Asked, depth: Depth) -> Summary:
    """Without `model`, the shipped one that suits the reviews."""
    if depth.topics not in TOPICS:
        raise InputError(f"Topics are found in one of {', '.join(TOPICS)}, not '{depth.topics}'.")
    reviews = join_reviews(list(run.chunks))
    given = model_for(model, run.about)
    model = given or choose_model(reviews.texts)
    manifest = read_manifest(model)
    reviews = reviews.read_in(manifest.languages)
    nothing = findings.Findings.none(len(reviews))
    if not reviews.readable.any():
        reviews = reviews.read_in(languages_of(GENERAL))
        if given or depth.topics == "none" or not reviews.readable.any():
            raise InputError(
                f"{name} has no review that this model can read. Check --text, or for other "
                "languages than English, name aspects with --about."
            )
        scope = asked.scope(reviews)  # topics, which need no names, are all that is left
        return Summary(name, reviews, nothing, _topics(run, reviews, depth), scope)
    depth = replace(depth, overall=depth.overall and manifest.takes_overall)
    warnings = list(filter(None, [trust.misfit(reviews.texts, manifest.domain)]))
    for problem in warnings:
        run.warn(f'{problem} Name your own, as in --about "price" --about "delivery".')
    notes = trust.about_model(manifest.folder.resolve().name, manifest, depth.overall)
    found = Summary(name, reviews, nothing, None, asked.scope(reviews), warnings, notes)
    if manifest.rates:
        return _rated(run, found, model, depth)
    return replace(found, notes=(), topics=_topics(run, reviews, depth))
