"""The three formats of term-labelled data."""

import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import Term, TermSentence, is_term_data, read_terms

TEXT = "Nice soup 😍, rude chef"
EXPECTED = [
    TermSentence(TEXT, (Term(5, 9, "positive"), Term(18, 22, "negative"))),
    TermSentence("The tea", (Term(4, 7, None),)),
]
FORMATS = {
    "table": f'text,start,end,polarity\n"{TEXT}",18,22,Negative\nThe tea,4,7,\n"{TEXT}",5,9,1\n',
    "lines": "Nice $T$ 😍, rude chef\nsoup\nPositive\nNice soup 😍, rude $T$\r\nchef\r\n-1\r\n"
    "The $T$\ntea\nconflict\n\n",
    "xml": f"""<?xml version="1.0"?><sentences>
        <sentence><text>{TEXT}</text><aspectTerms>
            <aspectTerm term="chef" polarity="negative" from="18" to="22"/>
            <aspectTerm term="soup" polarity="positive" from="5" to="9"/>
        </aspectTerms></sentence>
        <sentence><text>The tea</text><aspectTerms>
            <aspectTerm term="tea" polarity="conflict" from="4" to="7"/>
        </aspectTerms></sentence></sentences>""",
}


@pytest.mark.parametrize("form", FORMATS)
def test_formats_agree(form):
    assert is_term_data(FORMATS[form].encode())
    assert read_terms(FORMATS[form].encode()) == EXPECTED


@pytest.mark.parametrize(
    "data",
    [
        b"<sentences><sentence><text>We left</text></sentence></sentences>",
        b"text,start,end,polarity\nWe left,,,\n",
    ],
)
def test_sentences_without_terms_stay(data):
    assert read_terms(data) == [TermSentence("We left", ())]


def test_the_first_of_several_marks_is_the_target():
    assert read_terms(b"Go $T$ , go $T$\nteam\n1\n") == [
        TermSentence("Go team , go team", (Term(3, 7, "positive"),))
    ]


@pytest.mark.parametrize("data", [b"text,rating\nGood,5\n", b"text,start,end\nTea,0,3\n", b""])
def test_other_files_are_not_term_data(data):
    assert not is_term_data(data)
    with pytest.raises(InputError):
        read_terms(data)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("4,99,positive", "outside its text of 7"),
        ("5,4,positive", "does not end after"),
        ("3,4,positive", "white space"),
        ("x,7,positive", "not two whole numbers"),
        ("4,7,great", "polarity 'great'"),
    ],
)
def test_bad_spans(cells, cause):
    data = f"text,start,end,polarity\nThe tea,4,7,neutral\nThe tea,{cells}\n".encode()
    assert is_term_data(data)
    with pytest.raises(InputError, match=f"row 2.*{cause}"):
        read_terms(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE sentences [<!ENTITY a "aaa">]><sentences>&a;</sentences>', "entities"),
        (b"<sentences><sentence>", "damaged"),
        (b"The $T$\ntea\n1\nThe $T$\nsoup\n", "Line 4"),
    ],
)
def test_damaged_files(data, cause):
    with pytest.raises(InputError, match=cause):
        read_terms(data)
