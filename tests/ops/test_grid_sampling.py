import itertools

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within
from support.runner import NULL_POINTER
from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor

aten = torch.ops.aten
LINEAR, NEAREST, CUBIC = range(3)
ZEROS, BORDER, REFLECTION = range(3)


@pytest.mark.parametrize(("axes", "mode"), [(2, 0), (2, 1), (2, 2), (3, 0), (3, 1)])
@pytest.mark.parametrize("padding", [ZEROS, BORDER, REFLECTION])
@pytest.mark.parametrize("align", [False, True])
def test_every_mode(device, axes, mode, padding, align):
    """Coordinates are multiples of 1/32, so positions are exact, and some are on an edge or between
    two pixels. Values are at most 1, so each bound is a few roundings for each term of its sum."""
    rng = np.random.default_rng(mode)
    for (dtype, unit), sides in zip(
        [("FLOAT", UNIT), ("DOUBLE", DOUBLE_UNIT)], [(3, 8, 5), (4, 1, 6)], strict=True
    ):
        x = rng.integers(-8, 9, (2, 35, *sides[-axes:])) / 8
        grid = rng.integers(-130, 131, (2, *(2, 9, 7)[-axes:], axes)) / 32
        grid[:, ::2] = np.round(grid[:, ::2] * 4) / 16
        leaves = [torch.from_numpy(v).requires_grad_() for v in (x, grid)]
        result = torch.grid_sampler(*leaves, mode, padding, align)
        gradient = rng.integers(-8, 9, result.shape) / 8
        result.backward(torch.from_numpy(gradient))

        given, name = [x, grid, mode, padding, align], f"GridSampler{axes}D"
        out = result_of(device, name, *given, Out(result.shape), dtype=dtype, rng=rng)
        assert_within(out, result.detach(), 32 * unit)
        given = [gradient, *given, (True, True), Out(x.shape), Out(grid.shape)]
        outs = result_of(device, f"{name}Backward", *given, dtype=dtype, rng=rng)
        assert_within(outs[0], leaves[0].grad, 4 * unit * grid[0].size)
        assert_within(outs[1], leaves[1].grad, 32 * unit * x.shape[1] * max(sides))


@pytest.mark.parametrize("mode", [LINEAR, NEAREST, CUBIC])
def test_a_point_that_is_nowhere_reads_nothing(device, mode):
    grid = [[[[np.nan, 0], [0, np.inf], [-np.inf, 0], [1e30, -1e30]]]]
    given = [np.ones((1, 1, 3, 3)), grid, mode, ZEROS, False, Out((1, 1, 1, 4))]
    equal(result_of(device, "GridSampler2D", *given).read(), np.zeros((1, 1, 1, 4)))


@pytest.mark.parametrize("padding", [BORDER, REFLECTION])
def test_with_padding_such_a_point_is_in_the_image(device, padding):
    grid = [[[[np.nan, 0], [0, np.inf], [-np.inf, 0], [1e30, -1e30]]]]
    given = [np.ones((1, 1, 3, 3)), grid, LINEAR, padding, False, Out((1, 1, 1, 4))]
    equal(result_of(device, "GridSampler2D", *given).read(), np.ones((1, 1, 1, 4)))


@pytest.mark.parametrize("mask", list(itertools.product([False, True], repeat=2)))
def test_a_gradient_that_the_mask_leaves_out_is_not_written(planner, mask):
    outs = [tensor(np.full((1, 1, 1, 2), -1), "FLOAT") for _ in mask]
    given = [[[[[2]]]], [[[[1, 4]]]], [[[[0, 0]]]], LINEAR, ZEROS, True, mask]
    result_of(planner, "GridSampler2DBackward", *given, *outs)
    for out, values, wanted in zip(outs, [[1, 1], [3, 0]], mask, strict=True):
        equal(out.read().ravel(), values if wanted else [-1, -1])


@pytest.mark.parametrize("size", [(2, 3, 1, 5), (2, 1, 4, 1, 3), (1, 1, 2, 2, 6000)])
@pytest.mark.parametrize("align", [False, True])
def test_affine_grid(device, size, align):
    rng, axes = np.random.default_rng(0), len(size) - 2
    theta = rng.integers(-8, 9, (size[0], axes, axes + 1)) / 8
    expected = aten.affine_grid_generator(torch.from_numpy(theta), size, align)
    out = result_of(device, "AffineGrid", theta, size, align, Out(expected.shape), rng=rng)
    assert_within(out, expected, 16 * DOUBLE_UNIT)


def test_a_gradient_that_the_mask_asks_for_must_not_be_null(planner):
    words = "gridGrad is null, but outputMask"
    assert_refused(planner, "GridSampler2DBackward", words, NULL_POINTER, gridGrad=None)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("GridSampler2D", "interpolationMode is 3", {"interpolationMode": 3}),
        ("GridSampler3D", "interpolationMode is 2", {"interpolationMode": CUBIC}),
        ("GridSampler2D", "paddingMode is 3", {"paddingMode": 3}),
        ("GridSampler2D", "grid has shape [1, 2, 5, 3]", {"grid": np.ones((1, 2, 5, 3))}),
        ("GridSampler2D", "input has shape [1, 2, 0, 4]", {"input": np.ones((1, 2, 0, 4))}),
        ("GridSampler2DBackward", "outputMask has 1 entries", {"outputMask": (True,)}),
        ("AffineGrid", "size is [1, 2, 3]", {"size": (1, 2, 3)}),
        ("AffineGrid", "theta has shape [1, 2, 3]", {"size": (1, 2, 3, 4, 5)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
