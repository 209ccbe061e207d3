"""Reductions and sorts of lines that fill vectors, with ragged ends, on each instruction set."""

import numpy as np
import pytest
import torch

from support.bounds import assert_within, exact
from support.samples import Out, result_of
from support.tensors import FLOATS, array, assert_identical, equal, tensor

# Lines of less than any vector, of half a vector and of several, and tiles of the largest kind.
SHAPES = [(3, 2), (7, 13), (37, 301), (259, 2051)]


@pytest.mark.parametrize("dtype", FLOATS)
def test_sums_and_norms(devices, dtype):
    for shape in SHAPES:
        x = tensor(np.random.default_rng(0).normal(size=shape), dtype)
        values = exact(x)
        for dim in (0, 1):
            error = 2.0**-53 * shape[dim]
            total, size = values.sum(dim), values.abs().sum(dim)
            length = values.square().sum(dim).sqrt()
            for device in devices:
                out = result_of(
                    device, "ReduceSum", x, (dim,), False, dtype, Out(total.shape, dtype)
                )
                assert_within(out, total, error * size)
                for p, norm in [(1.0, size), (2.0, length)]:
                    out = result_of(device, "Norm", x, p, (dim,), False, Out(norm.shape, dtype))
                    assert_within(out, norm, 2 * error * norm)


@pytest.mark.parametrize("dtype", FLOATS)
def test_sums_that_skip_nan(device, dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(-99, 99, (37, 301)).astype(float)
    x.flat[rng.integers(x.size, size=20)] = np.nan
    x[5, 7] = np.inf
    for dim in (0, 1):
        expected = np.nansum(x, dim)
        given = tensor(x, dtype), (dim,), False, "FLOAT", Out(expected.shape)
        equal(result_of(device, "ReduceNansum", *given).read(), expected)


@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_products_and_distances(device, shape):
    x = tensor(np.random.default_rng(0).uniform(-2, 2, shape), "FLOAT")
    values = exact(x)
    for dim in (0, 1):
        expected = values.prod(dim)
        out = result_of(device, "ProdDim", x, dim, False, "DOUBLE", Out(expected.shape, "DOUBLE"))
        assert_within(out, expected, 2.0**-52 * shape[dim] * expected.abs())
    for given in (x, x.but(dims=shape, strides=(1, shape[0]))):
        expected = torch.pdist(exact(given))
        out = result_of(device, "Pdist", given, 2.0, Out(expected.shape))
        assert_within(out, expected, 2.0**-52 * shape[1] * expected)


def test_a_product_whose_neighbours_cancel(device):
    """Every other factor alone would overflow a double, and the rest would underflow."""
    x = np.append(np.tile([2.0**100, 2.0**-100], 1001), 3)
    assert result_of(device, "Prod", x, "FLOAT", Out(())).read() == 3


def test_a_product_whose_every_32nd_factor_would_be_subnormal_on_the_way(device):
    x = np.ones((16, 32))
    x[:8, :3] = 1.2345e-40, 1e20, 1e20
    x[8:, :3] = 1e38, 1e-19, 1e-19
    x = tensor(x.ravel(), "FLOAT")
    expected = exact(x).cumprod(0)[-1]
    out = result_of(device, "Prod", x, "DOUBLE", Out((), "DOUBLE"))
    assert_within(out, expected, 2.0**-52 * 48 * expected)


def test_a_long_dot_product(device):
    a, b = np.random.default_rng(0).integers(-9, 10, (2, 70_003))
    assert result_of(device, "Dot", a, b, Out(())).read() == a @ b


@pytest.mark.parametrize("dtype", ["FLOAT", "INT64"])
@pytest.mark.parametrize("shape", [(301, 2, 37), (211, 19, 3), (3, 4001, 5), (7, 5, 20, 33)])
def test_a_middle_axis(device, dtype, shape):
    """In the last shape, the rows of a tile are unevenly spaced."""
    x = np.random.default_rng(0).integers(-99, 99, shape)
    given = tensor(x, dtype)
    if len(shape) == 4:
        x = x[:, :, :17]
        given = given.but(dims=x.shape, strides=tuple(step // x.itemsize for step in x.strides))
    dims = tuple(range(1, x.ndim - 1))
    out = Out(x.sum(dims).shape, dtype)
    equal(result_of(device, "ReduceSum", given, dims, False, dtype, out).read(), x.sum(dims))
    out = Out(x.argmax(1).shape, "INT64")
    equal(result_of(device, "ArgMax", given, 1, False, out).read(), x.argmax(1))


@pytest.mark.parametrize("length", [100, 5001])
def test_sorting_keys_that_differ_in_all_their_bits(planner, length):
    """They come in clusters, within which only the lowest bits differ."""
    rng = np.random.default_rng(0)
    x = rng.choice(rng.integers(-(2**62), 2**62, 30), length) + rng.integers(9, size=length)
    out = result_of(planner, "Argsort", tensor(x, "INT64"), 0, False, Out(x.shape, "INT64"))
    equal(out.read(), x.argsort(kind="stable"))


@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
def test_sums_of_every_16_bit_number(device, dtype):
    """Each line has one of them, and zeros. So its sum is that number, however odd."""
    codes = np.arange(2**16, dtype=np.uint16).view(array(0, dtype).dtype)
    for dim, length in [(1, 64), (0, 8)]:
        lines = np.zeros((codes.size, length), codes.dtype)
        lines[np.arange(codes.size), np.arange(codes.size) % length] = codes
        x = tensor(lines if dim else lines.T, dtype)
        out = result_of(device, "ReduceSum", x, (dim,), False, "FLOAT", Out(codes.shape))
        equal(out.read(), array(codes, "FLOAT"))


@pytest.mark.parametrize("odd_rows", [[], [11], range(0, 75, 2)])
def test_columns_of_bfloat16_whose_sums_float32_would_round(device, odd_rows):
    """No block has such a sum, one row of blocks has, or all have. A double holds each sum."""
    x = np.random.default_rng(0).integers(-99, 99, (75, 709)).astype(float)
    x[odd_rows, 5::67] *= 2.0**-30
    out = result_of(
        device, "ReduceSum", tensor(x, "BF16"), (0,), False, "DOUBLE", Out((709,), "DOUBLE")
    )
    equal(out.read(), x.sum(0))
    x[:] = 0
    x[:4, 300] = [2.0**127, 2.0**127, -(2.0**127), -(2.0**126)]
    out = result_of(device, "ReduceSum", tensor(x, "BF16"), (0,), False, "FLOAT", Out((709,)))
    equal(out.read(), x.sum(0))


def with_ties(shape, dtype):
    """Floats have lines whose greatest or least is a zero of either sign, an infinity or NaN."""
    rng = np.random.default_rng(0)
    if dtype not in (*FLOATS, "DOUBLE"):
        info = np.iinfo(array(0, dtype).dtype)
        few = rng.integers(info.min, info.max, 40, info.dtype, endpoint=True)
        return rng.choice(np.append(few, np.array([info.min, info.max], info.dtype)), shape)
    x = rng.integers(-20, 20, shape).astype(float)
    specials = [np.nan, -np.nan, np.inf, -np.inf]
    x.flat[rng.integers(x.size, size=min(shape))] = rng.choice(specials, min(shape))
    for line, sign in [(x[0], 1), (x[1], -1), (x[:, 0], 1), (x[:, 1], -1)]:
        line[:] = sign * rng.choice([0.0, -0.0, 1.0], line.size)
    return array(x, dtype)


@pytest.mark.parametrize("dtype", [*FLOATS, "DOUBLE", "INT8", "INT16", "INT32", "INT64"])
def test_extremes_and_their_positions(devices, dtype):
    for shape in SHAPES if dtype in ("FLOAT", "BF16") else SHAPES[:-1]:
        given = with_ties(shape, dtype)
        x, values = tensor(given, dtype), given if "INT" in dtype else given.astype(float)
        for dim in (0, 1):
            outs = Out((shape[1 - dim],), dtype), Out((shape[1 - dim],), "INT64")
            for word, find in [("Max", np.argmax), ("Min", np.argmin)]:
                places = find(values, dim)
                expected = np.take_along_axis(given, np.expand_dims(places, dim), dim).squeeze(dim)
                for device in devices:
                    best, positions = result_of(device, f"{word}Dim", x, dim, False, *outs)
                    equal(positions.read(), places)
                    assert_identical(best.read(), expected)
                    best = result_of(device, f"A{word.lower()}", x, (dim,), False, outs[0])
                    equal(best.read(), expected)


@pytest.mark.parametrize("dtype", ["UINT16", "UINT32", "UINT64"])
def test_extremes_of_unsigned_integers(device, dtype):
    x = with_ties((37, 21), dtype)
    outs = [Out((37,), dtype)] * 2
    least, greatest = result_of(device, "AminmaxDim", tensor(x, dtype), 1, False, *outs)
    equal(least.read(), x.min(1))
    equal(greatest.read(), x.max(1))


@pytest.mark.parametrize("dtype", [*FLOATS, "DOUBLE"])
def test_infinite_norms(device, dtype):
    x = tensor(with_ties((37, 301), dtype), dtype)
    for dim in (0, 1):
        for p in (np.inf, -np.inf):
            expected = torch.linalg.vector_norm(exact(x), p, dim)
            out = result_of(device, "Norm", x, p, (dim,), False, Out(expected.shape, dtype))
            equal(out.read(), expected)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16", "DOUBLE", "INT64"])
@pytest.mark.parametrize(("length", "k"), [(7, 7), (61, 5), (127, 127), (203, 3), (3001, 50)])
def test_the_top_of_a_line(device, dtype, length, k):
    given = with_ties((9, length), dtype)
    if dtype != "INT64":
        given[2], given[3, 2:] = array(np.random.default_rng(0).normal(size=length), dtype), np.nan
    values = torch.from_numpy(given if dtype == "INT64" else given.astype(float))
    for largest in (True, False):
        expected = values.sort(stable=True, descending=largest)
        outs = Out((9, k), dtype), Out((9, k), "INT64")
        top, positions = result_of(device, "Topk", tensor(given, dtype), k, 1, largest, True, *outs)
        equal(positions.read(), expected.indices[:, :k])
        equal(top.read(), expected.values[:, :k])
