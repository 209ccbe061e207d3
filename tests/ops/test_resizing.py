from dataclasses import dataclass

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT
from support.calls import bicubic_backward, bicubic_backward_of_row
from support.runner import INVALID, OPERATORS
from support.samples import sample_call
from support.tensors import (
    FLOATS,
    TORCH_DTYPES,
    Ints,
    array,
    assert_identical,
    broadcast,
    empty,
    every_value,
    tensor,
    to_torch,
)

UNIT = 2.0**-24

# Our two operators, and PyTorch's forward one.
FILTERS = {
    "bicubic": ("UpsampleBicubic2d", "UpsampleBicubic2dBackward", "upsample_bicubic2d"),
    "antialiased": ("UpsampleBicubic2dAA", "UpsampleBicubic2dAAGrad", "_upsample_bicubic2d_aa"),
    "bilinear": ("UpsampleBilinear2d", "UpsampleBilinear2dBackward", "upsample_bilinear2d"),
    "nearest": ("UpsampleNearest2dV2", "UpsampleNearest2dBackward", "upsample_nearest2d"),
}
RESIZING = [name for name in OPERATORS if name.startswith("Upsample") and "2d" in name]
FORWARD = [name for name in RESIZING if "inputSize" not in sample_call(name)]
BACKWARD = [name for name in RESIZING if name not in FORWARD]


@dataclass
class Resize:
    filter: str
    backward: bool
    align: bool = False
    scales: tuple = (0, 0)

    def options(self, scales):
        return [*([] if self.filter == "nearest" else [self.align]), *scales]

    def ours(self, device, source, target):
        sides = slice(1, 3) if source.format == "NHWC" else slice(2, 4)
        sizes = [source.dims[sides], target.dims] if self.backward else [target.dims[sides]]
        options = self.options(map(float, self.scales))
        name = FILTERS[self.filter][self.backward]
        device.call(name, source, *map(Ints, sizes), *options, target)
        return target.read()

    def pytorch(self, source, sides, scales=None):
        options = self.options(s if s > 0 else None for s in scales or self.scales)
        name = FILTERS[self.filter][2]
        if self.backward:
            size = (*source.shape[:2], *sides)
            return getattr(torch.ops.aten, f"{name}_backward")(
                source, source.shape[2:], size, *options
            )
        return getattr(torch.ops.aten, name)(source, sides, *options)

    def axis_matrix(self, sources, targets, scale):
        """PyTorch's float32 weights for one axis, as a [sources, targets] matrix.

        The other axis changes size, since PyTorch may copy when neither does.
        """
        impulses = torch.eye(sources).reshape(sources, 1, 1, sources)
        spread = self.pytorch(impulses, (2, targets), (0, scale))[:, 0].double()
        return (spread.sum(dim=1) if self.backward else spread.mean(dim=1)).numpy()

    def error_bound(self, source, expected, dtype):
        """Both sides' weights are within 16 units of exact, a sum of n terms is within n units of
        its terms' magnitudes, and our result is rounded once more."""
        down, across = (
            self.axis_matrix(source.shape[2 + i], expected.shape[2 + i], self.scales[i])
            for i in (0, 1)
        )
        along_input = int(self.backward)
        near_down, near_across = (
            np.float64(sum(np.abs(np.roll(m, by, along_input)) for by in (-1, 0, 1)) > 0)
            for m in (down, across)
        )
        size = np.abs(np.float64(source))
        terms = np.outer(near_down.sum(0), near_across.sum(0))
        summing = (terms + 16) * UNIT * (np.abs(down).T @ size @ np.abs(across))
        weights = 64 * UNIT * (near_down.T @ size @ near_across)
        info = torch.finfo(TORCH_DTYPES[dtype])
        return summing + weights + np.maximum(np.abs(expected), info.tiny) * info.eps / 2


def check(device, rng, resize, target_size, sides, dtype, layout, strided=False, out_dtype=None):
    nhwc = layout == "NHWC"
    to_layout, from_layout = ((0, 2, 3, 1), (0, 3, 1, 2)) if nhwc else ((0, 1, 2, 3),) * 2
    values = array(rng.normal(size=(*target_size[:2], *sides)), dtype).transpose(to_layout)
    source = tensor(values, dtype, rng if strided and rng.random() < 0.7 else None, format=layout)
    source = broadcast(rng, source) if strided else source
    size = [target_size[axis] for axis in to_layout]
    target = empty(size, out_dtype or dtype, rng if strided else None, format=layout)

    actual = np.float64(resize.ours(device, source, target)).transpose(from_layout)

    values = source.read().transpose(from_layout)
    expected = resize.pytorch(to_torch(values).contiguous(), target_size[2:]).double().numpy()
    assert np.all(np.abs(actual - expected) <= resize.error_bound(values, expected, target.dtype))


def random_scale(rng, resize, source, target):
    ratio = source / target if resize.backward else target / source
    if resize.filter == "nearest" and ratio in (1, 2):
        return 0  # Whether PyTorch then looks at the scale depends on the size of the image.
    contradicting = [ratio * 1.1, rng.uniform(0.2, 4)]
    if resize.filter == "antialiased":
        contradicting = [ratio * 1.1]  # A smaller one leaves outputs whose weights sum to about 0.
    scale = float(rng.choice([0, 0, -1, ratio, *contradicting]))
    return float(np.float32(scale)) if resize.filter == "nearest" else scale


@pytest.mark.parametrize(
    ("filter_name", "backward", "seed"),
    [
        (name, backward, seed)
        for name in FILTERS
        for backward in (False, True)
        for seed in range(150 if (name, backward) == ("bicubic", True) else 36)
    ],
)
def test_random_cases(device, filter_name, backward, seed):
    rng = np.random.default_rng(seed)
    channels = int(rng.choice([1, 2, 3, 5, 16, 19, 40]))
    lengths = [1, 2, 3, 4, 7, 8, 17, 31, 48, 65] + ([130, 200] if channels < 6 else [])
    height, width, *sides = (int(side) for side in rng.choice(lengths, 4))
    resize = Resize(filter_name, backward, rng.random() < 0.3)
    resize.scales = [
        random_scale(rng, resize, *pair) for pair in zip(sides, (height, width), strict=True)
    ]
    layout = str(rng.choice(["NCHW", "ND", "NHWC", "NHWC"]))
    converts = seed % 5 == 0 and (filter_name, backward) != ("bicubic", True)
    size = (int(rng.integers(1, 4)), channels, height, width)
    out_dtype = FLOATS[(seed + converts) % 3]
    check(device, rng, resize, size, sides, FLOATS[seed % 3], layout, seed % 2 == 1, out_dtype)


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize(
    ("inputs", "outputs", "scales"),
    [((5, 7), (13, 4), (0, 0)), ((9, 1), (1, 6), (0, 0)), ((6, 11), (9, 8), (1.625, 0.75))],
)
def test_each_backward_is_the_transpose_of_its_forward(
    planner, filter_name, align, inputs, outputs, scales
):
    def matrix(backward, sources, targets):
        count = np.prod(sources)
        impulses = tensor(np.eye(count).reshape(count, 1, *sources))
        resize = Resize(filter_name, backward, align, scales)
        return resize.ours(planner, impulses, empty((count, 1, *targets), "FLOAT")).reshape(
            count, -1
        )

    forward = matrix(False, inputs, outputs)
    assert np.count_nonzero(forward) >= np.prod(outputs)
    # Each entry is one product of two weights. Only bicubic's two directions round a position
    # differently: by a unit of a number below 16, times a slope below 1.5, on each axis.
    slack = 2 * 16 * 1.5 * UNIT if filter_name == "bicubic" else 0
    np.testing.assert_allclose(matrix(True, outputs, inputs), forward.T, rtol=0, atol=slack)


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("height", [3, 5])
def test_a_scale_on_an_unchanged_axis_counts_where_it_does_in_pytorch(
    planner, filter_name, backward, height
):
    resize = Resize(filter_name, backward, scales=(0, 1.25))
    check(planner, np.random.default_rng(0), resize, (1, 2, 3, 6), (height, 6), "FLOAT", "ND")


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
@pytest.mark.parametrize("strides", [None, (0, 0, 1, 256)])
def test_nearest_keeps_every_value(device, dtype, strides):
    values = every_value(dtype).reshape(1, 1, 256, 256)
    out = empty((1, 1, 512, 768), dtype)
    device.call("UpsampleNearest2d", tensor(values, dtype, strides=strides), Ints((512, 768)), out)
    assert_identical(out.read(), values.repeat(2, axis=2).repeat(3, axis=3))


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("backward", [False, True])
def test_positions_just_below_a_power_of_two_are_pytorchs(planner, filter_name, backward):
    sources, targets = (2500, 1100) if backward else (1100, 2500)
    resize, rng = Resize(filter_name, backward), np.random.default_rng(0)
    check(planner, rng, resize, (1, 1, 2, targets), (3, sources), "FLOAT", "ND")


def test_the_second_name_of_bilinear_backward(planner):
    results = []
    for name in ("UpsampleBilinear2dBackward", "UpsampleBilinear2dBackwardV2"):
        arguments = sample_call(name) | {"scalesH": 1.25, "scalesW": 0.75}
        planner.call(name, *arguments.values())
        results.append(arguments["gradInput"].read())
    assert_identical(*results)


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("planes", [(0, 3), (2, 0)])
def test_an_empty_batch_succeeds(planner, filter_name, planes):
    for backward in [False] if filter_name == "bicubic" else [False, True]:
        source, target = empty((*planes, 2, 3), "FLOAT"), empty((*planes, 4, 5), "FLOAT")
        assert Resize(filter_name, backward).ours(planner, source, target).size == 0


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("scale", [1e-300, 1e-30, 0.01, 1e30, np.inf, np.nan])
def test_a_wild_scale_gives_finite_values(device, filter_name, backward, scale):
    resize = Resize(filter_name, backward, scales=(scale, scale))
    result = resize.ours(device, tensor(np.ones((1, 2, 5, 9))), empty((1, 2, 40, 7), "FLOAT"))
    assert np.isfinite(result).all()


@pytest.mark.parametrize(
    "resize", [Resize("bicubic", True), Resize("bicubic", False), Resize("antialiased", False)]
)
@pytest.mark.parametrize(
    ("input_size", "sides", "layout"),
    [
        pytest.param((1, 1, 40, 1100), (75, 2500), "NCHW", id="blocks of columns, shrinking"),
        pytest.param((1, 2, 70, 2100), (33, 900), "NCHW", id="blocks of columns, enlarging"),
        pytest.param((1, 3, 35, 500), (50, 1200), "NHWC", id="blocks with few channels"),
        pytest.param((1, 64, 5, 300), (9, 700), "NHWC", id="blocks with many channels"),
        pytest.param((2, 1100, 3, 4), (5, 7), "NHWC", id="groups of channels"),
        pytest.param((1, 2, 3, 2), (4, 4500), "NCHW", id="a column with more taps than a block"),
        pytest.param((1, 2, 2, 40), (1500, 70), "NCHW", id="a row with many taps"),
        pytest.param((1, 1, 900, 1500), (2, 3), "NCHW", id="inputs that no output came from"),
        pytest.param((40, 50, 2, 3), (5, 4), "NCHW", id="many tiny planes"),
        pytest.param((30, 20, 7, 5), (3, 4), "NCHW", id="bands of source rows across planes"),
        pytest.param((2, 3, 250, 40), (101, 90), "NHWC", id="bands of source rows, channels"),
        pytest.param((2, 3, 21, 203), (47, 421), "NCHW", id="steps within a block"),
        pytest.param((1, 2, 9, 2), (4, 4500), "NCHW", id="bands of source rows, many taps"),
    ],
)
def test_shapes_that_take_their_own_path(device, resize, input_size, sides, layout):
    for dtype in FLOATS if resize.backward else ["FLOAT"]:
        check(device, np.random.default_rng(0), resize, input_size, sides, dtype, layout)


@pytest.mark.parametrize("resize", [Resize("bicubic", True), Resize("nearest", False)])
@pytest.mark.parametrize("sides", [((61, 47), (70, 53)), ((70, 53), (61, 47))])
@pytest.mark.parametrize("source_is_interleaved", [False, True])
def test_channels_last_on_one_side_only(planner, resize, sides, source_is_interleaved):
    """The batch goes in two unequal parts."""

    def interleaved(images):
        _, channels, height, width = images.dims
        return images.but(strides=(height * width * channels, 1, width * channels, channels))

    source = tensor(np.random.default_rng(0).normal(size=(4, 19, *sides[0])), "FLOAT")
    target = empty((4, 19, *sides[1]), "FLOAT")
    source, target = (
        (interleaved(source), target) if source_is_interleaved else (source, interleaved(target))
    )
    actual, values = resize.ours(planner, source, target), source.read()
    expected = resize.pytorch(to_torch(values).contiguous(), sides[1]).double().numpy()
    assert np.all(np.abs(actual - expected) <= resize.error_bound(values, expected, "FLOAT"))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("widths", [(8, 8), (9, 37), (37, 41), (41, 39), (41, 17)])
def test_nearest_pixels_within_rows(device, dtype, widths):
    size, sides = (2, 31, 23, widths[1]), (9, widths[0])
    check(device, np.random.default_rng(0), Resize("nearest", False), size, sides, dtype, "NCHW")


def random_images(rng, filter_name, backward, make_values, dtypes):
    """A resize, with its source, its target, and the axes that put either in PyTorch's order."""
    planes = (int(rng.integers(1, 3)), int(rng.choice([1, 3, 40])))
    sources, targets = rng.choice([2, 3, 7, 8, 17, 31, 65], (2, 2)).tolist()
    resize = Resize(filter_name, backward, rng.random() < 0.3)
    resize.scales = [
        random_scale(rng, resize, *pair) for pair in zip(sources, targets, strict=True)
    ]
    layout = str(rng.choice(["NCHW", "NHWC"]))
    to_layout, back = ((0, 2, 3, 1), (0, 3, 1, 2)) if layout == "NHWC" else ((0, 1, 2, 3),) * 2
    strides = rng if rng.random() < 0.5 else None
    values = make_values((*planes, *sources)).transpose(to_layout)
    size = np.take([*planes, *targets], to_layout)
    source = tensor(values, dtypes[0], strides, format=layout)
    return resize, source, empty(size, dtypes[1], strides, format=layout), back


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("filter_name", "backward"),
    [(name, way) for name in FILTERS for way in (False, True) if (name, way) != ("bicubic", True)],
)
def test_doubles_are_computed_in_double(planner, filter_name, backward, seed):
    rng = np.random.default_rng(seed)
    dtypes = [("DOUBLE", "DOUBLE"), ("BF16", "DOUBLE"), ("DOUBLE", "FLOAT")][max(seed - 9, 0)]
    resize, source, target, back = random_images(rng, filter_name, backward, rng.random, dtypes)
    actual = resize.ours(planner, source, target).transpose(back)
    values = to_torch(source.read().transpose(back), torch.float64)
    if (
        filter_name == "nearest"
    ):  # Its kernel for this layout picks the pixels that it does in float.
        values = values.contiguous(memory_format=torch.channels_last)
    expected = resize.pytorch(values, actual.shape[2:]).numpy()
    # A position below 128 is within two units on each side and axis, and a filter's slope is below
    # 2. Values are below 1, so each tap adds that error at most.
    taps = np.prod(np.add(values.shape[2:], 4)) if backward or filter_name == "antialiased" else 16
    rounding = UNIT if target.dtype == "FLOAT" else 0
    np.testing.assert_allclose(actual, expected, rtol=rounding, atol=taps * 2048 * DOUBLE_UNIT)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("filter_name", FILTERS)
def test_bytes_are_pytorchs(planner, filter_name, seed):
    rng = np.random.default_rng(seed)
    resize, source, target, back = random_images(
        rng, filter_name, False, lambda size: rng.integers(256, size=size), ("UINT8", "UINT8")
    )
    actual = resize.ours(planner, source, target).transpose(back)
    values = torch.from_numpy(source.read().transpose(back))
    np.testing.assert_array_equal(actual, resize.pytorch(values, actual.shape[2:]))


@pytest.mark.parametrize("dtype", ["DOUBLE", "UINT8"])
def test_plain_passes_that_threads_share(device, dtype):
    values = array(np.random.default_rng(0).integers(256, size=(2, 3, 100, 128)), dtype)
    resize = Resize("bicubic", False)
    actual = resize.ours(device, tensor(values, dtype), empty((2, 3, 200, 64), dtype))
    # At these scales every weight and sum is exact.
    np.testing.assert_array_equal(actual, resize.pytorch(torch.from_numpy(values), (200, 64)))


@pytest.mark.parametrize("name", FORWARD)
@pytest.mark.parametrize(
    "change", [{"self": empty((1, 2, 3, 4), "UINT8")}, {"out": empty((1, 2, 2, 5), "UINT8")}]
)
def test_bytes_do_not_mix_with_floats(planner, name, change):
    planner.refuses(INVALID, ["UINT8", "FLOAT"], name, *(sample_call(name) | change).values())


def test_dyadic_scales_agree_with_float64(device):
    grad = array(np.random.default_rng(0).normal(size=(2, 3, 64, 16)), "FLOAT")
    expected = Resize("bicubic", True).pytorch(to_torch(grad, torch.float64), (32, 64)).numpy()
    # The weights are exact. Ten roundings, of sums no larger than 4 times the largest gradient.
    np.testing.assert_allclose(
        bicubic_backward(device, grad, (2, 3, 32, 64)),
        expected,
        rtol=0,
        atol=10 * UNIT * 4 * np.abs(grad).max(),
    )


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e30, np.inf, np.nan])
def test_any_scale_keeps_the_gradients_sum(device, scale):
    assert bicubic_backward_of_row(
        device, [1, 2, 3, 4], 7, scales=(0, scale)
    ).sum() == pytest.approx(10, rel=1e-6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"gradInput": empty((1, 2, 2, 5), "FLOAT", format="NHWC")}, ["gradInput", "NHWC", "ND"]),
        ({"gradOut": empty((2, 3, 4), "FLOAT")}, ["gradOut", "[2, 3, 4]", "rank 4"]),
        ({"gradOut": empty((1, 1, 2, 3, 4), "FLOAT")}, ["gradOut", "rank 4"]),
        ({"outputSize": Ints((3,))}, ["outputSize is [3]"]),
        ({"outputSize": Ints(())}, ["outputSize is []"]),
        ({"outputSize": Ints((1, 2, 3, 4))}, ["outputSize is [1, 2, 3, 4]"]),
        ({"outputSize": Ints((3, 0))}, ["outputSize is [3, 0]", "at least 1"]),
        ({"outputSize": Ints((4, 3))}, ["gradOut", "[1, 2, 4, 3]"]),
        ({"inputSize": Ints((2, 5))}, ["inputSize is [2, 5]"]),
        ({"inputSize": Ints((1, 2, -2, 5))}, ["inputSize is [1, 2, -2, 5]", "at least 1"]),
        ({"inputSize": Ints((2, 2, 2, 5))}, ["gradOut", "[2, 2, 3, 4]"]),
        ({"inputSize": Ints((1, 3, 2, 5))}, ["gradOut", "[1, 3, 3, 4]"]),
        ({"gradInput": empty((2, 2, 2, 5), "FLOAT")}, ["gradInput", "[2, 2, 2, 5]"]),
        ({"gradInput": empty((1, 1, 2, 5), "FLOAT")}, ["gradInput", "[1, 1, 2, 5]"]),
        ({"gradInput": empty((2, 2, 5), "FLOAT")}, ["gradInput", "[2, 2, 5]"]),
    ],
)
@pytest.mark.parametrize("name", BACKWARD)
def test_refusals_of_gradients(planner, name, change, words):
    arguments = {key.replace("gradOutput", "gradOut"): v for key, v in sample_call(name).items()}
    planner.refuses(INVALID, words, name, *(arguments | change).values())


def test_bicubic_backward_keeps_the_dtype(planner):
    name = "UpsampleBicubic2dBackward"
    arguments = sample_call(name) | {"gradInput": empty((1, 2, 2, 5), "FLOAT16")}
    planner.refuses(INVALID, ["gradInput", "FLOAT16", "FLOAT"], name, *arguments.values())


@pytest.mark.parametrize("name", FORWARD)
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"self": empty((2, 3, 4), "FLOAT")}, ["self", "[2, 3, 4]", "rank 4"]),
        ({"self": empty((1, 2, 0, 4), "FLOAT")}, ["self", "[1, 2, 0, 4]", "at least 1"]),
        ({"self": empty((1, 2, 3, 4), "FLOAT", format="NHWC")}, ["out", "NHWC", "ND"]),
        ({"outputSize": Ints((2,))}, ["outputSize is [2]"]),
        ({"outputSize": Ints((2, 0))}, ["outputSize is [2, 0]", "at least 1"]),
        ({"outputSize": Ints((5, 2))}, ["out", "[1, 2, 5, 2]"]),
        ({"out": empty((1, 3, 2, 5), "FLOAT")}, ["out", "[1, 3, 2, 5]", "[1, 2, 2, 5]"]),
    ],
)
def test_refusals_of_images(planner, name, change, words):
    planner.refuses(INVALID, words, name, *(sample_call(name) | change).values())
