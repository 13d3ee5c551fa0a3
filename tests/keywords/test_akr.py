import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import ImageFont

from dmsc_core.errors import ModelError
from dmsc_core.keywords import akr, clouds, foreign
from dmsc_core.keywords.hiding import hide
from dmsc_core.keywords.lexicon import find_keywords, negated
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.pipeline.passes import with_keywords
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import decide
from dmsc_core.runtime.checkpoint import GENERAL_LANGUAGES
from dmsc_core.schema import Aspect, Scale
from dmsc_core.text import tokenize

NAMES = ["bed", "view", "big"]
WORDS = Words(
    row=np.array([0, 0, 0, 1, 1]),
    start=np.arange(5),
    end=np.arange(5) + 1,
    attention=np.array([[0.5], [0.3], [0.2], [0.9], [0.1]]),
    keyword=np.array([0, 1, 0, 1, 2]),
    vocabulary=pd.DataFrame(
        {"word": NAMES, "kind": ["aspect"] * 2 + ["opinion"], "form": NAMES, "side": "praise"}
    ).assign(tone="praise"),
)
BOTH, FIRST = np.array([True, True]), np.array([True, False])


def attended(texts, weights=None, languages=None):
    """Every token, with its keyword, and one aspect's attention by its spelling."""
    tokens = tokenize(texts)
    attention = np.array([(weights or {}).get(tokens.forms[f], 0.0) for f in tokens.form])[:, None]
    words = Words.untagged(tokens.text, tokens.start, tokens.end, attention)
    return with_keywords("tagger", words, texts, np.array(languages or ["en"] * len(texts), str))


def spelled(words):
    return words.vocabulary.word.iloc[words.keyword[words.keyword >= 0]].tolist()


def keywords(text, tagger="tagger"):
    tokens = tokenize([text])
    index, vocabulary = find_keywords(load_tagger(tagger), tokens, np.arange(len(tokens.form)))
    return dict(vocabulary[["word", "kind"]].iloc[index[index >= 0]].to_numpy())


def test_scores_are_equations_9_and_10():
    ranked = akr.tally(WORDS, 0, "aspect", BOTH, plain=True).ranked(gamma=2)
    assert ranked.word.tolist() == ["view", "bed"]
    assert ranked.score.tolist() == pytest.approx([(0.3 + 0.9) / (2 + 2), (0.5 + 0.2) / (2 + 2)])


def test_equation_11_counts_within_the_rated_reviews_only():
    ranked = akr.tally(WORDS, 0, "aspect", FIRST, plain=True).ranked(gamma=2)
    assert ranked.score.tolist() == pytest.approx([0.7 / 4, 0.3 / 3])


def test_tallies_of_parts_add_up_to_the_whole():
    parts = akr.tally(WORDS, 0, "aspect", FIRST) + akr.tally(WORDS, 0, "aspect", ~FIRST)
    pd.testing.assert_frame_equal(parts.ranked(), akr.tally(WORDS, 0, "aspect", BOTH).ranked())


def test_leaning_keeps_the_words_that_tell_two_sides_apart():
    first, second = (akr.tally(WORDS, 0, "aspect", rows) for rows in (FIRST, ~FIRST))
    assert first.leaning(second).sums.word.tolist() == ["bed"]
    assert second.leaning(first).sums.empty
    plain = akr.tally(WORDS, 0, "aspect", FIRST, plain=True)
    assert plain.leaning(second).ranked().word.tolist() == ["bed", "view"]


def test_an_opinion_word_counts_only_in_the_aspects_own_clauses():
    text = "The screen is lovely but the battery is awful."
    words = attended([text] * 2, {"lovely": 0.1, "battery": 0.4, "awful": 0.5})
    assert akr.tally(words, 0, "opinion", BOTH).ranked().word.tolist() == ["awful"]
    assert len(akr.occurrences(words, 0, "lovely", "opinion", BOTH)) == 0
    plain = akr.tally(words, 0, "opinion", BOTH, plain=True)
    assert plain.ranked().word.tolist() == ["awful", "lovely"]


def sides(words, verdicts, k, plain=False):
    tally_of = akr.tallier(words, verdicts, k, np.ones(len(verdicts.praises), bool), plain=plain)
    return [akr.cloud(side, Scale(1, 5), tally_of).ranked() for side in ("praise", "complaint")]


def test_an_opinion_word_takes_the_side_of_its_own_clause():
    texts = ["The room was wonderful but the bathroom was filthy."] * 2
    texts += ["The room was wonderful."] * 3 + ["The bed was great, but the room was filthy."] * 3
    words = attended(texts, {"wonderful": 0.5, "great": 0.5, "filthy": 0.5})
    praising, complaining = np.arange(8) < 5, ~np.isin(np.arange(8), [2, 3, 4])
    said = SimpleNamespace(
        aspects=[Aspect("room")], praises=praising[:, None], complains=complaining[:, None]
    )
    praise, complaints = sides(words, said, 0)
    assert (praise.word.tolist(), complaints.word.tolist()) == (["wonderful"], ["filthy"])
    assert len(akr.occurrences(words, 0, "great", "complaint", complaining)) == 0
    assert "great" in sides(words, said, 0, plain=True)[1].word.tolist()


def test_a_word_loses_score_for_its_uses_on_another_side():
    vocabulary = pd.DataFrame(
        {"word": "big", "kind": "opinion", "form": "big", "side": ["praise", "neither"]}
    ).assign(tone="praise")
    words = replace(WORDS, keyword=np.array([0, 1, 0, 0, 1]), vocabulary=vocabulary)
    ranked = akr.tally(words, 0, "praise", BOTH).ranked(gamma=2)
    assert ranked.score.tolist() == pytest.approx([1.6 / (3 + 2) * 2 / (2 + 2) * (3 / 5) ** 2])


@pytest.mark.parametrize(
    ("language", "texts", "shown"),
    [
        ("en", ["The pillows and the towles", "No, the pillows", "A pillow"], "pillows"),
        ("es", ["Las camas y el balcn", "Las camas", "La cama"], "camas"),
        ("fr", ["L'hôtel et la terase", "L'hôtel", "Les hôtels"], "hôtel"),
    ],
)
def test_a_word_is_shown_as_it_is_most_written_and_one_of_one_review_not_at_all(
    language, texts, shown
):
    words, rows = attended(texts, languages=[language] * 3), np.ones(3, bool)
    words = replace(words, attention=words.attention + 0.1)
    parts = [akr.tally(words, 0, "aspect", np.arange(3) == row) for row in range(3)]
    assert sum(parts[1:], parts[0]).ranked()[["word", "count"]].to_numpy().tolist() == [[shown, 3]]
    assert len(akr.occurrences(words, 0, shown, "aspect", rows)) == 3


def test_a_word_that_is_hidden_as_shown_goes_in_all_its_forms():
    texts = ["We loved the bed", "We love the view"]
    assert spelled(hide(attended(texts), texts, ["loved"])) == ["bed", "view"]


def test_too_stays_with_its_opinion_word():
    texts = ["The room was too small, and not too clean. Me too", "Small beds too"]
    assert spelled(attended(texts)) == ["room", "too small", "not clean", "small", "bed"]


def test_a_word_with_no_tone_of_its_own_keeps_a_tenth_of_its_score_in_a_sides_cloud():
    vocabulary = WORDS.vocabulary.assign(kind="opinion", tone=["praise", "neither", "praise"])
    words = replace(WORDS, vocabulary=vocabulary)

    def view(kind, plain=False):
        return akr.tally(words, 0, kind, BOTH, plain=plain).sums.set_index("word").attention["view"]

    assert [view("praise"), view("opinion"), view("praise", True)] == pytest.approx(
        [0.12, 1.2, 1.2]
    )


def test_a_word_of_praise_is_no_complaint_even_in_a_clause_that_complains():
    words = replace(WORDS, vocabulary=WORDS.vocabulary.assign(side="complaint"))
    assert akr.tally(words, 0, "complaint", BOTH).sums["count"].sum() == 0
    assert akr.tally(words, 0, "complaint", BOTH, plain=True).sums["count"].sum() == 1


def test_a_word_that_says_nothing_alone_takes_its_noun():
    texts = ["We had a long wait and rude staff", "There was no hot water", "It was long", "Staff"]
    words = attended(texts)
    assert spelled(words) == [
        "long wait", "wait", "rude", "staff", "no hot water", "water", "long", "staff",
    ]  # fmt: skip
    assert spelled(hide(words, texts, ["long wait", "water"])) == [
        "wait", "rude", "staff", "long", "staff",
    ]  # fmt: skip


def test_an_adverb_joins_its_adjective_and_a_misspelled_opinion_is_left_out():
    texts = ["He spoke very rudely to us", "It was very helpfull", "It is very freindly"]
    found = spelled(attended([*texts, "It was very laggy at the Ramada"]))
    assert found == ["speak", "rude", "laggy", "ramada"]


def test_words_of_one_review_keep_their_order_behind_the_repeated_ones():
    scores = akr.shrink_rare(pd.Series([9.0, 4.5, 0.4, 0.3]), pd.Series([1, 1, 2, 4]))
    assert scores.tolist() == pytest.approx([0.198, 0.099, 0.2, 0.2])
    assert akr.shrink_rare(pd.Series([0.6, 0.3]), pd.Series([1, 1])).tolist() == pytest.approx(
        [0.2, 0.1]
    )


def test_a_ratings_words_lean_away_from_the_other_side_of_the_scale():
    def tally(**seen):
        sums = pd.DataFrame({"word": list(seen), "attention": 1.0, "seen": seen.values()})
        return akr.Tally(sums.assign(form=sums.word, count=sums.seen, uses=sums.seen), 10, False)

    by_rating = {1: tally(rude=6, kind=2), 2: tally(rude=2, kind=2), 3: tally(rude=2, kind=8)}
    found = [akr.cloud(n, Scale(1, 3), by_rating.get).sums.word.tolist() for n in (1, 2, 3)]
    assert found == [["rude"], ["rude", "kind"], ["kind"]]


def test_what_a_site_adds_to_every_review_gives_no_keyword():
    things = ["bed", "pool", "view", "bar", "room", "town", "soup"] * 5
    months = ["March", "June", "July"] * 8
    texts = [f"{' '.join(things[n : n + 7])}Stayed in {m} 2024" for n, m in enumerate(months)]
    found = set(spelled(attended(texts)))
    assert {"bed", "soup"} <= found
    assert not {"stay", "march", "june", "bedstayed"} & found


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("es", "Los hoteles de la zona no son limpios", ["hotel", "zona", "no limpio"]),
        ("it", "Dell'albergo non si parla bene", ["albergo", "non parlare", "bene"]),
        ("fr", "L'ascenseur ne marche pas et c'est tout", ["ascenseur", "pas marche"]),
        ("zh", "这家餐厅的面条很好吃，房间不干净，wifi很慢",
         ["这家", "餐厅", "面条", "好吃", "房间", "不干净", "wifi", "慢"]),
        ("ja", "部屋はとても清潔ですが、窓がありません", ["部屋", "清潔", "窓 ありません"]),
        ("ko", "직원이 너무 친절하지만 방이 깨끗하지 않아요",
         ["직원", "친절하다", "방", "깨끗하다 않다"]),
        ("ar", "الغُرفة غير نظيفة والخدمة بطيئة جداً", ["غرفة", "غير نظيف", "خدمة", "بطيء"]),
        ("tr", "Oda temiz değil", ["oda", "temiz değil"]),
    ],
)  # fmt: skip
def test_other_languages_have_their_own_stop_words_lemmas_and_negation(language, text, wanted):
    assert spelled(attended([text, "The rooms"], languages=[language, "en"])) == [*wanted, "room"]


def test_every_language_that_is_read_has_negators_and_the_font_has_its_letters():
    rules = tomllib.loads(Path(foreign.__file__).with_name("languages.toml").read_text("utf-8"))
    assert {*rules, "en"} == set(GENERAL_LANGUAGES)
    languages = [foreign._language(code) for code in rules]
    assert all(one.stop_words and (one.negators or one.trailing) for one in languages)
    font = ImageFont.truetype(clouds.FONT, 20)
    missing = bytes(font.getmask("\u4e2d"))
    assert all(bytes(font.getmask(letter)) != missing for letter in "ñçßąłřůğışőțжёїґλά")


def test_words_that_the_font_lacks_get_room_of_their_own_in_a_cloud():
    scores = (("房间", 0.5), ("电池", 0.9), ("バッテリー", 0.4), ("직원", 0.3), ("خدمة", 0.2))
    placed = clouds.layout(scores)
    assert [one.word for one in placed] == ["电池", "房间", "バッテリー", "직원", "خدمة"]
    assert [one.width / one.size for one in placed] == pytest.approx([2, 2, 5, 2, 2.3], abs=0.1)


@pytest.mark.parametrize(
    ("hidden", "left"),
    [
        (["Battery"], ["front desk", "desk", "desk", "not clean"]),
        (["batteries", "clean"], ["front desk", "desk", "desk"]),
        (["front desks", "not clean"], ["battery", "battery", "desk"]),
    ],
)
def test_a_word_is_hidden_in_its_plural_its_negation_and_as_a_phrase(hidden, left):
    texts = ["The battery and the batteries at the front desk", "The desk was not clean"]
    assert spelled(hide(attended(texts), texts, hidden)) == left


def test_a_participle_that_describes_is_not_cut_to_its_verb():
    assert "appointed" in keywords("The room was nicely appointed.")


def test_no_texts_and_empty_filters():
    assert spelled(attended([])) == []
    assert akr.tally(WORDS, 0, "aspect", ~BOTH).ranked().empty


def test_the_sentences_behind_a_word_come_most_attended_first():
    assert akr.occurrences(WORDS, 0, "view", "aspect", BOTH).tolist() == [3, 1]
    assert akr.occurrences(WORDS, 0, "bed", "aspect", BOTH).tolist() == [0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("not clean, not friendly", ["clean", "friendly"]),
        ("It wasn’t very clean or quiet but cheap", ["clean", "quiet"]),
        ("The room did not feel clean. Nice view", ["clean"]),
        ("No wifi", ["wifi"]),
        ("not only clean but quiet", []),
        ("They could not have been friendlier", []),
        ("I can't recommend it enough", []),
        ("I can't recommend it", ["recommend"]),
        ("No, lovely", []),
    ],
)
def test_what_a_negation_covers(text, words):
    tokens = tokenize([text])
    assert [tokens.forms[form] for form in tokens.form[negated(tokens)]] == words


def test_words_are_lemmas_of_their_kind_and_keep_their_negation():
    assert keywords("not clean, not friendly") == {
        "not clean": "opinion",
        "not friendly": "opinion",
    }
    assert keywords("We loved the spacious rooms, but there were no towels.") == {
        "love": "opinion", "spacious": "opinion", "room": "aspect", "no towel": "aspect",
    }  # fmt: skip


def test_another_pipeline_can_be_named():
    assert keywords("The beds were soft.", str(CHECKPOINTS / "tagger"))["bed"] == "aspect"
    with pytest.raises(ModelError, match="could not be loaded. Install it"):
        load_tagger("en_no_such_pipeline")


def test_the_sample_gives_keywords_that_fit(sample, analysed):
    table = akr.keyword_table([akr.tally_all(analysed.words, decide(analysed), sample.readable)])
    assert "staff" in table.query("aspect == 'service' and kind == 'aspect'").word[:5].tolist()
    assert "spotless" in table.query("aspect == 'cleanliness' and rating == 5").word[:5].tolist()


def test_the_table_holds_the_praise_and_complaint_clouds(sample, analysed):
    said, half = decide(analysed), np.arange(len(sample)) % 2 == 0
    parts = [akr.tally_all(analysed.words, said, sample.readable & own) for own in (half, ~half)]
    table = akr.keyword_table(parts)
    table = table[table.aspect == said.aspects[1].name]
    drawn = sides(analysed.words, said, 1)
    for side, cloud in zip(("praise", "complaint"), drawn, strict=True):
        assert len(cloud) > 1
        assert table[table.side == side].word.tolist() == cloud.word.head(100).tolist()


def test_a_ratings_reviews_follow_true_ratings_where_there_are_any(analysed):
    truth = np.full(analysed.mentioned.shape, np.nan)
    row = np.flatnonzero(akr.reviews_in(5, decide(analysed), 1))[0]
    truth[row, 1] = 2
    verdicts = decide(analysed, truth=truth)
    assert [akr.reviews_in(rating, verdicts, 1)[row] for rating in (2, 5)] == [True, False]
