"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch
from torch.nn import functional

from support.references import Reference, Values, image


def pairs(*arrays):
    return [array * 2 if len(array) == 1 else array for array in arrays]


def convolution(x, weight, bias, stride, padding, dilation, transposed, extra, groups, _):
    """Not torch.convolution, which lacks the complex types that these two have."""
    if transposed:
        return functional.conv_transpose2d(
            x, weight, bias, stride, padding, extra, groups, dilation
        )
    return functional.conv2d(x, weight, bias, stride, padding, dilation, groups)


def convolution_sample(size):
    channels = image(size).dims[1]
    weights = [Values((channels, channels, 2, 2)), Values((channels,))]
    return [image(size), *weights, (1,), (0,), (1,), False, (0,), 1, 0]


def average_pool(x, kernel, strides, pads, ceil, counts_padding, divisor, _):
    return functional.avg_pool2d(x, kernel, strides, pads, ceil, counts_padding, divisor or None)


def average_without_wrapping(x, kernel, strides, pads, *options):
    """PyTorch's sums of integers wrap. For the sample, whose windows are all whole and square."""
    if x.dtype != torch.int64:
        return average_pool(x, kernel, strides, pads, *options)
    high, low = (
        functional.avg_pool2d(half, kernel, strides, pads, divisor_override=1)
        .numpy()
        .astype(object)
        for half in (x >> 32, x & (2**32 - 1))
    )
    sums = high * 2**32 + low
    return torch.from_numpy((np.sign(sums) * (abs(sums) // kernel[0] ** 2)).astype(np.int64))


def max_pool(x, kernel, strides, _, pads, dilations, ceil):
    return functional.max_pool2d(x, kernel, strides, pads, dilations, bool(ceil))


REFERENCES = {
    "Convolution": Reference(convolution, convolution_sample),
    "AvgPool2d": Reference(
        average_without_wrapping,
        lambda size: [image(size), (2,), (1,), (0,), False, True, 0, 0],
        twin=average_pool,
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
