"""The ways in which the element-wise loop reads rows, broadcasts and 16-bit tensors."""

import numpy as np
import pytest

from support.samples import Out, result_of
from support.tensors import (
    FLOATS,
    array,
    assert_identical,
    empty,
    equal,
    every_value,
    tensor,
    widened,
)

# Around a vector, a step, a block and a long row.
WIDTHS = [3, 31, 32, 49, 64, 96, 197, 530, 1100]


def drawn(rng, shape, dtype):
    return array(rng.normal(size=shape) * 9, dtype)


def product(x, y, dtype):
    """Like the operator, it multiplies floats in float32 and rounds that."""
    computed = np.float32 if dtype in FLOATS else x.dtype
    return array(x.astype(computed) * y.astype(computed), dtype)


@pytest.mark.parametrize("dtype", [*FLOATS, "INT32"])
@pytest.mark.parametrize("width", WIDTHS)
def test_broadcasts_apart_and_in_place(device, dtype, width):
    rng = np.random.default_rng(width)
    height = 20_000 // width + 1
    x = drawn(rng, (2, height, width), dtype)
    for shape in [(width,), (height, 1), (2, 1, 1), (2, 1, width), (height, width), (1,), ()]:
        y = drawn(rng, shape, dtype)
        expected = product(x, y, dtype)
        equal(result_of(device, "Mul", y, x, Out(x.shape), dtype=dtype).read(), expected)
        equal(result_of(device, "InplaceMul", x, y, dtype=dtype).read(), expected)


@pytest.mark.parametrize(("dtype", "other"), [("BF16", "FLOAT"), ("FLOAT", "FLOAT16")])
@pytest.mark.parametrize("width", [49, 530])
def test_broadcasts_of_another_type(device, dtype, other, width):
    rng = np.random.default_rng(width)
    x = drawn(rng, (70, width), dtype)
    for shape in [(width,), (70, 1), ()]:
        y = drawn(rng, shape, other)
        out = result_of(device, "Mul", x, tensor(y, other), Out(x.shape, dtype), dtype=dtype)
        equal(out.read(), product(x, y, dtype))


@pytest.mark.parametrize("dtype", ["UINT8", "BF16", "FLOAT", "INT64"])
@pytest.mark.parametrize("shape", [(2, 3, 1500), (3, 70, 49), (1, 21, 4096), (2, 300, 512)])
def test_two_inputs_with_channels_last_and_a_contiguous_output(device, dtype, shape):
    rng = np.random.default_rng(0)
    x, y = (array(rng.integers(11, size=shape), dtype) for _ in range(2))
    strides = (shape[1] * shape[2], 1, shape[1])
    views = [
        tensor(each.transpose(0, 2, 1), dtype).but(dims=shape, strides=strides) for each in (x, y)
    ]
    equal(result_of(device, "Mul", *views, Out(shape), dtype=dtype).read(), x * y)
    bias = array(rng.integers(11, size=(shape[1], 1)), dtype)
    out = result_of(device, "Addcmul", bias, *views, 1, Out(shape), dtype=dtype)
    equal(out.read(), bias + x * y)


@pytest.mark.parametrize("dtype", FLOATS)
def test_an_input_that_is_expanded_from_one_element(device, dtype):
    x = drawn(np.random.default_rng(0), (9, 21), dtype)
    half = tensor([0.5], dtype).but(dims=x.shape, strides=(0, 0))
    out = result_of(device, "Mul", x, half, Out(x.shape), dtype=dtype)
    equal(out.read(), widened(x) / 2)
    for other in [dtype, "DOUBLE", "BOOL"]:
        out = empty(x.shape, other, strides=(50, 2))
        device.call("InplaceCopy", out, half)
        equal(out.read(), np.full(x.shape, 1 if other == "BOOL" else 0.5))


@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
def test_every_16_bit_value_rounds_once(device, dtype):
    x = every_value(dtype)
    y = np.random.default_rng(0).permutation(x)
    with np.errstate(all="ignore"):
        wide_x, wide_y = x.astype(np.float32), y.astype(np.float32)
        full_nan = np.array(0x7FFF_FFFF, np.uint32).view(np.float32)
        for name, others, expected in [
            ("Add", [y, 1], wide_x + wide_y),
            ("Div", [y], wide_x / wide_y),
            ("Muls", [1.2345], wide_x * np.float32(1.2345)),
            ("Mul", [tensor(full_nan)], wide_x * np.nan),
            ("Neg", [], -wide_x),
            ("Abs", [], abs(wide_x)),
            ("Relu", [], np.where(wide_x <= 0, 0, wide_x)),
        ]:
            out = result_of(device, name, x, *others, Out(x.shape, dtype), dtype=dtype)
            assert_identical(out.read(), expected.astype(x.dtype))


@pytest.mark.parametrize("dtype", ["INT8", "UINT8", "INT16"])
def test_bits_of_narrow_integers(device, dtype):
    x = array(np.random.default_rng(0).integers(2**16, size=(300, 1)), dtype)
    y = array(np.r_[-3:70, 127, 128, 256, 257, -(2**15)], dtype)
    wide_x, wide_y = x.astype(np.int64), y.astype(np.int64)
    count = np.where((wide_y < 0) | (wide_y > 40), 40, wide_y)
    for name, expected in [
        ("BitwiseAndTensor", wide_x & wide_y),
        ("BitwiseOrTensor", wide_x | wide_y),
        ("BitwiseXorTensor", wide_x ^ wide_y),
        ("LeftShift", wide_x << count),
        ("RightShift", wide_x >> count),
    ]:
        out = result_of(device, name, x, y, Out(expected.shape), dtype=dtype)
        equal(out.read(), expected.astype(x.dtype))


def test_one_wider_element_is_rounded_for_a_16_bit_output(device):
    out = result_of(device, "Neg", tensor([1 + 2.0**-7 - 2.0**-20]), Out((1,), "BF16"))
    equal(out.read(), np.array([-1 - 2.0**-7]))


@pytest.mark.parametrize("dtype", ["UINT8", "BF16", "FLOAT", "INT64"])
def test_copies_of_short_rows(device, dtype):
    rng = np.random.default_rng(0)
    for width in [2, 3, 7, 17, 33, 70, 300]:
        wide = tensor(rng.integers(100, size=(300, 3 * width)), dtype)
        values = wide.read()
        for step, expected in [(0, values[:, :1]), (1, values[:, :width]), (3, values[:, ::3])]:
            source = wide.but(dims=(300, width), strides=(3 * width, step))
            out = empty((300, width), dtype, strides=(width + 1, 1))
            device.call("InplaceCopy", out, source)
            equal(out.read(), np.broadcast_to(expected, (300, width)))


@pytest.mark.parametrize("dtype", ["UINT8", "BF16", "FLOAT", "INT64"])
def test_copies_to_three_interleaved_colours(device, dtype):
    planes = tensor(np.random.default_rng(0).integers(100, size=(2, 3, 1001)), dtype)
    out = empty((2, 1001, 3), dtype)
    device.call("InplaceCopy", out, planes.but(dims=out.dims, strides=(3003, 1, 1001)))
    equal(out.read(), planes.read().transpose(0, 2, 1))


def test_casts_of_int64_with_a_large_value_in_some_blocks(device):
    whole = np.random.default_rng(0).integers(-(2**31), 2**31, 700)
    whole[[70, 200, 330, 699]] = [2**31, -(2**31) - 1, 2**62, -(2**40)]
    floats = whole.astype(np.float32)
    for source, dtype, expected in [
        (tensor(whole, "INT64"), "FLOAT", floats),
        (tensor(floats), "INT64", floats.astype(np.int64)),
    ]:
        out = empty(whole.shape, dtype)
        device.call("InplaceCopy", out, source)
        equal(out.read(), expected)
