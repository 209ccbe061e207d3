"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch
from torch.nn import functional

from support.references import (
    Reference,
    Values,
    image,
    indices,
    mask,
    matrix,
    scaled,
)

aten = torch.ops.aten


def gather_slices(x, dim, index):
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


def adding(size):
    x = image(size)
    return [x, 2, indices(x.dims[2], x.dims[2] - 1), x, 2.5]


def filling(listed):
    return lambda size: [image(size), 2, listed(some_rows(image(size))), 1.5]


def as_tuple(index):
    return tuple(index.tolist())


def fill_listed(x, dim, index, value):
    return x.index_fill_(dim, torch.tensor(index), value)


def by_element(size):
    """The index names some places twice."""
    x = image(size)
    return [x, 3, indices(x.dims, x.dims[3])]


def scatter(x, dim, index, src, reduce):
    if src.ndim == 0:
        return x.scatter(dim, index, src.item())
    return x.scatter_add(dim, index, src) if reduce else x.scatter(dim, index, src)


def scatter_product(x, dim, index, src, _reduce, include_self):
    return x.scatter_reduce(dim, index, src, "prod", include_self=include_self)


def by_number(size):
    x = matrix(size)
    count = x.dims[0] * x.dims[1]
    return [x, indices(x.dims, 2 * count) - count]


def by_list(size):
    x = image(size)
    rows = indices((x.dims[1], 1), x.dims[0]) - x.dims[0]
    return [x, [rows, indices((2,), x.dims[1])]]


def putting(size):
    x, index = by_list(size)
    return [x, index, Values((2, *x.dims[2:])), True, False]


def masked(*rest):
    return lambda size: [matrix(size), mask(matrix(size).dims), *rest]


def one_hot(classes, count, on, off, _axis):
    return torch.where(functional.one_hot(classes, count).bool(), on, off)


def looking_up(size):
    table = matrix(size)
    return [table, indices((2, table.dims[0]), table.dims[0])]


def embedding_gradient(size):
    (rows, width), index = matrix(size).dims, looking_up(size)[1]
    return [Values((*index.shape, width)), index, rows, 1, True]


def bags(size):
    table = Values(scaled(size, 4, 6))
    count = 3 * table.dims[0]
    offsets = np.arange(0, count, 3)
    return [table, indices(count, table.dims[0]), offsets, False, 1, False, None, False, -1]


def mean_of_bags(weight, index, offsets, *options):
    means, bag_numbers, sizes, _ = aten._embedding_bag(weight, index, offsets, *options)
    return means, bag_numbers, sizes, torch.zeros_like(sizes)


SCATTER = Reference(scatter, lambda size: [*by_element(size), image(size), 0])
SCATTER_REDUCE = Reference(
    scatter_product, lambda size: [*by_element(size), image(size, (-2, 2)), 2, False]
)

REFERENCES = {
    "GatherV2": Reference(gather_slices, picking(2), units=0),
    "IndexSelect": Reference(torch.index_select, picking(1), units=0),
    "InplaceIndexCopy": Reference(torch.Tensor.index_copy_, copying, units=0),
    "IndexCopy": Reference(torch.index_copy, copying, units=0),
    "IndexAdd": Reference(
        lambda x, dim, index, source, alpha: x.index_add(dim, index, source, alpha=alpha), adding
    ),
    "IndexFill": Reference(torch.index_fill, filling(np.asarray), units=0),
    "InplaceIndexFill": Reference(torch.Tensor.index_fill_, filling(np.asarray), units=0),
    "IndexFillTensor": Reference(fill_listed, filling(as_tuple), units=0),
    "InplaceIndexFillTensor": Reference(fill_listed, filling(as_tuple), units=0),
    "Gather": Reference(torch.gather, by_element, units=0),
    "Scatter": SCATTER,
    "InplaceScatter": SCATTER,
    "ScatterReduce": SCATTER_REDUCE,
    "InplaceScatterReduce": SCATTER_REDUCE,
    "Take": Reference(torch.take, by_number, units=0),
    "InplacePut": Reference(torch.Tensor.put_, lambda size: [*by_number(size), matrix(size), True]),
    "Index": Reference(aten.index, by_list, units=0),
    "IndexPutImpl": Reference(aten._index_put_impl_, putting),
    "OneHot": Reference(
        one_hot,
        lambda size: [indices(matrix(size).dims, 5), 5, Values((1,)), Values((1,)), -1],
        units=0,
    ),
    "Embedding": Reference(torch.embedding, looking_up, units=0),
    "EmbeddingDenseBackward": Reference(
        aten.embedding_dense_backward,
        embedding_gradient,
        lacks={"BOOL INT8 UINT8 INT16 INT32 INT64": "a gradient is not whole"},
    ),
    "EmbeddingRenorm": Reference(
        torch.embedding_renorm_,
        lambda size: [*looking_up(size), 5.0, 2.0],
        lacks={"COMPLEX32 COMPLEX64 COMPLEX128": "only the norms of real rows are computed"},
    ),
    "EmbeddingBag": Reference(mean_of_bags, bags),
    "InplaceMaskedFillScalar": Reference(torch.Tensor.masked_fill_, masked(1.5), units=0),
    "InplaceMaskedFillTensor": Reference(torch.Tensor.masked_fill_, masked(Values(())), units=0),
    "InplaceMaskedScatter": Reference(
        torch.Tensor.masked_scatter_, lambda size: masked(matrix(size))(size), units=0
    ),
    "MaskedSelect": Reference(
        torch.masked_select, masked(), units=0, capacity=lambda x, _mask: (x.size,)
    ),
    "NonzeroV2": Reference(
        lambda x: torch.nonzero(x).T,
        lambda size: [image(size)],
        units=0,
        capacity=lambda x: (x.ndim, x.size),
    ),
    "Nonzero": Reference(
        torch.nonzero,
        lambda size: [image(size)],
        units=0,
        capacity=lambda x: (x.size, x.ndim),
    ),
}
