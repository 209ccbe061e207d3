"""The kinds of array that the functions take: how each lends its memory, and how one is made."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from . import _dtypes, _native

# What the native module borrows: an object with a buffer or else a DLPack capsule; the dtype's
# number, or -1 for the capsule's own; and whether each byte holds two elements.
Loan: TypeAlias = tuple[object, int, bool]
# What remains to be done for an output once the operator has run.
Finish: TypeAlias = Callable[[], object] | None

# From this size on, malloc would hand out fresh pages, which cost more than filling them does.
POOLED_BYTES = 256 << 10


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


def is_tensor(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def lend(array: Any, name: str, written: bool) -> tuple[Loan, Finish]:
    if isinstance(array, np.ndarray):
        return _lend_ndarray(array, name, written)
    if is_tensor(array):
        return _lend_tensor(array, name, written)
    if isinstance(array, Packed):
        (memory, _, _), finish = lend(array.data, name, written)
        return (memory, _dtypes.NUMBERS[array.dtype], True), finish
    if isinstance(array, np.generic) and not written:
        return _lend_ndarray(np.asarray(array), name, written)
    if hasattr(array, "__dlpack__"):
        return (_capsule_of(array), -1, False), None
    try:
        memory = memoryview(array)
    except TypeError:
        raise TypeError(
            f"{name} is of type {type(array).__name__}, but must be an array or a tensor"
        ) from None
    return _lend_ndarray(np.asarray(memory), name, written)


def _capsule_of(array: Any) -> object:
    try:
        return array.__dlpack__(max_version=(1, 0))
    except TypeError:  # It predates version 1.
        return array.__dlpack__()


def _lend_ndarray(array: np.ndarray[Any, Any], name: str, written: bool) -> tuple[Loan, Finish]:
    dtype = _dtypes.name_of(array.dtype, f"{name}'s dtype")
    number = _dtypes.NUMBERS[dtype]
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, but the operators know no masks")
    if written and not array.flags.writeable:
        raise ValueError(f"{name} is read-only")

    # A view counts its strides in elements, and holds them in the machine's byte order.
    if not array.dtype.isnative or math.gcd(array.itemsize, *array.strides) != array.itemsize:
        plain = array.astype(array.dtype.newbyteorder("="))
        return (plain, number, False), (lambda: np.copyto(array, plain)) if written else None

    # ml_dtypes gives a 4-bit element a byte, but the operators write them in pairs.
    if written and dtype in _dtypes.FOUR_BIT and array.ndim > 0 and array.shape[-1] % 2 == 0:
        pairs = np.empty((*array.shape[:-1], array.shape[-1] // 2), np.uint8)

        def unpack() -> None:
            codes = array.view(np.uint8)
            np.bitwise_and(pairs, 15, out=codes[..., 0::2])
            np.right_shift(pairs, 4, out=codes[..., 1::2])

        return (pairs, number, True), unpack
    return (array, number, False), None


def _lend_tensor(tensor: Any, name: str, written: bool) -> tuple[Loan, Finish]:
    torch = sys.modules["torch"]
    dtype = _dtypes.name_of(tensor.dtype, f"{name}'s dtype")
    if not tensor.is_cpu:
        raise ValueError(f"{name} is on {tensor.device}, but must be on the CPU")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"{name} is sparse, nested or opaque, but must be a plain strided tensor")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            f"{name} requires grad, but these functions record none: detach it, or call "
            "PyTorch's own function after foothill.torch.accelerate()"
        )
    if tensor.is_conj() or tensor.is_neg():
        if written:
            raise ValueError(f"{name} is a lazily conjugated or negated view")
        tensor = tensor.resolve_conj().resolve_neg()
    packed = dtype in _dtypes.FOUR_BIT
    capsule = torch.utils.dlpack.to_dlpack(tensor.view(torch.uint8) if packed else tensor)
    # Autograd must learn that a tensor which it has saved was overwritten.
    finish = (lambda: torch.autograd.graph.increment_version(tensor)) if written else None
    return (capsule, _dtypes.NUMBERS[dtype], packed), finish


def new_ndarray(dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    size = math.prod(shape) * dtype.itemsize
    memory = _native.take_block(size) if size >= POOLED_BYTES else None
    steps = [stride * dtype.itemsize for stride in strides] if size else None
    return np.ndarray(shape, dtype, memory, 0, steps)


def new_tensor(name: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    torch = sys.modules["torch"]
    dtype = getattr(torch, name)
    size = math.prod(shape) * dtype.itemsize
    if size < POOLED_BYTES:
        return torch.empty_strided(shape, strides, dtype=dtype, device="cpu")
    flat = torch.frombuffer(_native.take_block(size), dtype=dtype)
    return flat.set_(flat.untyped_storage(), 0, shape, strides)
