import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.text import (
    boilerplate,
    clauses,
    containing,
    mend,
    passages,
    sentence_at,
    sentence_passages,
    sentence_spans,
    spans,
    split_list,
    tokenize,
    transcribe,
)

TEXTS = st.lists(
    st.sampled_from(["<br>", "&amp;", "\n", " ", "Dr.", "😍", "â€™", "roomThe", " but "])
    | st.text()
).map("".join)


def forms(text):
    tokens = tokenize([text])
    return [tokens.forms[form] for form in tokens.form]


def test_markup_is_read_as_a_person_would():
    assert forms("Didn&#39;t like it<br>B&amp;B, 4.5") == [
        "Didn't", "like", "it", ".", "B", "&", "B", ",", "4.5",
    ]  # fmt: skip


def test_sentences_end_at_stops_and_line_breaks_but_not_in_titles_or_numbers():
    text = "Dr. Lee charged 9.50!! Fine\nNever again"
    _, starts, ends = sentence_spans(tokenize(["One", "", text]))
    found = [text[a:b].strip() for a, b in zip(starts[1:], ends[1:], strict=True)]
    assert found == ["Dr. Lee charged 9.50!!", "Fine", "Never again"]
    assert sentence_at(text, text.index("again")) == (28, len(text))


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS, max_size=3))
def test_tokens_cover_every_visible_character_once(texts):
    tokens = tokenize(texts)
    for row, text in enumerate(texts):
        own = slice(tokens.bounds[row], tokens.bounds[row + 1])
        kept = "".join(text[a:b] for a, b in zip(tokens.start[own], tokens.end[own], strict=True))
        assert "".join(kept.split()) == "".join(text.split())


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS, max_size=3))
def test_any_texts_have_nested_parts_and_a_transcript_that_points_into_them(texts):
    tokens = tokenize(texts)
    assert not boilerplate(tokens).any()
    for numbers in (clauses(tokens), passages(tokens), sentence_passages(tokens)):
        assert len(set(zip(numbers, tokens.sentence, tokens.text, strict=True))) == len(
            set(numbers)
        )
    for text, read in zip(texts, transcribe(tokens), strict=True):
        assert len(read.text) == len(read.start) == len(read.end)
        assert ((read.start >= 0) & (read.start < read.end) & (read.end <= len(text))).all()


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("small roomlocationStayed in March", "small room location Stayed in March"),
        ("no TVGreat staffI paid 80The end", "no TV Great staff I paid 80 The end"),
        (
            "iPhone WiFi YouTube McCoy TVs notable",
            "iPhone WiFi YouTube McCoy TVs notable",
        ),
        ("personale Badezimmer comfortabel", "personale Badezimmer comfortabel"),
        ("didnâ€™t like the cafÃ©â€¦", "didn't like the café …"),
        ("Хороший отель".encode().decode("latin-1"), "Хороший отель"),
        ("caf&eacute; cafe\u0301 ho\xadtel", "café café hotel"),
        ("İYİ İstanbul’da SÃO João", "İYİ İstanbul'da SÃO João"),
        ("great👍🏽but☺️", "great 👍🏽 but ☺"),
    ],
)
def test_tokens_are_whole_repaired_words(text, read):
    assert forms(text) == read.split()


def test_a_transcript_has_no_emoji_and_leads_back_to_whole_words():
    text = "The battery🔋 in the cafÃ©Great"
    read = transcribe(tokenize(["First.", text]))[1]
    assert read.text.split() == ["The", "battery", "in", "the", "café", "Great"]
    at = read.text.index("café")
    assert text[read.start[at] : read.end[at + 3]] == "cafÃ©"
    assert mend(text) == "The battery🔋 in the caféGreat"


def parts(text, number):
    tokens = tokenize([text])
    return [text[a:b] for _, a, b in zip(*spans(tokens, number(tokens)), strict=True)]


def assert_cut(marked, number):
    assert parts(marked.replace("|", ""), number) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        'He said "never." |We left (early.) |Great! 😍 |Booked on booking.com at 9 a.m. today',
        "It did the job|The room was fine.|Towels, soap, etc. |So did I. |I like GoHenry",
        "1. The bed was hard. |2. The U.S. plug was loose. |I give it 10. |Go!",
        "¿Volvería? |¡Claro! |La Sra. García, p. ej. es amable |¡Gracias!",
        "Il a dit : « C'est complet. » |« Non ! » |Mme. Roux était là.",
        "Es fehlten z. B. Tücher bzw. Seife im 3. Stock. |„Schade.“ |»Nie wieder.« |Ende",
        "Il dott. Rossi è bravo. |Pane, olio, ecc. erano ottimi.",
        "O Sr. Silva foi ótimo. |Er was bijv. Netflix. |Blisko ul. Długiej, np. Rynek.",
        "Pokoj ve 3. patře, např. Deluxe. |Čisto.",
        "Отель на ул. Ленина, т. е. в центре. |«Ужасно!» |500 руб. за чай и т. д. |Всё…",
        "Çay, kahve vb. içecekler var. |İyi değil. |2. katta kaldık.",
    ],
)
def test_sentences_in_every_language(marked):
    assert_cut(marked, lambda tokens: tokens.sentence)


@pytest.mark.parametrize(
    "marked",
    [
        "Great location |but the room was dirty |and the staff were rude.",
        "The room and the bathroom were clean, quiet and very large, |and we slept well",
        "Friendly staff, |tiny room |and great view; |pale ale flowed",
        "Battery life and screen quality are great",
        "The room was small and had no view, though.",
        "La comida es buena |pero el servicio es lento. |Ma chambre est belle |mais le lit est dur",
        "Номер чистый, |но завтрак плохой",
    ],
)
def test_a_clause_is_one_statement(marked):
    assert_cut(marked, clauses)


@pytest.mark.parametrize(
    "marked",
    [
        "The food was good |but we were rushed |and the bill was wrong",
        "Huge pool, |tiny towels",
        "If you want a clean room, the hotel is not for you",
        "nice colour 😍 |awful zip 😡",
        "I ❤ it",
        "Nothing|Lovely garden",
        "Nothing|lovely garden",
        "+fast delivery |+nice box |-no manual",
        "1) no wifi here |2) rude staff",
        "部屋はきれいでしたが、|スタッフの対応が悪かった。",
        "房间很干净。|早餐太贵",
        "The battery is big but it dies fast. |The screen is small but very bright indeed",
        "Nice but the app is slow",
    ],
)
def test_a_passage_can_be_read_alone(marked):
    assert_cut(marked, passages)


def marked_words(texts):
    tokens = tokenize(texts)
    return {tokens.forms[form] for form in tokens.form[boilerplate(tokens)]}


def test_a_phrase_at_the_edge_of_most_reviews_is_boilerplate_with_its_date():
    said = ["The bed was hard and the tea was cold", "Nice view from a very small room in winter"]
    months = ["March 2024", "May 2025", "June 2025"]
    stayed = [f"{said[n % 2]}Stayed in {months[n % 3]}." for n in range(30)]
    assert marked_words([*stayed, "Bad", ""]) == {"Stayed", "in", ".", *" ".join(months).split()}
    verified = [f"✅ Trip Verified | {said[n % 2]}" for n in range(30)]
    assert marked_words(verified) == {"✅", "Trip", "Verified", "|"}
    assert not marked_words(stayed[:10])
    assert not marked_words(stayed + said * 15)
    assert not marked_words(["The app keeps crashing"] * 30)


def test_typed_lists_and_searches():
    assert split_list(" wine  list,\nsoup,, soup") == ("wine list", "soup")
    assert containing(["Große Bar", "bar"], "BAR grosse").tolist() == [True, False]
    assert containing(["İYİ cafe\u0301", "iyi"], "iyi café").tolist() == [True, False]
