"""What a column's name says of its role, in the eleven languages that reviews are read in."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable

from dmsc_core.text.column_names import split_camel_case

_UNACCENTED = str.maketrans({"ı": "i", "ł": "l", "ß": "ss", "’": "'"})


def fold(text: str) -> str:
    """Return the text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.lower().translate(_UNACCENTED))
    return "".join(c for c in letters if not unicodedata.combining(c))


def word_set(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


BODY = word_set(
    """text review reviews content body comment comments feedback description verbatim message
    sentence opinion remarks tweet testo recensione commento commenti texte avis commentaire
    commentaires texto reseña comentario comentarios contenido conteúdo contenu contenuto opinião
    kommentar rezension inhalt bewertungstext tekst recensie opmerking opmerkingen toelichting
    opinia treść komentarz recenzja recenze komentář отзыв отзыва текст комментарий yorum metin"""
)
TITLE = word_set(
    """title headline heading summary subject titolo titre titulo titel überschrift tytuł titulek
    nadpis заголовок başlık başlığı"""
)
PROS = word_set(
    """pros pro positive positives liked likes like advantages plus best enjoy enjoyed ventajas
    positivo avantages positif vorteile positiv pregi vantagens pluspunten voordelen zalety klady
    достоинства плюсы artılar"""
)
CONS = word_set(
    """cons con negative negatives disliked dislikes dislike disadvantages minus worst desventajas
    contras negativo inconvénients négatif nachteile negativ contra contro difetti desvantagens
    minpunten nadelen wady zápory недостатки минусы eksiler"""
)
REPLY = word_set(
    """reply replies response owner developer management manager admin seller hotelier merchant
    respuesta réponse antwort risposta resposta antwoord reactie odpowiedź odpověď ответ yanıt
    cevap"""
)
PERSON = word_set(
    """author user username reviewer nickname email phone by consumer profile autor auteur autore
    usuario utente utilisateur benutzer gebruiker użytkownik uživatel автор пользователь kullanıcı
    yazar"""
)
NAME = word_set("name nombre nom nome naam imię nazwa jméno název имя название ad adı isim")
LINK = word_set("link url uri href image images photo avatar website")
RATING = word_set(
    """rating ratings score scores star stars rated grade nps csat voto valutazione punteggio stelle
    note évaluation étoiles bewertung sterne puntuación valoración calificación estrellas nota
    avaliação classificação estrelas beoordeling waardering cijfer sterren ocena gwiazdki hodnocení
    hvězdičky оценка рейтинг puan puanı yıldız değerlendirme gesamtbewertung gesamtnote"""
)
OVERALL = word_set(
    """overall total general global globale générale generale complessivo complessiva geral gesamt
    insgesamt gesamtbewertung gesamtnote totaal algemene algemeen ogólna celkové celkem общая
    genel"""
)
GENERIC = word_set(
    """review reviews reviewer user customer guest your given out of de del la da do di della van
    der"""
)
ASPECT = word_set(
    """value room rooms location cleanliness service business staff food price quality comfort
    ambience ambiance atmosphere look appearance smell aroma feel palate taste punctuality
    helpfulness knowledge delivery battery screen sleep breakfast wifi checkin check servicio
    servizio serviço limpieza limpeza propreté sauberkeit pulizia personal personnel personale
    comida cibo essen precio prix preis prezzo preço prijs cena цена fiyat calidad qualité qualität
    qualità qualidade kwaliteit jakość kvalita качество kalite obsługa obsluha сервис hizmet"""
)
DATE = word_set(
    """date datetime time timestamp at created posted published submitted day month when stayed
    datum data fecha horodateur zeitstempel дата tarih tarihi"""
)
OTHER_DATE = word_set(
    """visit stay travel flown updated update modified edited scraped crawled birth replied
    experience experienced order purchase check checkin checkout arrival departure joined since
    moderated response"""
)
ID = word_set("id uuid guid key")
PRODUCT = word_set(
    """hotel product restaurant company brand store branch model app airline airport asin place
    parent producto produit produkt prodotto produto товар ürün otel отель"""
)
SEGMENT = PRODUCT | word_set(
    """country city region category type style variation language source channel version specialty
    device país pays land paese kraj země страна ülke ciudad ville stadt città cidade stad miasto
    město город şehir"""
)
QUANTITY = word_set(
    """count counts number num no nr n votes vote helpful useful funny cool likes thumbs upvotes
    age nights guests days years year quantity qty amount duration length weight index idx row
    start end offset rank page lat lng latitude longitude size children adults progress hours
    minutes seconds position contributions photos level width height anzahl nombre número numero
    aantal liczba počet количество sayısı edad alter età idade leeftijd wiek věk возраст yaş noches
    nuits nächte notti noites nachten"""
)
NOT_RATING = QUANTITY | ID
NOT_RATING |= word_set(
    "version average avg month day week quarter floor code class range max min scale status"
)
_RECOMMEND = re.compile(
    r"recomm[ae]nd|recom[ie]+nd|empfehl|consigl|raccomand|aanbevel|aanra[ad]|polec|doporuc|рекоменд"
    r"|tavsiye|voted.?up"
)
_KNOWN = BODY | TITLE | RATING | ID | word_set("pros cons overall date name author reviewer")
_KNOWN |= word_set("datum fecha дата tarih")
_KNOWN_PARTS = _KNOWN | GENERIC | SEGMENT | ASPECT | PERSON
_EXPORTED = re.compile(
    r"(pred|mean|conf|mentioned)_.*|(uncertainty|status|evidence|how_to_label)([_.]\w+)?|language_dmsc"
)


def words(name: str) -> frozenset[str]:
    """Return a name's folded words: `reviewText` and `review_text` both give review and text."""
    return frozenset(re.findall(r"[^\W\d_]+|\d+", fold(split_camel_case(name))))


def asks_recommendation(name: str) -> bool:
    return bool(_RECOMMEND.search(fold(name)))


def is_known(name: str) -> bool:
    """Return whether a cell reads as a column's name, unlike "Great review"."""
    found = words(name[:80])
    return bool(found & _KNOWN) and found <= _KNOWN_PARTS


def is_exported(name: str, header: Container[str]) -> bool:
    """Return whether an analysis added this column. `complaint_text` alone is the user's."""
    if name == "language":
        return "uncertainty" in header and "language_dmsc" not in header
    side = re.fullmatch("(?:complaint|praise|suggested)_(.+)", name)
    return bool(_EXPORTED.fullmatch(name) or (side and f"pred_{side[1]}" in header))


def is_placeholder(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+|\d+", name))


def make_unique(header: Iterable[object]) -> tuple[list[str], list[str]]:
    """Return distinct, non-blank names, and a note if any had to change."""
    written = [str(name).strip().encode(errors="replace").decode() for name in header]
    taken, seen = set(written), set()
    unique, changes = [], []
    for position, name in enumerate(written, 1):
        new = name
        if not name or name in seen:
            new = free_name(name or f"column_{position}", taken)
            taken.add(new)
            changes.append(f"column {position} is now '{new}'")
        seen.add(name)
        unique.append(new)
    notes = [f"Blank or repeated column names were replaced: {', '.join(changes[:10])}."]
    return unique, notes if changes else []


def free_name(name: str, taken: set[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
