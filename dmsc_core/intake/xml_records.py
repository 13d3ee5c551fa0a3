"""XML documents, such as an app store's feed, read as the same records that JSON holds."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.json_records import records_table
from dmsc_core.intake.nested import Record
from dmsc_core.intake.source import SAVE_AS
from dmsc_core.intake.table import Table

# A prolog, or a root with children. A line of text may well open with a short tag, as in <p><b>.
_XML = re.compile(r"\s*<(\?xml|(?!span|font|strong)(rss|[\w:-]{4,})(\s[^<>]*)?>\s*<)")
_NOT_RECORDS = re.compile(r"\s*(<\?[^>]*>\s*)*<(!doctype html|html|table|workbook|office:)", re.I)
_NUMBER = re.compile(r"[\d.]+")


def is_markup(text: Text) -> bool:
    return bool(_XML.match(text.start()) or _NOT_RECORDS.match(text.start()))


def parse_xml(text: Text) -> Element:
    try:
        return ElementTree.fromstring(text.whole().lstrip())
    except DefusedXmlException as error:
        raise InputError("The XML declares entities, which is unsafe. Remove them.") from error
    except ParseError as error:
        raise InputError(f"The XML is damaged ({error}). Correct that line.") from error


def read_xml(text: Text, name: str) -> Table:
    """Return a table with a row for each repeated element that holds a review."""
    if _NOT_RECORDS.match(text.start()):
        raise InputError(f"This is a web page, or a spreadsheet saved as HTML or XML. {SAVE_AS}")
    return records_table([_record(parse_xml(text), 1)], name, "xml", text)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _record(element: Element, depth: int) -> Record:
    """Return an element's attributes, children and text as fields. Repeated children are a list."""
    limits.check_depth(depth)
    record: Record = {_local(name): value for name, value in element.attrib.items()}
    if text := _own_text(element):
        return record | {"value" if _NUMBER.fullmatch(text) else "text": text}
    children = defaultdict(list)
    for child in element:
        children[_local(child.tag)].append(child)
    for tag, same in children.items():
        # Apple's feed gives each review twice, as text and as HTML.
        same = [child for child in same if child.get("type") != "html"] or same
        if len(same) > 1:
            record[tag] = [_record(child, depth + 1) for child in same]
        else:
            record[tag] = _own_text(same[0]) or _record(same[0], depth + 1) or None
    return record


def _own_text(element: Element) -> str:
    """Return the text of an element that holds any of its own, with that of tags inside it."""
    pieces = [element.text, *(child.tail for child in element)]
    has_text = any(piece and not piece.isspace() for piece in pieces)
    return " ".join(filter(None, map(str.strip, element.itertext()))) if has_text else ""
