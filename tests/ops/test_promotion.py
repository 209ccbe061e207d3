"""Which type an element-wise operator computes in, and what it rounds before it compares."""

import itertools

import numpy as np
import pytest
import torch

from support.runner import INVALID
from support.samples import Out, arguments_for, assert_refused, result_of
from support.tensors import Scalar, equal, tensor

TYPES = {
    "BOOL": torch.bool,
    "UINT8": torch.uint8,
    "INT8": torch.int8,
    "INT16": torch.int16,
    "INT32": torch.int32,
    "INT64": torch.int64,
    "FLOAT16": torch.float16,
    "BF16": torch.bfloat16,
    "FLOAT": torch.float32,
    "DOUBLE": torch.float64,
    "COMPLEX64": torch.complex64,
    "COMPLEX128": torch.complex128,
}
NAMES = {dtype: name for name, dtype in TYPES.items()}
# Each has a neighbour that some type cannot tell from it.
EDGES = [0.3, 1, 44, 300, 256, 257, 2048, 2049, 65536 + 44, 2**24, 2**24 + 1, -1, 255]


def edges_as(dtype):
    values = torch.tensor(EDGES, dtype=torch.float64)
    is_integer = not (dtype.is_floating_point or dtype.is_complex)
    return (values.long() if is_integer else values).to(dtype)


def ours(values):
    wide = values.float() if values.dtype == torch.bfloat16 else values
    return tensor(wide.numpy(), NAMES[values.dtype])


@pytest.mark.parametrize("first", TYPES)
def test_tensors_are_promoted_before_they_are_compared(planner, first):
    x = edges_as(TYPES[first])
    for second in TYPES.values():
        others = edges_as(second)
        for y in [others[:, None], *others]:
            for left, right in [(x, y), (y, x)]:
                expected = left == right
                out = Out(tuple(expected.shape), "BOOL")
                equal(result_of(planner, "EqTensor", ours(left), ours(right), out).read(), expected)


@pytest.mark.parametrize("dtype", [name for name in TYPES if "COMPLEX" not in name])
def test_a_scalar_is_promoted_before_it_is_compared(planner, dtype):
    x = edges_as(TYPES[dtype])
    for value in [*EDGES, 2.0**24, 2049.0]:
        scalar = Scalar(value, "INT64" if isinstance(value, int) else "DOUBLE")
        out = result_of(planner, "GtScalar", ours(x), scalar, Out(tuple(x.shape), "BOOL"))
        equal(out.read(), x > value)


def test_the_result_has_the_type_that_pytorch_promotes_to(planner):
    """A product that wraps, or a kind of output that is refused, shows the type."""
    integers = [TYPES[name] for name in ("BOOL", "UINT8", "INT8", "INT16", "INT32", "INT64")]
    for first, second in itertools.product(integers, repeat=2):
        x = edges_as(first)
        for y in (edges_as(second).flip(0), edges_as(second)[8]):
            out = result_of(planner, "Mul", ours(x), ours(y), Out(tuple(x.shape), "INT64"))
            equal(out.read(), (x * y).long())
    words = "out has dtype FLOAT, which cannot hold the result, a COMPLEX64"
    assert_refused(planner, "Muls", words, other=Scalar(1j, "COMPLEX128"))


def test_a_bound_beyond_an_integer_type_does_not_wrap(planner):
    x = tensor([0, 44, 255], "UINT8")
    out = Out((3,), "UINT8")
    equal(result_of(planner, "Clamp", x, -1, 300, out).read(), [0, 44, 255])
    equal(result_of(planner, "Threshold", x, -1, 7, out).read(), [0, 44, 255])
    equal(result_of(planner, "Threshold", x, np.inf, 7, out).read(), [7, 7, 7])


def test_a_bound_beyond_int64_does_not_wrap(planner):
    x, out = tensor([1, 5], "INT64"), Out((2,), "INT64")
    huge = Scalar(2**64 - 1, "UINT64")
    equal(result_of(planner, "ClampMax", x, huge, out).read(), [1, 5])
    equal(result_of(planner, "Clamp", x, huge, 3, out).read(), [3, 3])
    equal(result_of(planner, "Threshold", x, huge, 7, out).read(), [7, 7])


@pytest.mark.parametrize(
    ("name", "dtype", "bounds", "words"),
    [
        ("ClampMin", "UINT8", [300], "min is 300, which is above every UINT8"),
        ("ClampMin", "INT16", [40000], "min is 40000, which is above every INT16"),
        ("ClampMin", "INT64", [Scalar(2**63, "UINT64")], f"min is {2**63}, which is above"),
        ("ClampMax", "UINT8", [-1], "max is -1, which is below every UINT8"),
        ("Clamp", "INT8", [200, 300], "min is 200, which is above every INT8"),
        ("Threshold", "INT64", [np.nan, 7], "threshold is nan"),
    ],
)
def test_a_bound_that_leaves_integers_no_result_is_refused(planner, name, dtype, bounds, words):
    arguments = arguments_for(name, [tensor([0, 100], dtype), *bounds, Out((2,), dtype)], dtype)
    planner.refuses(INVALID, [words], name, *arguments.values())


def test_an_imaginary_alpha_needs_a_complex_result(planner):
    assert_refused(planner, "Add", "alpha has the imaginary part 2", alpha=Scalar(2j, "COMPLEX128"))


def test_a_real_alpha_keeps_the_parts_of_an_infinity_apart(planner):
    x = tensor([complex(np.inf, 1)], "COMPLEX64")
    (total,) = result_of(planner, "Add", x, x, 1, Out((1,), "COMPLEX64")).read()
    assert total == complex(np.inf, 2)


def test_bools_add_as_or_whatever_alpha_is(planner):
    x, y = tensor([0, 0, 1, 1], "BOOL"), tensor([0, 1, 0, 1], "BOOL")
    for alpha in (1, -1, 256):
        equal(result_of(planner, "Add", x, y, alpha, Out((4,), "BOOL")).read(), [0, 1, 1, 1])
