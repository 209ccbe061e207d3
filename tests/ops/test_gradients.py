"""What is particular to the gradients of activations."""

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor

aten = torch.ops.aten
POINTS = np.linspace(-12, 12, 4801)


def slope_by_autograd(function, x):
    x = exact(x).requires_grad_()
    return torch.autograd.grad(function(x).sum(), x)[0]


def slope_of(device, name, *values):
    return result_of(device, name, np.ones_like(POINTS), *values, Out(POINTS.shape))


@pytest.mark.parametrize(
    ("name", "attributes", "form"),
    [
        ("GeluBackward", (), "tanh"),
        ("GeluBackwardV2", ("tanh",), "tanh"),
        ("GeluBackwardV2", ("none",), "none"),
    ],
)
def test_each_gradient_of_gelu_has_its_form(device, name, attributes, form):
    x = tensor(POINTS)
    expected = slope_by_autograd(lambda v: aten.gelu(v, approximate=form), x)
    assert_within(slope_of(device, name, x, *attributes), expected, 8 * UNIT)


def test_the_two_gradients_of_hardswish_differ_at_its_corners(device):
    values = [2.0, 2.0], [-3.0, 3.0], Out((2,))
    equal(result_of(device, "HardswishBackward", *values).read(), np.array([-1, 3]))
    equal(result_of(device, "HardswishBackwardV2", *values).read(), np.array([0, 2]))


def test_elu_has_the_same_gradient_from_its_result(device):
    x = tensor(POINTS)
    result = aten.elu(exact(x), 1.5, 0.5, 2.0).numpy()
    expected = slope_by_autograd(lambda v: aten.elu(v, 1.5, 0.5, 2.0), x)
    assert_within(slope_of(device, "EluBackward", 1.5, 0.5, 2.0, True, result), expected, 4 * UNIT)


def test_log_sigmoid_needs_no_buffer(device):
    x = tensor(POINTS)
    out, buffer = result_of(device, "LogSigmoidForward", x, Out(x.dims), Out((0,)))
    expected = aten.log_sigmoid(exact(x))
    assert_within(out, expected, 10 * UNIT * expected.abs())
    expected = slope_by_autograd(aten.log_sigmoid, x)
    assert_within(slope_of(device, "LogSigmoidBackward", x, buffer), expected, 6 * UNIT * expected)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("GeluBackwardV2", 'approximate is "erf"', {"approximate": "erf"}),
        ("LeakyReluBackward", "slope is -1", {"slope": -1.0, "selfIsResult": True}),
        ("EluBackward", "alpha is -1", {"alpha": -1.0, "isResult": True}),
        ("LogSigmoidBackward", "buffer has shape [6]", {"buffer": np.ones(6)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
