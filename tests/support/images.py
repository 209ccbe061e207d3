"""Batches of images in the two layouts that models use."""

import numpy as np

from support.tensors import tensor


def dense_images(values, dtype, channels_last):
    if not channels_last or values.ndim < 3:
        return tensor(values, dtype)
    dense = tensor(np.moveaxis(values, 1, -1), dtype)
    return dense.but(dims=values.shape, strides=(dense.strides[0], 1, *dense.strides[1:-1]))
