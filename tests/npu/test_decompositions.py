import pytest
import torch

from comparison import assert_like_cpu

shapes = pytest.mark.parametrize("shape", [(4, 4), (2, 5, 3), (3, 5)])


def matrices(*shape):
    """The diagonal dominates and its values lie apart, so that they are well conditioned."""
    diagonal = torch.eye(*shape[-2:]) * torch.arange(2, 2 + shape[-1])
    return (torch.randn(shape) / 8 + diagonal).requires_grad_()


@shapes
def test_qr(shape):
    a = matrices(*shape)
    assert_like_cpu(lambda x: tuple(torch.linalg.qr(x)), a)
    for mode in ("complete", "r"):
        assert_like_cpu(lambda x, mode=mode: tuple(torch.linalg.qr(x, mode)), a.detach())


@shapes
@pytest.mark.parametrize("full", [False, True])
def test_svd(shape, full):
    def without_signs(a):
        u, s, vh = torch.linalg.svd(a, full)
        return u[..., : s.shape[-1]] @ vh[..., : s.shape[-1], :], s, u.shape, vh.shape

    assert_like_cpu(without_signs, matrices(*shape))


@shapes
@pytest.mark.parametrize("function", [torch.linalg.svdvals, torch.linalg.pinv])
def test_functions_of_the_svd(shape, function):
    assert_like_cpu(function, matrices(*shape).detach())


@pytest.mark.parametrize("function", [torch.inverse, lambda a: tuple(torch.slogdet(a))])
def test_elimination(function):
    assert_like_cpu(function, matrices(2, 4, 4).detach().flip(-1))


def test_orthogonal_initialisation():
    weight = torch.nn.init.orthogonal_(torch.empty(6, 20, device="npu")).cpu()
    torch.testing.assert_close(weight @ weight.T, torch.eye(6))
