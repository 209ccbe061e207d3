"""Operators that move or make elements, and those that do so by an index."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import exact
from support.runner import NULL_POINTER
from support.samples import Out, assert_refused, result_of
from support.tensors import Scalar, TensorList, equal, random_shape, tensor

DTYPES = ["FLOAT", "FLOAT16", "BF16", "INT8", "INT64", "DOUBLE", "INT16"]
IMAGINARY = Scalar(2j, "COMPLEX128")
COMPLEX_IMAGE = tensor(np.ones((1, 2, 3, 4)), "COMPLEX64")


def some_axis(rng, x):
    return int(rng.integers(-x.ndim, x.ndim))


def whole(rng, low, high, count=None):
    drawn = rng.integers(low, high + 1, count)
    return int(drawn) if count is None else tuple(map(int, drawn))


# Each draws the arguments between the input and the output, and gives PyTorch's result.


def permute(rng, x):
    dims = tuple(int(axis) - x.ndim * whole(rng, 0, 1) for axis in rng.permutation(x.ndim))
    return [dims], x.permute(dims)


def slice_(rng, x):
    dim = some_axis(rng, x)
    bounds = [*whole(rng, -x.shape[dim] - 2, x.shape[dim] + 2, 2), whole(rng, 1, 3)]
    bounds[:2] = sorted(bounds[:2], key=lambda place: place % (x.shape[dim] + 3))
    return [dim, *bounds], torch.ops.aten.slice(x, dim, *bounds)


def repeat(rng, x):
    repeats = tuple(map(int, rng.choice([1, 1, 2], min(x.ndim + whole(rng, 0, 1), 8))))
    return [repeats], x.repeat(repeats)


def interleave(rng, x):
    repeats, dim = whole(rng, 0, 3), some_axis(rng, x)
    return [repeats, dim, repeats * x.shape[dim]], x.repeat_interleave(repeats, dim)


def roll(rng, x):
    dims = tuple(some_axis(rng, x) for _ in range(rng.integers(4)))
    shifts = whole(rng, -500, 500, max(len(dims), 1))
    return [shifts, dims], torch.roll(x, shifts, dims)


def pad(rng, x):
    lengths = x.shape[::-1][: whole(rng, 0, min(x.ndim, 3))]
    sizes = sum((whole(rng, -((length - 1) // 2), 3, 2) for length in lengths), ())
    return [sizes, -7.0], functional.pad(x, sizes, value=-7)


def reflect(rng, x):
    sizes = whole(rng, -((x.shape[-1] - 1) // 2), x.shape[-1] - 1, 2)
    return [sizes], functional.pad(x, sizes, "reflect")


def flip(rng, x):
    dims = tuple(map(int, rng.permutation(x.ndim)[: whole(rng, 0, x.ndim)] - x.ndim))
    return [dims], x.flip(dims)


def interleave_flat(rng, x):
    repeats = whole(rng, 0, 3)
    return [repeats, repeats * x.numel()], x.repeat_interleave(repeats)


def interleave_counts(rng, x):
    dim = some_axis(rng, x)
    counts = rng.integers(3, size=rng.choice([1, x.shape[dim]]))
    expected = x.repeat_interleave(torch.from_numpy(counts), dim)
    return [counts, dim, expected.shape[dim]], expected


def triangle(reference):
    def draw(rng, x):
        diagonal = whole(rng, -x.shape[-2] - 1, x.shape[-1] + 1)
        return [diagonal], reference(x, diagonal)

    return draw


def gather(most_rank):
    def draw(rng, x):
        dim = some_axis(rng, x)
        index = rng.integers(x.shape[dim], size=whole(rng, 1, 9, whole(rng, 1, most_rank)))
        expected = np.take(x.numpy(), index, dim)
        return [dim, tensor(index, str(rng.choice(["INT32", "INT64"])), rng)], torch.from_numpy(
            expected
        )

    return draw


def index_copy(rng, x):
    dim = some_axis(rng, x)
    index = torch.from_numpy(rng.permutation(x.shape[dim])[: whole(rng, 0, x.shape[dim])])
    source = x.index_select(dim, index).flip(dim) // 2
    return [dim, index.numpy(), source.numpy()], x.index_copy(dim, index, source)


def index_fill(rng, x):
    dim = some_axis(rng, x)
    index = whole(rng, -x.shape[dim], x.shape[dim] - 1, 5)
    return [dim, index, 9.0], x.index_fill(dim, torch.tensor(index), 9)


# With the least and the greatest rank.
CASES = {
    "Permute": (permute, 1, 8),
    "Slice": (slice_, 1, 8),
    "Repeat": (repeat, 1, 8),
    "RepeatInterleaveIntWithDim": (interleave, 1, 8),
    "RepeatInterleaveInt": (interleave_flat, 1, 8),
    "RepeatInterleaveWithDim": (interleave_counts, 1, 8),
    "Flip": (flip, 1, 8),
    "Roll": (roll, 1, 8),
    "ConstantPadNd": (pad, 1, 8),
    "ReflectionPad1d": (reflect, 2, 3),
    "Tril": (triangle(torch.tril), 2, 8),
    "Triu": (triangle(torch.triu), 2, 8),
    "InplaceTriu": (triangle(torch.triu), 2, 8),
    "InplaceTril": (triangle(torch.tril), 2, 8),
    "GatherV2": (gather(2), 1, 7),
    "IndexSelect": (gather(1), 1, 8),
    "InplaceIndexCopy": (index_copy, 1, 8),
    "InplaceIndexFillTensor": (index_fill, 1, 8),
    "InplaceZero": (lambda rng, x: ([], x * 0), 0, 8),
    "InplaceFillScalar": (lambda rng, x: ([-3.0], x * 0 - 3), 0, 8),
}


@pytest.mark.parametrize("name", CASES)
def test_against_pytorch(device, name):
    draw, least_rank, most_rank = CASES[name]
    for seed, dtype in enumerate(DTYPES * 2):
        rng = np.random.default_rng(seed)
        shape = (4, 5, *random_shape(rng, 2000))[-most_rank:][-max(least_rank, whole(rng, 1, 8)) :]
        x = tensor(rng.integers(-99, 99, shape), dtype, rng)
        middle, expected = draw(rng, exact(x))
        out = [] if name.startswith("Inplace") else [Out(expected.shape)]
        equal(result_of(device, name, x, *middle, *out, dtype=dtype, rng=rng).read(), expected)


@pytest.mark.parametrize("dtype", ["COMPLEX64", "COMPLEX128"])
@pytest.mark.parametrize("name", CASES)
def test_complex_elements_keep_both_parts(device, name, dtype):
    draw, least_rank, _ = CASES[name]
    rng = np.random.default_rng(least_rank)
    real, imaginary = torch.from_numpy(rng.integers(-99, 99, (2, 5, 6, 70)).astype(float))
    # The same draws move both parts alike. A value that is filled in has no imaginary part.
    middle, expected = draw(np.random.default_rng(1), real)
    other_middle, moved = draw(np.random.default_rng(1), imaginary)
    _, filled = draw(np.random.default_rng(1), imaginary * 0)
    if name == "InplaceIndexCopy":
        middle[2] = middle[2] + 1j * other_middle[2]
    x = tensor(torch.complex(real, imaginary).numpy(), dtype, rng)
    out = [] if name.startswith("Inplace") else [Out(expected.shape)]
    np.testing.assert_array_equal(
        result_of(device, name, x, *middle, *out, dtype=dtype, rng=rng).read(),
        torch.complex(expected, moved - filled).numpy(),
    )


@pytest.mark.parametrize("dtype", ["COMPLEX64", "COMPLEX128"])
def test_complex_scalars(device, dtype):
    value = Scalar(2 - 3j, "COMPLEX128")
    for name, arguments, expected in [
        ("InplaceFillScalar", [value], [2 - 3j, 2 - 3j]),
        ("InplaceIndexFillTensor", [0, (-1,), value], [1, 2 - 3j]),
        ("ConstantPadNd", [(1, 0), value, Out((3,))], [2 - 3j, 1, 1]),
    ]:
        out = result_of(device, name, np.ones(2), *arguments, dtype=dtype)
        assert out.read().tolist() == expected


def test_a_complex_scalar_that_a_real_type_can_hold(device):
    for value, dtype, expected in [(2 + 0j, "FLOAT", 2), (3j, "BOOL", 1)]:
        out = result_of(device, "InplaceFillScalar", Out((1,), dtype), Scalar(value, "COMPLEX128"))
        equal(out.read(), [expected])


@pytest.mark.parametrize("shape", [(9,), (9, 3), (9, 100), (100, 9), (40, 9, 3000)])
def test_indexing_converts_between_types(device, shape):
    rng = np.random.default_rng(0)
    dim, index = shape.index(9), np.array([7, 0, 3])
    values = rng.integers(-99, 99, shape)
    picked = np.take(values, index, dim)
    out = Out(picked.shape, "INT32")
    equal(result_of(device, "IndexSelect", values, dim, index, out, dtype="FLOAT16").read(), picked)
    source = tensor(-picked, "DOUBLE")
    out = result_of(device, "InplaceIndexCopy", values, dim, index, source, dtype="BF16")
    values[(slice(None),) * dim + (index,)] *= -1
    equal(out.read(), values)


@pytest.mark.parametrize("seed", range(8))
def test_nonzero(device, seed):
    rng = np.random.default_rng(seed)
    dtype = ["FLOAT", "BOOL", "INT64", "COMPLEX64", "BF16", "DOUBLE"][seed % 6]
    shape = [(90_000,), (300, 7, 50)][seed] if seed < 2 else (3, *random_shape(rng, 9000)[:7])
    choices = {"INT64": [0, 0, 2**32], "COMPLEX64": [0, 1j, 1], "DOUBLE": [0, -0.0, 1e-300]}
    x = tensor(rng.choice(choices.get(dtype, [0, -0.0, np.nan, 0.5]), shape), dtype, rng)
    room = tensor(np.full((np.prod(shape), len(shape)), -1), "INT64")
    expected = np.argwhere(x.read() != 0)
    equal(result_of(device, "Nonzero", x, room).read(), expected)
    assert (room.buffer.bytes.view(np.int64)[expected.size :] == -1).all()


@pytest.mark.parametrize(
    ("words", "out"),
    [
        ("room for the position of every element", tensor(np.zeros((5, 2)), "INT64")),
        ("must be contiguous", tensor(np.zeros((6, 2)), "INT64", strides=(1, 6))),
    ],
)
def test_nonzero_needs_dense_room_for_every_element(planner, words, out):
    planner.refuses(161002, [words], "Nonzero", tensor(np.ones((2, 3))), out)


@pytest.mark.parametrize("seed", range(7))
def test_cat(device, seed):
    rng = np.random.default_rng(seed)
    shape = (3, *random_shape(rng, 3000)[:7])
    dim = whole(rng, 0, len(shape) - 1)
    parts = [
        tensor(rng.integers(-99, 99, (*shape[:dim], length, *shape[dim + 1 :])), dtype, rng)
        for length, dtype in zip(whole(rng, 0, 9, seed + 1), DTYPES, strict=False)
    ]
    expected = torch.cat([exact(part) for part in parts], dim)
    equal(
        result_of(device, "Cat", parts, dim - len(shape), Out(expected.shape), rng=rng).read(),
        expected,
    )


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((0.0, 5.0, 1.0), "FLOAT16"),
        ((1.5, -9000.0, -0.25), "FLOAT"),
        ((2**53, 2**53 + 9, 2), "INT64"),
        ((3, 3, 1), "INT32"),
    ],
)
def test_arange(device, bounds, dtype):
    expected = bounds[0] + bounds[2] * np.arange(-((bounds[0] - bounds[1]) // bounds[2]))
    out = result_of(
        device, "Arange", *bounds, Out((1, *expected.shape), dtype), rng=np.random.default_rng(0)
    )
    assert out.read().tolist() == [expected.tolist()]


def test_a_range_of_integers_may_be_counted_without_the_fractions(planner):
    equal(result_of(planner, "Arange", 0.0, 3.5, 1.0, Out((3,), "INT64")).read(), [0, 1, 2])
    equal(result_of(planner, "Arange", 0.0, 3.5, 1.0, Out((4,), "INT64")).read(), [0, 1, 2, 3])


def test_a_closed_range_of_integers_is_exact(planner):
    out = result_of(planner, "Range", 2**53 + 5, 2**53 + 1, -2, Out((3,), "INT64"))
    assert out.read().tolist() == [2**53 + 5, 2**53 + 3, 2**53 + 1]


@pytest.mark.parametrize(
    ("start", "end", "dtype", "expected"),
    [
        (0.1, 0.7, "DOUBLE", [0.1]),
        (0.1, 0.7, "DOUBLE", [0.1, 0.7]),
        (-1e308, 1e308, "DOUBLE", [-1e308, 0, 1e308]),
        (-2.5, 4.5, "INT32", [-2, 0, 2, 4]),
        (1j, 2 + 3j, "COMPLEX64", [1j, 1 + 2j, 2 + 3j]),
    ],
)
def test_linspace(planner, start, end, dtype, expected):
    ends = [Scalar(each, "COMPLEX128") for each in (start, end)]
    out = result_of(planner, "Linspace", *ends, len(expected), Out((len(expected),), dtype))
    assert out.read().tolist() == expected


def test_a_long_linspace_has_both_halves(planner):
    out = result_of(planner, "Linspace", -3, 25_000, 100_013, Out((100_013,)))
    equal(out.read(), np.arange(100_013) / 4 - 3)


@pytest.mark.parametrize("chunks", [1, 2, 3, 7])
@pytest.mark.parametrize("dim", [0, 1])
def test_chunk_cat_pads_with_zeros(device, dim, chunks):
    rng = np.random.default_rng(chunks)
    parts = [rng.integers(1, 99, shape) for shape in [(3, 5), (3, 4, 2), (3, 1, 2, 3)]]
    expected = torch._chunk_cat([torch.from_numpy(part) for part in parts], dim, chunks)
    out = Out(expected.shape, "FLOAT")
    out = result_of(device, "ChunkCat", parts, dim, chunks, out, dtype="BF16", rng=rng)
    equal(out.read(), expected)


@pytest.mark.parametrize("shape", [(3, 5), (3, 2), (4, 2), (7, 2), (9, 2), (5, 1), (3, 3, 3)])
@pytest.mark.parametrize("wrap", [False, True])
def test_fill_diagonal(planner, shape, wrap):
    expected = np.zeros(shape)
    np.fill_diagonal(expected, 2, wrap)
    rng = np.random.default_rng(0)
    out = result_of(planner, "InplaceFillDiagonal", np.zeros(shape), 2, wrap, rng=rng)
    equal(out.read(), expected)


@pytest.mark.parametrize("mode", ["reflect", "replicate"])
@pytest.mark.parametrize("padding", [(3, 3, 2, 2), (-2, 3, 1, -1), (3, -3, -3, 2), (-5, 3, 2, -4)])
def test_edge_padding_and_its_gradient(planner, mode, padding):
    """The result is a window on the input that has been extended both ways."""
    name = "ReflectionPad2d" if mode == "reflect" else "ReplicationPad2d"
    rng = np.random.default_rng(0)
    x = torch.from_numpy(rng.integers(-9, 9, (2, 3, 4)).astype(float)).requires_grad_()
    left, right, top, bottom = padding
    extended = functional.pad(x, (3, 3, 2, 2), mode)
    expected = extended[:, 2 - top : 5 + bottom, 3 - left : 7 + right]
    values = x.detach().numpy()
    out = result_of(planner, name, values, padding, Out(expected.shape), rng=rng)
    equal(out.read(), expected.detach())
    weights = rng.integers(-9, 9, expected.shape).astype(float)
    expected.backward(torch.from_numpy(weights))
    out = result_of(planner, f"{name}Backward", weights, values, padding, Out(x.shape), rng=rng)
    equal(out.read(), x.grad)


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        ("repeats[1] is -1", [2, -1, 2]),
        ("repeats[2] is 2, but must be from 0 to 1", [2, 0, 2]),
        ("repeats has the sum 2, but outputSize is 3", [1, 0, 1]),
    ],
)
def test_counts_that_do_not_give_the_output_size_fail_the_task(planner, words, counts):
    assert_refused(planner, "RepeatInterleaveWithDim", words, status=100000, repeats=counts)


def test_a_causal_mask_from_infinities(device):
    mask = result_of(device, "InplaceFillScalar", Out((2, 3)), -np.inf)
    equal(
        result_of(device, "InplaceTriu", mask, 1).read(), [[0, -np.inf, -np.inf], [0, 0, -np.inf]]
    )


def test_the_last_of_equal_indices_wins(device):
    source = np.arange(4.0)[:, None] * np.ones(40_000)
    out = result_of(device, "InplaceIndexCopy", np.zeros((2, 40_000)), 0, [1, 0, 1, 1], source)
    equal(out.read(), source[[1, 3]])


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Arange", "step is -0.5", {"step": -0.5}),
        ("Arange", "step is 0", {"step": Scalar(0)}),
        ("Arange", "it must have 6 elements", {"out": Out((7,))}),
        ("Arange", "too many steps", {"step": Scalar(1e-300, "DOUBLE")}),
        ("Arange", "step is -1", {"start": 2**60, "end": 2**60 + 1, "step": -1, "out": Out((1,))}),
        ("InplaceFillScalar", "value has the imaginary part 2", {"value": IMAGINARY}),
        ("InplaceIndexFillTensor", "value has the imaginary part 2", {"value": IMAGINARY}),
        ("ConstantPadNd", "value has the imaginary part 2", {"value": IMAGINARY}),
        ("Roll", "cannot hold the imaginary parts", {"self": COMPLEX_IMAGE}),
        ("IndexSelect", "cannot hold the imaginary parts", {"self": COMPLEX_IMAGE}),
        ("Cat", "cannot hold the imaginary parts", {"tensors": [COMPLEX_IMAGE] * 2}),
        ("Cat", "tensors is empty", {"tensors": []}),
        (
            "Cat",
            "tensors[1] has shape [1, 2, 3, 5]",
            {"tensors": [np.ones((1, 2, 3, 4)), np.ones((1, 2, 3, 5))]},
        ),
        ("Cat", "must have length 2", {"out": Out((3, 2, 3, 4))}),
        ("Permute", "dims is [0, 1, 1, 2]", {"dims": (0, 1, 1, 2)}),
        ("Permute", "dims is [0, 1]", {"dims": (0, 1)}),
        ("Slice", "step is 0", {"step": 0}),
        ("Slice", "that of the slice", {"end": 2}),
        ("Repeat", "repeats is [2]", {"repeats": (2,)}),
        ("Repeat", "repeats has -1", {"repeats": (-1, 1, 1, 1)}),
        ("RepeatInterleaveIntWithDim", "outputSize is 5", {"outputSize": 5}),
        ("Roll", "shifts is [1]", {"shifts": (1,)}),
        ("ConstantPadNd", "pad is [1]", {"pad": (1,)}),
        ("ConstantPadNd", "pad is [-3, -2]", {"pad": (-3, -2)}),
        ("ReflectionPad1d", "padding is [4, 0]", {"padding": (4, 0)}),
        ("ReplicationPad2d", "must have 4 sizes", {"padding": (1, 1)}),
        ("ReplicationPad1d", "padding is [-3, -2]", {"padding": (-3, -2)}),
        ("ReflectionPad3d", "rank 4 or 5", {"self": np.ones((4, 4, 4))}),
        ("ReflectionPad1dBackward", "that of self, padded", {"padding": (1, 1)}),
        ("Stack", "tensors[1] has shape [2]", {"tensors": [np.ones((1, 2, 3, 4)), np.ones(2)]}),
        ("Stack", "dim is 5", {"dim": 5}),
        ("Stack", "no room for another axis", {"tensors": [np.ones((1,) * 8)]}),
        ("ChunkCat", "numChunks is 0", {"numChunks": 0}),
        ("ChunkCat", "must have elements", {"tensors": [np.ones((0, 2))]}),
        ("SplitWithSize", "splitSize is [4, -1]", {"splitSize": (4, -1)}),
        ("SplitWithSize", "out has 2 entries", {"splitSize": (1, 1, 1)}),
        ("Flip", "only once", {"dims": (3, -1)}),
        ("ChannelShuffle", "groups is 4", {"groups": 4}),
        ("RepeatInterleaveInt", "outputSize is 5", {"outputSize": 5}),
        ("RepeatInterleaveWithDim", "a list of 3", {"repeats": [1, 2]}),
        ("UnfoldGrad", "size is 7", {"size": 7}),
        ("UnfoldGrad", "that of the windows", {"step": 1}),
        ("Linspace", "steps is -1", {"steps": -1}),
        ("InplaceFillTensor", "must have one element", {"value": np.ones(2)}),
        ("InplaceFillDiagonal", "axes of one length", {"selfRef": np.ones((2, 2, 3))}),
        ("Tril", "rank 2 or more", {"self": np.ones(3)}),
        ("GatherV2", "dim is -5", {"dim": -5}),
        ("IndexSelect", "rank 0 or 1", {"index": [[0, 1]]}),
        ("InplaceIndexCopy", "source has shape [2]", {"source": np.ones(2)}),
        ("InplaceIndexFillTensor", "index[1] is -4", {"index": (0, -4)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


@pytest.mark.parametrize(
    ("name", "index"),
    [("GatherV2", [[2, 3]]), ("IndexSelect", [0, -1]), ("InplaceIndexCopy", [0, 3])],
)
def test_an_index_out_of_range_fails_the_task_and_nothing_is_written(planner, name, index):
    assert_refused(planner, name, f"index[1] is {np.ravel(index)[1]}", status=100000, index=index)


def test_a_null_member_of_a_list(planner):
    assert_refused(planner, "Cat", "tensors[0] is null", NULL_POINTER, tensors=TensorList([None]))
