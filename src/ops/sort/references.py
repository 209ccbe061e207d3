"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, image

ONE_LINE = "Threads share out lines, and it has one"


def sort(x, _, dim, descending):
    return x.sort(dim=dim, descending=descending, stable=True)


def top(x, k, dim, largest, _):
    """PyTorch's own leaves open which of equal elements it picks."""
    return tuple(each.narrow(dim, 0, k) for each in sort(x, True, dim, largest))


def kth(x, k, dim, keep):
    picked = (each.narrow(dim, k - 1, 1) for each in sort(x, True, dim, False))
    return tuple(each if keep else each.squeeze(dim) for each in picked)


REFERENCES = {
    "Sort": Reference(sort, lambda size: [image(size), True, 3, False], units=0),
    "Argsort": Reference(
        lambda x, dim, descending: x.argsort(dim=dim, descending=descending, stable=True),
        lambda size: [image(size), 2, True],
    ),
    "Topk": Reference(top, lambda size: [image(size), 2, 3, True, True], units=0, twin=torch.topk),
    "Kthvalue": Reference(
        kth, lambda size: [image(size), 2, 2, False], units=0, twin=torch.kthvalue
    ),
    "Median": Reference(torch.median, lambda size: [image(size)], units=0, one_thread=ONE_LINE),
    "MedianDim": Reference(torch.median, lambda size: [image(size), 3, True], units=0),
    "NanMedian": Reference(
        torch.nanmedian, lambda size: [image(size)], units=0, one_thread=ONE_LINE
    ),
    "NanMedianDim": Reference(torch.nanmedian, lambda size: [image(size), 2, False], units=0),
}
