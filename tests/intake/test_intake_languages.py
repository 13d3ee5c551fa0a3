"""Each review's language, and the statuses and the segment that follow from it."""

import numpy as np
import pandas as pd
import pytest

from dmsc_core.intake import read_reviews, to_reviews

SAID = {
    "en": "The room was clean but we waited an hour at the desk.",
    "es": "La habitación estaba limpia pero esperamos una hora en recepción.",
    "fr": "La chambre était propre mais nous avons attendu une heure.",
    "de": "Das Bad war sauber, aber wir mussten lange warten.",
    "it": "La camera era pulita ma abbiamo aspettato un'ora.",
    "pt": "O quarto estava limpo mas esperámos uma hora na receção.",
    "nl": "De kamer was schoon maar ik had een uur gewacht.",
    "pl": "Pokój był czysty, ale czekaliśmy godzinę w recepcji.",
    "cs": "Pokoj byl čistý, ale na recepci jsme čekali hodinu.",
    "ru": "Номер был чистым, но мы час ждали у стойки.",
    "tr": "Oda temizdi ama resepsiyonda bir saat bekledik.",
    "hi": "कमरा साफ था लेकिन हमें एक घंटा इंतजार करना पड़ा।",
    "": "👍",
}


def test_languages_mixed_in_one_file():
    reviews = read_reviews(list(SAID.values()))
    assert reviews.language.tolist() == reviews.segment("language").tolist() == list(SAID)
    assert reviews.segments == ("language",)
    assert "not English in 11 rows (first: data row 2): 1 Spanish, 1 French" in reviews.warnings[1]


def test_a_short_review_leans_on_its_file():
    for code in ("en", "es", "pt"):
        reviews = read_reviews(
            [SAID[code]] * 30 + ["Excelente" if code != "en" else "Normal", "Very good", "Ужасно"]
        )
        assert reviews.language[-3:].tolist() == [code, "en", "ru"]
        assert reviews.languages[0] == code


@pytest.mark.parametrize("main", ["en", "fr", "ru"])
def test_a_file_never_draws_a_review_into_another_script(main):
    others = {
        "很好": "zh",
        "房间太小了，隔音也差。": "zh",
        "iPhone的屏幕容易碎": "zh",
        "部屋が狭い": "ja",
        "별로": "ko",
        "الغرفة نظيفة": "ar",
        "ดีมาก": "th",
    }
    found = read_reviews([SAID[main]] * 200 + list(others)).language
    assert found[200:].tolist() == list(others.values())


@pytest.mark.parametrize("main", ["en", "es", "it"])
def test_a_language_that_the_detector_hardly_knows_is_left_out(main):
    others = [
        "Chumba kilikuwa kichafu sana na wafanyakazi hawakusaidia.",  # Swahili
        "Kamra bahut ganda tha aur khana bilkul thanda mila",  # Hindi, in Latin letters
        "Igumbi belingcolile futhi ukudla bekubanda kakhulu.",  # Zulu
    ]
    reviews = read_reviews([SAID[main]] * 50 + others)
    assert set(reviews.language[50:]) <= {"sw", "und"}
    assert set(reviews.read_in(list(SAID)[:-1]).status[50:]) == {"unsupported_language"}


def test_one_review_is_enough():
    assert read_reviews(["Très bon hôtel, personnel aimable"]).languages == ["fr"]


def test_statuses_depend_on_the_model():
    reviews = read_reviews([SAID["en"], SAID["es"], SAID["hi"], "👍", ""])
    english = ["ok", "not_english", "not_english", "no_words", "empty"]
    wider = reviews.read_in(("en", "es"))
    assert wider.status.tolist() == ["ok", "ok", "unsupported_language", "no_words", "empty"]
    assert reviews.status.tolist() == wider.read_in(("en",)).status.tolist() == english
    assert wider.take(np.array([2, 1])).language.tolist() == ["hi", "es"]


def test_a_stray_language_makes_no_segment():
    assert read_reviews([SAID["en"]] * 150 + [SAID["fr"]]).segments == ()


def test_the_files_own_language_column_stays_the_segment():
    rows = [f"{SAID[code]} {n}\t{code.upper()}" for n, code in enumerate(["en", "fr"] * 3)]
    reviews = read_reviews("\n".join(["text\tlanguage", *rows]).encode())
    assert reviews.segments == ("language",)
    assert reviews.segment("language").tolist() == ["EN", "FR"] * 3


def test_languages_found_before_stand():
    frame = pd.DataFrame({"text": [SAID["en"], SAID["fr"], "👍"]})
    reviews = to_reviews(frame, known=np.array(["de", None, ""]))
    assert reviews.language.tolist() == ["de", "fr", ""]
    assert reviews.status.tolist() == ["not_english", "not_english", "no_words"]
