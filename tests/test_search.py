import pytest

from dmsc_core.text import containing


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("房间很干净", "干净"),
        ("ﾊﾞｯﾃﾘｰが弱い", "バッテリー"),
        ("배터리가 약해요", "배터리"),
        ("الغُرفة نظيفة", "الغرفة"),
        ("الأسعار مرتفعة", "الاسعار"),
    ],
)
def test_search_finds_a_word_however_its_script_writes_it(text, typed):
    assert containing([text, "The room"], typed).tolist() == [True, False]
