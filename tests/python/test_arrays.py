"""The kinds of array that the plain functions take and make."""

import array
import tracemalloc

import en_dtypes
import ml_dtypes
import numpy as np
import pytest
import torch

import foothill

VALUES = np.random.default_rng(0).normal(size=(6, 40)).astype(np.float32)


def shrunk(values):
    values = np.asarray(values, np.float32)
    return np.sign(values) * np.maximum(np.abs(values) - np.float32(0.5), 0)


def misaligned(values):
    held = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    held[:] = values
    assert not held.flags.aligned
    return held


def field_of_records(values):
    records = np.zeros(values.shape, [("tag", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


ODD = {
    "negative strides": lambda values: values.copy()[::-1, ::-2],
    "transposed": lambda values: values.copy().T,
    "byte-swapped": lambda values: values.astype(values.dtype.newbyteorder()),
    "misaligned": misaligned,
    "strides that are no whole elements": field_of_records,
    "no rows": lambda values: values.copy()[:0],
    "no columns": lambda values: values.copy()[:, :0],
    "no axes": lambda values: values.copy()[0, 0, ...],
}


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_odd_arrays_as_input_and_as_output(odd):
    given, out = odd(VALUES), odd(np.zeros_like(VALUES))
    expected = shrunk(given)
    np.testing.assert_array_equal(foothill.softshrink(given), expected, strict=True)
    assert foothill.softshrink(given, out=out) is out
    np.testing.assert_array_equal(out, expected)
    foothill.softshrink(given, out=given)
    np.testing.assert_array_equal(given, expected)


@pytest.mark.parametrize("odd", list(ODD.values())[:5], ids=list(ODD)[:5])
def test_odd_arrays_through_the_other_families(odd):
    given = odd(VALUES)
    plain = torch.tensor(given.tolist())
    target = odd(np.arange(240).reshape(6, 40) % 5)[:, 0]
    for result, expected in (
        (foothill.softmax(given, 0), plain.softmax(0)),
        (foothill.cast(given, "float16"), plain.half()),
        (foothill.nll_loss(given, target)[0], -plain[range(len(plain)), target.tolist()].mean()),
        (
            foothill.upsample_bicubic2d(given[None, None], (9, 50)),
            torch.nn.functional.interpolate(plain[None, None], (9, 50), mode="bicubic"),
        ),
    ):
        torch.testing.assert_close(torch.as_tensor(result), expected)


def test_read_only_arrays_are_read_and_never_written():
    frozen = np.frombuffer(VALUES.tobytes(), np.float32)
    repeated = np.broadcast_to(VALUES[0], (3, 40))
    for given in (frozen, repeated):
        np.testing.assert_array_equal(foothill.softshrink(given), shrunk(given))
        for out in (given, memoryview(given), OnlyDLPack(given)):
            with pytest.raises(ValueError, match="out is read-only"):
                foothill.softshrink(given, out=out)
    with pytest.raises(ValueError, match="stride 0"):
        foothill.softshrink(repeated, out=torch.zeros(40).expand(3, 40))


def test_an_output_may_overlap_its_input():
    values = VALUES.flatten()
    foothill.softshrink(values[:-1], out=values[1:])
    np.testing.assert_array_equal(values[1:], shrunk(VALUES.flatten()[:-1]))


class OnlyDLPack:
    def __init__(self, held):
        self.__dlpack__ = held.__dlpack__


class OldDLPack:
    def __init__(self, held):
        self.__dlpack__ = lambda: held.__dlpack__()


@pytest.mark.parametrize("wrap", [OnlyDLPack, OldDLPack, memoryview])
def test_other_libraries_arrays(wrap):
    given, out = VALUES[:, ::2], np.zeros((20, 6), np.float32).T
    np.testing.assert_array_equal(foothill.softshrink(wrap(given)), shrunk(given))
    foothill.softshrink(given, out=wrap(out))
    np.testing.assert_array_equal(out, shrunk(given))


@pytest.mark.parametrize("library", [np.array, torch.tensor])
def test_a_scalar_of_rank_0_keeps_its_kind(library):
    assert foothill.muls(library([1, 2]), library(2**53 + 1)).tolist() == [2**53 + 1, 2**54 + 2]
    assert foothill.muls(library([1, 2]), library(1j)).tolist() == [1j, 2j]


def test_buffers_and_numpy_scalars():
    assert foothill.softshrink(array.array("f", [2, -1])).tolist() == [1.5, -0.5]
    assert foothill.nll_loss(VALUES[0], np.int64(3))[0] == -VALUES[0, 3]


@pytest.mark.parametrize(
    "name", ["float16", "bfloat16", "float64", "int8", "uint16", "bool", "complex64", "float8_e5m2"]
)
def test_dtypes_of_tensors_by_any_route(name):
    given = torch.arange(8.0).to(getattr(torch, name))
    for wrap in (lambda tensor: tensor, OnlyDLPack):
        assert foothill.cast(wrap(given), "complex128").tolist() == given.tolist()
    for dtype in (name, given.dtype, np.dtype(name)):
        made = foothill.cast(torch.arange(8.0), dtype)
        assert (made.dtype, made.tolist()) == (given.dtype, given.tolist())
        assert foothill.cast(np.arange(8.0), dtype).dtype == np.dtype(name)


def test_a_byte_order_that_is_asked_for_is_given():
    made = foothill.cast(VALUES, ">f8")
    np.testing.assert_array_equal(made, VALUES.astype(">f8"), strict=True)


SMALL_TYPES = {
    "bfloat16": ml_dtypes.bfloat16,
    "float8_e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8_e5m2": ml_dtypes.float8_e5m2,
    "hifloat8": en_dtypes.hifloat8,
    "float4_e2m1": ml_dtypes.float4_e2m1fn,
    "float4_e1m2": en_dtypes.float4_e1m2,
    "int4": ml_dtypes.int4,
}


@pytest.mark.parametrize("dtype", SMALL_TYPES.values())
def test_arrays_of_ml_dtypes_and_en_dtypes(dtype):
    expected = (VALUES * 2).astype(dtype)
    made = foothill.cast(VALUES * 2, dtype)
    filled = foothill.cast(VALUES * 2, dtype, out=np.ones((40, 6), dtype).T)
    for result in (made, filled):
        assert result.dtype == dtype
        np.testing.assert_array_equal(result.astype(np.float32), expected.astype(np.float32))
    if dtype is not ml_dtypes.int4:  # Cast does not read it.
        odd = expected[::-1, :39:2]
        np.testing.assert_array_equal(foothill.cast(odd, "float32"), odd.astype(np.float32))


@pytest.mark.parametrize("name", ["hifloat8", "float4_e2m1", "float4_e1m2", "int4"])
@pytest.mark.parametrize("library", [np.asarray, torch.as_tensor])
def test_the_packed_form(name, library):
    expected = (VALUES * 2).astype(SMALL_TYPES[name])
    codes = expected.view(np.uint8)
    packed = foothill.cast(library(VALUES * 2), name)
    assert (packed.dtype, packed.shape, type(packed.data)) == (name, (6, 40), type(library(1)))
    np.testing.assert_array_equal(
        packed.data, codes if name == "hifloat8" else codes[:, 0::2] & 15 | codes[:, 1::2] << 4
    )
    if name != "int4":
        rows = foothill.Packed(packed.data[::2, 2:], name)
        skipped = 40 - rows.shape[1]
        np.testing.assert_array_equal(
            foothill.cast(rows, "float32"), expected[::2, skipped:].astype(np.float32)
        )


def test_pytorchs_packed_float4():
    made = foothill.cast(torch.tensor([1.5, -6, 0.5, 4]), torch.float4_e2m1fn_x2)
    assert (made.dtype, made.view(torch.uint8).tolist()) == (torch.float4_e2m1fn_x2, [0xF3, 0x61])
    assert foothill.cast(made, torch.float32).tolist() == [1.5, -6, 0.5, 4]


def test_what_cannot_be_packed():
    data = np.zeros((2, 4), np.uint8)
    with pytest.raises(TypeError, match="uint8"):
        foothill.Packed(VALUES, "int4")
    with pytest.raises(TypeError, match="dtype is 'int8'"):
        foothill.Packed(data, "int8")
    with pytest.raises(ValueError, match="adjacent"):
        foothill.cast(foothill.Packed(data[:, ::2], "float4_e2m1"), "float32")


def test_lazily_negated_and_conjugated_tensors_mean_what_they_show():
    conjugate = torch.tensor([1 + 2j, 3 - 4j]).conj()
    assert foothill.cast(conjugate, "complex128").tolist() == [1 - 2j, 3 + 4j]
    assert foothill.softshrink(conjugate.imag).tolist() == [-1.5, 3.5]
    with pytest.raises(ValueError, match="lazily"):
        foothill.softshrink(VALUES[0, :2], out=conjugate.imag)


def test_autograd_notices_that_out_was_overwritten():
    saved = torch.ones(3)
    product = (torch.ones(3, requires_grad=True) * saved).sum()
    foothill.softshrink(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


@pytest.mark.parametrize("side", [8, 200])
def test_a_result_keeps_its_inputs_memory_format(side):
    image = torch.randn(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    result = foothill.upsample_bilinear2d(image, (side, side))
    assert result.is_contiguous(memory_format=torch.channels_last)
    expected = torch.nn.functional.interpolate(image, (side, side), mode="bilinear")
    torch.testing.assert_close(result, expected)
    assert foothill.softshrink(np.asfortranarray(VALUES)).flags.f_contiguous


def test_nothing_is_copied():
    given, out = np.ones((1000, 2000), np.float32)[::-1, ::2], np.empty((1000, 1000), np.float32)
    tracemalloc.start()
    foothill.softshrink(given, out=out.T)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000


@pytest.mark.parametrize("library", [np.asarray, torch.as_tensor])
def test_a_large_results_memory_is_reused_but_only_once_it_is_free(library):
    def address(result):
        return np.asarray(result).ctypes.data

    given = library(np.full(2**20, 2, np.float32))
    first = foothill.softshrink(given)
    place, tail = address(first), first[-3:]
    del first
    second = foothill.softshrink(given, 1)
    assert address(second) != place
    assert tail.tolist() == [1.5] * 3
    del tail
    assert address(foothill.softshrink(given)) == place
