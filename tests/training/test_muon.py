import pytest
import torch

from dmsc_core.training.muon import Muon, orthogonalised


def quintic(x):
    for _ in range(5):
        x = 3.4445 * x - 4.775 * x**3 + 2.0315 * x**5
    return x


@pytest.mark.parametrize("shape", [(6, 20), (20, 6), (3, 8, 5)])
def test_directions_are_kept_and_their_lengths_evened(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    matrices[..., 0] *= 20
    u, values, vh = torch.linalg.svd(matrices, full_matrices=False)
    evened = quintic(values / values.norm(dim=-1, keepdim=True))
    assert 0.6 < evened.min() < evened.max() < 1.25
    assert torch.allclose(orthogonalised(matrices), u * evened[..., None, :] @ vh, atol=1e-3)


def test_one_step_by_hand():
    weight, idle = torch.ones(1, 4, requires_grad=True), torch.ones(2, 2, requires_grad=True)
    weight.grad = torch.tensor([[3.0, 0, 0, 4]])
    Muon([{"params": [weight, idle], "lr": 0.1}], weight_decay=0.5).step()
    # Decay leaves 0.95. The step is 0.1 * 0.2 * sqrt(4) along (0.6, 0, 0, 0.8), of length 0.6964.
    assert weight[0].tolist() == pytest.approx([0.9333, 0.95, 0.95, 0.9277], abs=1e-4)
    assert idle.eq(1).all()
