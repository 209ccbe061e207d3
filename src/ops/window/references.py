"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import math

import numpy as np
import torch
from torch.nn import functional

from support.references import Reference, Values, image, indices, scaled

aten = torch.ops.aten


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


def convolution_backward_sample(size):
    x, weight, bias, *_ = convolution_sample(size)
    options = [(1, 1), (0, 0), (1, 1), False, (0, 0), 1, (True, True, True), 0]
    return [pooled(x, 2), x, weight, bias.dims, *options]


def depthwise(x, weight, _kernel, bias, stride, padding, dilation, _):
    return functional.conv2d(x, weight, bias, stride, padding, dilation, x.shape[1])


def depthwise_sample(size):
    channels = image(size).dims[1]
    weight, bias = Values((channels, 1, 2, 2)), Values((channels,))
    return [image(size), weight, (2, 2), bias, (1,), (0,), (1,), 0]


def sequence_sample(size):
    time, batch, channels = scaled(size, 4, 2, 3)
    return [Values((time, batch, channels)), Values((3, channels, 5)), Values((5,)), 1, 0]


def sequence_backward_sample(size):
    given = sequence_sample(size)
    return [Values((*given[0].dims[:2], 5)), *given]


def fold_sample(size):
    batch, channels, height, width = image(size).dims
    columns = Values((batch, 4 * channels, (height - 1) * (width - 1)))
    return [columns, (height, width), (2,), (1,), (0,), (1,)]


def picture(size, axes):
    """An image, or a volume."""
    return image(size) if axes == 2 else Values((1, *scaled(size, 2, 2, 3, 4)))


def pooled(x, axes):
    """It has an element for each window of side 2 and stride 1."""
    return Values((*x.dims[:-axes], *(side - 1 for side in x.dims[-axes:])))


def average_pool(x, kernel, strides, pads, ceil, counts_padding, divisor, _):
    return functional.avg_pool2d(x, kernel, strides, pads, ceil, counts_padding, divisor or None)


def average_pool3d(x, *options):
    return functional.avg_pool3d(x, *options[:-1], options[-1] or None)


def without_wrapping(pool):
    """PyTorch's sums of integers wrap. For the samples, whose windows are all whole and square."""

    def reference(x, kernel, strides, pads, ceil, counts_padding, divisor, *rest):
        if x.dtype != torch.int64:
            return pool(x, kernel, strides, pads, ceil, counts_padding, divisor, *rest)
        high, low = (
            pool(half, kernel, strides, pads, ceil, counts_padding, 1, *rest).numpy().astype(object)
            for half in (x >> 32, x & (2**32 - 1))
        )
        sums, taps = high * 2**32 + low, kernel[0] ** (x.dim() - 2)
        return torch.from_numpy((np.sign(sums) * (abs(sums) // taps)).astype(np.int64))

    return reference


def average_backward(function):
    """A divisor of 0 means None to PyTorch, which has no cubeMathType."""
    return lambda *arguments: function(*arguments[:7], arguments[7] or None)


def max_pool(x, kernel, strides, _, pads, dilations, ceil):
    return functional.max_pool2d(x, kernel, strides, pads, dilations, bool(ceil))


def mask_of(places, taps):
    """The layout that docs/operators/pooling.md gives, for more than one tap."""
    *planes, height, width = places.shape
    mask = np.zeros((*planes, taps, 32 * (math.ceil(height * width / 16) + 1)), np.int8)
    rows = np.ascontiguousarray(places, np.int32).view(np.int8).reshape(*planes, 2, -1)
    mask[..., :2, : rows.shape[-1]] = rows
    return mask


def max_pool_with_mask(x, kernel, *options):
    values, places = aten.max_pool2d_with_indices(x, kernel, *options)
    return values, torch.from_numpy(mask_of(places.numpy(), math.prod(*pairs(kernel))))


def mask_backward(gradient, x, mask, *options):
    rows = mask[..., :2, : 2 * math.prod(gradient.shape[-2:])].numpy()
    places = np.ascontiguousarray(rows).reshape(*gradient.shape, 4).view(np.int32)[..., 0]
    places = torch.from_numpy(places).long()
    return aten.max_pool2d_with_indices_backward(gradient, x, *options, places)


def indices_last(function):
    return lambda gradient, x, places, *options: function(gradient, x, *options, places)


def forward_sample(axes, *options):
    return lambda size: [picture(size, axes), *options]


def adaptive_sample(axes):
    """Some windows are longer than others, and along the width there are more than elements."""

    def sample(size):
        *sides, width = picture(size, axes).dims[-axes:]
        return [picture(size, axes), (*(side * 2 // 3 for side in sides), width + 1)]

    return sample


def backward_sample(axes, *options, places=None):
    """`places` makes the argument for the indices from an array of them."""

    def sample(size):
        x = picture(size, axes)
        gradient = pooled(x, axes)
        given = [places(indices(gradient.dims, math.prod(x.dims[-axes:])))] if places else []
        return [gradient, x, *given, *options]

    return sample


def unpool_sample(axes, *options):
    """No two indices of a plane are equal."""

    def sample(size):
        sides = picture(size, axes).dims[-axes:]
        x = pooled(picture(size, axes), axes)
        order = indices((*x.dims[:-axes], math.prod(sides)), 1000).argsort()
        return [x, order[..., : math.prod(x.dims[-axes:])].reshape(x.dims), sides, *options]

    return sample


# A side of 2, a stride of 1 and no padding. Then come the divisor's options, or the dilation.
AVERAGE = ((2,), (1,), (0,), False, True, 0)
GREATEST = ((2,), (1,), (0,), (1,), False)

REFERENCES = {
    "Convolution": Reference(convolution, convolution_sample),
    "ConvolutionBackward": Reference(
        lambda *arguments: aten.convolution_backward(*arguments[:-1]), convolution_backward_sample
    ),
    "ConvDepthwise2d": Reference(depthwise, depthwise_sample),
    "ConvTbc": Reference(
        lambda *arguments: aten.conv_tbc(*arguments[:-1]),
        sequence_sample,
        lacks={"FLOAT8_E5M2 FLOAT8_E4M3FN": "As in Convolution"},
    ),
    "ConvTbcBackward": Reference(
        lambda *arguments: aten.conv_tbc_backward(*arguments[:-1]),
        sequence_backward_sample,
        lacks={"INT8 UINT8 INT16 INT32 INT64 COMPLEX64 COMPLEX128": "As in ConvolutionBackward"},
    ),
    "Im2col": Reference(
        lambda x, *arrays: functional.unfold(x, *pairs(*arrays)),
        lambda size: [image(size), (2,), (1,), (0,), (1,)],
        units=0,
    ),
    "Im2colBackward": Reference(
        lambda x, *arrays: functional.fold(x, *pairs(*arrays)), fold_sample
    ),
    "AvgPool2d": Reference(
        without_wrapping(average_pool), forward_sample(2, *AVERAGE, 0), twin=average_pool
    ),
    "AvgPool2dBackward": Reference(
        average_backward(aten.avg_pool2d_backward), backward_sample(2, *AVERAGE, 0)
    ),
    "AvgPool3d": Reference(
        without_wrapping(average_pool3d), forward_sample(3, *AVERAGE), twin=average_pool3d
    ),
    "AvgPool3dBackward": Reference(
        average_backward(aten.avg_pool3d_backward), backward_sample(3, *AVERAGE)
    ),
    "AdaptiveAvgPool2d": Reference(aten._adaptive_avg_pool2d, adaptive_sample(2)),
    "AdaptiveAvgPool2dBackward": Reference(aten._adaptive_avg_pool2d_backward, backward_sample(2)),
    "AdaptiveAvgPool3d": Reference(aten._adaptive_avg_pool3d, adaptive_sample(3)),
    "AdaptiveAvgPool3dBackward": Reference(aten._adaptive_avg_pool3d_backward, backward_sample(3)),
    "MaxPool": Reference(max_pool, forward_sample(2, (2,), (1,), 0, (0,), (1,), 0), units=0),
    "MaxPool2dWithMask": Reference(
        max_pool_with_mask, forward_sample(2, *GREATEST), units=0, twin=aten.max_pool2d_with_indices
    ),
    "MaxPool2dWithMaskBackward": Reference(
        mask_backward, backward_sample(2, *GREATEST, places=lambda places: mask_of(places, 4))
    ),
    "MaxPool2dWithIndices": Reference(
        aten.max_pool2d_with_indices, forward_sample(2, *GREATEST), units=0
    ),
    "MaxPool2dWithIndicesBackward": Reference(
        indices_last(aten.max_pool2d_with_indices_backward),
        backward_sample(2, *GREATEST, places=np.asarray),
    ),
    "MaxPool3dWithArgmax": Reference(
        aten.max_pool3d_with_indices, forward_sample(3, *GREATEST), units=0
    ),
    "MaxPool3dWithArgmaxBackward": Reference(
        indices_last(aten.max_pool3d_with_indices_backward),
        backward_sample(3, *GREATEST, places=np.asarray),
    ),
    "AdaptiveMaxPool2d": Reference(aten.adaptive_max_pool2d, adaptive_sample(2), units=0),
    "AdaptiveMaxPool2dBackward": Reference(
        aten.adaptive_max_pool2d_backward, backward_sample(2, places=np.asarray)
    ),
    "AdaptiveMaxPool3d": Reference(aten.adaptive_max_pool3d, adaptive_sample(3), units=0),
    "AdaptiveMaxPool3dBackward": Reference(
        aten.adaptive_max_pool3d_backward, backward_sample(3, places=np.asarray)
    ),
    "MaxUnpool2d": Reference(aten.max_unpool2d, unpool_sample(2), units=0),
    "MaxUnpool3d": Reference(aten.max_unpool3d, unpool_sample(3, (1, 1, 1), (0, 0, 0)), units=0),
}
