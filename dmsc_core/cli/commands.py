"""The commands of `dmsc`, with their flags."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import dmsc_core
from dmsc_core.cli import add_command, printing, summary_command
from dmsc_core.cli.arguments import (
    AllColumns,
    AnyModel,
    AsJson,
    File,
    Files,
    Model,
    Out,
    Rater,
    Scheduler,
)
from dmsc_core.cli.flag_groups import About, with_flag_groups
from dmsc_core.cli.running import batch, check_output, in_parts, running, write_parts
from dmsc_core.errors import InputError
from dmsc_core.paths import DEFAULT_MODEL, DEFAULT_TERM_MODEL, GENERAL_MODEL

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions
    from dmsc_core.pipeline.reader_pass import ChatReader

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free.")
]
Host = Annotated[str, typer.Option(help="Any but this computer's own needs a password.")]
PublicUrl = Annotated[str | None, typer.Option(help="The address of a proxy in front of it.")]
Folder = Annotated[Path | None, typer.Option(help="Where datasets, labels and models are kept.")]


@app.callback(invoke_without_command=True)
def _dmsc(
    context: typer.Context,
    port: Port = None,
    host: Host = "127.0.0.1",
    workspace: Folder = None,
    public_url: PublicUrl = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Understand customer reviews. With no command, opens the dashboard."""
    if version:
        print(dmsc_core.__version__)
        raise typer.Exit
    if context.invoked_subcommand is None:
        dashboard(port, host, workspace, public_url)
    elif context.invoked_subcommand == "app":
        context.default_map = {"app": context.params}


@app.command("app")
def dashboard(
    port: Port = None,
    host: Host = "127.0.0.1",
    workspace: Folder = None,
    public_url: PublicUrl = None,
) -> None:
    """Open the dashboard."""
    from dmsc_core.ui.server import serve

    serve(host, port, workspace, public_url)


app.command()(add_command.add)


@app.command()
@with_flag_groups
def inspect(options: "ReadOptions", file: File, as_json: AsJson = False) -> None:
    """Show how a file will be read."""
    from dmsc_core.cli.inspection import summarize
    from dmsc_core.intake import read_reviews

    found = summarize(read_reviews(file, options=options))
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for key, value in found.items():
        parts = [f"{k} {v}" for k, v in value.items()] if isinstance(value, dict) else value
        shown = (
            ("\n  " if key == "warnings" else ", ").join(parts)
            if isinstance(parts, list)
            else parts
        )
        print(f"{key}: {'none' if shown in (None, '') else shown}")


@app.command()
@with_flag_groups
def analyze(
    options: "ReadOptions",
    about: About,
    file: Files,
    output: Out,
    model: Rater = None,
    scheduler: Scheduler = None,
) -> None:
    """Rate each aspect of each review."""
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.partitions import ANALYZE, Task
    from dmsc_core.results.writers import format_of, write_table

    model = resolve_model(model, about) or DEFAULT_MODEL
    overall = bool(options.overall)
    if in_parts(file, scheduler):
        task = Task(ANALYZE, model, overall, about=about)
        return write_parts(file, options, scheduler, task, output)
    evidence = format_of(output) == "jsonl"
    with running(file, options, output, about) as run:
        return write_table(run.results(model, overall=overall, evidence=evidence), output)


@app.command()
@with_flag_groups
def keywords(
    options: "ReadOptions",
    about: About,
    file: Files,
    output: Out,
    model: Rater = None,
    gamma: Annotated[float | None, typer.Option(help="Larger favours common words.")] = None,
    stop_word: Annotated[
        list[str] | None, typer.Option(help="Leave a word or phrase out; repeatable.")
    ] = None,
    plain: Annotated[bool, typer.Option("--plain", help="The paper's equations alone.")] = False,
    top: Annotated[int, typer.Option(help="Words a group.")] = 100,
    tagger: Annotated[str, typer.Option(help="An installed spaCy pipeline.")] = "tagger",
    scheduler: Scheduler = None,
) -> None:
    """Rank each aspect's keywords and opinion words (AKR)."""
    from dmsc_core.keywords.akr import keyword_table
    from dmsc_core.models import resolve_model
    from dmsc_core.pipeline.partitions import KEYWORDS, Task
    from dmsc_core.results.writers import format_of, write_table

    model = resolve_model(model, about) or DEFAULT_MODEL
    check_output(file, output)
    format_of(output)
    task = Task(
        KEYWORDS,
        model,
        bool(options.overall),
        tagger=tagger,
        about=about,
        hidden=tuple(stop_word or ()),
        plain=plain,
    )
    with batch(file, options, scheduler, task) as parts:
        table = keyword_table(parts.tallies(), gamma=gamma, top=top)
    write_table([table], output)
    printing.warn(table.attrs["grouped_by"])
    printing.say(f"Wrote {output}")


@app.command()
@with_flag_groups
def queue(
    options: "ReadOptions",
    about: About,
    file: File,
    output: Out,
    model: Rater = None,
    top: Annotated[str, typer.Option(help="A share such as 10%, or a count.")] = "10%",
    form: Annotated[
        str | None,
        typer.Option("--format", help="csv, xlsx, parquet, jsonl, label-studio or argilla."),
    ] = None,
    all_columns: AllColumns = False,
) -> None:
    """Export the least certain reviews for labelling (LEAD)."""
    from dmsc_core.labelling.label_export import queue_format
    from dmsc_core.models import resolve_model

    model = resolve_model(model, about)
    form = queue_format(output, form)
    with running(file, options, output, about) as run:
        found = run.queue(model, top=top, overall=bool(options.overall), all_columns=all_columns)
        if settings := found.write(output, form):
            printing.say(f"Wrote the matching settings to {settings}")


@app.command()
@with_flag_groups
def terms(
    options: "ReadOptions",
    file: Files,
    output: Out,
    model: Model = DEFAULT_TERM_MODEL,
    term: Annotated[
        list[str] | None, typer.Option(help="Judge only this term; repeatable.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the terms in reviews of anything, and the sentiment toward each (PW-MHA)."""
    from dmsc_core.pipeline.partitions import TERMS, Task
    from dmsc_core.results.writers import format_of, write_table

    listed = tuple(term or ())
    if in_parts(file, scheduler):
        return write_parts(file, options, scheduler, Task(TERMS, model, terms=listed), output)
    format_of(output)
    with running(file, options, output) as run:
        return write_table(run.terms(model, listed), output)


@app.command()
@with_flag_groups
def topics(
    options: "ReadOptions",
    reader: "ChatReader | None",
    file: Files,
    output: Out,
    scheduler: Scheduler = None,
) -> None:
    """Split reviews into passages, and find the problems, requests and praise that they state."""
    from dmsc_core.pipeline.partitions import TOPICS, Task
    from dmsc_core.pipeline.topic_batch import write_topics
    from dmsc_core.results.writers import format_of, write_table

    if in_parts(file, scheduler):
        if reader:
            raise InputError(
                "A chat model reads one file at a time. Name one, without --scheduler."
            )
        with batch(file, options, scheduler, Task(TOPICS, GENERAL_MODEL)) as parts:
            read, kept = write_topics(parts, output)
        printing.say(f"Wrote {read + kept} Parquet parts to {output}; {kept} were read already.")
        return
    format_of(output)
    with running(file, options, output, (), reader) as run:
        write_table([run.topics()], output)


@app.command()
@with_flag_groups
def urgent(options: "ReadOptions", file: File, output: Out) -> None:
    """List the reviews that need an answer, such as those that tell of injury or fraud."""
    from dmsc_core.results.writers import format_of, write_table

    format_of(output)
    with running(file, options, output) as run:
        write_table([run.urgent()], output)


@app.command()
@with_flag_groups
def find(
    options: "ReadOptions",
    reader: "ChatReader | None",
    file: File,
    output: Out,
    says: Annotated[list[str], typer.Option(help="A statement or a question. It can be repeated.")],
) -> None:
    """Find the reviews that say something, such as "I was charged twice"."""
    from dmsc_core.results.style import count
    from dmsc_core.results.writers import format_of, write_table
    from dmsc_core.topics.ask import SAYS

    format_of(output)
    with running(file, options, output, (), reader) as run:
        write_table([table := run.find(says)], output)
    for statement, chances in table.groupby("statement", sort=False).chance:
        hits = int((chances >= SAYS).sum())
        found = f"about {hits:,}" if hits else "none"
        printing.say(f"{statement}: {found} of {count(len(chances), 'review')}")


@app.command()
@with_flag_groups
def train(
    options: "ReadOptions",
    about: About,
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the model.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="M", help="The model to start from.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="A file to choose the epoch on.")] = None,
    test: Annotated[Path | None, typer.Option(help="A file to report on.")] = None,
    epochs: Annotated[int | None, typer.Option(help="By default, suited to the data.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="By default, likewise.")] = None,
    cue: Annotated[
        list[str] | None,
        typer.Option(metavar="ASPECT=WORD,WORD", help="Words that show an aspect is mentioned."),
    ] = None,
    paper_size: Annotated[
        bool, typer.Option("--paper-size", help="FEDAR at its paper's size.")
    ] = False,
    vectors: Annotated[Path | None, typer.Option(help="Word vectors in GloVe's format.")] = None,
    encoder: Annotated[str | None, typer.Option(help="For terms: a Hugging Face encoder.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a model on your own ratings, or on labelled terms."""
    pairs = [given.rpartition("=") for given in cue or []]
    if not all(aspect and words for aspect, _, words in pairs):
        raise InputError("--cue expects ASPECT=WORD,WORD, such as food=meal,buffet.")
    with printing.progress_bar("Training") as progress:
        result = dmsc_core.train(
            file,
            output,
            start=start,
            about=list(map(str, about)) or None,
            dev=dev,
            test=test,
            epochs=epochs,
            learning_rate=learning_rate,
            cues={aspect: words.split(",") for aspect, _, words in pairs},
            paper_size=paper_size,
            vectors=vectors,
            encoder=encoder,
            seed=seed,
            options=options,
            progress=progress,
        )
    if "held_out" in result:
        printing.evaluation(result["held_out"])
    for warning in result["warnings"]:
        printing.warn(warning)
    printing.say(f"Wrote {output}")


@app.command()
@with_flag_groups
def evaluate(
    options: "ReadOptions",
    about: About,
    file: File,
    model: AnyModel = None,
    as_json: AsJson = False,
) -> None:
    """Score a model against a file's true ratings or labelled terms."""
    with printing.progress_bar("Reading reviews") as progress:
        result = dmsc_core.evaluate(
            file,
            model,
            about=list(map(str, about)) or None,
            overall=bool(options.overall),
            options=options,
            progress=progress,
        )
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        printing.evaluation(result)


app.command()(summary_command.summary)
app.command()(summary_command.report)
