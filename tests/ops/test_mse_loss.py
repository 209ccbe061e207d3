import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, equal, tensor


@pytest.mark.parametrize("dtype", FLOATS)
def test_each_reduction_of_tensors_that_broadcast(device, dtype):
    rng = np.random.default_rng(0)
    x, y = (tensor(rng.normal(size=shape), dtype, rng) for shape in [(30, 1, 70), (9, 70)])
    for code, reduction in enumerate(["none", "mean", "sum"]):
        expected = functional.mse_loss(
            *torch.broadcast_tensors(exact(x), exact(y)), reduction=reduction
        )
        out = result_of(device, "MseLoss", x, y, code, Out(expected.shape, dtype), rng=rng)
        assert_within(out, expected, UNIT * expected)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", [(), (3,), (37, 5, 301)])
def test_the_mean_and_the_sum_of_tensors_of_one_shape(device, dtype, shape):
    rng = np.random.default_rng(0)
    x, y = (tensor(rng.normal(size=shape), dtype, rng) for _ in range(2))
    for code, reduction in [(1, "mean"), (2, "sum")]:
        expected = functional.mse_loss(exact(x), exact(y), reduction=reduction)
        out = result_of(device, "MseLoss", x, y, code, Out((), "DOUBLE"))
        assert_within(out, expected, UNIT / 1024 * expected)


@pytest.mark.parametrize(("dtype", "error"), [("FLOAT", 2.0**64), ("DOUBLE", 2.0**512)])
def test_a_mean_that_fits_does_not_overflow(planner, dtype, error):
    out = result_of(planner, "MseLoss", [error, 0, 0, 0], [0], 1, Out((), dtype), dtype=dtype)
    equal(out.read(), error / 4 * error)


def test_temporaries_that_no_machine_could_hold_are_refused(planner):
    repeated = tensor([1], "FLOAT").but(dims=(2**52,), strides=(0,))
    words = f"temporaries need {2**55} bytes"
    assert_refused(planner, "MseLoss", words, self=repeated, target=np.ones(1))


def test_squares_beyond_the_range_are_infinite(device):
    x, y = [np.inf, 1e30, 3e38, np.nan, 2.0**63], [1, 1, -3e38, 1, 0]
    out = result_of(device, "MseLoss", x, y, 0, Out((5,)))
    equal(out.read(), [np.inf, np.inf, np.inf, np.nan, 2.0**126])


def test_no_elements(planner):
    equal(result_of(planner, "MseLoss", np.ones(0), [1], 1, Out(())).read(), np.nan)
    equal(result_of(planner, "MseLoss", np.ones(0), [1], 2, Out((1,))).read(), [0])


def test_refusals(planner):
    assert_refused(planner, "MseLoss", "reduction is 3", reduction=3)
    assert_refused(planner, "MseLoss", "target has shape [5]", target=np.ones(5))
    assert_refused(planner, "MseLoss", "out has shape [2]", out=Out((2,)))
