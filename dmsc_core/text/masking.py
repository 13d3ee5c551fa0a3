"""Finds and masks personal details in text that is made to be passed on.

It covers e-mail and street addresses, links, and phone, card, bank, account and order numbers.
It does not find people's names. Prices, dates, times and version numbers are left as they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dmsc_core.schema import Array, Mask, Span
from dmsc_core.text import street_addresses

EMAIL, LINK, ADDRESS = "[email]", "[link]", "[address]"
PHONE, CARD, IBAN, NUMBER = "[phone]", "[card number]", "[IBAN]", "[number]"
FEWEST_DIGITS = 7
"""A number this long is masked even when no word says what it is."""


class Detail(NamedTuple):
    """A personal detail at `text[start:end]`, and the label that replaces it."""

    start: int
    end: int
    label: str


# One character for one, so that offsets hold: full-width forms, dashes and unusual spaces.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TO_ASCII |= str.maketrans("‐‑‒–−\xa0\u2009\u202f\u3000", "-----    ")
# Word edges that also hold in scripts written without spaces.
_START, _END = r"(?<![A-Za-z\d])", r"(?![A-Za-z\d])"

_NAME = r"A-Za-z\dÀ-ɏЀ-ӿ_\-"
_EMAIL = re.compile(
    rf"(?<![{_NAME}.+%'])[{_NAME}.+%']+"
    rf"(?:@[{_NAME}]+(?:\.[{_NAME}]+)*\.(?:[A-Za-z]{{2,}}|рф)"
    rf"|(?: @ | ?[(\[]at[)\]] ?)[{_NAME}]+(?:\.| ?[(\[]?dot[)\]]? ?)[a-z]{{2,3}}\b(?:\.[a-z]+)?"
    rf"| at [{_NAME}]+ dot (?:com?|net|org)\b)"
)
_LINK = re.compile(
    r"(?:(?i:https?://|www\.)|(?<![A-Za-z\d.-])(?:[A-Za-z\d-]+\.)+(?:com|org|net|app|[a-z]{2})/)"
    r"[!#-;=?-~À-ɏ]*[A-Za-z\d/=_]"
)
_MAY_HOLD_EMAIL_OR_LINK = re.compile(r"[@/]|www\.|WWW\.|[(\[]at| dot ")

_CURRENCY = (
    r"(?:[$€£¥₹₩₽₺円元원]|(?<![a-z])(?:usd|eur|gbp|inr|idr|vnd|krw|jpy|chf|sek|pln|rp|rs|kr|zł|tl|"
    r"euros?|dollars?|pounds?|pesos|rupees|rupiah|yen|won|dong|руб\w*)(?![a-z])\.?)"
)
_AMOUNT = r"(?:\d{1,3}(?:[ .,]\d{3})+|\d{1,9})(?:[.,]\d\d?)?"
_AMOUNTS = rf"{_AMOUNT}(?:[ ]?[-/][ ]?{_AMOUNT})?"
_YEAR, _DAY, _CLOCK = r"(?:19|20)\d\d", r"[0-3]?\d", r"[0-2]\d[0-5][05]"
_NOT_PERSONAL = re.compile(
    rf"""(?<![A-Za-z\d])(?<!\d[./-])(?:
        {_CURRENCY}[ ]?{_AMOUNTS} | {_AMOUNTS}[ ]?{_CURRENCY}(?![ ]?\d)
      | (?:(?:{_YEAR}[./-]{_DAY}[./-]{_DAY}(?:T\d\d)?                      # dates, and their ranges
            | (?:{_DAY}-)?{_DAY}[./-]{_DAY}[./-](?:{_YEAR}|\d\d)
            | {_DAY}[./]{_YEAR} | {_DAY}/{_DAY})-?){{1,2}}
      | (?<!\d[ ]){_DAY}[ ]?-[ ]?{_DAY}\)?[ ]{_YEAR}
      | (?:\d\d?[:.h]\d\d(?::\d\d)?-?){{1,2}} | {_CLOCK}-{_CLOCK}          # times
      | \d{{1,3}}/\d{{1,3}} | \d+x[\da-f]{{3,}} | \d{{1,6}}[.,]\d\d?  # 10/10, 640x480, 4.5
      | \d{{1,3}}[05]0[ ]?-[ ]?\d{{1,3}}[05]0 | [1-9]\d{{0,3}}0{{5,}} | \d{{1,3}}(?:[ ]000){{2,}}
      | (?!\d{{3}}\.\d{{3}}\.\d{{4}}|0\d)v?\d{{1,4}}(?:\.\d{{1,6}}){{2,3}} # versions
      | (?:version|build|firmware|error)[ ]\d[\d.-]*\d
    )(?![./-]?\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_DIGIT_GROUPS = re.compile(rf"(?:\(|{_START})\d+(?:(?:[ ./-]|\) ?| ?\(| - )\d+)*")
_CODE = re.compile(rf"{_START}(?<!-)(?:[A-Z]+-)*[A-Za-z]*\d[A-Za-z\d]*(?:-[A-Z\d]+{_END})*")
_IBAN = re.compile(rf"{_START}[A-Za-z]{{2}}\d\d(?=((?:[ -]?[A-Za-z\d]){{11,30}}))")

# Shorter numbers are masked only after a word that says what they are.
_HOLDERS = (
    "order|account|acct|a/c|booking|reservation|confirmation|ticket|case|claim|invoice|tracking|"
    "policy|member|membership|customer|card|passport|transaction|parcel|phone|tel|mobile|"
    "pedido|cuenta|reserva|factura|tarjeta|cliente|teléfono|conta|encomenda|cartão|telefone|"
    "commande|compte|réservation|facture|dossier|carte|client|colis|téléphone|tél|"
    "ordine|conto|prenotazione|fattura|carta|telefono|"
    "bestell|bestellung|bestel|bestelling|auftrags?|kunden|klant|konto|buchungs?|rechnungs?|"
    "rekening|sendungs?|telefon|zamówieni[ae]|sipariş|hesap|pesanan|заказа?|сч[её]та?|договора?|"
    "注文|予約|口座|会員|订单|账号|주문|계좌"
)
_NUMBER_WORDS = (
    r"number|num|no|nr|id|code|n[°º]|número|numéro|numero|nummer|numarası|номер|[#№]|番号|号|번호|"
    r"ending(?: in| with)?|ends (?:in|with)"
)
_LINKING = r"(?:[ :.#]|is |was |ist |es |est |é |は){0,5}"
_SHORT_CODE = re.compile(rf"{_START}(?:[A-Z]+-)?[A-Za-z]*\d[A-Za-z\d]*(?:-[A-Za-z\d]+| \d{{3,}})*")
_AFTER_NUMBER_WORD = re.compile(
    rf"(?:(?<![a-z])(?:(?:{_HOLDERS})[ .-]{{0,2}}(?:{_NUMBER_WORDS})"
    rf"|(?:n[°º]|n[úu]m[eé]ro|номер|nomor) (?:d[eio] )?(?:{_HOLDERS})"
    rf"|r[eé]f[eé]rence|ref|pnr|pin|sort code){_LINKING}|[*x•]{{4}}[ -]?)$",
    re.IGNORECASE,
)
_AFTER_HOLDER = re.compile(rf"(?:(?<![a-z])(?:{_HOLDERS}){_LINKING}|(?<!&)#)$", re.IGNORECASE)


def _long_numbers(text: str) -> Iterator[Detail]:
    """Yield runs of digit groups, and codes of letters and digits, that have enough digits."""
    from stdnum import luhn

    for found in _DIGIT_GROUPS.finditer(text):
        groups = re.findall(r"\d+", found[0])
        digits = "".join(groups)
        is_list = all(len(group) == 1 or re.fullmatch(_YEAR, group) for group in groups)
        if len(digits) >= FEWEST_DIGITS + (" " in found[0]) and not is_list:
            is_card = 15 <= len(digits) <= 16 and luhn.is_valid(digits)
            yield Detail(*found.span(), CARD if is_card else NUMBER)
    for found in _CODE.finditer(text):
        if sum(map(str.isdigit, found[0])) >= FEWEST_DIGITS and re.search("[A-Za-z]", found[0]):
            yield Detail(*found.span(), NUMBER)


def _ibans(text: str) -> Iterator[Detail]:
    """Yield each IBAN. Its checksum tells where it ends and the next word starts."""
    for found in _IBAN.finditer(text):
        from stdnum import iban

        ends = (found.end() + group.end() for group in re.finditer(r"\w+", found[1]))
        for end in ends:
            if iban.is_valid(text[found.start() : end], check_country=False):
                yield Detail(found.start(), end, IBAN)


def _international_phones(text: str) -> Iterator[Detail]:
    if re.search(r"\+ ?\d", text):
        from phonenumbers import Leniency, PhoneNumberMatcher

        for found in PhoneNumberMatcher(text, None, Leniency.POSSIBLE):
            yield Detail(found.start, found.end, PHONE)


def _candidates(text: str) -> Iterator[Detail]:
    """Yield every match. They may overlap, and those with the surest labels come first."""
    if _MAY_HOLD_EMAIL_OR_LINK.search(text):
        yield from (Detail(*found.span(), EMAIL) for found in _EMAIL.finditer(text))
        yield from (Detail(*found.span(), LINK) for found in _LINK.finditer(text))
    for start, end in _near_digits(text):
        part = text[start:end]
        rest = _NOT_PERSONAL.sub(lambda found: "\0" * len(found[0]), part)
        found = [
            *_ibans(part),
            *_international_phones(part),
            *(Detail(*span, ADDRESS) for span in street_addresses.find(rest)),
            *_long_numbers(rest),
            *(Detail(*span, NUMBER) for span in _named_numbers(rest)),
        ]
        yield from (Detail(start + one.start, start + one.end, one.label) for one in found)


def _near_digits(text: str, reach: int = 60) -> Iterator[Span]:
    """Yield the stretches around digits, which are all of a long review that needs searching."""
    for found in re.finditer(rf"\d(?:\D{{0,{reach}}}\d)*", text):
        yield max(found.start() - reach, 0), found.end() + reach


def _named_numbers(text: str) -> Iterator[Span]:
    """Yield short numbers and codes that follow words such as "order" or "card ending in"."""
    for found in _SHORT_CODE.finditer(text):
        code, before = found[0], text[max(found.start() - 40, 0) : found.start()]
        if len(code) < 4 or re.fullmatch(r"\d+([a-z]{1,2}|-[a-z]+)", code):
            continue  # a count or a measure, such as 128gb
        is_long = bool(re.search(r"\d(?:[ -]?\d){4}", code)) and not code.endswith("000")
        is_long |= bool(re.fullmatch(r"(?=.{6})[A-Z\d]*[A-Z]\d+[A-Z]+\d[A-Z\d]*", code))
        if _AFTER_NUMBER_WORD.search(before) or (is_long and _AFTER_HOLDER.search(before)):
            yield found.span()


def find_details(text: str) -> list[Detail]:
    """Return the personal details in a text, in order and without overlaps."""
    merged: list[Detail] = []
    for found in sorted(_candidates(text.translate(_TO_ASCII)), key=lambda one: one.start):
        if merged and found.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, found.end))
        else:
            merged.append(found)
    return merged


def in_details(texts: Sequence[str], row: Array, start: Array) -> Mask:
    """Return which characters, each `texts[row][start]`, lie in a personal detail."""
    edges = [
        (number << 32) + edge
        for number in np.unique(row).tolist()
        for found in find_details(texts[number])
        for edge in (found.start, found.end)
    ]
    places = (row.astype(np.int64) << 32) + start
    return np.asarray(np.searchsorted(np.array(edges, np.int64), places, side="right") % 2 == 1)


def mask(
    text: str, start: int = 0, end: int | None = None, details: list[Detail] | None = None
) -> str:
    """Return `text[start:end]` with a label in place of each personal detail.

    Pass the whole review and the span, not a slice: half of a number cannot be recognised.
    `details` saves finding them again for each span of one text.

    >>> mask("I paid $1,299.00 on 12/03/2024 for order 402-5519873.")
    'I paid $1,299.00 on 12/03/2024 for order [number].'
    >>> mask("Call +44 7700 900123 today", 0, 12)
    'Call [phone]'
    """
    parts, end = [], len(text) if end is None else end
    for found in find_details(text) if details is None else details:
        if found.end > start and found.start < end:
            parts += [text[start : found.start], found.label]
            start = found.end
    return "".join([*parts, text[start:end]])
