"""Contests for matrix products and convolution."""

from functools import partial

import torch

from api import Foothill, Handle
from contests import Contest, assert_close, random_tensor


def product(sizes: tuple[int, int, int], dtype: str, api: Foothill) -> Contest:
    """As in a linear layer, each column of the weight is contiguous."""
    rows, depth, columns = sizes
    x, out = (random_tensor(api, (rows, width), dtype) for width in (depth, columns))
    weight = random_tensor(api, (columns, depth), dtype).t()
    ours = api.operator("aclnnMm", x, weight, out, 0)
    assert_close(out, x.float() @ weight.float())
    return Contest(ours, {"PyTorch": partial(torch.mm, x, weight, out=out)})


def convolution(
    shape: tuple[int, ...], filters: int, side: int, groups: int, api: Foothill
) -> Contest:
    x = random_tensor(api, shape, "f32")
    weight = random_tensor(api, (filters, shape[1] // groups, side, side), "f32")
    out = api.zeros((shape[0], filters, *shape[2:]), x.dtype)
    one, padding = api.ints([1]), api.ints([side // 2])
    options = (one, padding, one, False, api.ints([0]), groups)
    ours = api.operator("aclnnConvolution", x, weight, Handle(None), *options, out, 0)
    pytorch = partial(torch.nn.functional.conv2d, x, weight, padding=side // 2, groups=groups)
    assert_close(out, pytorch())
    return Contest(ours, {"PyTorch": pytorch})
