"""What Cast must give, from PyTorch, NumPy, ml_dtypes and en_dtypes.

Those libraries round wide sources twice and leave integer overflow to the processor. There the
documented rule is applied to the exact value, held in a long double.
"""

import numpy as np
import torch

from support.tensors import (
    INTEGERS,
    PARTS,
    TORCH_DTYPES,
    array,
    array_type,
    codes,
    every_value,
    from_torch,
)

WIDER_THAN_FLOAT = ("DOUBLE", "INT32", "UINT32", "INT64", "UINT64")
NARROW_FLOATS = (
    "FLOAT16",
    "BF16",
    "FLOAT8_E5M2",
    "FLOAT8_E4M3FN",
    "HIFLOAT8",
    "FLOAT4_E2M1",
    "FLOAT4_E1M2",
)

# The value that infinity stands in for when rounding.
OVERFLOW = {"FLOAT16": 2.0**16, "BF16": 2.0**128, "FLOAT8_E5M2": 2.0**16, "HIFLOAT8": 49152.0}


def magnitudes(dtype):
    """Every value from +0 up, with the stand-in for infinity."""
    with np.errstate(all="ignore"):
        values = every_value(dtype).astype(np.float32).astype(np.longdouble)
    found = np.unique(np.abs(values[np.isfinite(values)]))
    return np.append(found, OVERFLOW[dtype]) if dtype in OVERFLOW else found


def _round_float(values, target):
    if target in TORCH_DTYPES:
        return from_torch(torch.from_numpy(np.array(values)), target)
    if target.startswith("FLOAT4"):
        values = np.where(np.isnan(values), np.float32(0), values)
    return array(values, target)


def _nearest(exact, target):
    """The target's nearest value, as a float32, or the exact value where that is a tie."""
    table = magnitudes(target)
    size = np.minimum(np.abs(exact), table[-1])
    above = np.clip(np.searchsorted(table, size), 1, table.size - 1)
    middle = (table[above - 1] + table[above]) / 2
    nearest = np.where(size < middle, table[above - 1], np.where(size > middle, table[above], size))
    return np.copysign(nearest, exact).astype(np.float32)


def _to_integer(values, exact, source, target):
    if source not in (*INTEGERS, "BOOL"):
        whole = np.trunc(np.where(np.isnan(exact), 0, exact))
        wide = np.iinfo(np.int64 if target in ("INT64", "UINT32", "UINT64") else np.int32)
        values = np.clip(whole, np.longdouble(wide.min), np.longdouble(wide.max)).astype(np.int64)
        if target == "UINT64":
            upward = np.clip(whole, 0, np.longdouble(2**64 - 1)).astype(np.uint64)
            values = np.where(whole > 0, upward, values.astype(np.uint64))
    if target == "INT4":
        return (codes(values.astype(np.int8).astype(array_type(target))) & 15).view(
            array_type(target)
        )
    return values.astype(array_type(target))


def _real_cast(values, source, target):
    if source == target:
        return values
    wide = source in WIDER_THAN_FLOAT
    exact = (values if wide else values.astype(np.float32)).astype(np.longdouble)
    if target == "BOOL":
        return exact != 0
    if target in INTEGERS:
        return _to_integer(values, exact, source, target)
    if target in NARROW_FLOATS:
        return _round_float(_nearest(exact, target) if wide else exact.astype(np.float32), target)
    return exact.astype(array_type(target))


def reference_cast(values, source, target):
    shape, values = values.shape, np.ravel(values)
    with np.errstate(all="ignore"):
        if source in PARTS:
            real, imaginary = values.view(array_type(PARTS[source])).reshape(-1, 2).T
            source = PARTS[source]
        else:
            real, imaginary = (
                values,
                np.zeros(values.shape, f"V{values.itemsize}").view(values.dtype),
            )
        if target in PARTS:
            parts = [_real_cast(part, source, PARTS[target]) for part in (real, imaginary)]
            result = np.stack(parts, axis=1).view(array_type(target))
        elif target == "BOOL":
            result = (_real_cast(real, source, target) != 0) | (
                _real_cast(imaginary, source, target) != 0
            )
        else:
            result = _real_cast(real, source, target)
    return np.ascontiguousarray(result).reshape(shape)
