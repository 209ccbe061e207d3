"""A result that fits must be right, even if a partial sum overflows.

The inputs are small whole numbers times a power of 2. PyTorch computes with the small numbers.
"""

import numpy as np
import pytest
import torch

from support.samples import Out, result_of
from support.tensors import array, equal, tensor

HUGE = {
    "FLOAT": 2.0**127,
    "BF16": 2.0**127,
    "DOUBLE": 2.0**1023,
    "COMPLEX64": 2.0**127 * 1j,
    "COMPLEX128": 2.0**1023 * 1j,
}
REALS = ["FLOAT", "BF16", "DOUBLE"]


def cancelling(depth):
    """The sum is 1, and 0 without the last. Both neighbours and distant terms add up to more."""
    return np.repeat([1.0, -1.0, 1.0], [depth // 2, depth // 2, 1])


@pytest.mark.parametrize("dtype", HUGE)
@pytest.mark.parametrize(("rows", "columns"), [(1, 70), (300, 3)])
def test_matrix_products(device, dtype, rows, columns):
    rng = np.random.default_rng(0)
    a = rng.integers(-1, 2, (2, rows, 1)) * cancelling(601)
    b = rng.integers(-1, 2, (2, 1, columns)) * np.ones((601, 1))
    turned = tensor(np.swapaxes(b, 1, 2), dtype)
    by_columns = turned.but(dims=b.shape, strides=(601 * columns, 1, 601))
    for right in (tensor(b, dtype), by_columns):
        left = tensor(a * HUGE[dtype], dtype)
        out = result_of(device, "Matmul", left, right, Out((2, rows, columns), dtype), 0)
        np.testing.assert_array_equal(out.read(), array(a @ b * HUGE[dtype], dtype))


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize(("side", "depth"), [(1024, 255), (40, 4097)])
def test_one_row_of_a_large_product(planner, dtype, side, depth):
    a, b = np.ones((side, depth)), np.ones((depth, side))
    a[-9] = cancelling(depth) * HUGE[dtype]
    out = result_of(
        planner, "Mm", tensor(a, dtype), tensor(b, dtype), Out((side, side), "FLOAT"), 0
    )
    equal(out.read(), a @ b)


def test_terms_that_are_not_finite_and_sums_that_do_not_fit_stay_so(device):
    huge = HUGE["FLOAT"]
    a = [[huge, huge, -huge], [huge, huge, huge], [1, -np.inf, 1], [1, 1, np.nan], [1, 2, 3]]
    out = result_of(device, "Mm", a, np.ones((3, 1)), Out((5, 1)), 0)
    equal(out.read(), [[huge], [np.inf], [-np.inf], [np.nan], [6]])


@pytest.mark.parametrize("dtype", REALS)
def test_a_bias_brings_a_convolution_back_into_range(device, dtype):
    huge = HUGE[dtype]
    given = [np.array([[[1, 1, 0, 0]]]) * huge, np.ones((1, 1, 2)), np.array([-huge])]
    options = [(1,), (0,), (1,), False, (0,), 1, Out((1, 1, 3), dtype), 0]
    out = result_of(device, "Convolution", *given, *options, dtype=dtype)
    equal(out.read(), [[[huge, 0, -huge]]])


@pytest.mark.parametrize("dtype", REALS)
def test_the_gradient_of_a_resize(device, dtype):
    small = np.zeros((2, 3, 6, 10))
    small[1, 2, 3:, 5:] = np.outer(cancelling(3), cancelling(5))
    small[0, 1, :3, :5] = np.outer(-cancelling(3), cancelling(5))
    expected = torch.nn.functional.avg_pool2d(torch.from_numpy(small), (3, 5), divisor_override=1)
    arguments = [small * HUGE[dtype], (6, 10), (2, 3, 2, 2), 0.0, 0.0, Out((2, 3, 2, 2), dtype)]
    out = result_of(device, "UpsampleNearest2dBackward", *arguments, dtype=dtype)
    equal(out.read(), expected.numpy() * HUGE[dtype])


@pytest.mark.parametrize("dtype", REALS)
def test_a_cubic_filter_keeps_a_huge_constant(device, dtype):
    """The weights are exact at this scale, and add up to 1. The first three add up to more."""
    constant = (2 - 2.0**-7) * HUGE[dtype]
    image, out = np.full((1, 2, 6, 6), constant), Out((1, 2, 12, 12), dtype)
    arguments = [image, (12, 12), False, 0.0, 0.0, out]
    out = result_of(device, "UpsampleBicubic2d", *arguments, dtype=dtype)
    equal(out.read(), np.full((1, 2, 12, 12), constant))


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE", "COMPLEX128"])
def test_a_triangular_system(device, dtype):
    a, b = np.array([[1, 0, 0], [0, 1, 0], [-1, 1, 1]]), np.full((3, 40), HUGE[dtype])
    options = [False, False, False, Out(b.shape, dtype), Out(a.shape, dtype)]
    solution, _ = result_of(device, "TriangularSolve", b, a, *options, dtype=dtype)
    np.testing.assert_array_equal(solution.read(), b)


@pytest.mark.parametrize("dtype", REALS)
def test_a_bias_brings_a_norm_back_into_range(device, dtype):
    """Each row has mean 0 and variance 1."""
    x = np.array([[2, -2, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 2, -2]])
    bias = np.array([-1, 1, 0, 0, 0, 0, -1, 1])
    weights = [np.full(8, HUGE[dtype]), bias * HUGE[dtype]]
    options = [0.0, Out(x.shape, dtype), None, None]
    out = result_of(device, "LayerNorm", x, (8,), *weights, *options, dtype=dtype)[0]
    equal(out.read(), (x + bias) * HUGE[dtype])
