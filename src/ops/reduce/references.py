"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import SAME_DTYPE, Reference, Values, image, matrix


def with_zeros(size, mostly):
    """Every 37th element is zero, or with `mostly` all the others are."""

    def zeroed(values):
        is_chosen = np.arange(values.size).reshape(values.shape) % 37 == 5
        return np.where(is_chosen != mostly, 0, values)

    return Values(image(size).dims, then=zeroed)


def spread(function):
    """The mean of four eighths is exact, so no layout changes a bit."""
    return Reference(
        lambda x, dims, correction, keep: function(x, dims, correction=correction, keepdim=keep),
        lambda size: [image(size), (3,), 1, False],
    )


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
        lambda x, y: torch.tensor(x.equal(y)), lambda size: [image(size), image(size)], units=0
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
}
