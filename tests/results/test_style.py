from dmsc_core.results.style import signed


def test_what_rounds_to_nothing_has_no_sign():
    assert list(map(signed, (-0.004, 0.0, -0.006, 0.5))) == ["0.00", "0.00", "−0.01", "+0.50"]
