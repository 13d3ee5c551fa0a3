"""Ratings in words, such as "Very satisfied" or "Nicht empfohlen", and the tone of a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from dmsc_core.intake.names import fold, folded_words
from dmsc_core.schema import Scale


def _stems(text: str) -> re.Pattern[str]:
    """Return a pattern for any of these words, in which `*` stands for any ending."""
    return re.compile("|".join(fold(text).replace("*", r"\w*").split()))


_GOOD = _stems(
    """good satisf[iey]*d happy agree likely easy helpful pleased like liked up positi[vf]e?
    buen[oa]? bien satisfech* acuerdo probable bon bonne satisfait* accord gut zufrieden zu
    wahrscheinlich buon[oa] bene soddisfatt* bom boa satisfeit* concordo goed tevreden eens dobr*
    zadowolon* zgadzam spokojen* souhlasím хорош* доволен довольн* удовлетвор[её]н* согласен iyi
    memnun* katılıyorum"""
)
_BAD = _stems(
    """bad poor dissatisfied unsatisfied unhappy disagree unlikely difficult unhelpful displeased
    dislike disliked down negati[vf]e? mal[oa]? insatisfech* desacuerdo improbable mauvais* médiocre
    insatisfait* mécontent* schlecht mangelhaft unzufrieden unwahrscheinlich scars[oa] cattiv[oa]
    insoddisfatt* disaccordo ruim mau insatisfeit* discordo slecht matig ontevreden oneens źle
    zł[aey] słab* niezadowolon* špatn* nespokojen* nesouhlasím плох* недоволен недовольн*
    неудовлетвор* kötü katılmıyorum"""
)
_BEST = _stems(
    """excel+ent[e]? outstanding eccellente ottim[oa] ótim[oa] ausgezeichnet hervorragend uitstekend
    doskona* výborn* vynikající отличн* mükemmel harika"""
)
_WORST = _stems(
    """terrible awful horrible pésim[oa] péssim[oa] horrível ungenügend verschrikkelijk vreselijk
    okropn* fataln* hrozn* ужасн* berbat"""
)
_MIDDLE = _stems(
    """neutra* neutr[eo] neither average fair ok okay undecided mixed indifferent* regular normal
    moyen* weder mittel* teils befriedigend durchschnittlich medi[ao] razoável gemiddeld redelijk
    przeciętn* średni* průměrn* нейтральн* нормальн* средн* удовлетворительно orta kararsız* nötr
    ni né nem noch ani"""
)
_YES = _stems(
    """recommend(ed)? recomendad[oa] recomiendo recomendo recommand[ée] empfohlen consigliat[oa]
    aanbevolen polecam polecan[ey] doporučuji рекомендую tavsiye yes sí sim oui ja tak ano да
    evet"""
)
_NO = _stems("no non nein não nee nie ne нет hayır nedoporučuji etmiyorum etmem")
_NOT = folded_words("not no pas nicht non não niet nie не değil değilim poco pouco peu nada wenig")
_VERY = folded_words(
    """very strongly highly muy très sehr molto muito zeer heel erg bardzo velmi очень çok totally
    totalmente tout voll helemaal zdecydowanie rozhodně полностью kesinlikle"""
)
_UTTERLY = folded_words("extremely completely all nada niente affatto überhaupt gar совсем hiç")
_SOMEWHAT = folded_words(
    """somewhat slightly fairly rather algo plutôt eher abbastanza enigszins raczej spíše скорее
    biraz"""
)
_FILLER = folded_words(
    """nor or at so quite thumbs i would do de en d a fait du assez bastante per nella stimme und
    mee się ediyorum ederim"""
)
_PRAISE = _stems(
    """great love[ds]? lovely best nice perfe[ck]t* amazing awesome fantasti* wonderful friendly
    clean spotless comfortable delicious fast quick kind beautiful brilliant superb? enjoyed
    recommend genial parfait* toll* prima perfett* perfeit* świetn* skvěl* супер güzel"""
)
_COMPLAINT = _stems(
    """worst dirty rude slow broke* never waste useless disappoint* avoid refund scam noisy cold
    crash* hate[d]? late nobody overpriced nunca jamais mai nooit nigdy nikdy никогда nul"""
)
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Ladder:
    """The rating that each wording in a column stands for."""

    values: dict[str, float]
    scale: Scale


def read_ladder(cells: Sequence[str]) -> Ladder | None:
    """Return the ratings that these distinct cells stand for, or None if none is one in words."""
    found = {cell: strength for cell in cells if (strength := _strength(cell)) is not None}
    steps = sorted(set(found.values()), reverse=True)
    if not steps:
        return None
    if set(steps) <= {-1, 1}:
        return Ladder({cell: float(strength > 0) for cell, strength in found.items()}, Scale(0, 1))
    if len(steps) == 7:
        return Ladder({cell: 7 - steps.index(step) for cell, step in found.items()}, Scale(1, 7))
    # "Very good" is 5 where it is the top, and 4 below "Excellent".
    values, above = {}, 6
    for step in steps:
        nearest = 3 + (step > 0) - (step < 0) + (step > 1) - (step < -1)
        above = values[step] = max(min(nearest, above - (len(steps) <= 5), 5), 1)
    return Ladder({cell: values[step] for cell, step in found.items()}, Scale(1, 5))


def _strength(cell: str) -> float | None:
    """Return a wording's strength from -3 to 3: "good" is 1, "very good" 2 and "excellent" 3."""
    if len(cell) > 50:
        return None
    words = _WORD.findall(fold(cell).replace("n't", " not"))
    if len(words) <= 2 and words and _NO.fullmatch(words[-1]):
        return -1
    meanings = [_meaning(word) for word in words]
    others = {word for word, meaning in zip(words, meanings, strict=True) if meaning is None}
    said = [meaning for meaning in meanings if meaning is not None]
    if not said or others - _NOT - _VERY - _UTTERLY - _SOMEWHAT - _FILLER:
        return None
    if 0 in said or len(set(said)) > 1:
        return 0
    if others & _NOT:  # "not very good" is mild, and "not good at all" is not
        return -said[0] * (3 if others & _UTTERLY or {"du", "tout"} <= others else 1)
    force = 3 if others & _UTTERLY else 2 if others & _VERY else 0.5 if others & _SOMEWHAT else 1
    return max(-3, min(said[0] * force, 3))


def _meaning(word: str) -> int | None:
    kinds = ((_MIDDLE, 0), (_BEST, 3), (_WORST, -3), (_GOOD, 1), (_YES, 1), (_BAD, -1))
    return next((meaning for stems, meaning in kinds if stems.fullmatch(word)), None)


def tone(text: str) -> int:
    """Count words of praise less words of complaint, which tells a rating from a count."""
    total, negated = 0, False
    for word in _WORD.findall(fold(text).replace("n't", " not")):
        total += _leaning(word) * (-1 if negated else 1)
        negated = word in _NOT or (negated and word in _VERY)
    return total


@lru_cache(maxsize=1 << 14)
def _leaning(word: str) -> int:
    if word in ("up", "down", "zu", "like"):
        return 0
    if any(stems.fullmatch(word) for stems in (_GOOD, _BEST, _PRAISE)):
        return 1
    return -any(stems.fullmatch(word) for stems in (_BAD, _WORST, _COMPLAINT))
