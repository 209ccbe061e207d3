import numpy as np
import pytest
import torch

from support.calls import bicubic_backward, bicubic_backward_of_row, sample_call
from support.runner import INVALID
from support.tensors import FLOATS, TORCH_DTYPES, Ints, array, broadcast, empty, tensor, to_torch

NAME = "UpsampleBicubic2dBackward"
UNIT = 2.0**-24


def pytorch(grad, input_size, align, scales):
    scales = [scale if scale > 0 else None for scale in scales]
    return torch.ops.aten.upsample_bicubic2d_backward(
        grad, grad.shape[2:], input_size, align, *scales
    )


def axis_matrix(inputs, outputs, align, scale):
    """PyTorch's float32 weights for one axis, as an [outputs, inputs] matrix.

    The other axis changes size, since PyTorch copies when neither does.
    """
    impulses = torch.eye(outputs).reshape(outputs, 1, 1, outputs)
    spread = pytorch(impulses, (outputs, 1, 2, inputs), align, (0, scale))
    return spread[:, 0].double().sum(dim=1).numpy()


def error_bound(grad, input_size, align, scales, expected, dtype):
    """Both sides' weights are within 16 units of exact, a sum of n terms is within n units of its
    terms' magnitudes, and our result is rounded once more."""
    down, across = (
        axis_matrix(input_size[2 + i], grad.shape[2 + i], align, scales[i]) for i in (0, 1)
    )
    near_down, near_across = (
        np.float64(np.abs(m) + np.abs(np.roll(m, 1, 1)) + np.abs(np.roll(m, -1, 1)) > 0)
        for m in (down, across)
    )
    size = np.abs(np.float64(grad))
    terms = np.outer(near_down.sum(0), near_across.sum(0))
    summing = (terms + 16) * UNIT * (np.abs(down).T @ size @ np.abs(across))
    weights = 64 * UNIT * (near_down.T @ size @ near_across)
    info = torch.finfo(TORCH_DTYPES[dtype])
    return summing + weights + np.maximum(np.abs(expected), info.tiny) * info.eps / 2


def check(device, rng, input_size, sides, dtype, layout, align=False, scales=(0, 0), strided=False):
    nhwc = layout == "NHWC"
    to_layout, from_layout = ((0, 2, 3, 1), (0, 3, 1, 2)) if nhwc else ((0, 1, 2, 3),) * 2
    values = array(rng.normal(size=(*input_size[:2], *sides)), dtype).transpose(to_layout)
    grad = tensor(values, dtype, rng if strided and rng.random() < 0.7 else None, format=layout)
    grad = broadcast(rng, grad) if strided else grad
    size = [input_size[axis] for axis in to_layout]

    actual = bicubic_backward(device, grad, size, align, scales, rng=rng if strided else None)

    values = grad.read().transpose(from_layout)
    expected = pytorch(to_torch(values), input_size, align, scales).double().numpy()
    error = np.abs(np.float64(actual).transpose(from_layout) - expected)
    assert np.all(error <= error_bound(values, input_size, align, scales, expected, dtype))


@pytest.mark.parametrize("seed", range(150))
def test_random_cases(device, seed):
    rng = np.random.default_rng(seed)
    channels = int(rng.choice([1, 2, 3, 5, 16, 19, 40]))
    lengths = [1, 2, 3, 4, 7, 8, 17, 31, 48, 65] + ([130, 200] if channels < 6 else [])
    height, width, *sides = (int(side) for side in rng.choice(lengths, 4))
    scales = [
        float(rng.choice([0, 0, -1, side / size, side / size * 1.1, rng.uniform(0.2, 4)]))
        for side, size in zip(sides, (height, width), strict=True)
    ]
    layout = str(rng.choice(["NCHW", "ND", "NHWC", "NHWC"]))
    check(
        device,
        rng,
        (int(rng.integers(1, 4)), channels, height, width),
        sides,
        FLOATS[seed % 3],
        layout,
        rng.random() < 0.3,
        scales,
        strided=seed % 2 == 1,
    )


@pytest.mark.parametrize("dtype", FLOATS)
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
        pytest.param((1, 2, 9, 2), (4, 4500), "NCHW", id="bands of source rows, many taps"),
    ],
)
def test_shapes_that_take_their_own_path(device, input_size, sides, layout, dtype):
    check(device, np.random.default_rng(0), input_size, sides, dtype, layout)


def test_dyadic_scales_agree_with_float64(device):
    grad = array(np.random.default_rng(0).normal(size=(2, 3, 64, 16)), "FLOAT")
    expected = pytorch(to_torch(grad, torch.float64), (2, 3, 32, 64), False, (0, 0)).numpy()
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
        ({"gradInput": empty((1, 2, 2, 5), "FLOAT16")}, ["gradInput", "FLOAT16", "FLOAT"]),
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
def test_refusals(planner, change, words):
    planner.refuses(INVALID, words, NAME, *(sample_call(NAME) | change).values())
