"""Resizing of lines and volumes, and the exact and the anti-aliased linear filters."""

import math

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS

aten = torch.ops.aten

# The forward operator, its axes, and PyTorch's.
OPERATORS = [
    ("Nearest1dV2", 1, "upsample_nearest1d"),
    ("Nearest3d", 3, "upsample_nearest3d"),
    ("NearestExact1d", 1, "_upsample_nearest_exact1d"),
    ("NearestExact2d", 2, "_upsample_nearest_exact2d"),
    ("NearestExact3d", 3, "_upsample_nearest_exact3d"),
    ("Linear1d", 1, "upsample_linear1d"),
    ("Trilinear3d", 3, "upsample_trilinear3d"),
    ("Bilinear2dAA", 2, "_upsample_bilinear2d_aa"),
]


@pytest.mark.parametrize(("name", "axes", "function"), OPERATORS)
@pytest.mark.parametrize("seed", range(8))
def test_sizes_and_scales(device, name, axes, function, seed):
    """PyTorch computes positions in float32 too. They are below 16, and values at most 4, so a
    rounding of each moves a term by at most 128 units for each axis."""
    rng = np.random.default_rng(seed)
    shape = (2, 3, *map(int, rng.integers(4, 16, axes)))
    factors = rng.choice([0.3, 0.6, 1, 1.7, 2, 3.1], axes).tolist()
    sizes = tuple(int(side * factor) for side, factor in zip(shape[2:], factors, strict=True))
    scales = factors if seed % 2 else [0.0] * axes
    if name.endswith("V2"):  # Its scale is a float.
        scales = np.float32(scales).tolist()
    align = [] if "Nearest" in name else [seed % 4 < 2]
    x, gradient = rng.integers(-4, 5, shape), rng.integers(-4, 5, (2, 3, *sizes))
    leaf = torch.from_numpy(x).float().requires_grad_()
    result = getattr(aten, function)(leaf, sizes, *align, *(scale or None for scale in scales))
    result.backward(torch.from_numpy(gradient).float())

    error = 0 if "Nearest" in name else 128 * axes * UNIT
    options = {"dtype": FLOATS[seed % 3], "rng": rng}
    given = [x, sizes, *align, *scales, Out(result.shape)]
    out = result_of(device, f"Upsample{name}", *given, **options)
    assert_within(out, result.detach().double(), error)
    given = [gradient, sizes, shape, *align, *scales, Out(shape)]
    out = result_of(device, f"Upsample{name.removesuffix('V2')}Backward", *given, **options)
    assert_within(out, leaf.grad.double(), error * math.prod(max(f, 1) for f in factors))


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("UpsampleLinear1d", "self has shape [2, 3]", {"self": np.ones((2, 3))}),
        ("UpsampleNearest3d", "outputSize is [2, 2]", {"outputSize": (2, 2)}),
        ("UpsampleNearest3d", "out has dtype UINT8", {"out": Out((1, 2, 3, 2, 5), "UINT8")}),
        ("UpsampleLinear1dBackward", "inputSize is [2, 3, 0]", {"inputSize": (2, 3, 0)}),
        ("UpsampleLinear1dBackward", "gradOut has shape", {"outputSize": (9,)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
