"""WeightQuantBatchMatmulV2 on a few rows, whose codes are multiplied where they lie."""

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, result_of
from support.tensors import FLOATS, assert_identical, tensor

LIMITS = {"INT8": 128, "INT4": 8}


def by_columns(values, dtype):
    turned = tensor(np.ascontiguousarray(values.T), dtype)
    return turned.but(dims=values.shape, strides=turned.strides[::-1])


def product(device, x, weight, codes, scale, bias=None):
    group = weight.shape[0] // scale.dims[0]
    out = Out((x.dims[0], weight.shape[1]), "FLOAT")
    arguments = (x, by_columns(weight, codes), scale, None, bias, group, out)
    return result_of(device, "WeightQuantBatchMatmulV2", *arguments)


def assert_accurate(out, x, weight, scale, bias=None):
    depth = weight.shape[0]
    values = torch.from_numpy(weight) * exact(scale).repeat_interleave(depth // scale.dims[0], 0)
    added = torch.zeros(()) if bias is None else exact(bias)
    magnitude = exact(x).abs() @ values.abs() + added.abs()
    assert_within(out, exact(x) @ values + added, UNIT * depth * magnitude)


@pytest.mark.parametrize("codes", LIMITS)
@pytest.mark.parametrize(
    ("rows", "depth", "columns", "groups"),
    [(1, 576, 1003, 18), (1, 32, 1, 1), (3, 192, 39, 2), (8, 1536, 70, 12), (2, 9024, 9, 1)],
)
def test_values(device, codes, rows, depth, columns, groups):
    rng = np.random.default_rng(depth)
    weight = rng.integers(-LIMITS[codes], LIMITS[codes], (depth, columns))
    for dtype in FLOATS:
        x = tensor(rng.normal(size=(rows, depth)) * rng.normal(size=depth), dtype, rng)
        scale = by_columns(rng.normal(size=(groups, columns)), dtype)
        bias = tensor(rng.normal(size=columns), dtype) if rows > 1 else None
        assert_accurate(product(device, x, weight, codes, scale, bias), x, weight, scale, bias)


@pytest.mark.parametrize("codes", LIMITS)
@pytest.mark.parametrize("outlier", [1e4, 1e9, 3e38])
def test_an_outlier_that_meets_zeros_hides_no_neighbour(device, codes, outlier):
    rng = np.random.default_rng(0)
    weight, values = rng.integers(-8, 8, (64, 9)), rng.normal(size=(2, 64))
    weight[5], values[1, 5] = 0, outlier
    x, scale = tensor(values), tensor(rng.normal(size=(2, 9)))
    assert_accurate(product(device, x, weight, codes, scale), x, weight, scale)


@pytest.mark.parametrize("codes", LIMITS)
@pytest.mark.parametrize("size", [2.0**-120, 2.0**110, 2 - 2.0**-23, 2.0**-23 - 2])
def test_the_ends_of_the_ranges(device, codes, size):
    weight = np.tile([-LIMITS[codes], LIMITS[codes] - 1], (64, 3))
    x, scale = tensor(np.full((1, 64), size)), tensor(np.ones((2, 6)))
    assert_accurate(product(device, x, weight, codes, scale), x, weight, scale)


@pytest.mark.parametrize("codes", LIMITS)
def test_infinities_nan_and_sums_that_overflow_on_the_way(device, codes):
    values = np.zeros((3, 64))
    values[0, 3], values[1, 40], values[2, :3] = np.inf, np.nan, (2.0**127, 2.0**127, -(2.0**127))
    weight = np.tile([1, -1, 0], (64, 1))
    out = product(device, tensor(values), weight, codes, tensor(np.ones((2, 3))))
    expected = [[np.inf, -np.inf, np.nan], [np.nan] * 3, [2.0**127, -(2.0**127), 0]]
    np.testing.assert_array_equal(out.read(), expected)


@pytest.mark.parametrize("codes", LIMITS)
def test_results_do_not_depend_on_the_threads(new_device, codes):
    rng = np.random.default_rng(0)
    weight = rng.integers(-8, 8, (576, 1003))
    x, scale = tensor(rng.normal(size=(2, 576))), tensor(rng.normal(size=(18, 1003)))
    first, *others = (
        product(new_device(threads=count), x, weight, codes, scale).read() for count in (1, 2, 7)
    )
    for other in others:
        assert_identical(other, first)
