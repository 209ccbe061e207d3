"""Small inputs on which other libraries have gone wrong, each with the kind of fault that it shows.

The expected values were worked out with PyTorch, NumPy, ml_dtypes or exact arithmetic. E8, offsets
held in 32 bits, is in large_tensors_test.cc.
"""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose

from support.calls import (
    MEAN,
    NONE,
    SUM,
    bicubic_backward,
    bicubic_backward_of_row,
    cast,
    hard_shrink_grad,
    nll_loss,
    softshrink,
)
from support.tensors import FLOATS, array, codes, empty, equal, tensor

SCORES = [[-1, -2], [-3, -4]]
every_float = pytest.mark.parametrize("dtype", FLOATS)


@every_float
def test_e1_nan_is_not_lost(device, dtype):
    equal(softshrink(device, [nan, inf, -inf, 2], dtype=dtype), [nan, inf, -inf, 1.5])
    equal(hard_shrink_grad(device, [nan, inf, -inf], [2, inf, -inf], dtype=dtype), [nan, inf, -inf])
    equal(nll_loss(device, [[nan], [inf], [1]], [0, 0, 0], NONE, dtype=dtype)[0], [nan, -inf, -1])
    equal(nll_loss(device, [[nan], [1]], [0, 0], MEAN, dtype=dtype)[0], nan)
    equal(bicubic_backward_of_row(device, [nan], 4, dtype=dtype), [nan] * 4)
    for target in (*FLOATS, "FLOAT8_E5M2", "HIFLOAT8"):
        equal(np.float32(cast(device, [nan, inf, -inf], dtype, target)), [nan, inf, -inf])


def test_e1_a_nan_with_only_low_bits_set_survives_narrowing(device):
    nans = np.uint32([0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFF]).view(np.float32)
    for target in ("FLOAT16", "BF16"):
        equal(cast(device, nans, "FLOAT", target), [nan] * 4)
        equal(softshrink(device, nans, out_dtype=target), [nan] * 4)


def test_e2_attributes_are_not_rounded_to_the_tensors_type(device):
    equal(softshrink(device, [3.03125], 2.995, "BF16"), [0.0361328125])
    equal(hard_shrink_grad(device, [1], [3], 2.995, "BF16"), [1])
    # As bfloat16 the scale would be 1, and the gradient would stay in its place.
    moved = bicubic_backward_of_row(device, [0] * 500 + [1], 600, scales=(0, 1.002), dtype="BF16")
    assert np.float32(moved).argmax() == 499


def test_e3_an_attribute_may_overflow_the_tensors_type(device):
    equal(softshrink(device, [60000, inf], 100000, "FLOAT16"), [0, inf])
    equal(hard_shrink_grad(device, [3, 3], [60000, inf], 100000, "FLOAT16"), [0, 3])
    equal(hard_shrink_grad(device, [3, 3], [3e38, inf], 1e300), [0, 0])


@every_float
@pytest.mark.parametrize("length", [1, 7, 67, 129, 1027])
def test_e4_place_in_the_tensor_makes_no_difference(device, dtype, length):
    def same_everywhere(result):
        assert np.unique(codes(np.ravel(result))).size == 1

    equal(hard_shrink_grad(device, [3] * length, [nan] * length, dtype=dtype), [0] * length)
    for value in (nan, -0.25, -0.0, 1.7):
        same_everywhere(softshrink(device, [value] * length, dtype=dtype))
        same_everywhere(
            nll_loss(device, [[value]] * length, [0] * length, NONE, [1.1], dtype=dtype)[0]
        )
        for target in ("INT32", "FLOAT8_E4M3FN", "BF16"):
            same_everywhere(cast(device, [value] * length, dtype, target))
    planes = np.broadcast_to(np.random.default_rng(0).normal(size=(5, 9)), (1, length, 5, 9))
    results = codes(bicubic_backward(device, planes, (1, length, 3, 4), dtype=dtype))
    assert np.all(results == results[0, 0])


@every_float
def test_e5_a_sum_of_nothing_is_zero(device, dtype):
    equal(nll_loss(device, SCORES, [-100, -100], NONE, dtype=dtype)[0], [0, 0])
    equal(nll_loss(device, SCORES, [-100, -100], SUM, dtype=dtype), [0, 0])
    equal(nll_loss(device, SCORES, [-100, -100], MEAN, dtype=dtype), [0, 0])
    equal(bicubic_backward_of_row(device, [nan], 10, dtype=dtype), [0] * 3 + [nan] * 4 + [0] * 3)


@pytest.mark.parametrize("index_type", ["INT32", "INT64"])
def test_e6_nothing_is_read_outside_the_tensor(device, index_type):
    def losses(targets):
        return nll_loss(device, SCORES, tensor(targets, index_type), NONE, [1, 1], warns=True)[0]

    limits = np.iinfo(index_type.lower())
    equal(losses([0, -7]), [1, 3])
    equal(losses([0, 2]), [1, 4])
    equal(losses([limits.min, limits.max]), [1, 4])
    equal(bicubic_backward_of_row(device, [1, 2], 3, scales=(0, 1e-9)), [0, 0, 3])


def test_e7_sums_are_not_narrowed_before_dividing(device):
    equal(nll_loss(device, [[-30000]] * 4, [0] * 4, MEAN, dtype="FLOAT16"), [30000, 4])
    equal(nll_loss(device, [[-0.5]] * 70000, [0] * 70000, MEAN, dtype="FLOAT16"), [0.5, inf])
    equal(nll_loss(device, [[-(2.0**127)]] * 4, [0] * 4, MEAN, [8]), [2.0**127, 32])
    # The vertical pass gives 120000 and -120000, which float16 cannot hold.
    cancelling = np.reshape([60000, -60000] * 2, (1, 1, 2, 2))
    equal(bicubic_backward(device, cancelling, (1, 1, 1, 1), dtype="FLOAT16"), [[[[0]]]])


def test_e9_the_scale_is_not_ignored(device):
    with_scale, by_sizes = [1.9082031, 5.2736816, 2.8181152], [1.4628906, 3.3886719, 5.1484375]
    assert_allclose(
        bicubic_backward_of_row(device, [1, 2, 3, 4], 3, scales=(0, 1.6)), with_scale, rtol=1e-6
    )
    for unset in (0, -1):
        assert_allclose(
            bicubic_backward_of_row(device, [1, 2, 3, 4], 3, scales=(0, unset)), by_sizes, rtol=1e-6
        )
    column = np.reshape([1, 2, 3, 4], (1, 1, 4, 1))
    assert_allclose(
        bicubic_backward(device, column, (1, 1, 3, 1), scales=(1.6, 0)).ravel(),
        with_scale,
        rtol=1e-6,
    )


@every_float
def test_e10_every_path_copies_when_the_sizes_match(device, dtype):
    equal(bicubic_backward_of_row(device, [1, 2, 4], 3, scales=(1, 1.25), dtype=dtype), [1, 2, 4])
    rng = np.random.default_rng(0)
    values = array(rng.normal(size=(2, 5, 6, 3)), dtype)
    for tag in ("NCHW", "NHWC"):
        grad = tensor(values, dtype, rng, format=tag)
        equal(
            bicubic_backward(device, grad, values.shape, scales=(2, 1.25), rng=rng),
            np.float64(values),
        )


@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
def test_e11_sums_keep_growing(device, dtype):
    equal(
        bicubic_backward(device, np.ones((1, 1, 128, 128)), (1, 1, 2, 2), dtype=dtype).ravel(),
        [4096] * 4,
    )
    equal(nll_loss(device, [[-1]] * 16384, [0] * 16384, SUM, dtype=dtype), [16384, 16384])


def test_e11_float32_sums_keep_growing_too(device):
    rows = 2**24 + 2**20
    ones = tensor([[-1]]).but(dims=(rows, 1), strides=(0, 1))
    equal(
        nll_loss(device, ones, tensor([0], "INT32").but(dims=(rows,), strides=(0,)), SUM),
        [rows, rows],
    )
    # One running float32 sum of these is 1% off.
    for sides in ((1, 2**20), (2**20, 1)):
        total = bicubic_backward(device, np.full((1, 1, *sides), 0.1), (1, 1, 1, 1))
        assert total.item() == pytest.approx(0.1 * 2**20, rel=2**20 / 128 * 2.0**-24)


def test_e12_channels_last_is_indexed_as_such(device):
    grad = tensor(np.arange(1, 9).reshape(1, 1, 4, 2), format="NHWC")
    equal(
        bicubic_backward(device, grad, (1, 1, 2, 2)).ravel(),
        [3.8203125, 5.8203125, 12.1796875, 14.1796875],
    )
    transposed = tensor([[1, 2], [3, 4]], strides=(1, 2))
    equal(softshrink(device, transposed), [[0.5, 1.5], [2.5, 3.5]])
    equal(hard_shrink_grad(device, transposed, [[0, 1], [0, 0]]), [[0, 2], [0, 0]])
    equal(cast(device, transposed, "FLOAT", "INT8"), [[1, 2], [3, 4]])
    equal(nll_loss(device, transposed, [1, 0], NONE)[0], [-2, -3])


def test_e13_overflow_has_one_answer(device):
    for source in ("FLOAT", "FLOAT16", "BF16", "DOUBLE"):
        equal(cast(device, [464, 470, -600, inf], source, "FLOAT8_E4M3FN"), [448, 448, -448, 448])
    equal(softshrink(device, [1e5, -1e5], out_dtype="FLOAT16"), [inf, -inf])
    equal(nll_loss(device, [[-60000]], [0], NONE, [2], dtype="FLOAT16")[0], [inf])
    equal(bicubic_backward_of_row(device, [60000, 60000], 1, dtype="FLOAT16"), [inf])


def test_e14_nothing_is_rounded_twice(device):
    equal(cast(device, [2 + 2**-10 + 2**-40], "DOUBLE", "FLOAT16"), [2.001953125])
    equal(cast(device, [2 + 2**-7 + 2**-40], "DOUBLE", "BF16"), [2.015625])
    equal(
        nll_loss(device, [[-2], [-(2**-7)], [-(2**-40)]], [0] * 3, SUM, dtype="BF16")[0], 2.015625
    )
    # Rounding between the passes would lose the small terms.
    grad = np.reshape([256, 1, 1, 0], (1, 1, 2, 2))
    equal(bicubic_backward(device, grad, (1, 1, 1, 1), align=True, dtype="BF16"), [[[[258]]]])


def test_e15_negative_floats_wrap_on_every_processor(device):
    for source in ("FLOAT", "FLOAT16", "DOUBLE"):
        equal(cast(device, [-1.5, -3, 200.9], source, "UINT8"), [255, 253, 200])
        equal(cast(device, [-1.5, -3, 200.9], source, "UINT16"), [65535, 65533, 200])


def test_e16_the_first_element_is_the_low_nibble(device):
    packed = empty((4,), "FLOAT4_E2M1")
    device.call("Cast", tensor([1.5, -6, 0.5, 4]), "FLOAT4_E2M1", packed)
    assert packed.buffer.bytes.tobytes() == bytes([0xF3, 0x61])
    equal(cast(device, packed, "FLOAT4_E2M1", "FLOAT"), [1.5, -6, 0.5, 4])
