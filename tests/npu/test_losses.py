import functools

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu

reductions = pytest.mark.parametrize("reduction", ["none", "mean", "sum"])


def scores(*shape):
    return torch.randn(shape or (5, 7), requires_grad=True)


def probabilities():
    return torch.rand(5, 7) * 0.9 + 0.05


LOSSES = {
    "mse": lambda: (functional.mse_loss, scores(), scores()),
    "l1": lambda: (functional.l1_loss, scores(), scores()),
    "smooth_l1": lambda: (
        functools.partial(functional.smooth_l1_loss, beta=0.5),
        scores(),
        scores(),
    ),
    "soft_margin": lambda: (functional.soft_margin_loss, scores(), torch.randn(5, 7).sign()),
    "binary": lambda: (
        functional.binary_cross_entropy,
        probabilities().requires_grad_(),
        probabilities(),
        torch.rand(7),
    ),
    "logits": lambda: (functional.binary_cross_entropy_with_logits, scores(), probabilities()),
    "weighted_logits": lambda: (
        lambda x, y, weight, positive, **keys: functional.binary_cross_entropy_with_logits(
            x, y, weight, pos_weight=positive, **keys
        ),
        scores(),
        probabilities(),
        torch.rand(5, 1),
        torch.rand(7),
    ),
    "kl": lambda: (functional.kl_div, scores(), probabilities().requires_grad_()),
    "kl_of_logs": lambda: (
        functools.partial(functional.kl_div, log_target=True),
        scores(),
        scores(7),
    ),
}


@reductions
@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.filterwarnings("ignore:reduction. 'mean' divides")
def test_elementwise_losses(name, reduction):
    function, *arguments = LOSSES[name]()
    assert_like_cpu(functools.partial(function, reduction=reduction), *arguments)


@reductions
@pytest.mark.parametrize("shape", [(4,), (6, 4), (0, 4), (3, 4, 5), (2, 4, 3, 3)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_cross_entropy(shape, is_weighted, reduction):
    samples = shape[:1] + shape[2:] if len(shape) > 1 else ()
    target = (torch.arange(torch.Size(samples).numel()) % 4).reshape(samples)
    weight = torch.rand(4) + 0.5 if is_weighted else None
    loss = functools.partial(functional.cross_entropy, ignore_index=2, reduction=reduction)
    assert_like_cpu(loss, scores(*shape), target, weight)


@reductions
@pytest.mark.parametrize("is_padded", [False, True])
def test_ctc_loss(is_padded, reduction):
    """The last sequence is too short for its labels."""
    padded = torch.tensor([[1, 2, 2, 3], [4, 1, 0, 0], [0, 0, 0, 0], [3, 3, 3, 0]])
    targets = padded if is_padded else padded[padded > 0]

    def loss(x, labels):
        lengths = (12, 7, 5, 4), (4, 2, 0, 3)
        return functional.ctc_loss(x.log_softmax(2), labels, *lengths, 0, reduction, True)

    assert_like_cpu(loss, scores(12, 4, 5), targets, rtol=1e-4, atol=1e-5)


@reductions
def test_multilabel_margin_loss(reduction):
    loss = functools.partial(functional.multilabel_margin_loss, reduction=reduction)
    target = torch.tensor([[3, 0, -1, 1], [-1, 2, 2, 2], [1, 1, 2, 0]])
    # PyTorch's CPU gives the gradient, through a copy that checking mode would report.
    assert_like_cpu(loss, torch.randn(3, 4), target)
    assert_like_cpu(loss, torch.randn(4), target[0])
