"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, image, scaled

aten = torch.ops.aten

# A source coordinate is computed in the result's precision, so a weight is off by as many roundings
# as the coordinate is large. The samples' sides are at most 64.
UNITS = 64


def pictures(size, axes):
    """Lines, images or volumes, and other sizes for them."""
    if axes == 2:
        return image(size), scaled(size, 1, 2, 2, 5)[2:]
    if axes == 3:
        return Values((1, *scaled(size, 2, 2, 3, 4))), scaled(size, 1, 3, 2, 5)[1:]
    *_, width = scaled(size, 1, 2, 3, 4)
    return Values((*scaled(size * 4 // width, 2, 3), width)), (width * 5 // 4,)


def resizing(function, *options, axes=2, backward=False, **exceptions):
    """A scale of 0 means None to PyTorch."""

    def sample(size):
        x, sides = pictures(size, axes)
        sizes = [x.dims[2:], (*x.dims[:2], *sides)] if backward else [sides]
        return [x, *sizes, *options, *[0.0] * axes]

    def reference(*arguments):
        return function(*arguments[:-axes], *(scale or None for scale in arguments[-axes:]))

    return Reference(reference, sample, UNITS, **exceptions)


def grid_sampling(function, axes, backward=False):
    """The grid's gradient jumps at each pixel's centre, so no point may be rounded across one.
    In these multiples of 1/64, every position is exact."""

    def sample(size):
        x, sides = pictures(size, axes)
        grid = Values((x.dims[0], *sides, axes), (-1.25, 1.25), lambda v: np.round(v * 64) / 64)
        if backward:
            return [Values((*x.dims[:2], *sides)), x, grid, 0, 0, False, (True, True)]
        return [x, grid, 0, 0, False]

    return Reference(function, sample)


def affine_grid_sample(size):
    sizes = image(size).dims
    return [Values((sizes[0], 2, 3)), sizes, False]


REFERENCES = {
    "UpsampleBicubic2d": resizing(aten.upsample_bicubic2d, False),
    "UpsampleBicubic2dBackward": resizing(
        aten.upsample_bicubic2d_backward,
        False,
        backward=True,
        own_dtypes="Its tensors keep the table of its specification",
    ),
    "UpsampleBicubic2dAA": resizing(aten._upsample_bicubic2d_aa, False),
    "UpsampleBicubic2dAAGrad": resizing(aten._upsample_bicubic2d_aa_backward, False, backward=True),
    "UpsampleBilinear2d": resizing(aten.upsample_bilinear2d, False),
    "UpsampleBilinear2dBackward": resizing(aten.upsample_bilinear2d_backward, False, backward=True),
    "UpsampleNearest2dV2": resizing(aten.upsample_nearest2d),
    "UpsampleNearest2dBackward": resizing(aten.upsample_nearest2d_backward, backward=True),
    "UpsampleBilinear2dAA": resizing(aten._upsample_bilinear2d_aa, False),
    "UpsampleBilinear2dAABackward": resizing(
        aten._upsample_bilinear2d_aa_backward, False, backward=True
    ),
    "UpsampleNearestExact2d": resizing(aten._upsample_nearest_exact2d),
    "UpsampleNearestExact2dBackward": resizing(
        aten._upsample_nearest_exact2d_backward, backward=True
    ),
    "UpsampleNearest1dV2": resizing(aten.upsample_nearest1d, axes=1),
    "UpsampleNearest1dBackward": resizing(aten.upsample_nearest1d_backward, axes=1, backward=True),
    "UpsampleNearestExact1d": resizing(aten._upsample_nearest_exact1d, axes=1),
    "UpsampleNearestExact1dBackward": resizing(
        aten._upsample_nearest_exact1d_backward, axes=1, backward=True
    ),
    "UpsampleLinear1d": resizing(aten.upsample_linear1d, False, axes=1),
    "UpsampleLinear1dBackward": resizing(
        aten.upsample_linear1d_backward, False, axes=1, backward=True
    ),
    "UpsampleNearest3d": resizing(aten.upsample_nearest3d, axes=3),
    "UpsampleNearest3dBackward": resizing(aten.upsample_nearest3d_backward, axes=3, backward=True),
    "UpsampleNearestExact3d": resizing(aten._upsample_nearest_exact3d, axes=3),
    "UpsampleNearestExact3dBackward": resizing(
        aten._upsample_nearest_exact3d_backward, axes=3, backward=True
    ),
    "UpsampleTrilinear3d": resizing(aten.upsample_trilinear3d, False, axes=3),
    "UpsampleTrilinear3dBackward": resizing(
        aten.upsample_trilinear3d_backward, False, axes=3, backward=True
    ),
    "GridSampler2D": grid_sampling(aten.grid_sampler_2d, 2),
    "GridSampler2DBackward": grid_sampling(aten.grid_sampler_2d_backward, 2, backward=True),
    "GridSampler3D": grid_sampling(aten.grid_sampler_3d, 3),
    "GridSampler3DBackward": grid_sampling(aten.grid_sampler_3d_backward, 3, backward=True),
    "AffineGrid": Reference(
        aten.affine_grid_generator,
        affine_grid_sample,
        lacks={"INT8 UINT8 INT16 INT32 INT64 COMPLEX64 COMPLEX128": "A grid holds real fractions"},
    ),
}
