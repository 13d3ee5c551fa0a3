from dataclasses import replace

import numpy as np
import pytest
import torch
from makers import tiny_model

from dmsc_core.ratings import fedar_graph
from dmsc_core.ratings.fedar import Batch, Fedar, FedarConfig
from dmsc_core.text import tokenize

CONFIG = FedarConfig(hidden_dim=5, factors=3, attention_dim=4)
BATCH = Batch(
    pieces=np.array([[3, 8, 8, 2, 6], [7, 0, 0, 0, 0], [2, 3, 9, 0, 0]]),
    lengths=np.array([5, 1, 3]),
    first=np.array([[0, 1, 4], [0, 0, 0], [0, 2, 0]]),
    last=np.array([[0, 3, 4], [0, 0, 0], [1, 2, 0]]),
    mask=np.array([[1, 1, 1], [1, 0, 0], [1, 1, 0]], dtype=bool),
)
PIECES = np.array([2, 3, 6, 7, 8, 9])


def test_a_batch_holds_rows_of_like_length():
    groups = fedar_graph.batches(np.array([10, 100, 69, 70, 50, 48_000, 48_000]))
    assert [group.tolist() for group in groups] == [[5], [6], [1, 3], [2, 4], [0]]


def random_network(aspects=2, **changes):
    torch.manual_seed(0)
    network = Fedar(replace(CONFIG, **changes), torch.randn(12, 6), [5] * aspects).eval()
    for weight in network.parameters():
        weight.data += 0.3 * torch.randn_like(weight)
    return network


@pytest.mark.parametrize(("aspects", "highway"), [(1, True), (3, True), (3, False)])
def test_the_graph_gives_what_the_network_gives(aspects, highway):
    network = random_network(aspects, highway=highway)
    assert fedar_graph.fits(network.config)
    quick = fedar_graph.reader(network.frozen(), PIECES)
    for found, expected in zip(quick(BATCH), network.predict(BATCH), strict=True):
        assert np.allclose(found, expected, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    "changes",
    [{"layers": 2}, {"attention_dim": None}]
    + [
        {switch: False}
        for switch in (
            *("bidirectional", "max_feature", "mean_feature", "factorization"),
            *("global_attention", "deliberation", "mentions"),
        )
    ],
)
def test_a_network_of_another_form_reads_by_itself(changes):
    model = tiny_model(**changes)
    assert model.reader(model.pieces(tokenize(["good"]))) == model.network.predict
    assert model.read(["good room"]).probabilities.sum() == pytest.approx(2)
