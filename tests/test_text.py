from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.text import (
    blank_markup,
    containing,
    sentence_at,
    sentence_spans,
    split_list,
    tokenize,
)

TEXTS = st.lists(st.sampled_from(["<br>", "&amp;", "\n", " ", "Dr.", "😍"]) | st.text()).map(
    "".join
)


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


@settings(derandomize=True)
@given(TEXTS)
def test_blanking_markup_keeps_offsets(text):
    assert len(blank_markup(text)) == len(text)


def test_typed_lists_and_searches():
    assert split_list(" wine  list,\nsoup,, soup") == ("wine list", "soup")
    assert containing(["Große Bar", "bar"], "BAR grosse").tolist() == [True, False]
