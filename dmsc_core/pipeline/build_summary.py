"""The summary of a pipeline's results, for the Overview, the report, the workbook and the API."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.insights import trust
from dmsc_core.insights.findings import Findings, from_ratings
from dmsc_core.insights.scope import Scope
from dmsc_core.insights.scope_options import ScopeOptions
from dmsc_core.insights.summary import Summary
from dmsc_core.models import saved_list
from dmsc_core.pipeline import choices
from dmsc_core.pipeline.passes import AnalyzeOptions
from dmsc_core.pipeline.run import OTHER_ASPECTS, Run
from dmsc_core.pipeline.steps import Pipeline, TopicDepth, temporary_pipeline
from dmsc_core.results.analysis import Words
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.results import Topics


def build_summary(
    name: str, pipeline: Pipeline, findings: Findings | None, topics: Topics | None, scope: Scope
) -> Summary:
    """Return the summary of what a pipeline has found so far."""
    reviews, model = pipeline.reviews, pipeline.model
    if findings is None:
        return Summary(name, reviews, Findings.none(len(reviews)), topics, scope)
    warnings = [pipeline.domain_warning] if pipeline.domain_warning else []
    notes = trust.about_model(model.folder.resolve().name, model, pipeline.options.overall)
    return Summary(name, reviews, findings, topics, scope, warnings, notes)


def _in_view(reviews: Reviews, scope: Scope) -> Mask:
    """Return the reviews that pass the filters, and those that they are compared with."""
    blank = Summary("", reviews, Findings.none(len(reviews)), None, scope)
    rows = scope.filter.rows(reviews)
    return rows | blank.change.rows if blank.change else rows


@contextmanager
def summarize(
    run: Run,
    model: Path | str | None,
    name: str,
    scope_options: ScopeOptions,
    *,
    overall: bool = False,
    topics: str = "none",
) -> Iterator[Summary]:
    """Run the pipeline on a file's reviews, and yield their summary, which holds for the block.

    Args:
        model: By default the one that suits the reviews, as in the dashboard.
        overall: Give the model the reviewer's overall rating, if it takes one.
        topics: Find them in a "sample" of a large file, in "all" of it, or in "none".
    """
    if topics not in (depths := get_args(TopicDepth)):
        raise InputError(f"Topics are found in one of {', '.join(depths)}, not '{topics}'.")
    if run.reader and topics == "none":
        run.warn("The chat model is not used: it reads for topics, and this output has none.")
    reviews, about = run.reviews, tuple(run.about)
    if model and not read_manifest(model).rates:
        run.warn("A summary is of aspects and topics, so the term model is not used.")
        model = None
    if not model:
        model, about = choices.choose(reviews)
    manifest = read_manifest(model)
    reviews = reviews.read_in(manifest.languages)
    if not reviews.readable.any():
        raise InputError(
            f"{name} has no review that this model can read. Check --text, or for other "
            "languages than English, leave --model out."
        )
    scope = scope_options.scope(reviews)
    with temporary_pipeline(
        reviews,
        manifest,
        about=about or saved_list(manifest) or None,
        options=AnalyzeOptions(overall and manifest.takes_overall, None),
        topics=cast(TopicDepth, topics),
        topic_pool=_in_view(reviews, scope),
        reader=run.reader,
    ) as pipeline:
        if pipeline.domain_warning:
            run.warn(f"{pipeline.domain_warning} {OTHER_ASPECTS}")
        pipeline = pipeline.run(run.progress)
        if (analysis := pipeline.load_analysis()) is not None:
            # Only the pages show the words, which are most of an analysis's size.
            nowhere, attention = np.arange(0), np.zeros((0, len(analysis.aspects)))
            analysis = replace(analysis, words=Words.untagged(nowhere, nowhere, nowhere, attention))
        findings = None if analysis is None else from_ratings(analysis)
        yield build_summary(name, pipeline, findings, pipeline.load_topics(analysis), scope)
