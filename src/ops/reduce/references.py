"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import SAME_DTYPE, Reference, image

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
    "Argsort": Reference(
        lambda x, dim, descending: x.argsort(dim=dim, descending=descending, stable=True),
        lambda size: [image(size), 2, True],
    ),
}
