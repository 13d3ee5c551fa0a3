"""What a column's name says of its role, in the eleven languages that reviews are read in."""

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


def folded_words(text: str) -> frozenset[str]:
    """Return a list of words as a set, each without its case and accents."""
    return frozenset(fold(text).split())


BODY = folded_words(
    """text review reviews content body comment comments feedback description verbatim message
    sentence opinion remarks tweet testo recensione commento commenti texte avis commentaire
    commentaires texto reseña comentario comentarios contenido conteúdo contenu contenuto opinião
    kommentar rezension inhalt bewertungstext tekst recensie opmerking opmerkingen toelichting
    opinia treść komentarz recenzja recenze komentář отзыв отзыва текст комментарий yorum metin"""
)
TITLE = folded_words(
    """title headline heading summary subject titolo titre titulo titel überschrift tytuł titulek
    nadpis заголовок başlık başlığı"""
)
PROS = folded_words(
    """pros pro positive positives liked likes like advantages plus best enjoy enjoyed ventajas
    positivo avantages positif vorteile positiv pregi vantagens pluspunten voordelen zalety klady
    достоинства плюсы artılar"""
)
CONS = folded_words(
    """cons con negative negatives disliked dislikes dislike disadvantages minus worst desventajas
    contras negativo inconvénients négatif nachteile negativ contra contro difetti desvantagens
    minpunten nadelen wady zápory недостатки минусы eksiler"""
)
REPLY = folded_words(
    """reply replies response owner developer management manager admin seller hotelier merchant
    respuesta réponse antwort risposta resposta antwoord reactie odpowiedź odpověď ответ yanıt
    cevap"""
)
PERSON = folded_words(
    """author user username reviewer nickname email phone by consumer profile autor auteur autore
    usuario utente utilisateur benutzer gebruiker użytkownik uživatel автор пользователь kullanıcı
    yazar"""
)
NAME = folded_words("name nombre nom nome naam imię nazwa jméno název имя название ad adı isim")
LINK = folded_words("link url uri href image images photo avatar website")
RATING = folded_words(
    """rating ratings score scores star stars rated grade nps csat voto valutazione punteggio stelle
    note évaluation étoiles bewertung sterne puntuación valoración calificación estrellas nota
    avaliação classificação estrelas beoordeling waardering cijfer sterren ocena gwiazdki hodnocení
    hvězdičky оценка рейтинг puan puanı yıldız değerlendirme gesamtbewertung gesamtnote"""
)
OVERALL = folded_words(
    """overall total general global globale générale generale complessivo complessiva geral gesamt
    insgesamt gesamtbewertung gesamtnote totaal algemene algemeen ogólna celkové celkem общая
    genel"""
)
GENERIC = folded_words(
    """review reviews reviewer user customer guest your given out of de del la da do di della van
    der"""
)
ASPECT = folded_words(
    """value room rooms location cleanliness service business staff food price quality comfort
    ambience ambiance atmosphere look appearance smell aroma feel palate taste punctuality
    helpfulness knowledge delivery battery screen sleep breakfast wifi checkin check servicio
    servizio serviço limpieza limpeza propreté sauberkeit pulizia personal personnel personale
    comida cibo essen precio prix preis prezzo preço prijs cena цена fiyat calidad qualité qualität
    qualità qualidade kwaliteit jakość kvalita качество kalite obsługa obsluha сервис hizmet"""
)
DATE = folded_words(
    """date datetime time timestamp at created posted published submitted day month when stayed
    datum data fecha horodateur zeitstempel дата tarih tarihi"""
)
OTHER_DATE = folded_words(
    """visit stay travel flown updated update modified edited scraped crawled birth replied
    experience experienced order purchase check checkin checkout arrival departure joined since
    moderated response"""
)
ID = folded_words("id uuid guid key")
PRODUCT = folded_words(
    """hotel product restaurant company brand store branch model app airline airport asin place
    parent producto produit produkt prodotto produto товар ürün otel отель"""
)
SEGMENT = PRODUCT | folded_words(
    """country city region category type style variation language source channel version specialty
    device país pays land paese kraj země страна ülke ciudad ville stadt città cidade stad miasto
    město город şehir"""
)
QUANTITY = folded_words(
    """count counts number num no nr n votes vote helpful useful funny cool likes thumbs upvotes
    age nights guests days years year quantity qty amount duration length weight index idx row
    start end offset rank page lat lng latitude longitude size children adults progress hours
    minutes seconds position contributions photos level width height anzahl nombre número numero
    aantal liczba počet количество sayısı edad alter età idade leeftijd wiek věk возраст yaş noches
    nuits nächte notti noites nachten"""
)
NOT_RATING = QUANTITY | ID
NOT_RATING |= folded_words(
    "version average avg month day week quarter floor code class range max min scale status"
)
CONTACT = folded_words(
    """address addr street postcode postal zip zipcode email mail phone telephone tel ip dirección
    correo teléfono adresse anschrift courriel téléphone telefon indirizzo endereço telefone adres
    telefoon adresa адрес почта телефон eposta"""
)
_PEOPLE = PERSON - {"email", "phone", "by", "profile"} | folded_words(
    """customer guest client cliente kunde klant klient клиент müşteri patient passenger buyer
    respondent recipient person contact"""
)
_ROLES = folded_words("traveller traveler student employee member parent")
"""People too, but a column with only such a name holds a kind of person, or yes and no."""
_OF_A_NAME = NAME | folded_words(
    """surname firstname lastname fullname forename apellido apellidos prénom vorname nachname
    cognome sobrenome voornaam achternaam nazwisko příjmení фамилия фио soyad soyadı"""
)
_AROUND_A_DETAIL = GENERIC | folded_words(
    """first last middle full family display screen real s e mobile cell number no home work billing
    shipping delivery line code completo complet what is please enter and y et und i optional"""
)
_RECOMMEND = re.compile(
    r"recomm[ae]nd|recom[ie]+nd|empfehl|consigl|raccomand|aanbevel|aanra[ad]|polec|doporuc|рекоменд"
    r"|tavsiye|voted.?up"
)
_KNOWN = BODY | TITLE | RATING | ID | folded_words("pros cons overall date name author reviewer")
_KNOWN |= folded_words("datum fecha дата tarih")
_KNOWN_PARTS = _KNOWN | GENERIC | SEGMENT | ASPECT | PERSON
_EXPORTED = re.compile(
    r"(pred|mean|conf|mentioned)_.*|(uncertainty|status|evidence|how_to_label)([_.]\w+)?|language_dmsc"
)


def words(name: str) -> frozenset[str]:
    """Return a name's folded words: `reviewText` and `review_text` both give review and text."""
    return frozenset(re.findall(r"[^\W\d_]+|\d+", fold(split_camel_case(name))))


def is_personal(name: str) -> bool:
    """Return whether a column's name says that it holds people's names, ids or contact details.

    >>> [is_personal(name) for name in ("name", "guestName", "hotel_name", "guest_country")]
    [True, True, False, False]
    """
    found = {word for word in words(name) if not word.isdigit()}
    details = found & (_OF_A_NAME | CONTACT)
    if details and found & (_PEOPLE | _ROLES) and len(found) <= 4:
        return not found & (SEGMENT - PRODUCT)
    return bool(details or found & _PEOPLE) and found <= details | _PEOPLE | _AROUND_A_DETAIL | ID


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
