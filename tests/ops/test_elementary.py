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


@pytest.mark.parametrize("dtype", ["FLOAT", "FLOAT16", "BF16", "DOUBLE"])
def test_a_function_that_rises_through_zero_keeps_its_sign(devices, dtype):
    zeros = np.resize([-0.0, 0.0, -0.0], 67)
    names = ["Sin", "Tan", "Asin", "Atan", "Sinh", "Tanh", "Asinh", "Atanh"]
    for name in [*names, "Erf", "Erfinv", "Expm1", "Log1p"]:
        for device in devices:
            out = exact(result_of(device, name, zeros, Out(zeros.shape), dtype=dtype))
            equal(out, zeros)
            assert out.signbit().tolist() == np.signbit(zeros).tolist(), name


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


def sinc(x):
    """PyTorch's rounds the angle before it reduces it."""
    sine = torch.sin(np.pi * (x - x.round())) * (1 - 2 * (x.round() % 2))
    return torch.where(x == 0, 1, sine / (np.pi * x))


# The reference, and the error in units of the rounding of one float32.
IN_VECTORS = {
    "Tan": (torch.tan, 13),
    "Asin": (torch.asin, 6),
    "Acos": (torch.acos, 6),
    "Atan": (torch.atan, 6),
    "Sinh": (torch.sinh, 6),
    "Cosh": (torch.cosh, 6),
    "Asinh": (torch.asinh, 6),
    "Acosh": (torch.acosh, 6),
    "Atanh": (torch.atanh, 6),
    "Sinc": (sinc, 10),
    "Log2": (torch.log2, 6),
    "Log10": (torch.log10, 6),
    "Log1p": (torch.log1p, 6),
    "Exp2": (torch.exp2, 6),
    "Expm1": (torch.expm1, 6),
    "Erfc": (torch.erfc, 16),
    "Erfinv": (torch.erfinv, 8),
}


@pytest.mark.parametrize("name", IN_VECTORS)
def test_floats_of_every_size(device, name):
    reference, units = IN_VECTORS[name]
    rng = np.random.default_rng(len(name))
    sizes = [10 ** rng.uniform(-45, 38, 9000), 10 ** rng.uniform(-3, 2.3, 20_000)]
    near_one = 1 + 10 ** rng.uniform(-8, 0, 9000) * rng.choice([-1, 1], 9000)
    values = np.concatenate([*sizes, near_one, [0, 1, 88.5, 89.2, np.inf, np.nan]])
    x = tensor(np.concatenate([values, -values]))
    given = exact(x)
    expected = reference(given)
    # The reduced angle has lost digits, and an exponential multiplies its argument's rounding.
    if name == "Tan":
        units = units + given.abs().clamp(max=39_000) * 2.0**-15 * (expected + 1 / expected).abs()
    if name == "Erfc":
        units = units + 5 * given.clamp(0, 11) ** 2
    error = (UNIT * units * expected.abs()).nan_to_num(0) + 2.0**-147
    assert_within(result_of(device, name, x, Out(x.dims)), expected, error)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("Atan2", torch.atan2),
        ("XLogYTensor", torch.xlogy),
        ("LogAddExp", torch.logaddexp),
        ("LogAddExp2", torch.logaddexp2),
    ],
)
def test_pairs_of_every_size(device, name, reference):
    rng = np.random.default_rng(0)
    sizes = [10 ** rng.normal(size=100), 10 ** rng.uniform(-45, 35, 50), [0, 1, np.inf, np.nan]]
    values = np.concatenate([*sizes, *map(np.negative, sizes)])
    x, y = tensor(values[:, None]), tensor(values)
    expected = reference(exact(x), exact(y))
    size = expected.abs()
    if name.startswith("LogAddExp"):  # Its two terms may cancel, and the second is at most 1.
        size = size + 1
    out = result_of(device, name, x, y, Out(expected.shape))
    assert_within(out, expected, (6 * UNIT * size).nan_to_num(0, 0) + 2.0**-147)


def test_whole_powers_and_their_logarithms_are_exact(device):
    for name, x, expected in [
        ("Exp2", np.arange(-149.0, 128), 2.0 ** np.arange(-149, 128)),
        ("Log2", 2.0 ** np.arange(-149, 128), np.arange(-149, 128)),
        ("Log10", 10.0 ** np.arange(11), np.arange(11)),
    ]:
        equal(result_of(device, name, x, Out(x.shape)).read(), expected)
    bases, exponents = np.arange(-11.0, 12)[:, None], np.arange(7.0)
    out = result_of(device, "PowTensorTensor", bases, exponents, Out((23, 7)))
    equal(out.read(), bases**exponents)


def test_powers_of_every_size(device):
    rng = np.random.default_rng(0)
    ends = [0, 1, 1e-42, 1 + 2**-23, 3e38, np.inf, np.nan]
    bases = np.concatenate([10 ** rng.normal(size=100), 10 ** rng.uniform(-38, 38, 50), ends])
    exponents = np.concatenate([rng.uniform(0, 40, 100), ends, [2, 3, 2**24 - 1, 2**24, 7e8]])
    x, y = tensor(np.r_[bases, -bases][:, None]), tensor(np.r_[exponents, -exponents])
    expected = exact(x) ** exact(y)
    out = result_of(device, "PowTensorTensor", x, y, Out(expected.shape))
    assert_within(out, expected, UNIT / 2 * expected.abs())
