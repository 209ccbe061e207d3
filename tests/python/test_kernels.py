"""Each kernel that accelerate() registers, on seeded random calls, good and bad."""

import math
import re

import pytest
import torch

import foothill.torch
from support.acceleration import assert_unchanged
from support.random_calls import check_random_calls, check_spoilt_calls

aten = torch.ops.aten


def shrink(draw):
    return [draw.tensor(draw.shape(draw.randrange(5))), draw.choice([0, 0.3, 0.5, 1, 2.995])]


def shrink_backward(draw):
    shape = draw.shape(draw.randrange(5))
    # For a NaN input, PyTorch's gradient depends on its position.
    return [draw.tensor(shape), draw.tensor(shape, [math.inf]), draw.choice([0, 0.3, 0.5, 1])]


def resize(draw, backward, corners):
    shape = draw.shape(4)
    scales = [draw.choice([None, None, 0.5, 1, 1.1, 1.3, 2, 2.009, 4]) for _ in range(2)]
    sizes = [
        draw.choice([side, 2 * side, *draw.shape(2)]) if scale is None else int(side * scale) or 1
        for side, scale in zip(shape[2:], scales, strict=True)
    ]
    rest = [draw.random() < 0.3] * corners + scales
    if backward:
        return [draw.tensor(shape[:2] + sizes), sizes, shape, *rest]
    return [draw.tensor(shape), sizes, *rest]


def loss(draw, ranks):
    shape = draw.shape(draw.choice(ranks))
    classes = shape[min(1, len(shape) - 1)]
    target = draw.laid_out(torch.randint(classes, shape[:1] + shape[2:] if shape[1:] else []))
    weight = draw.choice([None, draw.laid_out(torch.rand(classes).to(draw.dtype))])
    return [draw.tensor(shape), target, weight, draw.randrange(3), draw.choice([-100, 0, 1])]


def loss_backward(draw, ranks):
    forward = loss(draw, ranks)
    total = torch.tensor(draw.choice([0, 2.5, 2.5, 31]), dtype=draw.dtype)
    return [draw.tensor(forward[1].shape if forward[3] == 0 else []), *forward, total]


def softmax(draw):
    rank = draw.randrange(5)
    return [draw.tensor(draw.shape(rank)), draw.randrange(-rank, rank or 1), False]


def softmax_backward(draw, forward):
    scores, dim, _ = softmax(draw)
    return [draw.tensor(scores.shape), draw.laid_out(forward(scores, dim)), dim, draw.dtype]


CALLS = {
    "hardshrink": shrink,
    "softshrink": shrink,
    "hardshrink_backward": shrink_backward,
    "softshrink_backward": shrink_backward,
    "upsample_bicubic2d": lambda draw: resize(draw, False, True),
    "_upsample_bicubic2d_aa": lambda draw: resize(draw, False, True),
    "upsample_bilinear2d": lambda draw: resize(draw, False, True),
    "upsample_nearest2d": lambda draw: resize(draw, False, False),
    "upsample_bicubic2d_backward": lambda draw: resize(draw, True, True),
    "_upsample_bicubic2d_aa_backward": lambda draw: resize(draw, True, True),
    "upsample_bilinear2d_backward": lambda draw: resize(draw, True, True),
    "upsample_nearest2d_backward": lambda draw: resize(draw, True, False),
    "nll_loss_forward": lambda draw: loss(draw, [1, 2, 2]),
    "nll_loss2d_forward": lambda draw: loss(draw, [4]),
    "nll_loss_backward": lambda draw: loss_backward(draw, [1, 2, 2]),
    "nll_loss2d_backward": lambda draw: loss_backward(draw, [4]),
    "_softmax": softmax,
    "_log_softmax": softmax,
    "_softmax_backward_data": lambda draw: softmax_backward(draw, torch.softmax),
    "_log_softmax_backward_data": lambda draw: softmax_backward(draw, torch.log_softmax),
}


@pytest.mark.parametrize("name", CALLS)
def test_random_calls(name):
    check_random_calls(name, CALLS[name])


# PyTorch's own kernels for these trust their arguments, and may crash.
@pytest.mark.parametrize("name", [n for n in CALLS if not re.search("(loss|softmax).*backward", n)])
def test_calls_with_one_argument_spoilt(name):
    check_spoilt_calls(name, CALLS[name])


@pytest.mark.parametrize("name", ["softshrink", "hardshrink"])
@pytest.mark.parametrize("lambd", [-1, math.nan, math.inf, 1e5, 1e39, True, 1j, torch.tensor(0.25)])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_unusual_thresholds(name, lambd, dtype):
    values = torch.tensor([-6e4, -0.5, 0, 2, math.inf], dtype=dtype)
    assert_unchanged(lambda x: getattr(aten, name)(x, lambd), values)


def test_a_nan_input_passes_the_gradient_wherever_it_is():
    with foothill.torch.accelerate():
        gradient = aten.hardshrink_backward(torch.ones(67), torch.full([67], math.nan), 0.5)
    assert (gradient == 1).all()
