"""One call of an operator. The generated functions are written in terms of this."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, SupportsFloat, TypeVar

import numpy as np

from . import _arrays, _dtypes, _native, _tensors
from ._arrays import Packed
from ._loans import Finishes, Loan

Item = TypeVar("Item")


def _wrong_type(name: str, value: object, wanted: str) -> TypeError:
    return TypeError(f"{name} is of type {type(value).__name__}, but must be {wanted}")


def integer(value: Any, name: str) -> int:
    if type(value) is not int and _tensors.is_tensor(value):
        _tensors.require_plain_number(value, name)
    try:
        exact = operator.index(value)
    except TypeError:
        raise _wrong_type(name, value, "an integer") from None
    if not -(2**63) <= exact < 2**63:
        raise ValueError(f"{name} is {exact}, which does not fit in 64 bits with a sign")
    return exact


def each(values: Any, name: str, convert: Callable[[Any, str], Item]) -> tuple[Item, ...]:
    if not isinstance(values, Iterable):
        raise _wrong_type(name, values, "a sequence")
    return tuple(convert(value, f"an entry of {name}") for value in values)


def real(value: Any, name: str) -> float:
    if type(value) is float:
        return value
    if _tensors.is_tensor(value):
        _tensors.require_plain_number(value, name)
    elif not isinstance(value, SupportsFloat):
        raise _wrong_type(name, value, "a real number")
    return float(value)


def real_or_zero(value: Any, name: str) -> float:
    return 0.0 if value is None else real(value, name)


def number(value: Any, name: str) -> complex:
    """It stays a bool, an integer, a float or a complex number, which decides the result's type."""
    if type(value) is float:
        return value
    if getattr(value, "ndim", None) == 0:
        if _tensors.is_tensor(value):
            _tensors.require_plain_number(value, name)
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, complex | np.complexfloating):
        return complex(value)
    return integer(value, name) if isinstance(value, int) else real(value, name)


def text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise _wrong_type(name, value, "a string")
    if "\0" in value:
        raise ValueError(f"{name} is {value!r}, but must not hold a null character")
    return value


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _wrong_type(name, value, "True or False")
    return bool(value)


def choice(value: Any, name: str, choices: tuple[str, ...]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {choices}")
    return choices.index(value)


def several(out: Any, count: int) -> tuple[Any, ...]:
    """The `out` of an operator that has more than one result."""
    if out is None:
        return (None,) * count
    if not isinstance(out, tuple | list) or len(out) != count:
        raise TypeError(f"out must be a tuple of {count}, each an array or None")
    return tuple(out)


class Call:
    """Results are tensors if `first`, the first array argument, is one, and else NumPy's."""

    __slots__ = ("_asked_dtype", "_finishes", "_makes_tensors", "_results")

    def __init__(self, first: object) -> None:
        if isinstance(first, list | tuple):
            first = next(iter(first), None)
        self._makes_tensors = _tensors.is_tensor(first.data if isinstance(first, Packed) else first)
        self._asked_dtype: Any = None
        self._results: list[Any] = []
        self._finishes: Finishes = []

    def reads(self, array: object, name: str) -> Loan:
        return _arrays.lend(array, name, None)

    def writes(self, array: object, name: str) -> Loan:
        self._results.append(array)
        return _arrays.lend(array, name, self._finishes)

    def writes_or_makes(self, array: object, name: str) -> Loan | None:
        self._results.append(array)
        return None if array is None else _arrays.lend(array, name, self._finishes)

    def writes_or_makes_each(self, arrays: Any, count: int) -> tuple[Loan | None, ...]:
        if arrays is None:
            arrays = (None,) * count
        elif _arrays.is_foreign(arrays):  # Its rows may be copies.
            raise _wrong_type("out", arrays, "a sequence of arrays")
        return each(arrays, "out", self.writes_or_makes)

    def dtype(self, dtype: Any, name: str) -> int:
        number = _dtypes.NUMBERS[_dtypes.name_of(dtype, name)]
        self._asked_dtype = None if isinstance(dtype, str) and dtype in _dtypes.NUMBERS else dtype
        return number

    def run(self, name: str, *arguments: object) -> list[Any]:
        """Returns each output. One that the call has no use for is None."""
        _native.call(name, self._allocate, self._finishes, *arguments)
        return self._results

    def _allocate(
        self, place: int, number: int, shape: tuple[int, ...], strides: tuple[int, ...]
    ) -> Loan:
        result = self._new_result(_dtypes.NAMES[number], shape, strides)
        self._results[place] = result
        if self._makes_tensors and not isinstance(result, Packed):
            return _tensors.lend_result(result, number)
        return _arrays.lend(result, "the result", self._finishes)

    def _new_result(self, name: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        # A dtype that the result's library can hold is honoured as it is, byte order included.
        asked = self._asked_dtype
        if _dtypes.is_torch_dtype(asked) != self._makes_tensors:
            asked = None
        if asked is not None and not self._makes_tensors:
            return _arrays.new_ndarray(np.dtype(asked), shape, strides)
        if name not in _dtypes.PACKED:
            return self._new_array(name, shape, strides)

        if name in _dtypes.FOUR_BIT:
            if shape[-1] % 2 != 0:  # The operators let an empty one pass.
                raise ValueError(
                    f"the result is {shape}, but {name} needs a last axis of even length"
                )
            shape = (*shape[:-1], shape[-1] // 2)
            strides = (*(stride // 2 for stride in strides[:-1]), 1)
        data = self._new_array("uint8", shape, strides)
        return data.view(asked) if _dtypes.is_torch_dtype(asked) else Packed(data, name)

    def _new_array(self, name: str, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        if self._makes_tensors:
            return _tensors.new_tensor(name, shape, strides)
        return _arrays.new_ndarray(_dtypes.numpy_dtype(name), shape, strides)
