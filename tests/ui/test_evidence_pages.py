import json
from dataclasses import replace

import numpy as np
import pytest
from test_pages import address, content, dataset, opened, widget  # noqa: F401

from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.ranking import reason
from dmsc_core.terms import themes
from dmsc_core.terms.term_parts import to_part
from dmsc_core.ui import markup, word_charts
from dmsc_core.workspace import datasets

LONG = (
    "The location is perfect, right beside the metro. We came by train for a weekend in May with "
    "two friends, and spent most of our days in the museums. On Sunday it rained from morning to "
    "night. Later we visited the old harbour, climbed the cathedral tower, ate grilled fish at a "
    "market and watched street musicians play. The staff were rude and unhelpful. Write to "
    "jo@example.com about booking 48213377."
)


@pytest.fixture
def drawn(monkeypatch):
    """What the page last drew, by key: a tree, or a heatmap's words."""
    found = {}
    monkeypatch.setattr(markup, "show", lambda node, key, on_click=None: found.update({key: node}))
    monkeypatch.setattr(
        word_charts, "heatmap", lambda z, _, words, key, top: found.update({key: (words, z)})
    )
    return found


@pytest.fixture
def long_review(workspace):
    workspace.remember("reviews:typed", LONG)


@pytest.mark.parametrize(("aspect", "word"), [("service", "rude"), ("location", "metro")])
def test_the_heatmap_has_every_sentence_and_opens_at_the_chosen_aspect(
    workspace, long_review, drawn, aspect, word
):
    workspace.remember("reviews:aspect", aspect)
    opened("reviews")
    assert word in drawn["heatmap"][0]
    assert "museums" not in drawn["heatmap"][0]
    assert len(drawn["sentences"]["children"][0]["children"]) == 1 + 6


def test_a_reviews_picture_is_masked(long_review, drawn):
    opened("reviews")
    picture = json.loads(drawn["picture"]["children"][0]["attributes"]["data-picture"])
    runs = picture["children"][0]["children"]
    text = "".join(run if isinstance(run, str) else run["children"][0] for run in runs)
    assert text == LONG.replace("jo@example.com", "[email]").replace("48213377", "[number]")
    assert any(isinstance(run, dict) for run in runs)


def test_other_aspects_can_be_tried_with_a_dataset_open(workspace, sample):
    about = (AspectSpec("staff"), AspectSpec("room"))
    added = datasets.add(workspace, "sample.csv", sample, model="general", about=about)
    workspace.remember("reviews:source", "Type your own")
    app = opened("reviews")
    box = widget(app.text_input, "Aspects")
    assert box.value == "staff, room"
    assert "Carpet" in content(box.set_value("staff, carpet").run())
    assert datasets.get(workspace, added.id).about == about


@pytest.mark.parametrize(("span", "opinion"), [([4, 10], "lovely"), ([29, 36], "awful")])
def test_a_terms_darkest_word_is_its_own_opinion(workspace, drawn, span, opinion):
    text = "The screen is lovely but the battery is awful."
    workspace.remember("terms:targets", {"text": text, "spans": [span]})
    assert "just as accurate" in content(opened("terms"))
    words, effect = drawn["effect:0"]
    assert words[effect.argmax()] == opinion


def test_a_lone_words_effect_is_the_change_in_the_verdict_without_it(terms_model):
    whole = terms_model.explain("Unbearable service", (11, 18))
    alone = terms_model.explain("service", (0, 7))
    change = whole.probabilities[0] - alone.probabilities[0]
    assert whole.effect.tolist() == pytest.approx([change, 0], abs=0.03)
    assert alone.effect.tolist() == [0]


def test_hiding_an_opinion_word_keeps_the_term_of_that_name(terms_model):
    texts = ["The work is boring.", "The app is good.", "The good was late."]
    found = terms_model.read(texts, [[(4, 8)], [(4, 7)], [(4, 8)]])
    part = to_part(found, texts, np.arange(3), "tagger")
    assert "good" in set(part.cues.word)
    left = part.without(texts, [part.hiding_entry("good")])
    assert left.terms.lemma.tolist() == ["work", "app", "good"]
    assert set(left.cues.word) == set(part.cues.word) - {"good"}
    assert part.hiding_entry("boring") == "boring"


def test_names_that_differ_in_case_are_one_theme():
    found = {"install": "Installation", "setup": "Setup", "box": "Other"}
    edited = themes.with_edits(found, {"setup": "installation"})
    assert edited["install"] == edited["setup"] == "installation"
    assert themes.with_edits(found, {"setup": "other"})["setup"] == "Other"
    edits = {"setup": "installation"} | themes.merge(found, edited, ["Other"], "INSTALLATION")
    assert set(themes.with_edits(found, edits).values()) == {"INSTALLATION"}


def test_a_merge_with_no_name_says_so_and_changes_nothing(workspace, dataset):  # noqa: F811
    app = opened("terms")
    widget(app.text_input, "Name").set_value("  ")
    widget(app.multiselect, "Merge").select("Staff")
    assert "needs a name" in widget(app.button, "Save").click().run().error[0].value
    assert datasets.theme_edits(workspace, dataset.id) == {}


@pytest.mark.parametrize(
    ("words", "complaint", "praise", "votes", "wanted"),
    [
        (30, 0, 0, 20, "Two-sided"),
        (30, 0, 1, 20, "Two-sided"),
        (3, 0, None, 20, "Too short"),
        (30, 0, None, 11, "Unlike what the model knows"),
        (30, 0, None, 0, "A close call"),  # all twenty agree that it is not mentioned
    ],
)
def test_the_reason_for_doubt(analysed, words, complaint, praise, votes, wanted):
    one, aspects = analysed.take(np.arange(1)), np.arange(len(analysed.aspects))[None]
    cast = np.zeros_like(one.votes)
    cast[..., 0] = votes
    one = replace(
        one,
        complaint=1.0 * (aspects == complaint),
        praise=1.0 * (aspects == praise),
        votes=cast,
        words=replace(one.words, row=np.zeros(words, np.int32)),
    )
    assert reason(one, 0)[0] == wanted


@pytest.mark.parametrize(
    ("mentioned", "top", "wanted"),
    [(0.54, 0.98, "unclear whether"), (0.03, 0.4, "does not speak"), (0.99, 0.4, "one answer")],
)
def test_a_close_call_is_worded_as_the_cards_show_it(analysed, mentioned, top, wanted):
    one = analysed.take(np.arange(1))
    one.complaint[:], one.mentioned[:], one.probabilities[:] = 0, mentioned, (1 - top) / 4
    one.probabilities[..., 0], one.votes[:] = top, [20, 0, 0, 0, 0]
    one = replace(one, words=replace(one.words, row=np.zeros(30, np.int32)))
    assert wanted in reason(one, 0)[1]


def test_the_queue_says_what_it_is_for_and_why_a_review_is_in_it(dataset, analysed):  # noqa: F811
    app = opened("uncertainty")
    assert "for finding errors" in content(app)
    name = reason(analysed, int(analysed.uncertainty.argmax()))[0]
    assert any(line.value.startswith(f"**{name}.**") for line in app.markdown)
