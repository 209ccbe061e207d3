import numpy as np
import pytest
import torch

from support.bounds import exact
from support.runner import NULL_POINTER
from support.samples import Out, arguments_for, assert_refused, result_of
from support.tensors import array, empty, equal, tensor

TASK_FAILED = 100000
SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-40, -1e-40]


def lines(dtype, shape):
    """Half of the elements are ties. The others fill the type, whose width picks the sort."""
    rng = np.random.default_rng(shape[-1])
    if "INT" in dtype:
        values = array(rng.integers(-(2**63), 2**63, shape), dtype)
        values[..., ::2] = rng.integers(0, 9, values[..., ::2].shape)
    else:
        values = rng.normal(size=shape)
        values[..., ::2] = rng.choice([*SPECIAL, *range(-9, 9)], values[..., ::2].shape)
    return tensor(values, dtype, rng)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16", "DOUBLE", "INT8", "INT64"])
@pytest.mark.parametrize("length", [1, 100, 129, 50_000])
def test_the_order_is_pytorchs_stable_one(planner, dtype, length):
    x = lines(dtype, (2, length))
    for descending in (False, True):
        expected = exact(x).sort(dim=1, descending=descending, stable=True)
        outs = Out(x.dims, dtype), Out(x.dims, "INT64")
        values, indices = result_of(planner, "Sort", x, False, 1, descending, *outs)
        equal(indices.read(), expected.indices)
        equal(exact(values), expected.values)
        for k in {0, 1, length // 16, length // 2}:
            outs = Out((2, k), dtype), Out((2, k), "INT32")
            _, indices = result_of(planner, "Topk", x, k, -1, descending, False, *outs)
            equal(indices.read(), expected.indices[:, :k])


@pytest.mark.parametrize("k", [3, 30])
def test_the_top_of_a_line_in_which_each_element_beats_all_before_it(planner, k):
    outs = Out((k,)), Out((k,), "INT64")
    _, indices = result_of(planner, "Topk", np.arange(1000), k, 0, True, True, *outs)
    equal(indices.read(), 999 - np.arange(k))


def test_medians_with_nans(planner):
    x = np.array([[3, np.nan, 1, np.nan, 2, 2], [np.nan] * 6, [5, 4, 4, 4, 0, 9]])
    for name, function in [("MedianDim", torch.median), ("NanMedianDim", torch.nanmedian)]:
        values, indices = result_of(planner, name, x, 1, False, Out((3,)), Out((3,), "INT64"))
        expected = function(torch.from_numpy(x), 1)
        equal(values.read(), expected.values)
        expected.indices[1] = 0  # PyTorch leaves open which of these NaNs it picks.
        equal(indices.read(), expected.indices)
    equal(result_of(planner, "Median", x, Out(())).read(), np.nan)
    equal(result_of(planner, "NanMedian", x, Out(())).read(), 3)
    equal(result_of(planner, "Median", np.ones((0, 2)), Out(())).read(), np.nan)


@pytest.mark.parametrize("dim", [0, 1, -1])
def test_distinct_slices(planner, dim):
    x = np.random.default_rng(0).integers(-1, 2, (2, 3, 2)).repeat(2, 0)[:, [2, 0, 0, 2, 1]]
    x = np.concatenate([x, x[..., :1]], -1)
    for name, function, flags in [
        ("UniqueDim", torch.unique, (True, True)),
        ("UniqueConsecutive", torch.unique_consecutive, (True, True)),
    ]:
        outs = [Out(x.shape, "INT32"), *[Out((x.shape[dim],), "INT64")] * 2]
        results = result_of(planner, name, x, *flags, dim, *outs, dtype="INT32")
        expected = function(torch.from_numpy(x), return_inverse=True, return_counts=True, dim=dim)
        for ours, theirs in zip(results, expected, strict=True):
            equal(ours.read(), theirs)


def test_each_nan_is_distinct_and_outputs_that_are_not_asked_for_are_left_alone(planner):
    x, unwanted = np.array([[np.nan, 0.0], [-0.0, np.nan]]), tensor([7, 7], "INT64")
    values, _, counts = result_of(
        planner, "Unique2", x, True, False, True, Out((4,)), unwanted, Out((4,), "INT64")
    )
    equal(values.read(), [0, np.nan, np.nan])
    equal(counts.read(), [2, 1, 1])
    equal(unwanted.read(), [7, 7])
    values, *_ = result_of(
        planner, "UniqueConsecutive", x, False, False, 1000, Out((4,)), None, None
    )
    equal(values.read(), [np.nan, 0, np.nan])


@pytest.mark.parametrize("right", [False, True])
def test_each_line_is_sought_in_its_own_sequence(planner, right):
    rng = np.random.default_rng(0)
    sequences, x = rng.integers(9, size=(2, 3, 7)), rng.integers(-2, 20, (2, 3, 5)) / 2
    x[0, 0, 0], sorter = np.nan, sequences.argsort()
    expected = torch.searchsorted(
        *map(torch.from_numpy, (sequences, x)), right=right, sorter=torch.from_numpy(sorter)
    )
    given = tensor(sequences, "INT32", rng), tensor(x, "FLOAT", rng), True, right, sorter
    equal(result_of(planner, "SearchSorted", *given, Out(x.shape, "INT32")).read(), expected)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16", "INT32"])
@pytest.mark.parametrize("right", [False, True])
def test_a_few_values_in_long_sequences(planner, dtype, right):
    rng = np.random.default_rng(0)
    sequences, x = np.sort(rng.integers(99, size=(2, 20_011))), rng.integers(99, size=(2, 11))
    x[:, :2] = -1, 100
    expected = torch.searchsorted(*map(torch.from_numpy, (sequences, x)), right=right)
    given = tensor(sequences, dtype, rng), tensor(x, dtype, rng), False, right, None
    equal(result_of(planner, "SearchSorted", *given, Out(x.shape, "INT64")).read(), expected)


def test_a_bad_sorter_fails_the_task(planner):
    values = [np.ones(3), np.ones(2), False, False, np.array([0, 3, 1]), Out((2,), "INT64")]
    arguments = arguments_for("SearchSorted", values).values()
    planner.refuses(TASK_FAILED, ["sorter", "from 0 to 2"], "SearchSorted", *arguments)


def test_refusals(planner):
    assert_refused(planner, "Topk", "k is 5, but must be from 0 to 4", k=5)
    assert_refused(planner, "TopkV2", "sortPolicy is 0", sortPolicy=0)
    assert_refused(planner, "Kthvalue", "k is 0, but must be from 1 to 3", k=0)
    assert_refused(planner, "MedianDim", "must not be empty", self=np.ones((1, 2, 3, 0)))
    assert_refused(planner, "Median", "must not be empty", self=empty((0,), "INT32"))
    endless = empty((1,), "FLOAT").but(dims=(2**50,), strides=(0,))
    assert_refused(planner, "Median", "too little memory", self=endless)
    assert_refused(planner, "Unique", "inverseOut is null", NULL_POINTER, inverseOut=None)
    assert_refused(planner, "Unique", "contiguous", valueOut=empty((24,), "FLOAT", strides=(2,)))
    assert_refused(planner, "UniqueDim", "must not be empty", self=np.ones((3, 0)))
    assert_refused(planner, "SearchSorted", "as outInt32 is true", outInt32=True)
    assert_refused(planner, "SearchSorted", "before the last", sortedSequence=np.ones((2, 3)))
