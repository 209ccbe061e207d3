"""The kinds of array that the functions take: how each lends its memory, and how one is made."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from . import _dtypes, _native, _producers, _tensors
from ._loans import POOLED_BYTES, Finishes, Loan


@dataclass(frozen=True, eq=False)
class Packed:
    """An array of a type that neither NumPy nor PyTorch has, held as bytes.

    Attributes:
        data: A uint8 array or tensor. For a 4-bit type, each byte of the last axis holds two
            elements, and the first is in the low half.
        dtype: "int4", "float4_e2m1", "float4_e1m2" or "hifloat8".
    """

    data: Any
    dtype: str

    def __post_init__(self) -> None:
        if self.dtype not in _dtypes.PACKED:
            raise TypeError(f"dtype is {self.dtype!r}, but must be one of {_dtypes.PACKED}")
        held = getattr(self.data, "dtype", type(self.data).__name__)
        if str(held).removeprefix("torch.") != "uint8":
            raise TypeError(f"data is of {held}, but must be an array or tensor of uint8")
        if self.dtype in _dtypes.FOUR_BIT and not self.data.shape:
            raise ValueError(f"data has no axes, but {self.dtype} is packed along the last one")

    @property
    def shape(self) -> tuple[int, ...]:
        """In elements, and not bytes."""
        shape = tuple(self.data.shape)
        return (*shape[:-1], 2 * shape[-1]) if self.dtype in _dtypes.FOUR_BIT else shape


class SupportsDLPack(Protocol):
    @property
    def __dlpack__(self) -> Callable[..., object]: ...


ArrayLike: TypeAlias = SupportsDLPack | Packed | np.generic | memoryview


def is_foreign(array: object) -> bool:
    """Whether it is an array of some library other than NumPy and PyTorch."""
    is_array = hasattr(array, "__array__") or hasattr(array, "__dlpack__")
    return is_array and not isinstance(array, np.ndarray) and not _tensors.is_tensor(array)


def lend(array: Any, name: str, finishes: Finishes | None) -> Loan:
    """`finishes` is None for an array that is only read."""
    if isinstance(array, np.ndarray):
        return _lend_ndarray(array, name, finishes)
    written = finishes is not None
    if _tensors.is_tensor(array):
        if finishes is not None:
            return _tensors.lend_output(array, name, finishes)
        return _tensors.lend(array, name, False)
    if isinstance(array, Packed):
        return lend(array.data, name, finishes)[0], _dtypes.NUMBERS[array.dtype], True
    if isinstance(array, np.generic) and not written:
        return _lend_ndarray(np.asarray(array), name, finishes)
    if hasattr(array, "__dlpack__"):
        return _producers.capsule_of(array, name, written), -1, False
    return _lend_ndarray(_producers.view_of_buffer(array, name, written), name, finishes)


def _lend_ndarray(array: np.ndarray[Any, Any], name: str, finishes: Finishes | None) -> Loan:
    dtype = _dtypes.name_of(array.dtype, name, "'s dtype")
    number = _dtypes.NUMBERS[dtype]
    if type(array) is not np.ndarray:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array, but the operators know no masks")
        array = np.asarray(array)
    if finishes is not None and not array.flags.writeable:
        raise ValueError(f"{name} is read-only")

    # A view counts its strides in elements, and holds them in the machine's byte order.
    if not array.dtype.isnative or math.gcd(array.itemsize, *array.strides) != array.itemsize:
        plain = array.astype(array.dtype.newbyteorder("="))
        if finishes is not None:
            finishes.append(partial(array.__setitem__, ..., plain))
        return plain, number, False

    # ml_dtypes gives a 4-bit element a byte, but the operators write them in pairs.
    if (
        finishes is not None
        and dtype in _dtypes.FOUR_BIT
        and array.ndim > 0
        and array.shape[-1] % 2 == 0
    ):
        pairs = np.empty((*array.shape[:-1], array.shape[-1] // 2), np.uint8)
        codes = array.view(np.uint8)
        finishes.append(partial(np.bitwise_and, pairs, 15, out=codes[..., 0::2]))
        finishes.append(partial(np.right_shift, pairs, 4, out=codes[..., 1::2]))
        return pairs, number, True
    return array, number, False


def new_ndarray(dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    size = math.prod(shape) * dtype.itemsize
    memory = _native.take_block(size) if size >= POOLED_BYTES else None
    steps = [stride * dtype.itemsize for stride in strides] if size else None
    return np.ndarray(shape, dtype, memory, 0, steps)
