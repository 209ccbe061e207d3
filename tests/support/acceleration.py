"""Compares what PyTorch does with and without foothill.torch.accelerate()."""

import re

import torch
from torch.utils._pytree import tree_leaves, tree_map

import foothill.torch


def outcome(function, *arguments):
    """The tensors that it returns, or the exception that it raises."""
    try:
        return tree_leaves(function(*arguments))
    except Exception as error:
        return error


def message(error):
    """Of several bad targets, PyTorch names the one that any of its threads meets first."""
    return re.sub(r"Target -?\d+", "Target", str(error))


def widened(value):
    narrow = (torch.float16, torch.bfloat16)
    if torch.is_tensor(value):
        return value.float() if value.dtype in narrow else value
    return torch.float32 if value in narrow else value


def telling_strides(tensor):
    return [stride for stride, size in zip(tensor.stride(), tensor.shape, strict=True) if size != 1]


def assert_as_accurate(ours, theirs, wide, strides):
    """`wide` is PyTorch's result from float32 inputs, as it sums 16-bit ones in 16 bits."""
    if ours is None or theirs is None:
        assert ours is theirs
        return
    assert (ours.dtype, ours.shape, strides(ours)) == (theirs.dtype, theirs.shape, strides(theirs))
    if not ours.is_floating_point() or ours.numel() == 0:
        assert torch.equal(ours, theirs)
        return
    # One rounding of the result, and the error of float32 sums, which follows the largest value.
    limits = torch.finfo(ours.dtype)
    largest = wide.detach().nan_to_num(0, 0, 0).abs().max().item()
    bounds = {"rtol": limits.eps, "atol": 1e-5 * max(largest, 1), "equal_nan": True}
    near_theirs = torch.isclose(ours.double(), theirs.double(), **bounds)
    near_wide = torch.isclose(ours.double(), wide.to(ours.dtype).double(), **bounds)
    wrong = ~(near_theirs | near_wide)
    assert not wrong.any(), f"{ours[wrong][:5]} and not {theirs[wrong][:5]} or {wide[wrong][:5]}"


def assert_unchanged(function, *arguments):
    """The same values, layouts and exceptions. Returns the report of the accelerated call."""
    theirs = outcome(function, *arguments)
    with foothill.torch.accelerate() as acceleration:
        ours = outcome(function, *arguments)
    if isinstance(theirs, Exception) or isinstance(ours, Exception):
        assert (type(ours), message(ours)) == (type(theirs), message(theirs))
    else:
        wide = tree_leaves(function(*tree_map(widened, arguments)))
        # PyTorch's own kernels for convolution differ in the stride of an axis of one element.
        convolves = any("convolution" in name for name in served(acceleration.report()))
        for results in zip(ours, theirs, wide, strict=True):
            assert_as_accurate(*results, telling_strides if convolves else torch.Tensor.stride)
    return acceleration.report()


def served(report):
    return {name.removeprefix("aten::") for name, calls in report.items() if calls.served}
