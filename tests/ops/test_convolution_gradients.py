import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.images import dense_images
from support.runner import NULL_POINTER
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, array, equal, tensor

ALL = (True, True, True)


def whole(rng, low, high, count):
    return tuple(map(int, rng.integers(low, np.add(high, 1), count)))


def gradients_of(device, gradient, x, weight, options, dtype="FLOAT", rng=None):
    outs = [Out(np.shape(v), "FLOAT") for v in (x, weight)] + [Out(gradient.shape[1:2], "FLOAT")]
    given = [gradient, x, weight, None, *options, ALL, 0, *outs]
    return [
        o.read() for o in result_of(device, "ConvolutionBackward", *given, dtype=dtype, rng=rng)
    ]


def autograd_case(rng, shape, weight_shape, options):
    """The result's gradient and the three inputs; and then the result and their gradients.
    Sums of small integers are exact, so no term can go missing within a tolerance."""
    transposed, groups = options[3], options[5]
    channels = weight_shape[1] * groups if transposed else weight_shape[0]
    given = [rng.integers(-4, 5, each) for each in (shape, weight_shape, channels)]
    leaves = [torch.from_numpy(v).double().requires_grad_() for v in given]
    result = torch.convolution(*leaves, *options)
    gradient = rng.integers(-4, 5, result.shape)
    result.backward(torch.from_numpy(gradient).double())
    return [gradient, *given], [result.detach(), *(leaf.grad for leaf in leaves)]


def assert_as_autograd(device, rng, shape, weight_shape, options, dtype="FLOAT"):
    (gradient, *given), expected = autograd_case(rng, shape, weight_shape, options)
    out = Out(gradient.shape, "FLOAT")
    forward = result_of(device, "Convolution", *given, *options, out, 0, dtype=dtype, rng=rng)
    ours = [forward.read(), *gradients_of(device, gradient, *given[:2], options, dtype, rng)]
    for actual, values in zip(ours, expected, strict=True):
        equal(actual, values)


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("depthwise", [False, True])
def test_random_shapes(device, axes, transposed, depthwise):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        groups = int(rng.choice([5, 16, 19] if depthwise else [1, 1, 2, 5]))
        weight = (groups, 1) if depthwise else (groups * int(rng.choice([1, 3, 11])), 1 + seed % 4)
        kernel, stride, dilation = (whole(rng, 1, most, axes) for most in (4, 3, 2))
        extra = whole(rng, 0, np.maximum(stride, dilation) - 1, axes) if transposed else (0,) * axes
        options = [stride, whole(rng, 0, 3, axes), dilation, transposed, extra, groups]
        channels = weight[0] if transposed else weight[1] * groups
        shape = (1 + seed % 3, channels, *whole(rng, 7, [300, 20, 8][axes - 1], axes))
        assert_as_autograd(device, rng, shape, (*weight, *kernel), options, FLOATS[seed % 3])


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
@pytest.mark.parametrize(
    ("shape", "weight", "stride", "groups"),
    [
        ((3, 4, 61, 53), (6, 2, 3, 3), 1, 2),  # The weight's sums are cut into chunks.
        ((70, 37, 2, 2), (300, 37, 3, 3), 1, 1),  # Several tiles, and many samples in a panel.
        ((5, 70, 7, 7), (9, 70, 1, 1), 1, 1),  # A plane is read as one line.
        ((5, 7, 12, 12), (9, 7, 1, 1), 2, 1),  # No window reaches most inputs.
        ((0, 4, 5, 5), (4, 1, 3, 3), 1, 4),
    ],
)
def test_particular_shapes(device, shape, weight, stride, groups, dtype):
    options = [(stride,) * 2, (weight[2] // 2,) * 2, (1, 1), False, (0, 0), groups]
    assert_as_autograd(device, np.random.default_rng(0), shape, weight, options, dtype)


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("shape", "weight", "stride", "groups", "dtype"),
    [
        ((1, 43, 39, 35), (21, 43, 3, 3), 1, 1, "FLOAT"),  # Bands, and blocks of channels.
        ((11, 37, 7, 7), (141, 37, 3, 3), 2, 1, "BF16"),  # Several samples, and blocks of filters.
        ((2, 3, 91, 95), (19, 3, 7, 7), 2, 1, "FLOAT16"),  # The gradient is summed in two parts.
        ((2, 18, 2500), (34, 9, 5), 2, 2, "BF16"),  # A line is cut.
        ((1, 17, 9, 13, 15), (5, 17, 3, 3, 3), 1, 1, "FLOAT"),  # And a volume.
        ((2, 301, 7, 5), (270, 301, 1, 1), 1, 1, "FLOAT"),
        ((1, 40, 30, 31), (17, 40, 1, 1), 1, 1, "FLOAT"),
        ((3, 19, 40, 37), (27, 19, 1, 1), 1, 1, "BF16"),
        ((1, 70, 61, 37), (3, 70, 3, 3), 1, 1, "FLOAT"),  # Too few filters for a vector.
        ((2, 48, 50, 47), (48, 1, 3, 3), 1, 48, "FLOAT"),  # Whole vectors of channels.
        ((2, 21, 99, 91), (21, 1, 5, 5), 2, 21, "BF16"),
        ((7, 275, 7, 7), (275, 1, 7, 7), 1, 275, "FLOAT"),
        ((1, 2, 1100), (3, 2, 1025), 1, 1, "FLOAT"),  # Too many taps for a table.
    ],
)
def test_slices_and_blocks(devices, shape, weight, stride, groups, dtype, channels_last):
    rng, axes = np.random.default_rng(0), len(shape) - 2
    options = [(stride,) * axes, (weight[2] // 2,) * axes, (1,) * axes, False, (0,) * axes, groups]
    given, expected = autograd_case(rng, shape, weight, options)

    gradient, x, filters, bias = (dense_images(values, dtype, channels_last) for values in given)
    for device in devices:
        outs = [dense_images(np.zeros(values.shape), dtype, channels_last) for values in given]
        result_of(device, "Convolution", x, filters, bias, *options, outs[0], 0)
        arguments = [gradient, x, filters, None, *options, ALL, 0, *outs[1:]]
        result_of(device, "ConvolutionBackward", *arguments)
        for out, values in zip(outs, expected, strict=True):
            equal(out.read(), array(values.numpy(), dtype))


@pytest.mark.parametrize(
    ("shape", "weight", "stride", "dilation", "transposed", "groups"),
    [
        ((2, 99, 7, 9), (35, 99, 3, 3), 1, 1, False, 1),  # Blocks of channels.
        ((2, 34, 9, 8), (38, 17, 3, 2), 2, 1, False, 2),  # Phases of different sizes.
        ((1, 19, 9, 11), (17, 19, 1, 1), 2, 1, False, 1),  # Some windows meet no phase.
        ((1, 3, 37, 33), (17, 3, 5, 5), 1, 2, False, 1),  # Short runs, and several slices.
        ((1, 17, 4200), (16, 17, 2), 1, 1, False, 1),  # The gradient is summed in two parts.
        ((1, 17, 3, 4, 5), (17, 18, 2, 3, 4), 3, 2, True, 1),
        ((1, 16, 5), (275, 16, 3), 1, 1, False, 1),  # Blocks of filters.
    ],
)
def test_shapes_for_bf16_instructions(device, shape, weight, stride, dilation, transposed, groups):
    options = [(stride,), (weight[2] // 2,), (dilation,), transposed, (0,), groups]
    assert_as_autograd(device, np.random.default_rng(0), shape, weight, options, "BF16")


@pytest.mark.parametrize(
    ("x", "weight", "bias", "expected"),
    [
        ([2.0**-130, 0, 0], 2.0**100, 0, 2.0**-30),
        ([2.0**-70, 0, 0], 2.0**-60, 0, 2.0**-130),
        ([0, 0, 0], 1, 2.0**-130, 2.0**-130),
        ([2.0**127, 2.0**127, -(2.0**127)], 1, 0, 2.0**127),
    ],
)
def test_values_that_bf16_instructions_would_lose(device, x, weight, bias, expected):
    image, options = np.zeros((1, 16, 3)), [(1,), (0,), (1,), False, (0,), 1]
    image[0, 0] = x
    given = [image, np.full((16, 16, 3), weight), np.full(16, bias), *options, Out((1, 16, 1)), 0]
    equal(
        result_of(device, "Convolution", *given, dtype="BF16").read(), np.full((1, 16, 1), expected)
    )
    factors = np.full((1, 16, 3), weight)
    ours = gradients_of(device, factors, image, np.ones((16, 16, 1)), options, "BF16")
    equal(ours[1][:, 0, 0], np.full(16, expected - bias))


@pytest.mark.parametrize("groups", [1, 2])
def test_places_outside_the_input_are_left_out(device, groups):
    weight, options = np.tile([np.inf, 1, 1], (groups, 1, 1)), [(1,), (1,), (1,), False, (0,)]
    given = [np.ones((1, groups, 3)), weight, None, *options, groups, Out((1, groups, 3)), 0]
    equal(result_of(device, "Convolution", *given).read(), [[[2, np.inf, np.inf]] * groups])


@pytest.mark.parametrize("mask", list(itertools.product([False, True], repeat=3)))
@pytest.mark.parametrize("unwanted", ["null", "given"])
def test_a_gradient_that_the_mask_leaves_out_is_not_written(planner, mask, unwanted):
    expected = [[[[3, 6]]], [[[19]]], [3]]
    outs = [
        tensor(np.full(np.shape(values), -1), "FLOAT") if wanted or unwanted == "given" else None
        for values, wanted in zip(expected, mask, strict=True)
    ]
    options = [(1,) if mask[2] else (0,), (1,), (0,), (1,), False, (0,), 1, mask, 0]
    result_of(planner, "ConvolutionBackward", [[[1, 2]]], [[[5, 7]]], [[[3]]], *options, *outs)
    for out, values, wanted in zip(outs, expected, mask, strict=True):
        if out is not None:
            equal(out.read(), values if wanted else np.full(np.shape(values), -1))


def test_the_input_gradient_multiplies_no_zeros_between_the_windows(device):
    gradient, options = np.array([[[1, 2, 3] * 100]]), [(2,), (0,), (1,), False, (0,), 1]
    ours = gradients_of(device, gradient, np.ones((1, 1, 600)), [[[np.inf, 1]]], options)
    equal(ours[0], [[[np.inf, 1, np.inf, 2, np.inf, 3] * 100]])


@pytest.mark.parametrize("groups", [1, 4])
def test_a_sum_that_overflows_on_the_way_is_finite(device, groups):
    huge = np.tile([2.0**127, 2.0**127, -(2.0**127)], (1, groups, 1))
    options = [(1,), (0,), (1,), False, (0,), groups]
    ours = gradients_of(device, np.ones_like(huge), huge, np.ones((groups, 1, 1)), options)
    equal(ours[1], np.full((groups, 1, 1), 2.0**127))
    ones, out = np.ones((groups, 1, 3)), Out((1, groups, 1))
    equal(
        result_of(device, "Convolution", huge, ones, None, *options, out, 0).read(), huge[..., :1]
    )


@pytest.mark.parametrize("seed", range(6))
def test_im2col_backward(device, seed):
    rng = np.random.default_rng(seed)
    size, kernel, dilation = whole(rng, 9, 40, 2), whole(rng, 1, 4, 2), whole(rng, 1, 2, 2)
    options = [size, kernel, dilation, whole(rng, 0, 5, 2), whole(rng, 1, 3, 2)]
    shape = functional.unfold(torch.empty((2, 3, *size)[seed % 2 :]), *options[1:]).shape
    columns = rng.integers(-4, 5, shape)
    expected = functional.fold(torch.from_numpy(columns).double(), *options)
    given = [columns, *options, Out(expected.shape)]
    out = result_of(device, "Im2colBackward", *given, dtype=FLOATS[seed % 3], rng=rng)
    equal(out.read(), expected)


def test_a_gradient_that_the_mask_asks_for_must_not_be_null(planner):
    words = "gradWeight is null, but outputMask"
    assert_refused(planner, "ConvolutionBackward", words, NULL_POINTER, gradWeight=None)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("ConvolutionBackward", "outputMask has 2 entries", {"outputMask": (True, True)}),
        ("ConvolutionBackward", "biasSizes is [3]", {"biasSizes": (3,)}),
        ("ConvolutionBackward", "gradOutput has shape", {"stride": (2,)}),
        ("ConvolutionBackward", "gradBias has shape [3]", {"gradBias": Out((3,))}),
        ("ConvolutionBackward", "cubeMathType is 5", {"cubeMathType": 5}),
        ("ConvDepthwise2d", "kernelSize is [3, 3]", {"kernelSize": (3, 3)}),
        ("ConvTbc", "pad is [-1]", {"pad": -1}),
        ("ConvTbc", "agree on the input channels", {"weight": np.ones((3, 4, 5))}),
        ("ConvTbcBackward", "self has shape [4, 2, 5]", {"pad": 0}),
        ("Im2colBackward", "a multiple of the 9 places", {"kernelSize": (3,)}),
        ("Im2colBackward", "each of 1 by 2 windows", {"stride": (2,)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
