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


@seeds
def test_complex_numbers(device, seed):
    dtype, part = [("COMPLEX64", "FLOAT"), ("COMPLEX128", "DOUBLE")][seed % 2]
    rng, x, dims, keep = drawn(
        seed, dtype, lambda rng, shape: rng.integers(-9, 9, (*shape, 2)) @ [1, 1j]
    )
    values = torch.from_numpy(x.read()).to(torch.complex128)
    unit = np.finfo(x.read().dtype).eps
    total = values.sum(dims, keep).numpy()
    out = result_of(device, "ReduceSum", x, dims, keep, dtype, Out(total.shape, dtype), rng=rng)
    np.testing.assert_array_equal(out.read(), total)
    out = result_of(device, "Mean", x, dims, keep, dtype, Out(total.shape, dtype), rng=rng)
    np.testing.assert_allclose(out.read(), total / (values.numel() // total.size), rtol=2 * unit)
    out = result_of(device, "Cumsum", x, dims[0], dtype, Out(x.dims, dtype), rng=rng)
    np.testing.assert_array_equal(out.read(), values.cumsum(dims[0]).numpy())
    for p in (2.0, 1.0, 0.0, 3.0, np.inf):
        expected = torch.linalg.vector_norm(values, p, dims, keep)
        out = result_of(device, "Norm", x, p, dims, keep, Out(expected.shape, part), rng=rng)
        assert_within(out, expected, 4 * (values.numel() + 8) * DOUBLE_UNIT * expected)


@pytest.mark.parametrize(
    ("values", "source", "dtype", "as_torch"),
    [
        ([0.75, 1.75], "FLOAT", "INT32", torch.int32),
        ([1, -1], "INT8", "BOOL", torch.bool),
        ([2**31, 2**31 + 1], "UINT32", "INT64", torch.int64),
    ],
)
def test_terms_are_converted_to_an_integer_dtype_first(device, values, source, dtype, as_torch):
    x = tensor(values, source)
    reference = torch.from_numpy(x.read())
    out = result_of(device, "ReduceSum", x, (0,), True, dtype, Out((1,), dtype))
    assert out.read().tolist() == reference.sum(0, True, dtype=as_torch).tolist()
    if dtype != "BOOL":
        out = result_of(device, "Cumsum", x, 0, dtype, Out((2,), dtype))
        assert out.read().tolist() == reference.cumsum(0, dtype=as_torch).tolist()


@pytest.mark.parametrize(
    ("values", "source", "dtype"),
    [
        ([1e5, -1e5, 3], "FLOAT", "FLOAT16"),
        ([70000, -69999, 2], "INT32", "FLOAT16"),
        ([1e39, -1e39, 3], "DOUBLE", "FLOAT"),
        ([1e39, -1e39, 3], "DOUBLE", "COMPLEX64"),
        ([2**24 + 1, -(2**24), 2], "INT32", "FLOAT"),
    ],
)
def test_terms_are_not_rounded_to_a_narrower_float(device, values, source, dtype):
    x, out = tensor(values, source), Out((1,), dtype)
    assert result_of(device, "ReduceSum", x, (0,), True, dtype, out).read()[0] == 3
    assert result_of(device, "Mean", x, (0,), True, dtype, out).read()[0] == 1
    assert result_of(device, "Cumsum", x, 0, dtype, Out((3,), dtype)).read()[-1] == 3


@pytest.mark.parametrize("shape", [(63, 3), (5003, 2), (5003, 15), (5003, 16), (7, 99, 5)])
def test_sums_of_a_few_long_columns(device, shape):
    x = np.random.default_rng(0).integers(-99, 99, shape)
    expected = x.sum(-2)
    equal(
        result_of(device, "ReduceSum", x, (-2,), False, "FLOAT", Out(expected.shape)).read(),
        expected,
    )


def test_order_at_the_ends_of_a_type(device):
    x = tensor(np.array([2**63 + 1, 1, 2**63], np.uint64), "UINT64")
    equal(result_of(device, "Argsort", x, 0, False, Out((3,))).read(), [1, 2, 0])
    for lowest, dtype in [(-np.inf, "FLOAT"), (-(2**63), "INT64")]:
        x = tensor(np.full(40_000, lowest), dtype)
        equal(result_of(device, "ArgMax", x, 0, True, Out((1,))).read(), [0])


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
