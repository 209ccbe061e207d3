"""The greatest and the least elements, and the reductions of truth values."""

import numpy as np
import pytest
import torch

from support.bounds import exact
from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
@pytest.mark.parametrize("dim", [0, 1])
def test_ties_infinities_and_nans(planner, dtype, dim):
    """The lines are long enough to be cut into pieces."""
    x = np.random.default_rng(0).integers(-9, 9, (6, 40_000)).astype(float)
    x[0], x[1], x[2, [20_000, 39_000]], x[3, 5], x[4] = (
        np.inf,
        -np.inf,
        np.nan,
        -np.nan,
        -(x[4] ** 2),
    )
    x = tensor(x if dim else x.T, dtype)
    for word, reduce, scan in [("Max", torch.max, torch.cummax), ("Min", torch.min, torch.cummin)]:
        expected, outs = reduce(exact(x), dim), (Out((6,), dtype), Out((6,), "INT64"))
        values, indices = result_of(planner, f"{word}Dim", x, dim, False, *outs)
        equal(values.read(), expected.values)
        equal(indices.read(), expected.indices)
        values = result_of(planner, f"A{word.lower()}", x, (dim,), False, outs[0])
        equal(values.read(), expected.values)
        expected, outs = scan(exact(x), dim), (Out(x.dims, dtype), Out(x.dims, "INT64"))
        values, indices = result_of(planner, f"Cum{word.lower()}", x, dim, *outs)
        equal(values.read(), expected.values)
        equal(indices.read(), expected.indices)


def test_unsigned_integers_beyond_int64(planner):
    x = tensor(np.array([5, 2**64 - 1, 2**63], np.uint64), "UINT64")
    least, greatest = result_of(planner, "AminmaxAll", x, Out(()), Out(()), dtype="UINT64")
    assert (least.read().item(), greatest.read().item()) == (5, 2**64 - 1)


@pytest.mark.parametrize(
    ("values", "every", "some"),
    [([], True, False), ([np.nan, 1e-40], True, True), ([0.0, -0.0], False, False)],
)
def test_what_counts_as_true(planner, values, every, some):
    for name, expected in [("All", every), ("Any", some)]:
        equal(result_of(planner, name, np.array(values), (), False, Out(())).read(), expected)


def test_equal(planner):
    def is_equal(x, y):
        return result_of(planner, "Equal", x, y, Out((1,))).read().item()

    x = np.arange(6).reshape(2, 3)
    assert is_equal(x, tensor(x, "INT8"))
    assert is_equal(np.ones((0, 2)), np.ones((0, 2)))
    assert not is_equal(x, np.where(x == 5, 0, x))
    assert not is_equal(np.ones((2, 3)), np.ones((1, 3)))
    assert not is_equal(np.array(np.nan), np.array(np.nan))


@pytest.mark.parametrize("shape", [(20_001,), (7, 3000), (3000, 7), (11, 13, 5, 29)])
def test_equal_finds_one_difference_wherever_it_is(planner, shape):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape)
    assert result_of(planner, "Equal", x, x, Out(()), rng=rng).read()
    for place in [0, 1023, 1024, x.size - 1]:
        y = x.copy()
        y.flat[place] += 1
        assert not result_of(planner, "Equal", x, y, Out(()), rng=rng).read()


@pytest.mark.parametrize("name", ["Max", "Amin", "MinDim", "Aminmax", "ArgMin"])
def test_no_elements_have_no_extreme(planner, name):
    assert_refused(planner, name, "must not be empty", self=np.ones((1, 2, 0, 0)))
