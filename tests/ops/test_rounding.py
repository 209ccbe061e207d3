"""Whole quotients and remainders of every sign, and rounding to decimal places."""

import numpy as np
import pytest
import torch

from support.runner import INVALID
from support.samples import Out, arguments_for, assert_refused, result_of
from support.tensors import array, array_type, assert_identical, equal, tensor

TASK_FAILED = 100000
# The attributes, and the reference.
DIVISIONS = [
    ("DivMod", (1,), lambda x, y: torch.div(x, y, rounding_mode="trunc")),
    ("DivMod", (2,), torch.floor_divide),
    ("FloorDivide", (), torch.floor_divide),
    ("RemainderTensorTensor", (), torch.remainder),
    ("FmodTensor", (), torch.fmod),
]


@pytest.mark.parametrize(("name", "attributes", "reference"), DIVISIONS)
@pytest.mark.parametrize("dtype", ["INT8", "INT32", "INT64", "FLOAT", "DOUBLE"])
def test_operands_of_either_sign(planner, name, attributes, reference, dtype):
    sizes = [1, 2, 3, 7, 100] + ([] if "INT" in dtype else [0, 0.1, 2.5, np.inf, np.nan])
    divisors = array([*sizes, *np.negative(sizes)], dtype)
    x = array([0, *divisors], dtype)[:, None]
    shape = (x.size, divisors.size)
    out = result_of(planner, name, x, divisors, *attributes, Out(shape), dtype=dtype)
    equal(out.read(), reference(torch.from_numpy(x), torch.from_numpy(divisors)))


@pytest.mark.parametrize("dtype", ["INT32", "FLOAT"])
def test_dividends_next_to_multiples_of_every_size(device, dtype):
    rng = np.random.default_rng(0)
    y = array(2 ** rng.uniform(0, 15, 9000) * rng.choice([-1, 1], 9000), dtype)
    quotients = np.round(2 ** rng.uniform(0, 16 if dtype == "INT32" else 30, y.size))
    x = array(y * quotients * rng.choice([-1, 1], y.size), dtype)
    x = (x.view(np.int32) + rng.integers(-1, 2, x.size, np.int32)).view(x.dtype)
    for name, reference in [
        ("FmodTensor", np.fmod),
        ("RemainderTensorTensor", np.remainder),
        ("FloorDivide", np.floor_divide),
    ]:
        equal(result_of(device, name, x, y, Out(x.shape), dtype=dtype).read(), reference(x, y))


def test_floor_division_where_every_quotient_is_small(device):
    rng = np.random.default_rng(0)
    y = array(2 ** rng.uniform(-140, 100, 9000) * rng.choice([-1, 1], 9000), "FLOAT")
    x = array(y * np.round(2 ** rng.uniform(0, 19, y.size)) * rng.choice([-1, 1], y.size), "FLOAT")
    x = (x.view(np.int32) + rng.integers(-1, 2, x.size, np.int32)).view(x.dtype)
    x[::7] = np.resize([0.0, -0.0, 1e-45, -1e-45], x[::7].size)
    assert_identical(result_of(device, "FloorDivide", x, y, Out(x.shape)).read(), x // y)


@pytest.mark.parametrize("dtype", ["INT32", "INT64"])
def test_the_lowest_integer_over_minus_one_wraps(planner, dtype):
    x = np.array([np.iinfo(array_type(dtype)).min])
    equal(result_of(planner, "FloorDivides", x, -1, Out((1,)), dtype=dtype).read(), x)
    equal(result_of(planner, "FmodScalar", x, -1, Out((1,)), dtype=dtype).read(), np.zeros(1))


@pytest.mark.parametrize(("name", "attributes"), [case[:2] for case in DIVISIONS])
def test_an_integer_divisor_of_zero_fails_the_task(planner, name, attributes):
    values = [np.arange(3), np.array([1, 2, 0]), *attributes, Out((3,))]
    arguments = arguments_for(name, values, "INT32").values()
    planner.refuses(TASK_FAILED, ["element 2 of other is 0"], name, *arguments)


@pytest.mark.parametrize("decimals", [-2, -1, 0, 2])
def test_decimal_places(device, decimals):
    x = torch.arange(-2000, 2000) / 8
    out = result_of(device, "RoundDecimals", x.numpy(), decimals, Out(x.shape))
    equal(out.read(), torch.round(x, decimals=decimals))


def test_refusals(planner):
    assert_refused(planner, "DivMod", "mode is 3", mode=3)
    for name, attribute, words in [
        ("FloorDivides", 0, "other is 0"),
        ("RoundDecimals", -1, "decimals is -1"),
    ]:
        arguments = arguments_for(name, [np.arange(3), attribute, Out((3,))], "INT32")
        planner.refuses(INVALID, [words], name, *arguments.values())


def test_the_gcd_of_zeros_and_of_the_lowest_integer(device):
    x, y = np.array([0, 0, -(2**63), -12]), np.array([0, -7, 6, -18])
    equal(result_of(device, "Gcd", x, y, Out((4,)), dtype="INT64").read(), [0, 7, 2, 6])


@pytest.mark.parametrize(
    ("enabled", "values", "mask"),
    [(1.0, [-0.5, 0, 1, 1.5], [False, True, True, False]), (0.0, [-9, 0.25, 0.75, 9], [True] * 4)],
)
def test_fake_quantisation_rounds_ties_to_even_unless_it_is_off(device, enabled, values, mask):
    inputs = [[-9, 0.25, 0.75, 9], [0.5], tensor([1], "INT32"), enabled, 0, 4]
    name = "FakeQuantPerTensorAffineCachemask"
    out, in_range = result_of(device, name, *inputs, Out((4,)), Out((4,), "BOOL"))
    equal(out.read(), values)
    equal(in_range.read(), mask)


@pytest.mark.parametrize(
    ("per", "words", "changes"),
    [
        ("Tensor", "quantMin is 8", {"quantMin": 8}),
        ("Tensor", "must have one element", {"scale": np.ones(2)}),
        ("Channel", "axis is 2", {"axis": 2}),
        ("Channel", "one entry for each channel", {"axis": 0}),
    ],
)
def test_refusals_of_fake_quantisation(planner, per, words, changes):
    assert_refused(planner, f"FakeQuantPer{per}AffineCachemask", words, **changes)
