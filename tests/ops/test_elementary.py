"""Element-wise functions, at the arguments that their samples do not reach."""

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within, exact
from support.runner import INVALID
from support.samples import Out, arguments_for, assert_refused, result_of
from support.tensors import array, equal, tensor

UNITS = {"FLOAT": UNIT, "DOUBLE": DOUBLE_UNIT, "COMPLEX128": DOUBLE_UNIT}


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 0.5, -0.5, -1, -2, 2.0])
@pytest.mark.parametrize("dtype", UNITS)
def test_the_common_exponents(planner, exponent, dtype):
    values = np.linspace(-4, 4, 33)
    x = tensor(values + 0.5j if dtype == "COMPLEX128" else [*values, np.inf, np.nan], dtype)
    expected = torch.pow(exact(x), exponent)
    out = result_of(planner, "PowTensorScalar", x, exponent, Out(x.dims), dtype=dtype)
    assert_within(out, expected, 8 * UNITS[dtype] * expected.abs())


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
def test_erfinv_near_zero_and_one(planner, dtype):
    """The way back is through erf or erfc, whichever keeps the digits."""
    small = 2.0 ** -np.arange(1.5, 24 if dtype == "FLOAT" else 53, 0.5)
    for x, back, target in [(small, torch.erf, 0), (1 - small, torch.erfc, 1)]:
        given = tensor(x, dtype)
        root = exact(result_of(planner, "Erfinv", given, Out(x.shape), dtype=dtype))
        slope = 2 / np.sqrt(np.pi) * torch.exp(-root * root)
        error = (back(root) - (exact(given) - target).abs()).abs() / slope
        assert (error <= 8 * UNITS[dtype] * root).all()


@pytest.mark.parametrize("name", ["Log1p", "Expm1"])
def test_small_complex_arguments_keep_their_digits(planner, name):
    x = (1 - 2j) * 10.0 ** -np.arange(9, 20)
    series = torch.from_numpy(x + x * x / (2 if name == "Expm1" else -2))
    out = result_of(planner, name, x, Out(x.shape), dtype="COMPLEX128")
    assert_within(out, series, 8 * DOUBLE_UNIT * series.abs())


def test_logit_with_a_negative_eps_clamps_nothing(planner):
    x = np.array([-1, 0, 0.5, 1, 2])
    nan, inf = np.nan, np.inf
    equal(
        result_of(planner, "Logit", x, -1.0, Out((5,))).read(), np.array([nan, -inf, 0, inf, nan])
    )
    out = result_of(planner, "LogitGrad", x, np.ones(5), -1.0, Out((5,)))
    equal(out.read(), np.array([nan, inf, 4, inf, nan]))


def test_lerp_gives_its_ends_exactly(device):
    ends = array([1e8, 1e-3], "FLOAT")
    equal(result_of(device, "Lerp", ends[:1], ends[1:], [0.0, 1.0], Out((2,))).read(), ends)


@pytest.mark.parametrize(("low", "high"), [([0.0, 2.0], None), (None, [0.0, 2.0])])
def test_clamp_takes_one_tensor_as_its_bound(planner, low, high):
    out = result_of(planner, "ClampTensor", [1.0, 1.0], low, high, Out((2,)))
    equal(out.read(), np.clip([1.0, 1.0], low, high))


@pytest.mark.parametrize("equal_nan", [False, True])
def test_nan_is_close_to_nan_only_on_request(planner, equal_nan):
    out = result_of(planner, "IsClose", [np.nan], [np.nan], 0.1, 0.1, equal_nan, Out((1,)))
    assert out.read().tolist() == [equal_nan]


def test_refusals(planner):
    assert_refused(planner, "IsClose", "rtol is -1", rtol=-1.0)
    assert_refused(planner, "IsClose", "atol is nan", atol=np.nan)
    assert_refused(planner, "ClampTensor", "min and max are both null", min=None, max=None)
    whole = np.arange(3)
    for name, values, words in [
        ("PowTensorScalar", [whole, -1], "exponent is -1"),
        ("BitwiseAndScalar", [whole, 1.5], "other is 1.5, but must be a whole number"),
        ("Addcmul", [whole, whole, whole, 0.5], "value is 0.5, but must be a whole number"),
    ]:
        arguments = arguments_for(name, [*values, Out((3,))], "INT32")
        planner.refuses(INVALID, [words], name, *arguments.values())
