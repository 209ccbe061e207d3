import math
from functools import partial

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within
from support.images import dense_images
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, equal, tensor

aten = torch.ops.aten
TASK_FAILED = 100000


def whole(rng, low, high, count):
    return tuple(map(int, rng.integers(low, np.add(high, 1), count)))


def mask_shape(taps, shape):
    return (*shape[:-2], taps, 32 * (math.ceil(math.prod(shape[-2:]) / 16) + 1))


def in_dense_layout(device, dtype, channels_last, name, *arguments):
    def placed(argument):
        if isinstance(argument, np.ndarray):
            return dense_images(argument, dtype, channels_last)
        is_values = argument is next(each for each in arguments if isinstance(each, Out))
        return (
            dense_images(np.zeros(argument.dims), dtype, channels_last) if is_values else argument
        )

    return result_of(device, name, *map(placed, arguments))


class Sample:
    """Few values, so that windows have ties. Sums of the gradients are exact."""

    def __init__(self, device, seed, axes, specials=(), shape=None):
        self.device, self.dtype = device, FLOATS[seed % 3]
        self.rng = rng = np.random.default_rng(seed)
        shape = shape or (2, 3, *whole(rng, 7, 40 if axes == 2 else 11, axes))[seed % 4 == 0 :]
        self.x = rng.choice([*range(-3, 4)] * 3 + list(specials), shape).astype(float)
        kernel = whole(rng, 1, 4, axes)
        self.window = [kernel, whole(rng, 1, 3, axes), whole(rng, 0, np.array(kernel) // 2, axes)]

    def ours(self, name, *arguments):
        return result_of(self.device, name, *arguments, dtype=self.dtype, rng=self.rng)

    def assert_mean(self, name, function, options=(), backward_options=()):
        """A mean's sum is exact. A gradient's has at most 64 terms, each divided and rounded."""
        leaf = torch.from_numpy(self.x).requires_grad_()
        result, sizes = function(leaf), function(torch.full_like(leaf, 4))
        out = self.ours(name, self.x, *options, Out(result.shape))
        assert_within(out, result.detach(), UNIT * 2 * sizes)
        gradient = self.rng.integers(-4, 5, result.shape)
        (expected,) = torch.autograd.grad(result, leaf, torch.from_numpy(gradient), None, True)
        (sizes,) = torch.autograd.grad(result, leaf, torch.full_like(result, 4))
        out = self.ours(f"{name}Backward", gradient, self.x, *backward_options, Out(self.x.shape))
        assert_within(out, expected.detach(), UNIT * 64 * sizes)

    def assert_greatest(self, name, function, options, backward_options=(), mask_shape=None):
        leaf = torch.from_numpy(self.x).requires_grad_()
        result, places = function(leaf)
        room = Out(mask_shape(result.shape)) if mask_shape else Out(result.shape, "INT32")
        out, indices = self.ours(name, self.x, *options, Out(result.shape), room)
        equal(out.read(), result.detach())
        if not mask_shape:
            equal(indices.read(), places)
        gradient = self.rng.integers(-4, 5, result.shape)
        result.backward(torch.from_numpy(gradient))
        given = [gradient, self.x, indices, *backward_options, Out(self.x.shape)]
        equal(self.ours(f"{name}Backward", *given).read(), leaf.grad)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_averages_and_their_gradients(device, axes, seed):
    sample = Sample(device, seed, axes)
    options = [*sample.window, seed % 2 == 1, seed % 4 < 2]
    divisor = 3 if seed > 5 else 0
    function = getattr(functional, f"avg_pool{axes}d")
    ours = [*options, divisor, *[0] * (axes == 2)]
    sample.assert_mean(
        f"AvgPool{axes}d", lambda x: function(x, *options, divisor or None), ours, ours
    )
    sizes = whole(sample.rng, 1, 14, axes)
    adaptive = getattr(aten, f"_adaptive_avg_pool{axes}d")
    sample.assert_mean(f"AdaptiveAvgPool{axes}d", lambda x: adaptive(x, sizes), [sizes])


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_ties_and_nan_go_where_they_do_in_pytorch(device, axes, seed):
    sample = Sample(device, seed, axes, [np.nan, -np.inf, -np.inf] if seed % 2 else [])
    options = [*sample.window, whole(sample.rng, 1, 2, axes), seed % 4 < 2]
    function = getattr(aten, f"max_pool{axes}d_with_indices")
    name = "MaxPool2dWithIndices" if axes == 2 else "MaxPool3dWithArgmax"
    sample.assert_greatest(name, lambda x: function(x, *options), options, options)
    sizes = whole(sample.rng, 1, 14, axes)
    adaptive = getattr(aten, f"adaptive_max_pool{axes}d")
    sample.assert_greatest(f"AdaptiveMaxPool{axes}d", lambda x: adaptive(x, sizes), [sizes])


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("seed", "shape"),
    [
        (0, (2, 32, 67, 45)),
        (1, (1, 19, 131, 129)),
        (2, (2, 275, 7, 9)),
        (5, (2, 17, 9, 7)),
        (5, (2, 64, 41, 37)),
        (8, (2, 48, 9, 11)),
        (3, (1, 2, 9, 11)),
    ],
)
def test_bands_of_lines_and_blocks_of_planes(device, seed, shape, channels_last):
    sample = Sample(device, seed, 2, shape=shape)
    sample.ours = partial(in_dense_layout, device, sample.dtype, channels_last)
    options = [(3, 3), (2, 2), (1, 1), True, False]
    ours = [*options, 0, 0]
    sample.assert_mean("AvgPool2d", lambda x: functional.avg_pool2d(x, *options), ours, ours)
    for sizes in [(1, 1), (5, 6)]:
        adaptive = partial(aten._adaptive_avg_pool2d, output_size=sizes)
        sample.assert_mean("AdaptiveAvgPool2d", adaptive, [sizes])
    options = [(3, 3), (2, 2), (1, 1), (1, 1), True]

    def function(x):
        return aten.max_pool2d_with_indices(x, *options)

    sample.assert_greatest("MaxPool2dWithIndices", function, options, options)
    sample.assert_greatest("MaxPool2dWithMask", function, options, options, partial(mask_shape, 9))


@pytest.mark.parametrize("kernel", [(1, 1), (1, 2), (2, 1), (3, 3)])
@pytest.mark.parametrize("stride", [(), (1,), (2, 3)])
def test_the_mask_has_room_for_every_kernel(device, kernel, stride):
    sample = Sample(device, len(stride) + kernel[0], 2, [np.nan])
    options = [kernel, stride, (kernel[0] // 2, 0), (1,), True]

    def function(x):
        return aten.max_pool2d_with_indices(x, *options)

    shape_of = partial(mask_shape, math.prod(kernel))
    sample.assert_greatest("MaxPool2dWithMask", function, options, options, shape_of)


def test_means_of_many_planes_do_not_overflow_when_their_sums_would(device):
    x, options = np.full((1, 17, 2, 4), 2.0**127), [(2,), (), (0,), False, True, 0, 0]
    equal(result_of(device, "AvgPool2d", x, *options, Out((1, 17, 1, 2))).read(), x[..., :1, :2])


def test_a_window_of_padding_has_no_index_and_passes_on_no_gradient(device):
    x, options = np.ones((1, 2, 2)), [(2,), (1,), (1,), (3,), False]
    outs = [Out((1, 1, 1)), Out((1, 1, 1), "INT64")]
    out, indices = result_of(device, "MaxPool2dWithIndices", x, *options, *outs)
    assert (out.read().item(), indices.read().item()) == (-np.inf, -1)
    given = [[[[5]]], x, indices, *options, Out(x.shape)]
    equal(result_of(device, "MaxPool2dWithIndicesBackward", *given).read(), np.zeros(x.shape))


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
def test_a_gradient_with_channels_last_takes_indices_in_any_order(device, dtype):
    rng, shape, pooled = np.random.default_rng(0), (2, 19, 40, 41), (2, 19, 5, 7)
    gradient, places = rng.integers(1, 5, pooled), rng.integers(-1, 1000, pooled)
    places[..., 0, 0] = -1
    out = dense_images(np.ones(shape), dtype, True)
    arguments = [gradient, np.zeros(shape), tensor(places, "INT64"), out]
    result_of(device, "AdaptiveMaxPool2dBackward", *arguments, dtype=dtype)
    expected = np.zeros((2 * 19, 40 * 41 + 1))  # The last column collects what goes nowhere.
    np.add.at(expected, (np.arange(38)[:, None], places.reshape(38, -1)), gradient.reshape(38, -1))
    equal(out.read(), expected[:, :-1].reshape(shape))


def test_unpooling_keeps_the_last_element_for_a_place(device):
    given = [[[[1, 2, 3]]], tensor([[[2, 0, 2]]], "INT64"), (2, 2), Out((1, 2, 2))]
    equal(result_of(device, "MaxUnpool2d", *given).read(), [[[2, 0], [3, 0]]])


def last_index(index):
    return tensor(np.reshape([0] * 11 + [index], (1, 2, 2, 3)), "INT64")


@pytest.mark.parametrize(
    ("name", "words", "indices"),
    [
        ("MaxPool2dWithIndicesBackward", "indices holds 12", last_index(12)),
        ("MaxPool2dWithIndicesBackward", "indices holds -2", last_index(-2)),
        ("AdaptiveMaxPool2dBackward", "from 0 to 11", last_index(2**32)),
        ("AdaptiveMaxPool2dBackward", "from 0 to 11", last_index(2**63 - 1)),
        ("AdaptiveMaxPool2dBackward", "from 0 to 11", last_index(-(2**63))),
        ("MaxUnpool2d", "indices holds -1", last_index(-1)),
        ("MaxPool2dWithMaskBackward", "indices holds 16843009", np.ones((1, 2, 4, 64))),
    ],
)
def test_a_bad_index_fails_the_task_and_writes_nothing(planner, name, words, indices):
    assert_refused(planner, name, words, TASK_FAILED, indices=indices)


@pytest.mark.parametrize("window", [0, 142, 143, 284])
def test_a_bad_index_is_found_anywhere_in_a_large_mask(planner, window):
    pooled = (2, 70, 15, 19)
    places = np.zeros((2, 70, 285), np.int32)
    places[1, 68, window] = 30 * 38
    mask = np.full(
        mask_shape(4, pooled), 0x55, np.int8
    )  # What lies between the indices is no index.
    mask[:, :, :2, : 2 * 285] = places.view(np.int8).reshape(2, 70, 2, -1)
    x = np.zeros((2, 70, 30, 38))
    window_of_two = {"kernelSize": (2, 2), "stride": (2, 2), "padding": (0, 0), "ceilMode": False}
    tensors = {"gradOutput": np.ones(pooled), "self": x, "indices": mask, "gradInput": Out(x.shape)}
    name = "MaxPool2dWithMaskBackward"
    assert_refused(planner, name, "indices holds 1140", TASK_FAILED, **tensors, **window_of_two)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("MaxPool2dWithMask", "kH * kW", {"indices": Out((1, 2, 2, 3))}),
        ("MaxPool3dWithArgmax", "[C, D, H, W]", {"self": np.ones((2, 3, 4))}),
        ("AvgPool2dBackward", "that of self, pooled", {"stride": (2,)}),
        ("AdaptiveAvgPool2d", "outputSize is [-1, 2]", {"outputSize": (-1, 2)}),
        ("AdaptiveAvgPool2dBackward", "gradOutput has shape", {"gradOutput": np.ones((2, 2, 3))}),
        ("MaxUnpool3d", "stride is [0]", {"stride": (0,)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
