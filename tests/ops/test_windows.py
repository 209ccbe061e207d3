import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, array, array_type, assert_identical, equal, tensor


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


@pytest.mark.parametrize(
    ("length", "kernel", "stride", "padding", "dilation", "extra"),
    [
        ((200,), (1280,), (320,), (640,), (1,), (0,)),  # An inverse STFT.
        ((30, 40), (9, 8), (7, 6), (3, 0), (1, 1), (6, 2)),
        ((9, 70), (1, 2), (2, 5), (0, 1), (1, 1), (1, 4)),  # No tap reaches some outputs.
        ((9, 11), (5, 7), (4, 6), (2, 9), (2, 4), (3, 0)),  # Stride and dilation share a factor.
        ((1, 50), (5, 4), (5, 4), (2, 1), (1, 1), (0, 0)),  # Some phases have no output.
        ((2,), (1,), (100_000,), (0,), (1,), (0,)),
    ],
)
def test_transposed_convolution_with_long_strides(
    device, length, kernel, stride, padding, dilation, extra
):
    rng = np.random.default_rng(0)
    given = [rng.integers(-4, 5, shape) for shape in [(2, 6, *length), (6, 2, *kernel), 4]]
    options = [stride, padding, dilation, True, extra, 2]
    expected = torch.convolution(*(torch.from_numpy(v).double() for v in given), *options)
    out = result_of(device, "Convolution", *given, *options, Out(expected.shape), 0, rng=rng)
    equal(out.read(), expected)


def test_a_transposed_convolution_multiplies_no_zeros_between_its_inputs(device):
    options = [(2,), (0,), (1,), True, (0,), 1, Out((1, 1, 600)), 0]
    out = result_of(device, "Convolution", [[[1, 2, 3] * 100]], [[[np.inf, 1]]], None, *options)
    equal(out.read(), [[[np.inf, 1, np.inf, 2, np.inf, 3] * 100]])


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("dtype", "limit"),
    [
        *((dtype, 2**62) for dtype in ["INT8", "UINT8", "INT16", "INT32", "INT64"]),
        ("DOUBLE", 2**20),
        ("COMPLEX64", 2**6),
        ("COMPLEX128", 2**20),
    ],
)
def test_convolution_in_other_types(device, dtype, limit, transposed):
    """Integers wrap. In the other types, whole numbers up to `limit` give exact sums."""
    rng = np.random.default_rng(0)
    is_complex = dtype.startswith("COMPLEX")

    def whole_numbers(*shape):
        real, imaginary = rng.integers(-limit, limit, (2, *shape))
        return array(real + 1j * imaginary if is_complex else real, dtype)

    given = [whole_numbers(2, 32, 9, 23), whole_numbers(32, 32, 3, 3), whole_numbers(32)]
    function = functional.conv_transpose2d if transposed else functional.conv2d
    wide = torch.complex128 if is_complex else torch.int64
    expected = function(*(torch.from_numpy(v).to(wide) for v in given), (1, 2), (1, 2))
    options = [(1, 2), (1, 2), (1,), transposed, (0,), 1, Out(expected.shape), 0]
    out = result_of(device, "Convolution", *given, *options, dtype=dtype, rng=rng)
    np.testing.assert_array_equal(out.read(), array(expected.numpy(), dtype))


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


def random_bits(rng, shape, dtype):
    return (
        np.frombuffer(rng.bytes(16 * np.prod(shape)), array_type(dtype), np.prod(shape))
        .reshape(shape)
        .copy()
    )


@pytest.mark.parametrize("dtype", ["INT8", "UINT8", "INT16", "INT32", "INT64", "DOUBLE"])
def test_max_pool_in_other_types(device, dtype):
    """The second image's only window holds nothing but padding."""
    rng = np.random.default_rng(0)
    for shape, dilation in [((3, 40, 50), 1), ((1, 2, 2), 3)]:
        x = random_bits(rng, shape, dtype)
        expected = functional.max_pool2d(torch.from_numpy(x), 2, 1, 1, dilation).numpy()
        options = [(2,), (1,), 0, (1,), (dilation,), 0, Out(expected.shape)]
        out = result_of(device, "MaxPool", x, *options, dtype=dtype, rng=rng)
        assert_identical(out.read(), expected)


@pytest.mark.parametrize("dtype", ["BOOL", "DOUBLE", "COMPLEX64", "COMPLEX128"])
def test_im2col_in_other_types(device, dtype):
    rng = np.random.default_rng(0)
    x = (
        rng.random((2, 3, 20, 31)) < 0.5
        if dtype == "BOOL"
        else random_bits(rng, (2, 3, 20, 31), dtype)
    )
    expected = functional.unfold(torch.from_numpy(x), 3, 2, 1, (2, 1)).numpy()
    options = [(3,), (2,), (1,), (2, 1), Out(expected.shape)]
    assert_identical(
        result_of(device, "Im2col", x, *options, dtype=dtype, rng=rng).read(), expected
    )


def average_of(device, x, dtype, divisor=0):
    """Of windows of 2 by 2, side by side."""
    out = Out((len(x), len(x[0]) // 2, len(x[0][0]) // 2))
    options = [(2,), (), (0,), False, True, divisor, 0, out]
    return result_of(device, "AvgPool2d", x, *options, dtype=dtype).read()


@pytest.mark.parametrize("divisor", [0, 3, -5])
@pytest.mark.parametrize("dtype", ["INT64", "DOUBLE"])
def test_average_pool_in_other_types(device, dtype, divisor):
    limit = 2**60 if dtype == "INT64" else 2**50
    x = array(np.random.default_rng(0).integers(-limit, limit, (3, 40, 50)), dtype)
    expected = functional.avg_pool2d(torch.from_numpy(x), 2, divisor_override=divisor or None)
    assert_identical(average_of(device, x, dtype, divisor), expected.numpy())


@pytest.mark.parametrize(
    ("dtype", "huge"),
    [("FLOAT", 2.0**127), ("BF16", 2.0**127), ("DOUBLE", 2.0**1023), ("INT64", 2**63 - 2)],
)
def test_an_average_does_not_overflow_when_its_sum_would(device, dtype, huge):
    x = [[[huge, huge, huge, -huge, -huge, 0, 1, 3]] * 2]
    half = huge // 2 if dtype == "INT64" else huge / 2
    assert_identical(average_of(device, x, dtype), array([[[huge, 0, -half, 2]]], dtype))


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
def test_an_average_keeps_infinities_and_nan(device, dtype):
    x = [[[np.inf, 1, np.inf, -np.inf, np.nan, 1, 1, 3]] * 2]
    equal(average_of(device, x, dtype), [[[np.inf, np.nan, np.nan, 2]]])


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
        ("Convolution", "bias has dtype INT32, but", {"bias": tensor(np.ones(2), "INT32")}),
        ("AvgPool2d", "out has dtype INT64, but", {"out": Out((1, 2, 2, 3), "INT64")}),
        ("Im2col", "out has dtype BOOL, but", {"out": Out((1, 8, 6), "BOOL")}),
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
