"""Finds street addresses: a street with a house number, as several languages write them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dmsc_core.schema import Span
from dmsc_core.text.spelling import FUNCTION_WORDS

_UNITS = (
    r"min\w*|hours?|hrs?|days?|weeks?|months?|years?|times|blocks?|miles?|met(?:er|re|ro|ri)s?|km|"
    r"m|stars?|lanes?|nights?|euros?|stunden?|tage\w*|mal|volte|giorni|veces|días|vezes|fois|jours"
)
_FILLERS = "|".join([*sorted(FUNCTION_WORDS), "off", "down", "up", "across", "near", "busy", "way"])
_HOUSE = rf"\d{{1,5}}(?:[-/]\d{{1,4}})?[A-Za-z]?\b(?![ -](?i:{_UNITS})\b|%)"
_PROPER = r"[A-ZÀ-ÞĀ-ŽА-Я][\w'’.-]*"
_WORD = rf"(?!(?i:{_FILLERS})\b)[^\W\d_][\w'’-]*"
_NAME = rf"(?:(?:d[aeiou]\w{{0,3}}|l[aeo]s?) |[dl]['’]){{0,2}}{_PROPER}"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,3}}"
_UK_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b"

_STREETS = (
    # 221B Baker Street; 350 5th Ave; 12 baker street
    rf"{_HOUSE},? (?:(?:(?={_WORD}){_PROPER}|\d+(?:st|nd|rd|th)) ){{1,3}}(?:St|Rd|Ave|Ln|Dr|Blvd|"
    r"Ct|Drive|Close|Court|Way|Place|Terrace|Crescent|Square|Gardens|Grove|Highway|Parkway)\b",
    rf"{_HOUSE},? (?:(?:{_WORD}|\d+(?:st|nd|rd|th)) ){{1,2}}"
    r"(?i:street|road|avenue|lane|boulevard)\b",
    # 12 rue de la Paix
    rf"{_HOUSE}(?: bis| ter)?,? "
    rf"(?i:rue|avenue|boulevard|bd|impasse|allée|chemin|quai|place) {_NAMES}",
    rf"{_HOUSE}(?: bis| ter)?,? rue (?:d[eu]s? )?(?:la )?[\w'’-]+",
    # Hauptstraße 5; Berliner Straße 12; Kerkstraat 3; Storgatan 1; Atatürk Caddesi No: 5
    r"(?:[\w-]{3,30}(?:stra(?:ß|ss)e|str\.|gasse|allee|straat|gracht|gatan|vägen|veien)"
    r"|(?!(?:Park|Sitz|Stell|Arbeits|Speicher|Fuß|Rück|Hin|Heim|Um)(?:platz|weg))"
    r"[A-ZÄÖÜ][\w-]{2,30}(?:weg|platz|damm|laan|plein|vej|katu)"
    rf"|{_PROPER}[ -](?:Stra(?:ß|ss)e|Str\.|Weg|Allee|Platz|Caddesi|Cad\.|Sokak|Sokağı))"
    rf" ?(?:No[.:]? ?)?{_HOUSE}",
    # Calle Mayor 5; Via Roma, 12; Rua das Flores nº 3; ul. Długa 7; ул. Ленина, д. 5
    r"(?:(?i:calle|c/|avenida|avda\.|av\.|paseo|plaza(?= de| mayor)|carrer|rua|travessa|"
    r"viale|piazza|corso|ul\.|ulica|jalan|jl\.|ул\.|улиц[аеу]|проспект)"
    r"|[Vv]ia(?! [A-Z]+[a-z]*[A-Z]))"
    rf" ?{_NAMES},? (?:(?i:n[°ºo]?\.?|д\.|дом) ?)?{_HOUSE}",
)
_FLAT = r"(?i:flat|apt\.?|apartment|unit|suite|кв\.) ?#?\d+[a-z]?"
_TOWN = rf"(?:{_PROPER},? ){{0,3}}(?:{_UK_POSTCODE}|[A-Z]{{2}} \d{{5}})|\d{{4,5}} {_PROPER}"
_ADDRESS = re.compile(
    rf"\b(?:{_FLAT},? )?(?:{'|'.join(_STREETS)})(?:\.?,? {_FLAT})?(?:\.?,? (?:{_TOWN}))?"
    rf"|\b{_UK_POSTCODE}|(?i:\bp\.?o\.? box|\bpostfach) \d+"
    r"|〒 ?\d{3}-\d{4}"
    r"|[一-鿿]{0,12}(?:\d\d?丁目[\d番地号-]*|[路街道巷]\d+[号號]|[区市町][一-鿿]{0,6}\d+-\d+-\d+)"
)


def find(text: str) -> Iterator[Span]:
    """Yield each address, with its flat and postcode but without a closing full stop."""
    for found in _ADDRESS.finditer(text):
        yield found.start(), found.start() + len(found[0].rstrip("."))
