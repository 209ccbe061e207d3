"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import math

import numpy as np
import torch

from operator_specs import snake_case
from support.references import (
    Reference,
    Values,
    image,
    matrix,
    scaled,
)

aten = torch.ops.aten


def moving(function, *arguments):
    return Reference(function, lambda size: [image(size), *arguments], units=0)


def stepped(start, step, count, dtype):
    if not dtype.is_floating_point and int(step):
        start, step = int(start), int(step)
    return (start + step * torch.arange(count, dtype=torch.float64)).to(dtype)


def arange(start, end, step, dtype):
    return stepped(start, step, math.ceil((end - start) / step), dtype)


def closed_range(start, end, step, dtype):
    return stepped(start, step, math.floor((end - start) / step) + 1, dtype)


def range_sample(size):
    """The values stay within every type's range."""
    length = min(size, 32)
    return [1.0, 1.0 + 3 * length, 0.5 * length / size]


def interleave(x, repeats, dim, length):
    return x.repeat_interleave(repeats, dim, output_size=length)


def interleave_flat(x, repeats, length):
    return x.repeat_interleave(repeats, output_size=length)


def counts(length):
    """Counts from 0 to 2, and their sum."""
    repeats = (np.arange(length) + 2) % 3
    return [repeats, int(repeats.sum())]


def counted_slices(size):
    repeats, total = counts(image(size).dims[2])
    return [image(size), repeats, 2, total]


def counted_gradient(size):
    x, repeats, dim, total = counted_slices(size)
    return [Values((*x.dims[:dim], total, x.dims[3])), repeats, dim]


def interleave_gradient(gradient, repeats, dim):
    shape = (*gradient.shape[:dim], len(repeats), *gradient.shape[dim + 1 :])
    return gradient.new_zeros(shape).index_add(dim, torch.repeat_interleave(repeats), gradient)


def windows_gradient(size):
    rows, length = matrix(size).dims
    return [Values((rows, (length - 3) // 2 + 1, 3)), (rows, length), 1, 3, 2]


def edge_pad(name, axes):
    padding = (1, 2, 2, 0, 1, -1)[: 2 * axes]

    def padded(size):
        return [Values(scaled(size, 2, *(4, 3, 4)[-axes:])), padding]

    def gradient(size):
        x, _ = padded(size)
        added = [sum(padding[2 * i : 2 * i + 2]) for i in reversed(range(axes + 1))]
        return [Values(tuple(map(sum, zip(x.dims, added, strict=True)))), x, padding]

    return {
        name: Reference(getattr(aten, snake_case(name)), padded, units=0),
        f"{name}Backward": Reference(getattr(aten, f"{snake_case(name)}_backward"), gradient),
    }


def edge_pads(kind):
    return edge_pad(f"{kind}Pad1d", 1) | edge_pad(f"{kind}Pad2d", 2) | edge_pad(f"{kind}Pad3d", 3)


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
    **edge_pads("Reflection"),
    **edge_pads("Replication"),
    "InplaceOne": Reference(lambda x: x.fill_(1), lambda size: [matrix(size)], units=0),
    "InplaceFillTensor": Reference(
        torch.Tensor.fill_, lambda size: [matrix(size), Values(())], units=0
    ),
    "Range": Reference(closed_range, range_sample, twin=torch.range),
    "Linspace": Reference(torch.linspace, lambda size: [1.0, 65.0, 8 * size + 1]),
    "LogSpace": Reference(torch.logspace, lambda size: [1.0, 5.0, 8 * size + 1, 2.0]),
    "Eye": Reference(torch.eye, lambda size: list(scaled(size, 5, 7)), units=0),
    "InplaceFillDiagonal": Reference(
        torch.Tensor.fill_diagonal_, lambda size: [Values((32 * size, 3)), 1.5, True], units=0
    ),
    "Trace": Reference(
        torch.trace, lambda size: [matrix(size)], one_thread="a sample's diagonal is too short"
    ),
    "Stack": Reference(torch.stack, lambda size: [[image(size)] * 2, 1], units=0),
    "ChunkCat": Reference(aten._chunk_cat, lambda size: [[matrix(size)] * 2, 0, 3], units=0),
    "SplitWithSize": Reference(
        lambda *arguments: list(torch.split_with_sizes_copy(*arguments)),
        lambda size: [image(size), (1, image(size).dims[2] - 1), 2],
        units=0,
    ),
    "Flip": moving(torch.flip, (1, -1)),
    "ChannelShuffle": Reference(
        torch.channel_shuffle, lambda size: [Values((2, 6, *scaled(size, 2, 2))), 2], units=0
    ),
    "RepeatInterleaveInt": Reference(
        interleave_flat, lambda size: [matrix(size), 2, 2 * math.prod(matrix(size).dims)], units=0
    ),
    "RepeatInterleave": Reference(
        interleave_flat, lambda size: [matrix(size), *counts(math.prod(matrix(size).dims))], units=0
    ),
    "RepeatInterleaveWithDim": Reference(interleave, counted_slices, units=0),
    "RepeatInterleaveTensor": Reference(
        lambda repeats, length: torch.repeat_interleave(repeats, output_size=length),
        lambda size: counts(24 * size),
        own_dtypes="its only input is a list of counts",
        units=0,
    ),
    "RepeatInterleaveGrad": Reference(interleave_gradient, counted_gradient),
    "UnfoldGrad": Reference(aten.unfold_backward, windows_gradient),
    "Tril": moving(torch.tril, 1),
    "Triu": moving(torch.triu, 1),
}
