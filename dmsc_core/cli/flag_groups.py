"""Groups of flags that several commands take. A command gets each group as one value."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from dmsc_core.cli import printing
from dmsc_core.cli.reading import read_options
from dmsc_core.errors import InputError

if TYPE_CHECKING:
    from dmsc_core.insights.scope_options import ScopeOptions
    from dmsc_core.pipeline.reader_pass import ChatReader
    from dmsc_core.ratings.about import AspectSpec

About: TypeAlias = "tuple[AspectSpec, ...]"


def _about(
    about: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=PHRASE, PHRASE]", help="An aspect in your own words; repeatable."
        ),
    ] = None,
    about_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One --about a line.")
    ] = None,
) -> "About":
    """Return the aspects of `--about-file`, and then those of `--about`."""
    from dmsc_core.ratings.about import parse_list

    if not about and about_file is None:
        return ()
    try:
        lines = about_file.read_text("utf-8-sig").splitlines() if about_file else []
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"{about_file} could not be read ({getattr(error, 'strerror', 'it is not UTF-8')}). "
            "Give --about-file a UTF-8 text file with one NAME or NAME=PHRASE, PHRASE a line."
        ) from error
    return parse_list([*filter(str.strip, lines), *(about or ())])


def _filter(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Periods, segments and filters")


def _scope(
    by: Annotated[
        list[str] | None,
        _filter(
            "COL|year|quarter|month|week|day", "Split by a column, by a period, or by one of each."
        ),
    ] = None,
    period: Annotated[
        str | None, _filter("WHEN", "Only this: 2024, 2024-Q2, 2024-03, 2024-03-31 or FIRST..LAST.")
    ] = None,
    where: Annotated[list[str] | None, _filter("COL=VALUE", "Only this group; repeatable.")] = None,
    search: Annotated[str, _filter("WORDS", "Only the reviews that hold all these words.")] = "",
    compare: Annotated[
        tuple[str, str] | None,
        _filter("A B", "Two periods, or two groups as COL=VALUE. By default, the latest periods."),
    ] = None,
    since: Annotated[
        str | None, _filter("WHEN", "Compare the reviews from this period on with all before it.")
    ] = None,
    outcome: Annotated[
        str | None,
        _filter(
            "overall|recommend|nps", "What to cost problems in. By default, the first there is."
        ),
    ] = None,
    ours: Annotated[
        str | None,
        _filter("COL=VALUE", "Your own reviews. The column's other values are competitors."),
    ] = None,
) -> "ScopeOptions":
    from dmsc_core.insights.scope_options import ScopeOptions

    return ScopeOptions(by, period, where, search, compare, since, outcome, ours)


def _chat(metavar: str, text: str) -> Any:
    panel = "A chat model as the reader of topics (the reviews' text is sent to it)"
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def _reader(
    reader: Annotated[
        str | None,
        _chat("URL", "A server with the OpenAI chat API. Set any key in DMSC_READER_KEY."),
    ] = None,
    reader_model: Annotated[str | None, _chat("NAME", "The model's name there.")] = None,
    reader_budget: Annotated[int | None, _chat("N", "Read a random N reviews at most.")] = None,
) -> "ChatReader | None":
    from dmsc_core.pipeline.reader_pass import ChatReader

    return ChatReader.of(reader, reader_model, reader_budget, printing.warn)


_GROUPS: dict[str, Callable[..., object]] = {
    "about": _about,
    "scope": _scope,
    "reader": _reader,
    "options": read_options,
}


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each parameter that is named after a group as that group's flags."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(make).parameters for name, make in _GROUPS.items() if name in own
    }

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        made = {name: _GROUPS[name](*map(values.pop, flags)) for name, flags in groups.items()}
        command(**made, **values)

    parameters = [parameter for name, parameter in own.items() if name not in groups]
    parameters += [flag for flags in groups.values() for flag in flags.values()]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
