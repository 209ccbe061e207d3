"""Holding a result to a reference that was computed in float64, or exactly."""

import numpy as np
import torch

from support.tensors import PARTS, TORCH_DTYPES, is_whole, widened

UNIT = 2.0**-24  # The most that one float32 rounding changes a value, relative to it.
DOUBLE_UNIT = 2.0**-53


def exact(operand):
    """Its values as float64 or complex128. Integers that float64 would round stay integers."""
    values = widened(operand.read())
    if values.dtype.kind in "iu":
        rounded = values.astype(np.float64)
        if np.array_equal(rounded.astype(np.longdouble), values.astype(np.longdouble)):
            values = rounded
    return torch.from_numpy(values)


def _is_close(actual, expected, error, dtype):
    """For real floats. A type that PyTorch lacks gets no allowance for its rounding."""
    dtype = TORCH_DTYPES.get(dtype, torch.float64)
    info = torch.finfo(dtype)
    bound = error + (expected.abs() + error).clamp(min=info.tiny) * info.eps / 2
    is_close = (actual - expected).abs() <= bound + 2.0**-149
    is_same = (actual == expected.to(dtype).double()) | (actual.isnan() & expected.isnan())
    return is_close & expected.isfinite() | is_same


def assert_within(out, expected, arithmetic_error):
    """The rounding to the output's type comes on top of `arithmetic_error`. Each part of a
    complex number may have that error."""
    actual, expected = widened(out.read()), widened(expected)
    assert actual.shape == expected.shape
    assert out.dtype in PARTS or not np.iscomplexobj(expected), f"{out.dtype} is not complex"
    if is_whole(out.dtype):
        distance = np.abs(actual.astype(np.longdouble) - expected.astype(np.longdouble))
        right = distance <= np.asarray(arithmetic_error)
    else:
        dtype, right = PARTS.get(out.dtype, out.dtype), True
        for part in (np.real, np.imag) if out.dtype in PARTS else (np.real,):
            sides = [torch.from_numpy(np.array(part(v), np.float64)) for v in (actual, expected)]
            right = right & _is_close(*sides, arithmetic_error, dtype).numpy()
    wrong = ~np.asarray(right)
    assert not wrong.any(), (
        f"{wrong.sum()} of {wrong.size} are wrong. At {np.flatnonzero(wrong)[:4].tolist()}: "
        f"{actual[wrong][:4].tolist()} instead of {expected[wrong][:4].tolist()}"
    )
