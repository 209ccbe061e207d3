"""The batch and group norms, in each way that their loop cuts up a tensor."""

import math
import os

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within, exact
from support.every_operator import assert_as_reference
from support.samples import SMALL, Out, result_of, sample_inputs
from support.tensors import contiguous_strides, equal, tensor

EPS = 1e-5
EVERY_GRADIENT = (True, True, True)
# The shape, whether it is channels-last, and the number of groups.
IMAGES = {
    "planes in several blocks": ((5, 70, 9, 9), False, 7),
    "short planes of few samples": ((3, 130, 7, 7), False, 26),
    "short planes written by column": ((9, 50, 5, 7), False, 5),
    "short planes summed by column": ((37, 90, 3, 3), False, 1),
    "long planes in bands": ((3, 2, 131, 101), False, 2),
    "no pixels": ((41, 1100), False, 1),
    "narrow blocks": ((2, 300, 9, 5), True, 30),
    "joined rows in bands": ((2, 12, 67, 59), True, 3),
    "more samples than are taken at once": ((67, 1000, 2), False, 8),
}


def image(values, dtype, channels_last):
    batch, channels, *sides = values.shape
    first, *middle, last = contiguous_strides((batch, *sides, channels))
    return tensor(values, dtype, strides=(first, last, *middle) if channels_last else None)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize("kind", IMAGES)
@pytest.mark.parametrize(
    "name", ["BatchNorm", "BatchNormBackward", "GroupNorm", "GroupNormBackward"]
)
def test_against_pytorch(devices, name, kind, dtype):
    shape, channels_last, groups = IMAGES[kind]
    rng = np.random.default_rng(0)
    x, dy = (image(rng.normal(1, 2, shape), dtype, channels_last) for _ in range(2))
    vectors = list(rng.uniform(0.5, 2, (5, shape[1])))
    sizes = [*shape[:2], math.prod(shape[2:]), groups]
    statistics = rng.uniform(0.5, 2, (2, shape[0], groups))
    values = {
        "BatchNorm": [x, *vectors[:4], True, 0.25, EPS],
        "BatchNormBackward": [dy, x, *vectors, True, EPS, EVERY_GRADIENT],
        "GroupNorm": [x, *vectors[:2], *sizes, EPS],
        "GroupNormBackward": [dy, x, *statistics, vectors[0], *sizes, EVERY_GRADIENT],
    }[name]
    inputs = dict(zip(sample_inputs(name, dtype, SMALL), values, strict=True))
    assert_as_reference(devices, name, inputs, dtype)


@pytest.mark.parametrize("kind", IMAGES)
def test_inference_writes_its_inputs_layout(device, kind):
    shape, channels_last, _ = IMAGES[kind]
    rng = np.random.default_rng(0)
    x, out = (image(rng.normal(size=shape), "FLOAT", channels_last) for _ in range(2))
    weight, mean, variance = (tensor(each) for each in rng.uniform(0.5, 2, (3, shape[1])))
    options = [False, 0.0, EPS, out, Out((0,)), Out((0,))]
    result_of(device, "BatchNorm", x, weight, None, mean, variance, *options)
    expected = torch.nn.functional.batch_norm(*map(exact, (x, mean, variance, weight)), eps=EPS)
    assert_within(out, expected, 3 * UNIT * expected.abs() + 2.0**-48)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize("last", ["x", "dy", "dx"])
def test_one_tensor_alone_has_channels_last(device, dtype, last):
    """Planes are a round number of bytes apart, and the channels are ragged."""
    rng, shape = np.random.default_rng(0), (3, 43, 32, 32)
    x, dy, dx = (
        image(rng.integers(-8, 9, shape), dtype, name == last) for name in ("x", "dy", "dx")
    )
    mean, invstd = rng.integers(-2, 3, 43), np.full(43, 0.25)
    options = [True, EPS, EVERY_GRADIENT, dx, Out((43,)), Out((43,))]
    found = result_of(device, "BatchNormBackward", dy, x, None, None, None, mean, invstd, *options)
    statistics = [torch.from_numpy(np.float64(each)) for each in (mean, invstd)]
    expected = torch.ops.aten.native_batch_norm_backward(
        exact(dy).contiguous(),
        exact(x).contiguous(),
        torch.ones(43).double(),
        None,
        None,
        *statistics,
        *options[:3],
    )
    # The sums are exact. An element of dx has four roundings, of values no greater than 4.
    for out, right, error in zip(found, expected, (16 * UNIT, 0, 0), strict=True):
        assert_within(out, right, error)


@pytest.mark.parametrize("name", ["BatchNormBackward", "LayerNormBackward"])
def test_part_of_a_gradients_sum_may_overflow(device, name):
    dy, x = np.array([[1], [1], [1], [-1], [-1]]) * 2.0**127, np.zeros((5, 1))
    options = [(False, False, True), None, None, Out((1,))]
    middle = {
        "BatchNormBackward": [None, None, None, [0], [1], True, EPS],
        "LayerNormBackward": [(1,), x, x + 1, None, None],
    }[name]
    equal(result_of(device, name, dy, x, *middle, *options)[2].read(), [2.0**127])


@pytest.mark.skipif("FOOTHILL_TEST_RUNNER" in os.environ, reason="sanitizers keep freed memory")
def test_a_group_norms_gradient_needs_no_memory_for_each_sample(new_device):
    device, channels = new_device(threads=2), 1024

    def peak_after(samples):
        ones = tensor(np.ones(1)).but(dims=(samples, channels), strides=(0, 0))
        statistic, sums = ones.but(dims=(samples, 2)), Out((channels,))
        options = [samples, channels, 1, 2, (False, False, True), None, None, sums]
        out = result_of(
            device, "GroupNormBackward", ones, ones, statistic, statistic, None, *options
        )
        equal(out[2].read(), np.full(channels, samples))
        return device.runners[0].peak_bytes()

    few = peak_after(128)
    assert peak_after(4096) - few < 16 << 20  # Two doubles for each plane would be 64 MiB.


@pytest.mark.skipif("FOOTHILL_TEST_RUNNER" in os.environ, reason="sanitizers keep freed memory")
def test_a_group_norm_needs_no_memory_for_each_sample(new_device):
    device, groups = new_device(threads=2), 1024

    def peak_after(samples):
        ones = tensor(np.ones(1)).but(dims=(samples, groups), strides=(0, 0))
        outputs = [Out(ones.dims, "BF16") for _ in range(3)]
        *_, rstd = result_of(
            device, "GroupNorm", ones, None, None, samples, groups, 1, groups, 0.25, *outputs
        )
        assert (exact(rstd) == 2).all()
        return device.runners[0].peak_bytes()

    few = peak_after(128)
    # The outputs take 12 MiB. Two doubles for each group would take 32 MiB more.
    assert peak_after(2048) - few < 32 << 20


def test_a_huge_group_late_in_a_large_batch(device):
    x = np.random.default_rng(0).normal(size=(70, 1000, 2))
    x[68, 250:500] *= 1e37
    x, sizes = tensor(x), [70, 1000, 2, 4]
    outputs = Out(x.dims), Out((280,)), Out((4, 70))
    out, _, rstd = result_of(device, "GroupNorm", x, None, None, *sizes, EPS, *outputs)
    expected, _, expected_rstd = torch.native_group_norm(exact(x), None, None, *sizes, EPS)
    assert_within(out, expected, UNIT * (1 + 5 * expected.abs()))
    assert_within(rstd, expected_rstd.reshape(4, 70), 2.0**-36 * expected_rstd.reshape(4, 70))


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("centre", [0, 255, -(2.0**100)])
def test_the_moments_of_bf16_are_exact_far_from_zero(device, channels_last, centre):
    """Channels have no spread, or one element that differs in its last bit, or many."""
    x = np.full((3, 37, 4001), float(centre))
    step = abs(centre) / 128 if centre < 0 else 1
    x[1, 1:20, 7] += step
    x[:, 20:] -= step * np.random.default_rng(0).integers(0, 3, (3, 17, 4001))
    x = image(x, "BF16", channels_last)
    statistics = [Out((37,), "DOUBLE")] * 2
    mean, invstd = result_of(device, "BatchNormStats", x, 2.0**-100, *statistics)
    distances = exact(x) - centre
    expected = (distances.var((0, 2), correction=0) + 2.0**-100).rsqrt()
    error = 3 * 4001 * DOUBLE_UNIT  # That of the reference's sums.
    assert_within(mean, centre + distances.mean((0, 2)), error * (abs(centre) + step))
    assert_within(invstd, expected, error * expected)


def test_an_outlier_at_the_start_does_not_spoil_the_variance(device):
    x = np.random.default_rng(0).normal(size=(1, 1, 100_000))
    x[0, 0, 0] = 1e6
    x = tensor(x)
    _, invstd = result_of(device, "BatchNormStats", x, 0.0, Out((1,)), Out((1,)))
    expected = exact(x).var((0, 2), correction=0).rsqrt()
    assert_within(invstd, expected, UNIT / 8 * expected)
