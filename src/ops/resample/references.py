"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, image, scaled

aten = torch.ops.aten

# A source coordinate is computed in the result's precision, so a weight is off by as many roundings
# as the coordinate is large. The samples' sides are at most 64.
UNITS = 64


def resizing(function, *options, backward=False, **exceptions):
    """A scale of 0 means None to PyTorch."""

    def sample(size):
        x = image(size)
        batch, channels, *sides = scaled(size, 1, 2, 2, 5)
        sizes = [x.dims[2:], (batch, channels, *sides)] if backward else [tuple(sides)]
        return [x, *sizes, *options, 0.0, 0.0]

    def reference(*arguments):
        return function(*arguments[:-2], *(scale or None for scale in arguments[-2:]))

    return Reference(reference, sample, UNITS, **exceptions)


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
}
