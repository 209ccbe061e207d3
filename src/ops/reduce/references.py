"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import SAME_DTYPE, Reference, Values, image, indices, matrix, scaled


def with_zeros(size, mostly):
    """Every 37th element is zero, or with `mostly` all the others are."""

    def zeroed(values):
        is_chosen = np.arange(values.size).reshape(values.shape) % 37 == 5
        return np.where(is_chosen != mostly, 0, values)

    return Values(image(size).dims, then=zeroed)


def alike_until_the_end(size):
    """Two of these differ only in their last elements, so a comparison has to read them whole."""

    def levelled(values):
        places = np.arange(values.size).reshape(values.shape)
        return np.where(places < values.size - 8, places % 2, values)

    return Values(image(size).dims, then=levelled)


def spread(function):
    """The mean of four eighths is exact, so no layout changes a bit."""
    return Reference(
        lambda x, dims, correction, keep: function(x, dims, correction=correction, keepdim=keep),
        lambda size: [image(size), (3,), 1, False],
    )


def near_one(size):
    """A long product of these stays in range, and a short one is exact."""

    def change(values):
        if values.dtype.kind not in "fc":
            return values | 1
        units = np.where(values.imag > 1, 1j, 1) if values.dtype.kind == "c" else 1
        return units * (1 + np.round(values.real) / (8 * size)) * np.where(values.real < 0, -1, 1)

    return Values(image(size).dims, then=change)


def running_products(x, dim, dtype):
    """The axis is a scalar of any type."""
    if dim not in range(-x.ndim, x.ndim):
        raise TypeError(f"{dim} is no axis")
    return x.cumprod(int(dim), dtype=dtype)


def with_nans(size):
    def change(values):
        return np.where(values == 1, np.nan, values) if values.dtype.kind in "fc" else values

    return Values(image(size).dims, then=change)


def counted(size):
    return [indices((24 * size,), 9), Values((24 * size,)), 11]


def point_sets(size):
    first, second, depth = scaled(size, 3, 2, 4)
    return Values((2, first, depth)), Values((2, second, depth))


def distances(x1, x2, p, _):
    return torch.cdist(x1, x2, p, "donot_use_mm_for_euclid_dist")


def distance_gradient(size):
    x1, x2 = point_sets(size)
    pairs = (2, x1.dims[1], x2.dims[1])
    return [Values(pairs), x1, x2, Values(pairs, (1, 4)), 3.0]


IN_ORDER = "It adds to its bins in order"

REFERENCES = {
    "ReduceSum": Reference(
        lambda x, dims, keep, dtype: x.sum(dims, keep, dtype=dtype),
        lambda size: [image(size), (2,), False, SAME_DTYPE],
    ),
    "Mean": Reference(
        lambda x, dims, keep, dtype: x.mean(dims, keep, dtype=dtype),
        lambda size: [image(size), (3,), True, SAME_DTYPE],
    ),
    "Norm": Reference(torch.linalg.vector_norm, lambda size: [image(size), 2.0, (2,), False]),
    "Cumsum": Reference(
        lambda x, dim, dtype: x.cumsum(dim, dtype=dtype), lambda size: [image(size), 2, SAME_DTYPE]
    ),
    "ArgMax": Reference(torch.argmax, lambda size: [image(size), 2, False]),
    "ArgMin": Reference(torch.argmin, lambda size: [image(size), 2, False]),
    "Max": Reference(torch.max, lambda size: [image(size)], units=0),
    "Min": Reference(torch.min, lambda size: [image(size)], units=0),
    "MaxDim": Reference(torch.max, lambda size: [image(size), 2, False], units=0),
    "MinDim": Reference(torch.min, lambda size: [image(size), 3, True], units=0),
    "Amax": Reference(torch.amax, lambda size: [image(size), (1, 3), False], units=0),
    "Amin": Reference(torch.amin, lambda size: [image(size), (2,), True], units=0),
    "All": Reference(torch.all, lambda size: [with_zeros(size, False), (2,), False], units=0),
    "Any": Reference(torch.any, lambda size: [with_zeros(size, True), (3,), True], units=0),
    "Equal": Reference(
        lambda x, y: torch.tensor(x.equal(y)), lambda size: [alike_until_the_end(size)] * 2, units=0
    ),
    "LinalgVectorNorm": Reference(
        lambda x, p, dims, keep, dtype: torch.linalg.vector_norm(x, p, dims, keep, dtype=dtype),
        lambda size: [image(size), 2.0, (2,), False, SAME_DTYPE],
    ),
    "ForeachNorm": Reference(
        lambda tensors, p: [torch.linalg.vector_norm(x, p) for x in tensors],
        lambda size: [[image(size), matrix(1), matrix(size)], 2.0],
    ),
    "VarCorrection": spread(torch.var),
    "VarMean": spread(torch.var_mean),
    "Std": spread(torch.std),
    "StdMeanCorrection": spread(torch.std_mean),
    "Aminmax": Reference(
        lambda x, dims, keep: (x.amin(dims, keep), x.amax(dims, keep)),
        lambda size: [image(size), (1, 2), False],
        units=0,
    ),
    "AminmaxDim": Reference(
        lambda x, dim, keep: x.aminmax(dim=dim, keepdim=keep),
        lambda size: [image(size), 3, True],
        units=0,
    ),
    "AminmaxAll": Reference(torch.aminmax, lambda size: [image(size)], units=0),
    "ReduceNansum": Reference(
        lambda x, dims, keep, dtype: x.masked_fill(x.isnan(), 0).sum(dims, keep, dtype=dtype),
        lambda size: [with_nans(size), (2,), False, SAME_DTYPE],
        twin=lambda x, dims, keep, dtype: x.nansum(dims, keep, dtype=dtype),
    ),
    "Prod": Reference(
        lambda x, dtype: x.prod(dtype=dtype), lambda size: [near_one(size), SAME_DTYPE]
    ),
    "ProdDim": Reference(
        lambda x, dim, keep, dtype: x.prod(dim, keep, dtype=dtype),
        lambda size: [near_one(size), 2, False, SAME_DTYPE],
    ),
    "LogSumExp": Reference(torch.logsumexp, lambda size: [image(size), (3,), False]),
    "Cumprod": Reference(running_products, lambda size: [near_one(size), 2, SAME_DTYPE]),
    "Cummax": Reference(torch.cummax, lambda size: [image(size), 3], units=0),
    "Cummin": Reference(torch.cummin, lambda size: [image(size), 2], units=0),
    "Bincount": Reference(torch.bincount, counted, one_thread=IN_ORDER),
    "Histc": Reference(
        torch.histc, lambda size: [image(size), 7, -3, 4], units=0, one_thread=IN_ORDER
    ),
    "Cdist": Reference(distances, lambda size: [*point_sets(size), 2.0, 0]),
    "Pdist": Reference(torch.pdist, lambda size: [Values(scaled(size, 3, 8)), 2.0]),
    "CdistBackward": Reference(
        lambda grad, x1, x2, cdist, p: torch.ops.aten._cdist_backward(grad, x1, x2, p, cdist),
        distance_gradient,
    ),
}
