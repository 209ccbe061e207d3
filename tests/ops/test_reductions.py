import numpy as np
import pytest
import torch

from support.bounds import assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, broadcast, equal, random_shape, tensor

DOUBLE_UNIT = 2.0**-53
seeds = pytest.mark.parametrize("seed", range(8))


def drawn(seed, dtype, values):
    rng = np.random.default_rng(seed)
    shape = [(70_000,), (300, 200)][seed] if seed < 2 else random_shape(rng, 20_000) or (1,)
    dims = tuple(int(axis) - len(shape) * (seed % 2) for axis in rng.permutation(len(shape)))
    x = broadcast(rng, tensor(values(rng, shape), dtype, rng))
    return rng, x, dims[: rng.integers(1, len(shape) + 1)], seed % 3 == 0


@seeds
def test_sums_of_floats_are_rounded_once(device, seed):
    dtype = [*FLOATS, "DOUBLE"][seed % 4]
    rng, x, dims, keep = drawn(seed, dtype, lambda rng, shape: rng.normal(size=shape))
    values = exact(x)
    error = DOUBLE_UNIT * values.numel()
    for name, reference in [("ReduceSum", torch.sum), ("Mean", torch.mean)]:
        expected = reference(values, dims, keep)
        out = result_of(device, name, x, dims, keep, dtype, Out(expected.shape, dtype), rng=rng)
        assert_within(out, expected, error * reference(values.abs(), dims, keep))
    out = result_of(device, "Cumsum", x, dims[0], dtype, Out(x.dims, dtype), rng=rng)
    assert_within(out, values.cumsum(dims[0]), error * values.abs().cumsum(dims[0]))
    for p in (2.0, 1.0, 0.0, 3.0, 0.5, -1.0, np.inf, -np.inf):
        expected = torch.linalg.vector_norm(values, p, dims, keep)
        out = result_of(device, "Norm", x, p, dims, keep, Out(expected.shape, dtype), rng=rng)
        assert_within(out, expected, 4 * (error + 8 * DOUBLE_UNIT) * expected)


@seeds
def test_sums_of_integers(device, seed):
    dtype = ["INT32", "INT8", "BOOL", "INT64"][seed % 4]
    rng, x, dims, keep = drawn(
        seed, dtype, lambda rng, shape: rng.integers(-(2**31), 2**31, shape) >> 2 << 2
    )
    values = torch.from_numpy(x.read())
    expected = values.sum(dims, keep)
    equal(
        result_of(
            device, "ReduceSum", x, dims, keep, "INT64", Out(expected.shape, "INT64"), rng=rng
        ).read(),
        expected,
    )
    out = result_of(device, "Cumsum", x, dims[0], "INT32", Out(x.dims, "INT32"), rng=rng)
    equal(out.read(), values.cumsum(dims[0], dtype=torch.int32))


@seeds
def test_positions_with_ties_and_nan(device, seed):
    def values(rng, shape):
        return np.where(
            rng.random(shape) < 0.002 * (seed % 4 < 3), np.nan, rng.integers(-50, 50, shape)
        )

    rng, x, (dim, *_), keep = drawn(seed, [*FLOATS, "INT64"][seed % 4], values)
    index = ["INT32", "INT64"][seed % 2]
    expected = exact(x).argmax(dim, keep)
    equal(
        result_of(device, "ArgMax", x, dim, keep, Out(expected.shape, index), rng=rng).read(),
        expected,
    )
    out = result_of(device, "Argsort", x, dim, keep, Out(x.dims, index), rng=rng)
    equal(out.read(), exact(x).argsort(dim=dim, descending=keep, stable=True))


def test_no_dims_mean_all_and_no_elements_sum_to_zero(device):
    equal(
        result_of(device, "ReduceSum", np.ones((3, 4)), (), False, "FLOAT", Out((1,))).read(), [12]
    )
    equal(
        result_of(device, "ReduceSum", np.ones((2, 0)), (1,), False, "FLOAT", Out((2,))).read(),
        [0, 0],
    )
    equal(
        result_of(device, "Mean", np.ones((1, 0)), (1,), False, "FLOAT", Out((1,))).read(), [np.nan]
    )


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("ReduceSum", "names an axis twice", {"dims": (2, -2)}),
        ("ReduceSum", "dim is 4", {"dims": (4,)}),
        ("ReduceSum", "dtype is INT64", {"dtype": "INT64"}),
        ("Mean", "what the reduction leaves", {"keepDim": False}),
        ("Norm", "p is nan", {"p": np.nan}),
        ("Norm", "has no value", {"p": np.inf, "self": np.ones((1, 2, 0, 4))}),
        ("Cumsum", "out has shape [24]", {"out": Out((24,))}),
        ("ArgMax", "must not be empty", {"self": np.ones((1, 2, 0, 4))}),
        ("Argsort", "dim is 9", {"dim": 9}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
