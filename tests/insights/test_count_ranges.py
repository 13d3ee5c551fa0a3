"""The range around a topic's count."""

import pytest

from dmsc_core.insights import count_ranges
from dmsc_core.insights.count_ranges import count_range


@pytest.fixture(autouse=True)
def round_settings(monkeypatch):
    for name, value in {"SHIFT": 0.1, "SPREAD": 0.3, "NOISE": 2.0}.items():
        monkeypatch.setattr(count_ranges, name, value)


def test_the_range_is_log_normal():
    # The variance is 0.09 + 4 / 25 = 0.25, so the ends are 25 exp(0.1 ± 0.6408) - 1.
    assert count_range(24) == (14, 51)


def test_a_sample_adds_its_own_error():
    # The variance is 0.25 + 0.9 / 25 = 0.286, so the ends are 10 (25 exp(0.1 ± 0.6854) - 1).
    assert count_range(24, scale=10) == (129, 538)


def test_the_range_stops_at_the_number_of_reviews():
    assert count_range(24, scale=10, read=30) == (129, 300)


def test_the_range_holds_the_count_whatever_the_shift(monkeypatch):
    monkeypatch.setattr(count_ranges, "SHIFT", 1.0)
    assert count_range(24)[0] == 24
    monkeypatch.setattr(count_ranges, "SHIFT", -1.0)
    assert count_range(24)[1] == 24
