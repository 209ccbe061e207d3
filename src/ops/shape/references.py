"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import math

import torch

from support.references import (
    Reference,
    Values,
    image,
    matrix,
    scaled,
)


def moving(function, *arguments):
    return Reference(function, lambda size: [image(size), *arguments], units=0)


def arange(start, end, step, dtype):
    count = math.ceil((end - start) / step)
    return (start + step * torch.arange(count, dtype=torch.float64)).to(dtype)


def range_sample(size):
    """The values stay within every type's range."""
    length = min(size, 32)
    return [1.0, 1.0 + 3 * length, 0.5 * length / size]


def interleave(x, repeats, dim, length):
    return x.repeat_interleave(repeats, dim, output_size=length)


REFERENCES = {
    "InplaceZero": Reference(torch.Tensor.zero_, lambda size: [matrix(size)], units=0),
    "InplaceFillScalar": Reference(torch.Tensor.fill_, lambda size: [matrix(size), 0.5], units=0),
    "Arange": Reference(arange, range_sample, twin=torch.arange),
    "Cat": Reference(torch.cat, lambda size: [[image(size)] * 2, 0], units=0),
    "Permute": moving(torch.permute_copy, (3, 0, 2, 1)),
    "Slice": Reference(
        torch.slice_copy, lambda size: [image(size), -1, 1, image(size).dims[-1], 2], units=0
    ),
    "Repeat": moving(torch.Tensor.repeat, (2, 1, 1, 1)),
    "RepeatInterleaveIntWithDim": Reference(
        interleave, lambda size: [image(size), 2, 2, 2 * image(size).dims[2]], units=0
    ),
    "Roll": moving(torch.roll, (1, -1), (2, 3)),
    "ConstantPadNd": moving(torch.constant_pad_nd, (1, 2), 1.5),
    "ReflectionPad1d": Reference(
        torch.ops.aten.reflection_pad1d, lambda size: [Values(scaled(size, 3, 4)), (1, 2)], units=0
    ),
    "Tril": moving(torch.tril, 1),
    "Triu": moving(torch.triu, 1),
}
