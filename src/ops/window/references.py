"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch
from torch.nn import functional

from support.references import Reference, Values, image


def pairs(*arrays):
    return [array * 2 if len(array) == 1 else array for array in arrays]


def convolution(x, weight, bias, stride, padding, dilation, transposed, extra, groups, _):
    return torch.convolution(
        x, weight, bias, *pairs(stride, padding, dilation), transposed, *pairs(extra), groups
    )


def convolution_sample(size):
    channels = image(size).dims[1]
    weights = [Values((channels, channels, 2, 2)), Values((channels,))]
    return [image(size), *weights, (1,), (0,), (1,), False, (0,), 1, 0]


def average_pool(x, kernel, strides, pads, ceil, counts_padding, divisor, _):
    return functional.avg_pool2d(x, kernel, strides, pads, ceil, counts_padding, divisor or None)


def max_pool(x, kernel, strides, _, pads, dilations, ceil):
    return functional.max_pool2d(x, kernel, strides, pads, dilations, bool(ceil))


REFERENCES = {
    "Convolution": Reference(convolution, convolution_sample),
    "AvgPool2d": Reference(
        average_pool, lambda size: [image(size), (2,), (1,), (0,), False, True, 0, 0]
    ),
    "MaxPool": Reference(
        max_pool, lambda size: [image(size), (2,), (1,), 0, (0,), (1,), 0], units=0
    ),
    "Im2col": Reference(
        lambda x, *arrays: functional.unfold(x, *pairs(*arrays)),
        lambda size: [image(size), (2,), (1,), (0,), (1,)],
        units=0,
    ),
}
