"""oneDNN's reorder, as a second peer for Cast. It is used where 3.8 or later is installed."""

import ctypes
import sys
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p
from functools import cache, partial

import torch

from api import Call

DATA_TYPES = {
    "f16": 1,
    "bf16": 2,
    "f32": 3,
    "int32": 4,
    "int8": 5,
    "e5m2": 9,
    "e4m3": 10,
    "e2m1": 14,
}
CPU_ENGINE, IN_ORDER, ONE_AXIS, SOURCE, DESTINATION = 1, 1, 2, 1, 17


class _Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


@cache
def _library() -> ctypes.CDLL | None:
    for name in (f"{sys.prefix}/lib/libdnnl.so.3", "libdnnl.so.3"):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def version() -> str | None:
    """None if it is absent, or too old for the 4-bit types."""
    if (library := _library()) is None:
        return None
    library.dnnl_version.restype = ctypes.POINTER(c_int * 3)
    parts = tuple(library.dnnl_version().contents)
    return ".".join(map(str, parts)) if parts >= (3, 8) else None


def reorder(
    source: torch.Tensor, source_type: str, target: torch.Tensor, target_type: str, count: int
) -> Call:
    """The primitive is made here, and is no part of the call."""
    library = _library()
    assert library is not None

    def make(function: str, *arguments: object) -> c_void_p:
        made = c_void_p()
        if getattr(library, f"dnnl_{function}")(byref(made), *arguments) != 0:
            raise RuntimeError(f"oneDNN {version()} failed in dnnl_{function}")
        return made

    engine = make("engine_create", CPU_ENGINE, c_size_t(0))
    layouts = [
        make("memory_desc_create_with_tag", 1, (c_int64 * 12)(count), DATA_TYPES[name], ONE_AXIS)
        for name in (source_type, target_type)
    ]
    described = make("reorder_primitive_desc_create", layouts[0], engine, layouts[1], engine, None)
    arguments = (_Argument * 2)(
        _Argument(SOURCE, make("memory_create", layouts[0], engine, c_void_p(source.data_ptr()))),
        _Argument(
            DESTINATION, make("memory_create", layouts[1], engine, c_void_p(target.data_ptr()))
        ),
    )
    primitive, stream = make("primitive_create", described), make("stream_create", engine, IN_ORDER)
    return partial(library.dnnl_primitive_execute, primitive, stream, 2, arguments)
