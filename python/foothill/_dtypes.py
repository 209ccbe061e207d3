"""Element types: Foothill's names for them, the C API's numbers, and NumPy's types."""

import functools
import importlib
import sys
from typing import Any

import numpy as np

# The names are those that NumPy, ml_dtypes and PyTorch share. The numbers are aclDataType's.
NUMBERS = {
    "float32": 0,
    "float16": 1,
    "int8": 2,
    "int32": 3,
    "uint8": 4,
    "int16": 6,
    "uint16": 7,
    "uint32": 8,
    "int64": 9,
    "uint64": 10,
    "float64": 11,
    "bool": 12,
    "complex64": 16,
    "complex128": 17,
    "bfloat16": 27,
    "int4": 29,
    "complex32": 33,
    "hifloat8": 34,
    "float8_e5m2": 35,
    "float8_e4m3fn": 36,
    "float8_e8m0fnu": 37,
    "float4_e2m1": 40,
    "float4_e1m2": 41,
}
NAMES = {number: name for name, number in NUMBERS.items()}
FOUR_BIT = ("int4", "float4_e2m1", "float4_e1m2")
PACKED = (*FOUR_BIT, "hifloat8")

_OTHER_NAMES = {"float4_e2m1fn": "float4_e2m1", "float4_e2m1fn_x2": "float4_e2m1"}


def is_torch_dtype(dtype: object) -> bool:
    return isinstance(dtype, getattr(sys.modules.get("torch"), "dtype", ()))


@functools.lru_cache(maxsize=256)
def _known_name(dtype: Any) -> str | None:
    if is_torch_dtype(dtype):
        name = str(dtype).removeprefix("torch.")
        if name == "int4":  # A byte for each element, with no agreed meaning.
            return None
    elif isinstance(dtype, str) and dtype in NUMBERS:
        name = dtype
    else:
        name = np.dtype(dtype).name
    name = _OTHER_NAMES.get(name, name)
    return name if name in NUMBERS else None


def name_of(dtype: object, subject: str, suffix: str = "") -> str:
    """`dtype` is a name, or anything that NumPy or PyTorch takes for a dtype."""
    try:
        name = None if dtype is None else _known_name(dtype)
    except TypeError:
        name = None
    if name is None:
        raise TypeError(f"{subject}{suffix} is {dtype}, but must be one of {', '.join(NUMBERS)}")
    return name


@functools.cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    try:
        return np.dtype(name)
    except TypeError:
        pass
    try:
        scalar_type: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
        return np.dtype(scalar_type)
    except (ImportError, AttributeError):
        raise TypeError(
            f"a NumPy array of {name} needs a recent ml_dtypes: pip install --upgrade ml_dtypes"
        ) from None
