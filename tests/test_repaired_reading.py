"""Every model reads through the repairs, and points into the untouched text."""

from dmsc_core.models import load_rating_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import voiced

GARBLED = "The room was lovely. But the staff didnâ€™t help and the breakfast wasnâ€™t good."
EMOJI = "The sound is great👍 but the battery is terrible😡."


def terms(model, text):
    found = model.read([text]).table
    assert [text[a:b] for a, b in zip(found.start, found.end, strict=True)] == list(found.term)
    return dict(zip(found.term, found.polarity, strict=True))


def test_the_term_model(terms_model):
    assert terms(terms_model, EMOJI) == {"sound": "positive", "battery": "negative"}
    glued = "The battery🔋 is awful and the screen📱 is lovely"
    assert terms(terms_model, glued) == {"battery": "negative", "screen": "positive"}
    assert terms(terms_model, GARBLED)["breakfast"] == "negative"
    assert terms(terms_model, "Rude staffGreat breakfast")["breakfast"] == "positive"


def test_a_fixed_model(hotels):
    found = hotels.read([GARBLED, GARBLED.replace("â€™", "'")])
    assert (found.ratings[0] == found.ratings[1]).all()
    assert abs(found.complaint[0] - found.complaint[1]).max() < 1e-4


def test_the_general_model():
    general = load_rating_model("general")
    found = general.about([AspectSpec("sound"), AspectSpec("battery")]).read([EMOJI])
    assert voiced(found.praise).tolist() == [[True, False]]
    assert voiced(found.complaint).tolist() == [[False, True]]
