"""Any supported file as a table. The content decides the format, never the extension."""

from dmsc_core.intake.delimited import read_delimited
from dmsc_core.intake.encoding import decode
from dmsc_core.intake.json_records import is_json, read_json
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.parquet import is_parquet, read_parquet
from dmsc_core.intake.research import read_research, research_format
from dmsc_core.intake.source import Source, errors_about, load, name_of
from dmsc_core.intake.table import Table
from dmsc_core.intake.workbook import is_workbook, read_workbook
from dmsc_core.intake.xml_records import is_markup, read_xml


def read_table(source: Source, *, name: str | None = None, options: ReadOptions = GUESS) -> Table:
    """Read a file, given by its path or its bytes. Every failure is an `InputError`."""
    name = name_of(source, name)
    with errors_about(name):
        return parse_table(load(source), name, options)


def parse_table(data: bytes, name: str, options: ReadOptions) -> Table:
    if is_parquet(data):
        return read_parquet(data, name)
    if is_workbook(data):
        return read_workbook(data, name, options)
    text = decode(data, options.encoding)
    if is_json(text):
        return read_json(text, name)
    if is_markup(text):
        return read_xml(text, name)
    if layout := research_format(text):
        # They were published in UTF-8, with some broken characters.
        return read_research(decode(data, options.encoding or "utf-8"), layout, name)
    return read_delimited(text, name, options)
