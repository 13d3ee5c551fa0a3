from dmsc_core.ui.markup import el


def test_a_review_takes_its_direction_from_its_text_and_the_page_does_not():
    assert el("div.text.selectable", "الغرفة نظيفة")["attributes"]["dir"] == "auto"
    assert el("div.quote", "الغرفة نظيفة")["attributes"]["dir"] == "auto"
    assert "dir" not in el("div.row", "الغرفة نظيفة")["attributes"]
