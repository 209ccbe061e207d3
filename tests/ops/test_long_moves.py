"""Copies and indexing at sizes that reach their vector loops, and that threads share."""

import numpy as np
import pytest
import torch

from support.samples import Out, result_of
from support.tensors import array, equal, tensor

SIZES = ["UINT8", "FLOAT16", "FLOAT", "INT64", "COMPLEX128"]


def numbers(*shape, below=100):
    """Every type holds them exactly."""
    return np.random.default_rng(shape).integers(below, size=shape)


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("width", [2, 3, 7, 17, 37, 301])
def test_runs_of_every_length(device, dtype, width):
    def check(name, expected, *arguments):
        equal(
            result_of(device, name, *arguments, Out(expected.shape), dtype=dtype).read(), expected
        )

    x = numbers(3, 5, width)
    check("Flip", x[:, ::-1, ::-1], x, (1, 2))
    check("Cat", np.concatenate([x, x[..., 1:]], 2), [x, x[..., 1:]], 2)
    check("RepeatInterleaveIntWithDim", x.repeat(width, 2), x, width, 2, width**2)
    check("RepeatInterleaveIntWithDim", x.repeat(2, 2), x, 2, 2, 2 * width)
    check("Embedding", x[0][[4, 0, 4]], x[0], tensor([4, 0, 4], "INT64"))


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("shape", [(2, 5, 4), (3, 4, 9), (2, 5, 17), (3, 5, 70), (401, 9, 19)])
def test_narrow_borders_of_short_rows(device, dtype, shape):
    x = numbers(*shape)
    for pads in [(1, 1, 1, 1), (0, 3, 2, 0), (2, 0, 0, 0), (8, 4, 0, 1)][
        : 4 if x.size < 9999 else 2
    ]:
        for name, mode, value in [
            ("ConstantPadNd", "constant", [7]),
            ("ReflectionPad2d", "reflect", []),
            ("ReplicationPad2d", "edge", []),
        ]:
            if mode == "reflect" and max(pads) >= shape[2]:
                continue
            options = {"constant_values": 7} if value else {}
            expected = np.pad(x, [(0, 0), pads[2:], pads[:2]], mode, **options)
            out = result_of(device, name, x, pads, *value, Out(expected.shape), dtype=dtype)
            equal(out.read(), expected)


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("shape", [(2, 9, 3), (3, 45, 31), (2, 5, 128), (2, 140, 129)])
def test_triangles_of_short_rows(device, dtype, shape):
    x = numbers(*shape) + 1
    for diagonal in (-7, 1, 200):
        for name, reference in [("Tril", np.tril), ("Triu", np.triu)]:
            out = result_of(device, name, x, diagonal, Out(shape), dtype=dtype)
            equal(out.read(), reference(x, diagonal))


@pytest.mark.parametrize("dtype", ["UINT8", "FLOAT"])
@pytest.mark.parametrize("shape", [(1, 16_384), (3, 20_011)])
def test_long_runs_that_are_repeated(planner, dtype, shape):
    x = numbers(*shape)
    expected = np.tile(x, (2, 1, 3))
    out = result_of(planner, "Repeat", x, (2, 1, 3), Out(expected.shape), dtype=dtype)
    equal(out.read(), expected)


@pytest.mark.parametrize("shape", [(50_021,), (3, 20_011), (1201, 53), (2, 3, 47, 5, 61)])
def test_outputs_that_are_cut_into_parts(planner, shape):
    def check(name, expected, *arguments):
        equal(result_of(planner, name, *arguments, Out(expected.shape)).read(), expected)

    x, axes = numbers(*shape, below=2**24), tuple(range(len(shape)))
    check("Flip", np.flip(x, axes[::2]), x, axes[::2])
    check("Roll", np.roll(x, 1, axes), x, (1,) * len(shape), axes)
    check("Roll", np.roll(x, -5), x, (-5,), ())
    if len(shape) > 1:
        check("Tril", np.tril(x, 1), x, 1)
    check("Stack", np.stack([x, -x], -1), [x, -x], -1)
    check("ConstantPadNd", np.pad(x, (1, 2), constant_values=7), x, (1, 2) * len(shape), 7)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16", "FLOAT16", "INT32"])
@pytest.mark.parametrize(
    ("rows", "picks", "width"), [(50, 1501, 75), (900, 301, 203), (3, 7, 2101)]
)
def test_rows_that_collide(device, dtype, rows, picks, width):
    """Threads share the table's rows. The sums are exact in float32, and are rounded once."""
    table, source = numbers(rows, width), numbers(picks, width)
    index = numbers(picks, below=rows)
    sums, copies = table.copy(), table.copy()
    np.add.at(sums, index, source)
    for row, line in zip(index, source, strict=True):
        copies[row] = line
    given = [table, 0, tensor(index, "INT64"), source]
    out = result_of(device, "IndexAdd", *given, 1, Out(table.shape), dtype=dtype)
    equal(out.read(), array(sums, dtype))
    equal(result_of(device, "InplaceIndexCopy", *given, dtype=dtype).read(), copies)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize("index_type", ["INT64", "INT32"])
@pytest.mark.parametrize(
    ("dim", "shape"),
    [(1, (70, 301)), (0, (301, 70)), (1, (3001, 7)), (2, (9, 701, 5)), (1, (41, 53, 11))],
)
def test_single_elements(planner, dtype, index_type, dim, shape):
    table, index = numbers(*shape), numbers(*shape, below=shape[dim])
    given = [table, dim, tensor(index, index_type)]
    out = result_of(planner, "Gather", *given, Out(shape), dtype=dtype)
    equal(out.read(), np.take_along_axis(table, index, dim))
    terms = torch.from_numpy(table)
    out = result_of(planner, "ScatterAdd", *given, table, Out(shape), dtype=dtype)
    equal(out.read(), array(terms.scatter_add(dim, torch.from_numpy(index), terms), dtype))


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
def test_the_gradient_of_a_large_vocabulary(planner, dtype):
    gradient, index = numbers(90, 37), numbers(90, below=400) * 5
    expected = np.zeros((2003, 37))
    np.add.at(expected, index, gradient)
    given = [gradient, tensor(index, "INT64"), 2003, -1, False, Out(expected.shape)]
    out = result_of(planner, "EmbeddingDenseBackward", *given, dtype=dtype)
    equal(out.read(), array(expected, dtype))


@pytest.mark.parametrize("share", [0.01, 0.9])
def test_long_masks(device, share):
    shape = (3, 101, 131)
    mask = np.random.default_rng(0).random(shape) < share
    x, flags = numbers(*shape, below=2**24), tensor(mask * 129, "UINT8")
    equal(result_of(device, "MaskedSelect", x, flags, Out((x.size,))).read(), x[mask])
    out = result_of(device, "Nonzero", tensor(mask, "BOOL"), Out((x.size, 3), "INT64"))
    equal(out.read(), np.argwhere(mask))
