"""Holding a result to a float64 reference."""

import torch

from support.tensors import TORCH_DTYPES, to_torch

UNIT = 2.0**-24  # The most that one float32 rounding changes a value, relative to it.


def exact(operand):
    return to_torch(operand.read(), torch.float64)


def assert_within(out, expected, float32_error):
    """`float32_error` bounds the arithmetic. The rounding to the output's type comes on top."""
    actual = exact(out)
    assert actual.shape == expected.shape
    dtype = TORCH_DTYPES.get(out.dtype, torch.float64)
    info = torch.finfo(dtype)
    bound = float32_error + (expected.abs() + float32_error).clamp(min=info.tiny) * info.eps / 2
    is_close = (actual - expected).abs() <= bound + 2.0**-149
    is_same = (actual == expected.to(dtype)) | (actual.isnan() & expected.isnan())
    wrong = ~(is_close & expected.isfinite() | is_same)
    assert not wrong.any(), f"{actual[wrong][:4]} instead of {expected[wrong][:4]}"
