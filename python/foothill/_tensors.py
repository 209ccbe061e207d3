"""PyTorch's tensors. One is lent only if its memory holds all that it stands for."""

import contextlib
import functools
import math
import operator
import sys
import warnings
from collections.abc import Callable
from typing import Any

from . import _dtypes, _native, _tracers
from ._loans import POOLED_BYTES, Finishes, Loan


def is_tensor(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def lend(tensor: Any, name: str, written: bool) -> Loan:
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor and _has_own_dispatch(torch, tensor):
        return lend(_values_of_subclass(torch, tensor, name), name, written)
    if not _tracers.is_watched(torch, tensor):
        return _lend(torch, tensor, name, written)
    _tracers.refuse_known_tracers(torch, name)
    with _tracers.unwatched(torch):
        loan = _lend(torch, tensor, name, written)
    _tracers.spoil_recordings(torch, tensor, written)
    return loan


def lend_output(tensor: Any, name: str, finishes: Finishes) -> Loan:
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor and _has_own_dispatch(torch, tensor):
        values = _values_of_subclass(torch, tensor, name)
        finishes.append(functools.partial(tensor.copy_, values))
        return lend(values, name, True)
    # Autograd must learn that a tensor which it has saved was overwritten.
    increment, takes_several = _version_counter()
    finishes.append(functools.partial(increment, (tensor,) if takes_several else tensor))
    return lend(tensor, name, True)


def lend_result(tensor: Any, number: int) -> Loan:
    """One from new_tensor needs no checks, unless a mode or a transform had a hand in it."""
    torch = sys.modules["torch"]
    if (
        _tracers.is_watched(torch, tensor)
        or torch._C._are_functorch_transforms_active()
        or _dtypes.NAMES[number] in _dtypes.FOUR_BIT
    ):
        if _has_own_dispatch(torch, tensor):
            raise TypeError(f"the result is a {type(tensor).__name__}: {_tracers.ADVICE}")
        return lend(tensor, "the result", True)
    return torch._C._to_dlpack(tensor), number, False


def require_plain_number(tensor: Any, name: str) -> None:
    """For a tensor that is given in place of a Python number."""
    torch = sys.modules["torch"]
    is_watched = _tracers.is_watched(torch, tensor)
    if is_watched:
        _tracers.refuse_known_tracers(torch, name)
    # A subclass with its own dispatch gives the number itself.
    is_plain = not _has_own_dispatch(torch, tensor)
    with _tracers.unwatched(torch) if is_watched else contextlib.nullcontext():
        _require_no_tangent(torch, tensor, name)
        is_dense = tensor.layout is torch.strided and not tensor._is_zerotensor()
        if is_plain and is_dense and tensor.is_cpu:
            _require_memory(tensor, name)
    if is_watched and is_plain:
        _tracers.spoil_recordings(torch, tensor, written=False)
    if tensor.requires_grad and torch.is_grad_enabled():
        warnings.warn(
            f"{name} requires grad, but is taken as a constant: detach it to say so", stacklevel=4
        )


def new_tensor(name: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    torch = sys.modules["torch"]
    dtype = getattr(torch, name)
    size = math.prod(shape) * dtype.itemsize
    if size < POOLED_BYTES:
        return torch.empty_strided(shape, strides, dtype=dtype, device="cpu")
    flat = torch.frombuffer(_native.take_block(size), dtype=dtype)
    return flat.set_(flat.untyped_storage(), 0, shape, strides)


def _values_of_subclass(torch: Any, tensor: Any, name: str) -> Any:
    """A plain copy. The subclass makes it, since it may give its memory another meaning."""
    _tracers.refuse_known_tracers(torch, name)
    with _tracers.unwatched(torch), torch._C._DisableTorchDispatch():
        _require_plain_cpu_tensor(torch, tensor, name)
        if tensor.untyped_storage().device.type == "meta":
            raise TypeError(f"{name} is a {type(tensor).__name__} of no values: {_tracers.ADVICE}")
        _require_memory(tensor, name)
        values = torch.clone(tensor)
    values.copy_(tensor)
    _tracers.spoil_recordings(torch, tensor, written=False)
    return values


def _lend(torch: Any, tensor: Any, name: str, written: bool) -> Loan:
    dtype = _dtypes.name_of(tensor.dtype, name, "'s dtype")
    _require_plain_cpu_tensor(torch, tensor, name)
    if tensor._is_zerotensor():
        if written:
            raise ValueError(f"{name} is read-only: it is a tensor of zeros that has no memory")
        tensor = torch.zeros(tensor.shape, dtype=tensor.dtype, device="cpu")
    _require_memory(tensor, name)
    if tensor.is_conj() or tensor.is_neg():
        if written:
            raise ValueError(f"{name} is a lazily conjugated or negated view")
        tensor = tensor.resolve_conj().resolve_neg()
        _require_memory(tensor, name)
    packed = dtype in _dtypes.FOUR_BIT
    if packed:
        tensor = tensor.view(torch.uint8)
        _require_memory(tensor, name)
    return torch._C._to_dlpack(tensor), _dtypes.NUMBERS[dtype], packed


def _has_own_dispatch(torch: Any, tensor: Any) -> bool:
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def _require_plain_cpu_tensor(torch: Any, tensor: Any, name: str) -> None:
    if not tensor.is_cpu:
        raise ValueError(f"{name} is on {tensor.device}, but must be on the CPU")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"{name} is sparse, nested or opaque, but must be a plain strided tensor")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            f"{name} requires grad, but these functions record none: detach it, or call "
            "PyTorch's own function after foothill.torch.accelerate()"
        )
    _require_no_tangent(torch, tensor, name)


def _require_no_tangent(torch: Any, tensor: Any, name: str) -> None:
    forward_ad = torch.autograd.forward_ad
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(
            f"{name} has a tangent, but these functions pass none on: detach it, or call "
            "PyTorch's own function after foothill.torch.accelerate()"
        )


def _require_memory(tensor: Any, name: str) -> None:
    """A storage can be resized under its views, and torch.func's wrappers have none."""
    try:
        address, held = tensor.data_ptr(), tensor.untyped_storage().nbytes()
    except RuntimeError:
        raise TypeError(
            f"{name} has no memory of its own, as under torch.func: {_tracers.ADVICE}"
        ) from None
    size = tensor.element_size()
    start, span = tensor.storage_offset() * size, tensor.nbytes
    if not span:
        return
    if not tensor.is_contiguous():
        strides = tensor.stride()
        span = size * (1 + sum(map(operator.mul, tensor.shape, strides)) - sum(strides))
    if address == start:
        raise ValueError(f"{name} has no memory: its storage was freed, or it wraps another tensor")
    if start + span > held:
        raise ValueError(f"{name} needs {start + span} bytes, but its storage has {held}")


@functools.cache
def _version_counter() -> tuple[Callable[[Any], object], bool]:
    """The function that counts a write, and whether it takes several tensors, as newer ones do."""
    increment = sys.modules["torch"]._C._increment_version
    try:
        increment(())
    except (TypeError, RuntimeError):
        return increment, False
    return increment, True
