"""What Foothill does where Ascend's documents and PyTorch disagree. docs/operators/ lists these."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from support.calls import (
    MEAN,
    NONE,
    SUM,
    bicubic_arguments,
    bicubic_backward,
    bicubic_backward_of_row,
    cast,
    hard_shrink_grad,
    nll_loss,
    softshrink,
)
from support.runner import INVALID, TILING_ERROR
from support.tensors import (
    FLOATS,
    FOUR_BIT,
    Ints,
    Scalar,
    array,
    assert_identical,
    codes,
    empty,
    equal,
    tensor,
)

SCORES = [[0, 1, 2], [3, 4, 5]]
WEIGHT = [1.1, 1.2, 1.3]
BICUBIC = "UpsampleBicubic2dBackward"


def test_d1_d6_the_formulas_hold(device):
    tenths = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    assert_identical(
        softshrink(device, tenths), np.float32([0] * 5 + [0.100000024, 0.19999999, 0.3])
    )
    equal(hard_shrink_grad(device, [-2, -0.25, 2], [-2, -0.25, 2]), [-2, 0, 2])


@pytest.mark.parametrize("dtype", FLOATS)
def test_d2_d3_softshrink_keeps_nan_and_gives_plus_zero(device, dtype):
    equal(softshrink(device, [nan], dtype=dtype), [nan])
    assert not codes(softshrink(device, [-0.25] * 67, dtype=dtype)).any()
    assert not codes(softshrink(device, [-0.0], 0, dtype)).any()


def test_d4_softshrink_takes_any_threshold_from_zero_up(device):
    equal(softshrink(device, [inf, -inf, 1, nan], inf), [0, 0, 0, nan])
    equal(softshrink(device, [65504], 70000, "FLOAT16"), [0])
    device.refuses(
        INVALID, ["lambd is nan"], "Softshrink", tensor([1]), Scalar(nan), empty((1,), "FLOAT")
    )


def test_d5_softshrink_rounds_to_the_inputs_type_first(device):
    assert_identical(softshrink(device, [1], 0.1, "FLOAT16", "FLOAT"), np.float32([0.89990234]))


def test_d7_d8_d9_hard_shrink_grad_selects_and_compares_in_float32(device):
    equal(hard_shrink_grad(device, [3], [nan]), [0])
    equal(hard_shrink_grad(device, [inf, nan], [0.25, 0.25]), [0, 0])
    equal(hard_shrink_grad(device, [1], [0.300048828125], 0.3, "FLOAT16"), [1])
    equal(hard_shrink_grad(device, [1], [0.10009765625], 0.1, "BF16"), [1])
    equal(hard_shrink_grad(device, [1], [0.1], 0.1), [0])  # As doubles, this self is the larger.


def test_d10_hard_shrink_grad_arguments(device):
    equal(hard_shrink_grad(device, [1, 2], [0, 0.25], -0.5), [1, 2])
    x, half = tensor([1, 2]), tensor([1, 2], "FLOAT16")
    device.refuses(INVALID, ["lambd is nan"], "HardShrinkGrad", x, x, nan, x)
    device.refuses(INVALID, ["self", "[1]"], "HardShrinkGrad", x, tensor([1]), 0.5, x)
    device.refuses(INVALID, ["self", "FLOAT16"], "HardShrinkGrad", x, half, 0.5, x)
    device.refuses(INVALID, ["out", "FLOAT16"], "HardShrinkGrad", x, x, 0.5, half)


def test_d11_d12_the_mean_with_no_weight(device):
    equal(nll_loss(device, SCORES, [-100, -100], MEAN), [0, 0])
    equal(nll_loss(device, SCORES, [0, 2], MEAN, [0, 0, 0]), [0, 0])
    equal(nll_loss(device, SCORES, [0, 2], MEAN, [1, 0, -1]), [0, 0])
    equal(nll_loss(device, np.zeros((0, 3)), [], MEAN), [nan, 0])


def test_d13_a_target_out_of_range_is_clamped(device):
    for target, loss in ((3, -5), (-1, -3), (2**32 + 1, -5)):
        equal(nll_loss(device, SCORES, [0, target], NONE, warns=True)[0], [0, loss])


def test_d13_there_is_one_warning_a_process(new_device):
    device = new_device(threads=7)
    labels = np.zeros(50_000)
    labels[[30_000, 49_000]] = 2**32 + 1, -1
    outputs = empty((), "FLOAT"), empty((), "FLOAT")
    arguments = [tensor(np.ones((50_000, 3))), tensor(labels, "INT64"), None, SUM, -100, *outputs]
    printed = device.call("NLLLoss", *arguments, warns=True)
    assert printed.startswith("foothill: warning: aclnnNLLLoss: target[30000] is 4294967297")
    assert printed.count("foothill:") == 1
    equal(nll_loss(device, SCORES, [0, 9], SUM), [-5, 2])


@pytest.mark.parametrize("reduction", [NONE, MEAN, SUM])
def test_d14_the_total_weight_is_always_written(device, reduction):
    assert nll_loss(device, SCORES, [0, 2], reduction, WEIGHT)[1] == pytest.approx(2.4, rel=1e-7)
    assert nll_loss(device, [3, 4, 5], 2, reduction, WEIGHT)[1] == np.float32(1.3)


def test_d15_d16_d17_nll_loss_arithmetic(device):
    equal(nll_loss(device, [[-1.1]] * 5000, [0] * 5000, SUM, dtype="BF16")[0], 5504)
    for reduction, expected in ((NONE, [nan, 2]), (SUM, nan), (MEAN, nan)):
        equal(nll_loss(device, [[-inf, -1], [-3, -2]], [0, 1], reduction, [0, 1])[0], expected)
    equal(nll_loss(device, SCORES, [0, 2], NONE, WEIGHT)[0], [0, -6.5])
    assert nll_loss(device, SCORES, [0, 2], MEAN, WEIGHT)[0] == pytest.approx(-2.7083333, rel=1e-7)


@pytest.mark.parametrize("index_type", ["INT32", "INT64"])
def test_d18_a_null_weight_means_ones(device, index_type):
    equal(nll_loss(device, SCORES, tensor([1, 2], index_type), MEAN), [-3, 2])


@pytest.mark.parametrize("dtype", FLOATS)
def test_d19_an_empty_self(device, dtype):
    for dims, target in (((2, 0), [0, 0]), ((0, 3), []), ((0,), 0)):
        equal(nll_loss(device, np.zeros(dims), target, MEAN, dtype=dtype), [nan, 0])
        equal(nll_loss(device, np.zeros(dims), target, SUM, dtype=dtype), [0, 0])
        losses, total = nll_loss(
            device,
            np.zeros(dims),
            target,
            NONE,
            np.ones(dims[-1]),
            dtype=dtype,
            rng=np.random.default_rng(0),
        )
        equal(losses, np.zeros(np.shape(target)))
        equal(total, 0)


def test_d20_sizes_need_not_follow_the_scales(device):
    result = bicubic_backward(
        device, np.reshape([1, 2, 3, 4.1], (1, 1, 2, 2)), (1, 1, 3, 3), True, (1.1, 1.1)
    )
    equal(result.ravel(), np.float32([1, 0, 2, 0, 0, 0, 3, 0, 4.1]))


def test_d21_only_equal_sizes_on_both_axes_copy(device):
    equal(bicubic_backward_of_row(device, [1, 2, 4], 3, scales=(1, 1.25)), [1, 2, 4])
    two_rows = np.reshape([1, 2, 4, 0, 0, 0], (1, 1, 2, 3))
    result = bicubic_backward(device, two_rows, (1, 1, 1, 3), scales=(0, 1.25))
    assert_allclose(result.ravel(), [1.24375, 3.97675, 1.7795], rtol=1e-6)


def test_d22_d23_the_kernel_and_borders_are_pytorchs(device):
    equal(bicubic_backward_of_row(device, [1], 4), [-0.09375, 0.59375, 0.59375, -0.09375])
    equal(bicubic_backward_of_row(device, [1, 0, 0, 0], 2), [1.10546875, -0.10546875])


@pytest.mark.parametrize("channels", [3, 20])
def test_d24_a_non_finite_gradient_stays_in_its_plane(device, channels):
    row = bicubic_backward_of_row(device, [inf, 1], 5, align=True)
    assert not np.isfinite(row[0])
    equal(row[3:], [0, 1])
    for tag, order in (("NCHW", (0, 1, 2, 3)), ("NHWC", (0, 2, 3, 1))):
        grad = np.ones((2, channels, 5, 7))
        grad[1, 1] = inf
        size = np.take((2, channels, 3, 4), order)
        result = bicubic_backward(device, tensor(grad.transpose(order), format=tag), size)
        expected = np.isfinite(grad[:, :, :3, :4]).transpose(order)
        assert_array_equal(np.isfinite(result), expected)


def test_d25_nhwc_sizes_and_empty_tensors(planner):
    grad, out = (
        tensor(np.ones((1, 4, 6, 2)), format="NHWC"),
        empty((1, 3, 5, 2), "FLOAT", format="NHWC"),
    )
    arguments = bicubic_arguments(grad, out)
    planner.call(BICUBIC, *arguments)
    planner.refuses(
        INVALID, ["gradOut"], BICUBIC, *arguments[:2], Ints((1, 2, 3, 5)), *arguments[3:]
    )
    planner.refuses(
        INVALID, ["gradInput"], BICUBIC, *arguments[:2], Ints((1, 3, 4, 2)), *arguments[3:]
    )
    nothing = bicubic_arguments(empty((0, 2, 4, 4), "FLOAT"), empty((0, 2, 3, 3), "FLOAT"))
    planner.refuses(INVALID, ["inputSize is [0, 2, 3, 3]"], BICUBIC, *nothing)


@pytest.mark.parametrize(
    "source", ["FLOAT", "FLOAT16", "BF16", "DOUBLE", "FLOAT8_E4M3FN", "HIFLOAT8"]
)
def test_d26_nan_becomes_zero_in_every_integer_type(device, source):
    for target in (
        "INT4",
        "INT8",
        "UINT8",
        "INT16",
        "UINT16",
        "INT32",
        "UINT32",
        "INT64",
        "UINT64",
    ):
        assert not codes(cast(device, [nan, -nan], source, target)).any()


@pytest.mark.parametrize("source", ["FLOAT", "DOUBLE"])
def test_d27_floats_truncate_and_saturate(device, source):
    def result(values, target):
        return cast(device, values, source, target).tolist()

    assert result([inf, -inf, 3e9, -2.9], "INT32") == [2**31 - 1, -(2**31), 2**31 - 1, -2]
    assert result([inf, -inf, 2.0**63], "INT64") == [2**63 - 1, -(2**63), 2**63 - 1]
    assert result([300.7, -129, inf, -inf], "INT8") == [44, 127, -1, 0]
    assert result([3e9, 2.0**32 + 512, -1, inf, -inf], "UINT32") == [
        3 * 10**9,
        512,
        2**32 - 1,
        2**32 - 1,
        0,
    ]
    assert result([2.0**63, inf, -1, -inf], "UINT64") == [2**63, 2**64 - 1, 2**64 - 1, 2**63]


def test_d28_integers_keep_their_low_bits(device):
    equal(cast(device, [300, -129, 1920, -2049, 70000], "INT32", "INT8"), [44, 127, -128, -1, 112])
    equal(cast(device, [-3], "DOUBLE", "UINT8"), [253])
    equal(cast(device, [2**32 + 5], "INT64", "INT32"), [5])


def test_d29_d30_one_rounding_to_nearest(device):
    equal(cast(device, [16777217], "INT64", "FLOAT"), [16777216])
    equal(cast(device, [67371009], "INT32", "BF16"), [67633152])
    equal(
        np.float32(cast(device, [1.0625, -1.0625, 15.5, 40959, 40960], "FLOAT", "HIFLOAT8")),
        [1.125, -1.125, 16, 32768, inf],
    )


def test_d31_e4m3_saturates(device):
    assert codes(cast(device, [470, inf, -inf], "FLOAT", "FLOAT8_E4M3FN")).tolist() == [
        0x7E,
        0x7E,
        0xFE,
    ]


def test_d32_four_bit_types(device):
    out = empty((4,), "INT4")
    device.call("Cast", tensor([1, -2, 7, -8]), "INT4", out)
    assert out.buffer.bytes.tobytes() == bytes([0xE1, 0x87])
    device.refuses(INVALID, ["self has dtype INT4"], "Cast", out, "FLOAT", empty((4,), "FLOAT"))
    for target in FOUR_BIT:
        assert not codes(cast(device, [nan, -nan], "FLOAT", target)).any()
        device.refuses(
            TILING_ERROR,
            ["[2, 3]", "even"],
            "Cast",
            tensor(np.ones((2, 3))),
            target,
            empty((2, 3), target),
        )


@pytest.mark.parametrize(
    "source", ["BOOL", "COMPLEX32", "COMPLEX64", "COMPLEX128", "FLOAT4_E2M1", "FLOAT4_E1M2"]
)
def test_d33_sources_that_chips_want_contiguous(new_device, planner, source):
    values = cast(planner, [[0, 1], [1, 1]], "FLOAT", source)
    strided, out = tensor(values, source, strides=(1, 4)), empty((2, 2), "FLOAT")
    equal(cast(planner, strided, source, "FLOAT"), [[0, 1], [1, 1]])
    chip = new_device(soc="ascend950")
    chip.refuses(INVALID, ["self", "non-contiguous", "Ascend950"], "Cast", strided, "FLOAT", out)
    equal(cast(chip, values, source, "FLOAT"), [[0, 1], [1, 1]])


def test_d33_int4_wants_a_contiguous_source_and_says_so_before_the_odd_axis(planner):
    strided = tensor(np.ones((2, 3)), strides=(1, 2))
    planner.refuses(INVALID, ["self", "contiguous"], "Cast", strided, "INT4", empty((2, 3), "INT4"))


def test_complex_to_real(device):
    values = array([0, 1j, 2 + 3j], "COMPLEX64")
    equal(cast(device, values, "COMPLEX64", "BOOL"), [0, 1, 1])
    equal(cast(device, values, "COMPLEX64", "INT32"), [0, 0, 2])
