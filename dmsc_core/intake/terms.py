"""Sentences with labelled aspect terms: a table of spans, SemEval-2014 XML, or three lines each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake.cells import as_text, is_missing, quoted
from dmsc_core.intake.columns import guess_columns
from dmsc_core.intake.encoding import Text, decode
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.parquet import is_parquet
from dmsc_core.intake.reader import parse_table
from dmsc_core.intake.source import Source, errors_about, load, name_of
from dmsc_core.intake.texts import join_texts
from dmsc_core.intake.workbook import is_workbook
from dmsc_core.intake.xml_records import parse_xml

_TARGET = "$T$"
_SPAN_COLUMNS = ("start", "end", "polarity")
_POLARITIES: dict[str, str | None] = {
    **dict.fromkeys(("negative", "neg", "-1"), "negative"),
    **dict.fromkeys(("neutral", "neu", "0"), "neutral"),
    **dict.fromkeys(("positive", "pos", "1", "+1"), "positive"),
    **dict.fromkeys(("conflict", "", "na", "n/a", "none", "null")),
}


@dataclass(frozen=True)
class Term:
    """A labelled span of a sentence. Its polarity is None if it is missing or `conflict`."""

    start: int
    end: int
    polarity: str | None


@dataclass(frozen=True)
class TermSentence:
    text: str
    terms: tuple[Term, ...]


def read_terms(
    source: Source, *, name: str | None = None, options: ReadOptions = GUESS
) -> list[TermSentence]:
    """Return each distinct sentence once, in the file's order, with its terms left to right."""
    name = name_of(source, name)
    with errors_about(name):
        sentences = _merged(_sentences(load(source), name, options))
        if not sentences:
            raise InputError("The file has no sentences. Export it again.")
    return sentences


def is_term_data(source: Source) -> bool:
    """Return whether the file can be read, and is in one of the formats of `read_terms`."""
    try:
        _sentences(load(source), name_of(source, None), GUESS)
    except InputError:
        return False
    return True


def _sentences(data: bytes, name: str, options: ReadOptions) -> Iterator[TermSentence]:
    """Return the file's sentences. Its format is checked now, and each example when taken."""
    if not (is_parquet(data) or is_workbook(data)):
        text = decode(data, options.encoding)
        if _is_semeval(text):
            return _from_semeval(text)
        if _is_three_lines(text):
            return _from_three_lines(text)
    return _from_table(parse_table(data, name, options).frame, options)


def _merged(sentences: Iterable[TermSentence]) -> list[TermSentence]:
    terms: dict[str, dict[Term, None]] = {}
    for sentence in sentences:
        terms.setdefault(sentence.text, {}).update(dict.fromkeys(sentence.terms))
    return [
        TermSentence(text, tuple(sorted(found, key=lambda term: (term.start, term.end))))
        for text, found in terms.items()
    ]


def _polarity(label: str, where: str) -> str | None:
    key = label.strip().lower().removesuffix(".0")
    if key not in _POLARITIES:
        raise InputError(
            f"{where} has the polarity '{label[:40]}'. "
            "Use negative, neutral or positive, or -1, 0 or 1."
        )
    return _POLARITIES[key]


def _term(text: str, start: str, end: str, polarity: str, where: str) -> Term:
    fix = "Count characters from 0, with the end just past the term."
    if not all(re.fullmatch(r"\s*-?[0-9]{1,9}(\.0*)?\s*", offset) for offset in (start, end)):
        raise InputError(
            f"{where} has start '{start[:20]}' and end '{end[:20]}', not two whole numbers. {fix}"
        )
    first, last = int(float(start)), int(float(end))
    if first < 0 or last > len(text):
        cause = f"lies outside its text of {len(text)} characters"
    elif first >= last:
        cause = "does not end after it starts"
    elif text[first:last].isspace():
        cause = "holds only white space"
    else:
        return Term(first, last, _polarity(polarity, where))
    raise InputError(f"{where}: the span {first}-{last} {cause}. {fix}")


def _from_table(frame: pd.DataFrame, options: ReadOptions) -> Iterator[TermSentence]:
    found = {name.lower(): name for name in frame}
    if absent := [name for name in _SPAN_COLUMNS if name not in found]:
        raise InputError(
            f"The table has no {quoted(absent)}. Labelled terms need a text column, start, end "
            "and polarity; or SemEval-2014 XML; or three lines an example."
        )
    spans = [as_text(frame[found[name]]) for name in _SPAN_COLUMNS]
    others = [found[name] for name in (*_SPAN_COLUMNS, "term") if name in found]
    candidates = frame if options.text else frame.drop(columns=others)
    texts = join_texts(frame, guess_columns(candidates, options).text)
    rows = enumerate(zip(texts, *spans, strict=True), 1)
    return (_table_row(f"Data row {number}", *cells) for number, cells in rows)


def _table_row(where: str, text: str, start: str, end: str, polarity: str) -> TermSentence:
    if is_missing(start) and is_missing(end):
        return TermSentence(text, ())
    return TermSentence(text, (_term(text, start, end, polarity, where),))


def _is_semeval(text: Text) -> bool:
    start = text.start().lstrip()
    return start.startswith("<") and bool(re.search(r"<(!DOCTYPE )?sentences\b", start))


def _from_semeval(text: Text) -> Iterator[TermSentence]:
    root = parse_xml(text)
    if root.find(".//Opinion") is not None:
        raise InputError(
            "This is SemEval-2015 or 2016 XML. Convert it to SemEval-2014's aspectTerm elements, "
            "or to a table with the columns text, start, end and polarity."
        )
    for number, element in enumerate(root.iter("sentence"), 1):
        sentence = element.findtext("text", "")
        where = f"Sentence {number}"
        terms = (
            _term(sentence, tag.get("from", ""), tag.get("to", ""), tag.get("polarity", ""), where)
            for tag in element.iterfind("aspectTerms/aspectTerm")
        )
        yield TermSentence(sentence, tuple(terms))


def _is_three_lines(text: Text) -> bool:
    lines = re.split(r"\r\n|\r|\n", text.start().lstrip())
    return len(lines) >= 3 and _TARGET in lines[0] and _TARGET not in lines[1]


def _from_three_lines(text: Text) -> Iterator[TermSentence]:
    numbered = enumerate(re.split(r"\r\n|\r|\n", text.whole()), 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    for index in range(0, len(lines), 3):
        number, template = lines[index]
        if _TARGET not in template or index + 3 > len(lines):
            raise InputError(
                f"Line {number} does not start a whole example. Each has three lines: "
                f"a sentence with {_TARGET}, the target, and its polarity."
            )
        target = lines[index + 1][1].strip()
        number, label = lines[index + 2]
        start = template.index(_TARGET)
        term = Term(start, start + len(target), _polarity(label, f"Line {number}"))
        yield TermSentence(template.replace(_TARGET, target), (term,))
