"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import (
    Reference,
    Values,
    image,
    indices,
)


def gather(x, dim, index):
    return x.index_select(dim, index.flatten()).unflatten(dim, index.shape)


def picking(rank):
    def sample(size):
        x = image(size)
        return [x, 2, indices((1, x.dims[2] * 2 // 3)[-rank:], x.dims[2])]

    return sample


def some_rows(x):
    """Two thirds of the places on axis 2, each once."""
    return np.random.default_rng(0).permutation(x.dims[2])[: x.dims[2] * 2 // 3]


def copying(size):
    x = image(size)
    rows = some_rows(x)
    return [x, 2, rows, Values((*x.dims[:2], len(rows), x.dims[3]))]


REFERENCES = {
    "GatherV2": Reference(gather, picking(2), units=0),
    "IndexSelect": Reference(torch.index_select, picking(1), units=0),
    "InplaceIndexCopy": Reference(torch.Tensor.index_copy_, copying, units=0),
    "InplaceIndexFillTensor": Reference(
        lambda x, dim, index, value: x.index_fill_(dim, torch.tensor(index), value),
        lambda size: [image(size), 2, tuple(some_rows(image(size)).tolist()), 1.5],
        units=0,
    ),
    "Nonzero": Reference(
        torch.nonzero,
        lambda size: [image(size)],
        units=0,
        capacity=lambda x: (x.size, x.ndim),
    ),
}
