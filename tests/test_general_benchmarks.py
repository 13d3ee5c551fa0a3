"""The scoring rules of the benchmarks of `general`, against values worked out by hand."""

import numpy as np
import pytest

from benchmarks import named, sides


def test_precision_is_taken_where_the_recall_is_first_reached():
    truth = np.array([1, 0, 1, 0, 0, 1, 1, 1, 0], bool)
    assert named.precision_at(truth, np.linspace(0.9, 0.1, 9), 0.6) == pytest.approx(3 / 6)


def test_an_aspect_on_both_sides_or_on_neither_is_wrong():
    praise = np.array([[0.9, 0.1], [0.9, 0.6], [0.4, 0.1]])
    complaint = np.array([[0.1, 0.9], [0.5, 0.9], [0.1, 0.5]])
    right = sides.on_own_side(praise, complaint)
    assert right.tolist() == [[True, True], [False, False], [False, True]]


@pytest.mark.parametrize("language", sides.LANGUAGES)
def test_each_translated_domain_has_five_aspects_and_a_fifth_of_rows_with_none(language):
    shapes = [
        (len(domain.wordings), len(domain.rows), sum(not row.labels for row in domain.rows))
        for domain in sides.translated(language)
    ]
    assert shapes == [(5, 60, 12)] * 2
