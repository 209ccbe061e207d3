"""Other libraries' arrays, which export their memory, or a copy, through DLPack or a buffer."""

from typing import Any

import numpy as np

from . import _native


def capsule_of(array: Any, name: str, written: bool) -> object:
    capsule = _export(array, name, written)
    if written:
        _require_same_memory(capsule, _export(array, name, written), name)
        if _has_read_only_buffer(array):  # Before version 1, a capsule cannot say so.
            raise ValueError(f"{name} is read-only")
    return capsule


def view_of_buffer(array: Any, name: str, written: bool) -> np.ndarray[Any, Any]:
    try:
        memory = memoryview(array)
    except TypeError:
        raise _not_an_array(array, name) from None
    if written and not memory.readonly:
        _require_same_memory(memory, memoryview(array), name)
    return np.asarray(memory)


def _export(array: Any, name: str, written: bool) -> object:
    """The native module refuses to write to a capsule that is flagged as a copy or as read-only."""
    keywords: dict[str, object] = {"max_version": (1, 0)}
    if written:
        keywords["copy"] = False
    while True:
        try:
            capsule = array.__dlpack__(**keywords)
            break
        except (TypeError, NotImplementedError):
            if not keywords:
                raise
            keywords.popitem()  # The producer predates it.
    if type(capsule).__name__ != "PyCapsule":  # A tracer's proxy has every method.
        raise _not_an_array(array, name)
    return capsule


def _require_same_memory(first: object, second: object, name: str) -> None:
    """Only DLPack 1 has a way to own up to a copy. But two live copies cannot share an address."""
    if not _native.is_same_memory(first, second):
        raise ValueError(f"{name} exports a copy of its memory, so it cannot be written to")


def _has_read_only_buffer(array: Any) -> bool:
    try:
        return memoryview(array).readonly
    except (TypeError, ValueError, BufferError):
        return False


def _not_an_array(array: object, name: str) -> TypeError:
    return TypeError(f"{name} is of type {type(array).__name__}, but must be an array or a tensor")
