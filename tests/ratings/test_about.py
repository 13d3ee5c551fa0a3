import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from dmsc_core.errors import InputError
from dmsc_core.ratings.about import AspectSpec, parse, parse_list


def test_a_line_is_a_name_and_its_phrases():
    assert parse_list(["battery  life", " fees = charges,, commission, charges "]) == (
        AspectSpec("battery life"),
        AspectSpec("fees", ("charges", "commission")),
    )
    assert parse_list("size, fit") == (AspectSpec("size, fit"),)


@seed(0)
@given(st.text())
def test_a_parsed_line_is_written_back_as_itself(line):
    assert parse(str(parse(line))) == parse(line)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "No aspect is named"),
        (["price", " =cost"], "name is blank"),
        (["price", "price=cost"], "'price' is named twice"),
        (["Check-in", "check in"], "differ only in case or punctuation"),
        (["price=???"], "holds no word"),
        (["a" * 81], "Keep to 80 characters"),
        (["pri\x00ce"], "cannot be shown"),
        (["pri\ud83dce"], "cannot be shown"),
        ([f"thing {n}" for n in range(51)], "Keep to 50"),
        (["x=" + ",".join(map(str, range(21)))], "Keep the best 20"),
    ],
)
def test_a_bad_list_says_what_to_change(lines, message):
    with pytest.raises(InputError, match=message):
        parse_list(lines)
