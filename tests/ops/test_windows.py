import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, equal, tensor


def whole(rng, low, high, count):
    return tuple(map(int, rng.integers(low, np.add(high, 1), count)))


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("transposed", [False, True])
def test_convolution(device, axes, transposed):
    """Sums of small integers are exact, so no term can go missing within a tolerance."""
    for seed in range(9):
        rng = np.random.default_rng(seed)
        dtype, groups = FLOATS[seed % 3], int(rng.choice([1, 1, 2, 5]))
        inputs, filters = (int(rng.choice([1, 3, 11])) for _ in range(2))
        kernel, stride, dilation = (
            whole(rng, 1, 4, axes),
            whole(rng, 1, 3, axes),
            whole(rng, 1, 2, axes),
        )
        padding = whole(rng, 0, 3, axes)
        extra = whole(rng, 0, np.maximum(stride, dilation) - 1, axes) if transposed else (0,) * axes
        x = rng.integers(-4, 5, (2, inputs * groups, *whole(rng, 7, [300, 20, 8][axes - 1], axes)))
        weight = rng.integers(
            -4,
            5,
            (inputs * groups, filters, *kernel)
            if transposed
            else (filters * groups, inputs, *kernel),
        )
        bias = rng.integers(-9, 9, filters * groups) if seed % 2 else None
        options = [stride, padding, dilation, transposed, extra, groups]
        expected = torch.convolution(
            *(v if v is None else torch.from_numpy(v).double() for v in (x, weight, bias)), *options
        )
        out = result_of(
            device,
            "Convolution",
            x,
            weight,
            bias,
            *options,
            Out(expected.shape, "FLOAT"),
            0,
            dtype=dtype,
            rng=rng,
        )
        equal(out.read(), expected)


@pytest.mark.parametrize("seed", range(18))
def test_pooling_and_im2col(device, seed):
    rng = np.random.default_rng(seed)
    dtype, ceil = FLOATS[seed % 3], seed % 2
    shape = (2, 3, *whole(rng, 9, 150 if seed < 3 else 20, 2))[seed % 5 == 0 :]
    x = tensor(np.where(rng.random(shape) < 0.002, np.nan, rng.normal(size=shape)), dtype, rng)
    values = exact(x)
    kernel, stride, dilation = whole(rng, 1, 5, 2), whole(rng, 1, 3, 2), whole(rng, 1, 2, 2)
    padding = whole(rng, 0, np.array(kernel) // 2, 2)

    def ours(name, expected, *options):
        return result_of(device, name, x, *options, Out(expected.shape), dtype=dtype, rng=rng)

    expected = functional.max_pool2d(values, kernel, stride, padding, dilation, bool(ceil))
    equal(ours("MaxPool", expected, kernel, stride, 0, padding, dilation, ceil).read(), expected)
    expected = functional.unfold(values, kernel, dilation, padding, stride)
    equal(ours("Im2col", expected, kernel, dilation, padding, stride).read(), expected)
    for counts_padding, divisor in [(True, 0), (False, 0), (True, 3)]:
        options = [kernel, stride, padding, bool(ceil), counts_padding]
        expected, size = (
            functional.avg_pool2d(v, *options, divisor or None) for v in (values, values.abs())
        )
        assert_within(
            ours("AvgPool2d", expected, *options, divisor, 0),
            expected,
            UNIT * np.prod(kernel) * size,
        )


def test_a_window_costs_no_more_than_the_image(planner):
    side = 2**31 - 1
    out = result_of(
        planner,
        "MaxPool",
        [[[1, 5], [3, 2]]],
        (side,),
        (1,),
        0,
        (side // 2,),
        (),
        0,
        Out((1, 2, 2)),
    )
    equal(out.read(), np.full((1, 2, 2), 5))


def test_no_strides_mean_the_kernel_and_four_pads_may_be_equal(device):
    x = np.arange(16).reshape(1, 4, 4)
    equal(
        result_of(device, "MaxPool", x, (2,), (), 0, (0,) * 4, (), 0, Out((1, 2, 2))).read(),
        x[:, 1::2, 1::2],
    )


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Convolution", "groups is 3", {"groups": 3}),
        ("Convolution", "its axis 1 must have length 1", {"groups": 2}),
        ("Convolution", "stride is [0]", {"stride": (0,)}),
        ("Convolution", "padding is [0, 0, 0, 0]", {"padding": (0,) * 4}),
        ("Convolution", "a window that spans 4", {"dilation": (3,)}),
        ("Convolution", "0 unless transposed", {"outputPadding": (1,)}),
        ("Convolution", "less than the stride", {"outputPadding": (1,), "transposed": True}),
        ("Convolution", "leaves no output", {"padding": (2,), "transposed": True}),
        ("Convolution", "bias has shape [3]", {"bias": np.ones(3)}),
        ("Convolution", "that of the convolution", {"stride": (2,)}),
        ("AvgPool2d", "at most half of kernelSize", {"paddings": (2,)}),
        ("AvgPool2d", "kernelSize is []", {"kernelSize": ()}),
        ("AvgPool2d", "[C, H, W] or [N, C, H, W]", {"self": np.ones((3, 4))}),
        ("MaxPool", "autoPad is 1", {"autoPad": 1}),
        ("MaxPool", "ceilMode is 2", {"ceilMode": 2}),
        ("MaxPool", "four entries must be equal", {"pads": (0, 1, 0, 1)}),
        ("Im2col", "dilation is [0]", {"dilation": (0,)}),
        ("Im2col", "a column for each window", {"padding": (1,)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
