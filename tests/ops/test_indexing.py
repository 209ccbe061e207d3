"""Scatters, lists of indices, masks and embeddings."""

import numpy as np
import pytest
import torch

from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor

TASK_FAILED = 100000
REDUCTIONS = {1: "sum", 2: "prod", 3: "amax", 4: "amin", 5: "mean"}


def blank(dtype):
    return tensor(np.zeros(0), dtype)


@pytest.mark.parametrize("dtype", ["DOUBLE", "FLOAT16", "INT16"])
@pytest.mark.parametrize("include_self", [False, True])
@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_every_reduction(planner, reduce, include_self, dtype):
    rng = np.random.default_rng(reduce)
    x, src = rng.integers(-3, 4, (2, 6, 5, 4))
    index = rng.integers(5, size=(5, 4, 4))
    wide = torch.int64 if dtype == "INT16" else torch.float64
    table, terms = (torch.from_numpy(each).to(wide) for each in (x, src))
    expected = table.scatter_reduce(
        1, torch.from_numpy(index), terms, REDUCTIONS[reduce], include_self=include_self
    )
    for name, out in [("ScatterReduce", [Out(x.shape)]), ("InplaceScatterReduce", [])]:
        arguments = [x, -2, index, src, reduce, include_self, *out]
        result = result_of(planner, name, *arguments, dtype=dtype, rng=rng)
        equal(result.read(), expected.half().double() if dtype == "FLOAT16" else expected)


@pytest.mark.parametrize("reduce", [3, 4])
def test_nan_wins_an_extreme(planner, reduce):
    arguments = [[np.nan, 1, 1], 0, [0, 1, 1], [2, np.nan, 0], reduce, True]
    equal(result_of(planner, "InplaceScatterReduce", *arguments).read(), [np.nan, np.nan, 1])


def test_scatter_multiplies_complex_numbers(planner):
    arguments = [np.array([1j, 2]), 0, [0, 0], np.array([1j, 1 + 1j]), 2]
    out = result_of(planner, "InplaceScatter", *arguments, dtype="COMPLEX64")
    assert out.read().tolist() == [-1 - 1j, 2]


ZEROS, ONES = np.zeros(1024, int), np.ones(1024)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ScatterAdd", [[0], 0, ZEROS, ONES, Out((1,))]),
        ("IndexAdd", [[0], 0, ZEROS, ONES / 2, 2, Out((1,))]),
        ("IndexPutImpl", [[0], [ZEROS], [1], True, False]),
        ("InplacePut", [[0], ZEROS, ONES, True]),
        ("EmbeddingDenseBackward", [ONES[:, None], ZEROS, 1, -1, False, Out((1, 1))]),
        ("ReplicationPad1dBackward", [ONES[None], [[0]], (1000, 23), Out((1, 1))]),
        ("RepeatInterleaveGrad", [ONES, [1024], 0, Out((1,))]),
    ],
)
def test_a_sum_of_16_bit_numbers_is_rounded_once(planner, name, arguments):
    """In BF16, 256 + 1 is 256."""
    equal(result_of(planner, name, *arguments, dtype="BF16").read().ravel(), [1024])


def test_out_may_be_self_or_the_source(planner):
    x = tensor([1, 2, 3])
    equal(result_of(planner, "ScatterAdd", x, 0, [1, 1], [10, 20], x).read(), [1, 32, 3])
    equal(result_of(planner, "ScatterAdd", x, 0, [1, 2, 0], x, x).read(), [4, 33, 35])


def test_an_empty_index_still_copies_self(planner):
    nothing = np.zeros(0)
    for name, last in [("Scatter", 0), ("IndexAdd", 1)]:
        equal(result_of(planner, name, [1, 2], 0, nothing, nothing, last, Out((2,))).read(), [1, 2])


@pytest.mark.parametrize("seed", range(24))
def test_lists_of_indices(planner, seed):
    """Each axis is skipped or has an index, and the indices broadcast."""
    rng = np.random.default_rng(seed)
    dtype = ["FLOAT", "INT64", "INT32"][seed % 3]
    x = rng.integers(-99, 99, rng.integers(1, 7, rng.integers(1, 6)))
    shapes = [(), (3,), (2, 1), (2, 3), (1,)]
    count = rng.integers(1, x.ndim + 1)
    given = [
        rng.integers(-length, length, shapes[rng.integers(5)])
        if axis == count - 1 or rng.integers(2)
        else None
        for axis, length in enumerate(x.shape[:count])
    ]
    subscript = tuple(slice(None) if index is None else index for index in given)
    indices = [
        blank(dtype) if index is None else tensor(index, str(rng.choice(["INT32", "INT64"])), rng)
        for index in given
    ]
    out = result_of(planner, "Index", x, indices, Out(x[subscript].shape), dtype=dtype, rng=rng)
    equal(out.read(), x[subscript])

    terms = rng.integers(-9, 9, x[subscript].shape[1:])
    out = result_of(planner, "IndexPutImpl", x, indices, terms, True, False, dtype=dtype, rng=rng)
    np.add.at(x, subscript, np.broadcast_to(terms, x[subscript].shape))
    equal(out.read(), x)


@pytest.mark.parametrize(
    ("dtype", "indices", "expected"),
    [
        ("FLOAT", [blank("FLOAT"), [1]], [[0, 7], [0, 7]]),
        ("FLOAT", [blank("INT64"), [1]], [[0, 0], [0, 0]]),
        ("INT64", [blank("INT64"), [1]], [[0, 7], [0, 7]]),
        ("INT64", [[1], blank("INT64")], [[0, 0], [0, 0]]),
        ("INT64", [[1, 1], blank("INT64")], [[0, 0], [7, 7]]),
        ("INT64", [blank("INT64"), blank("INT64")], [[0, 0], [0, 0]]),
    ],
)
def test_a_member_with_no_entries_skips_or_selects_nothing(planner, dtype, indices, expected):
    arguments = [np.zeros((2, 2)), indices, [7], False, False]
    equal(result_of(planner, "IndexPutImpl", *arguments, dtype=dtype).read(), expected)


def test_masks_of_many_segments(device):
    rng = np.random.default_rng(0)
    x, source = rng.integers(-99, 99, (2, 70, 900))
    mask = rng.random(900) < 0.4
    chosen = np.broadcast_to(mask, x.shape)
    room = Out((x.size,), "FLOAT", contiguous=True)
    equal(result_of(device, "MaskedSelect", x, mask, room, dtype="BF16", rng=rng).read(), x[chosen])
    out = result_of(device, "InplaceMaskedScatter", x, mask, source, dtype="BF16", rng=rng)
    x[chosen] = source.ravel()[: chosen.sum()]
    equal(out.read(), x)


def test_one_hot_along_a_middle_axis(planner):
    classes = np.array([[2, 0], [1, 1]])
    out = result_of(planner, "OneHot", classes, 3, [5], [-1], 1, Out((2, 3, 2)))
    equal(out.read(), np.where(classes[:, None] == np.arange(3)[:, None], 5, -1))


@pytest.mark.parametrize("order", [0, 1, 2.5, np.inf, -np.inf])
def test_embedding_renorm_of_every_order(planner, order):
    table = np.array([[3, -4, 2], [9, 9, 9], [0.5, 0, 0], [7, 0, 1]])
    index = np.array([0, 2, 3, 0])
    expected = torch.embedding_renorm_(torch.tensor(table), torch.tensor(index), 1.5, order)
    out = result_of(planner, "EmbeddingRenorm", table, index, 1.5, order, dtype="DOUBLE")
    np.testing.assert_allclose(out.read(), expected, rtol=16 * 2.0**-53)


def with_entry(shape, place, entry):
    index = np.zeros(shape, int)
    index.flat[place] = entry
    return index


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        (
            "Gather",
            "index[5] is -1, but must be from 0 to 3",
            {"index": with_entry((1, 2, 3, 4), 5, -1)},
        ),
        (
            "Scatter",
            "index[7] is 4, but must be from 0 to 3",
            {"index": with_entry((1, 2, 3, 4), 7, 4)},
        ),
        ("ScatterReduce", "index[7] is 4", {"index": with_entry((1, 2, 3, 4), 7, 4)}),
        ("IndexAdd", "index[2] is 3, but must be from 0 to 2", {"index": [0, 1, 3]}),
        ("IndexFill", "index[0] is -4, but must be from -3 to 2", {"index": [-4]}),
        (
            "Take",
            "index[3] is 24, but must be from -24 to 23",
            {"index": with_entry((4, 6), 3, 24)},
        ),
        (
            "Index",
            "indices[1][1] is 2, but must be from -2 to 1",
            {"indices": [[[0], [0]], [0, 2]]},
        ),
        ("IndexPutImpl", "indices[0][1] is 1", {"indices": [[[0], [1]], [0, 1]]}),
        ("OneHot", "self[9] is 5, but must be from 0 to 4", {"self": with_entry((4, 6), 9, 5)}),
        ("Embedding", "indices[6] is 4", {"indices": with_entry((2, 4), 6, 4)}),
        ("EmbeddingDenseBackward", "indices[6] is 4", {"indices": with_entry((2, 4), 6, 4)}),
        ("EmbeddingBag", "indices[6] is 4", {"indices": with_entry(12, 6, 4)}),
        ("EmbeddingBag", "offsets[2] is 2, but must be from 3 to 12", {"offsets": [0, 3, 2, 9]}),
        ("InplaceMaskedScatter", "source has only 2", {"source": np.ones(2)}),
    ],
)
def test_bad_data_fails_the_task_and_nothing_is_written(planner, name, words, changes):
    assert_refused(planner, name, words, status=TASK_FAILED, **changes)


COMPLEX_IMAGE = tensor(np.ones((1, 2, 3, 4)), "COMPLEX64")


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Gather", "fit in it along every axis but dim", {"self": np.ones((1, 2, 2, 4))}),
        ("Scatter", "the rank of src", {"src": np.ones((1, 2, 3, 3))}),
        ("Scatter", "reduce is 3", {"reduce": 3}),
        ("ScatterReduce", "reduce is 6", {"reduce": 6}),
        ("InplaceScatterReduce", "has no meaning", {"selfRef": COMPLEX_IMAGE, "reduce": 3}),
        ("InplacePut", "as many elements as index", {"source": np.ones(2)}),
        ("Index", "indices has no index", {"indices": [blank("FLOAT")]}),
        ("Index", "indices has 5 entries", {"indices": [[0]] * 5}),
        ("Index", "indices[0] has dtype BOOL", {"indices": [tensor([1], "BOOL")]}),
        ("Index", "does not broadcast", {"indices": [[0, 0, 0], [0, 1]]}),
        ("IndexPutImpl", "that of the selected elements", {"values": np.ones(5)}),
        ("IndexPutImpl", "To skip an axis", {"indices": [blank("INT64"), [0, 1]]}),
        ("OneHot", "numClasses is 0", {"numClasses": 0}),
        ("InplaceMaskedFillScalar", "mask has shape [2, 4, 6]", {"mask": np.ones((2, 4, 6))}),
        ("MaskedSelect", "room for every element", {"out": Out((3,))}),
        ("Embedding", "[rows, columns]", {"weight": np.ones(6)}),
        ("EmbeddingDenseBackward", "a row for each element", {"indices": [0, 1]}),
        ("EmbeddingBag", "mode is 3", {"mode": 3}),
        ("EmbeddingBag", "if perSampleWeights is given", {"perSampleWeights": np.ones(12)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
