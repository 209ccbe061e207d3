"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, image

ONE_LINE = "Threads share out lines, and it has one"


def sort(x, _, dim, descending):
    return x.sort(dim=dim, descending=descending, stable=True)


def top(x, k, dim, largest, _):
    """PyTorch's own leaves open which of equal elements it picks."""
    return tuple(each.narrow(dim, 0, k) for each in sort(x, True, dim, largest))


def kth(x, k, dim, keep):
    picked = (each.narrow(dim, k - 1, 1) for each in sort(x, True, dim, False))
    return tuple(each if keep else each.squeeze(dim) for each in picked)


def distinct(function, *options):
    """The sample has one axis, so that every output has room for the same number."""
    return Reference(
        function,
        lambda size: [Values((24 * size,)), *options],
        units=0,
        capacity=lambda x, *_: x.shape,
        one_thread=ONE_LINE,
    )


def search(sequence, x, as_int32, right, sorter):
    return torch.searchsorted(sequence, x, out_int32=as_int32, right=right, sorter=sorter)


def sequence_and_values(size):
    return [Values((9 * size,), then=np.sort), image(size), False, True, None]


def is_in(element, test, assume_unique, invert):
    return torch.isin(element, test, assume_unique=assume_unique, invert=invert)


REFERENCES = {
    "Sort": Reference(sort, lambda size: [image(size), True, 3, False], units=0),
    "Argsort": Reference(
        lambda x, dim, descending: x.argsort(dim=dim, descending=descending, stable=True),
        lambda size: [image(size), 2, True],
    ),
    "Topk": Reference(top, lambda size: [image(size), 2, 3, True, True], units=0, twin=torch.topk),
    "TopkV2": Reference(
        lambda *given: top(*given[:-1]),
        lambda size: [image(size), 2, 2, False, True, 1],
        units=0,
        twin=lambda *given: torch.topk(*given[:-1]),
    ),
    "Kthvalue": Reference(
        kth, lambda size: [image(size), 2, 2, False], units=0, twin=torch.kthvalue
    ),
    "Median": Reference(torch.median, lambda size: [image(size)], units=0, one_thread=ONE_LINE),
    "MedianDim": Reference(torch.median, lambda size: [image(size), 3, True], units=0),
    "NanMedian": Reference(
        torch.nanmedian, lambda size: [image(size)], units=0, one_thread=ONE_LINE
    ),
    "NanMedianDim": Reference(torch.nanmedian, lambda size: [image(size), 2, False], units=0),
    "Unique": distinct(torch._unique, True, True),
    "Unique2": distinct(torch._unique2, True, True, True),
    "UniqueDim": distinct(
        lambda x, ordered, inverse, dim: x.unique(ordered, inverse, True, dim), True, True, 0
    ),
    "UniqueConsecutive": distinct(torch.unique_consecutive, True, True, 0),
    "SearchSorted": Reference(search, sequence_and_values, units=0),
    "IsInTensorScalar": Reference(
        lambda x, number, _, invert: (x == number) != invert,
        lambda size: [image(size), 2, False, True],
        units=0,
        twin=is_in,
    ),
    "IsInScalarTensor": Reference(is_in, lambda size: [2, image(size), False, False], units=0),
}
