"""Foothill's public C API, with PyTorch tensors over its device memory."""

import ctypes
import math
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

HELPER = Path(__file__).resolve().parent.parent / "build/release/bench/libbench_helper.so"

ACL_DTYPES = {
    torch.float32: 0,
    torch.float16: 1,
    torch.int8: 2,
    torch.int32: 3,
    torch.uint8: 4,
    torch.int64: 9,
    torch.float64: 11,
    torch.bool: 12,
    torch.bfloat16: 27,
    torch.float8_e5m2: 35,
    torch.float8_e4m3fn: 36,
}
NHWC, ND = 1, 2
# The members of each kind of descriptor that holds several.
MEMBERS: dict[str, Any] = {
    "IntArray": c_int64,
    "FloatArray": ctypes.c_float,
    "BoolArray": c_bool,
    "TensorList": c_void_p,
    "ScalarList": c_void_p,
}

Call = Callable[[], object]


class _Value(ctypes.Structure):
    _fields_ = (("handle", c_void_p), ("integer", c_int64), ("real", c_double))


class _Call(ctypes.Structure):
    _fields_ = (("functions", c_void_p), ("arguments", POINTER(_Value)), ("stream", c_void_p))


@dataclass
class Handle:
    value: int | None


class Foothill:
    """What is made through this lives until `release`."""

    def __init__(self) -> None:
        self._lib = lib = ctypes.CDLL(str(HELPER))
        lib.bench_find_operator.restype = c_void_p
        lib.aclGetRecentErrMsg.restype = c_char_p
        lib.bench_copy.argtypes = (c_void_p, c_void_p, c_size_t, c_bool)
        lib.bench_read.argtypes = (c_void_p, c_size_t)
        self._stream = c_void_p()
        self._cleanups: list[Callable[[], int]] = []
        self._texts: list[ctypes.Array[ctypes.c_char]] = []
        self._check(lib.aclInit(None))
        self._check(lib.aclrtSetDevice(0))
        self._check(lib.aclrtCreateStream(byref(self._stream)))

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._lib.aclGetRecentErrMsg().decode())

    def _own(self, handle: int | None, destroy: str) -> Handle:
        self._check(int(handle is None))
        self._cleanups.append(partial(getattr(self._lib, destroy), c_void_p(handle)))
        return Handle(handle)

    def create(self, kind: str, *fields: object, owned: bool = True) -> Handle:
        """Calls aclCreateTensor or its like. A descriptor that goes into a list is not `owned`."""
        function = getattr(self._lib, f"aclCreate{kind}")
        function.restype = c_void_p
        made = function(*fields)
        self._check(int(made is None))
        return self._own(made, f"aclDestroy{kind}") if owned else Handle(made)

    def text(self, value: str) -> Handle:
        self._texts.append(ctypes.create_string_buffer(value.encode()))
        return Handle(ctypes.addressof(self._texts[-1]))

    @property
    def simd(self) -> str:
        name = c_char_p()
        self._check(self._lib.foothillGetSimdName(byref(name)))
        return (name.value or b"").decode()

    @property
    def threads(self) -> int:
        count = c_int()
        self._check(self._lib.foothillGetThreadCount(byref(count)))
        return count.value

    def set_threads(self, count: int) -> None:
        self._lib.omp_set_num_threads(count)

    def zeros(self, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
        size, address = math.prod(shape) * dtype.itemsize, c_void_p()
        self._check(self._lib.aclrtMalloc(byref(address), c_size_t(size), 0))
        self._own(address.value, "aclrtFree")
        memory = (ctypes.c_char * size).from_address(address.value or 0)
        return torch.frombuffer(memory, dtype=torch.uint8).zero_().view(dtype).view(tuple(shape))

    def zeros_like(self, tensor: torch.Tensor) -> torch.Tensor:
        """Dense, with its axes in the same order in memory."""
        strides = torch.empty_like(tensor, device="meta").stride()
        return self.zeros(tensor.shape, tensor.dtype).as_strided(tensor.shape, strides)

    def describe(
        self,
        tensor: torch.Tensor,
        layout: int = ND,
        packed: tuple[int, int] | None = None,
        owned: bool = True,
    ) -> Handle:
        """`packed` is a dtype that PyTorch lacks and a count, for the bytes of `tensor`."""
        dtype, dims = (
            (packed[0], [packed[1]]) if packed else (ACL_DTYPES[tensor.dtype], list(tensor.shape))
        )
        axes = c_int64 * len(dims)
        return self.create(
            "Tensor",
            axes(*dims), c_size_t(len(dims)), dtype, axes(*tensor.stride()), c_int64(0), layout,
            None, c_size_t(0), c_void_p(tensor.data_ptr()), owned=owned,
        )  # fmt: skip

    def scalar(self, value: float) -> Handle:
        return self.create("Scalar", byref(ctypes.c_float(value)), ACL_DTYPES[torch.float32])

    def ints(self, values: Sequence[int]) -> Handle:
        return self.sequence("IntArray", values)

    def sequence(self, kind: str, values: Sequence[object]) -> Handle:
        return self.create(kind, (MEMBERS[kind] * len(values))(*values), c_size_t(len(values)))

    def operator(self, name: str, *arguments: torch.Tensor | Handle | float) -> Call:
        """A function that plans, launches and synchronises. It is called once, to check it."""
        values = (_Value * len(arguments))()
        for value, given in zip(values, arguments, strict=True):
            argument = self.describe(given) if isinstance(given, torch.Tensor) else given
            if isinstance(argument, Handle):
                value.handle = argument.value
            else:
                value.integer, value.real = int(argument), argument
        functions = self._lib.bench_find_operator(name.encode())
        call = partial(self._lib.bench_call, byref(_Call(functions, values, self._stream)))
        self._check(call())
        return call

    def custom_operator(
        self, library: ctypes.CDLL, name: str, *arguments: torch.Tensor | float
    ) -> Call:
        """As `operator`, for one in a package that takes no workspace."""
        plan, launch = getattr(library, f"{name}GetWorkspaceSize"), getattr(library, name)
        values = [
            c_void_p(self.describe(given).value)
            if isinstance(given, torch.Tensor)
            else c_double(given)
            for given in arguments
        ]

        def call() -> None:
            size, executor = c_size_t(), c_void_p()
            self._check(plan(*values, byref(size), byref(executor)))
            self._check(launch(None, size, executor, self._stream))
            self._check(self._lib.aclrtSynchronizeStream(self._stream))

        call()
        return call

    def repeated(self, call: Call, times: int) -> Call:
        """For a result of `operator`."""
        assert isinstance(call, partial)
        return partial(self._lib.bench_repeat, *call.args, times)

    def copies(self, moved_bytes: int) -> dict[str, Call]:
        """Threaded copies that read and write this many bytes in all."""
        target, source = (self.zeros([moved_bytes // 2], torch.uint8) for _ in range(2))
        copy = partial(self._lib.bench_copy, target.data_ptr(), source.data_ptr(), source.numel())
        return {"copy, memcpy": partial(copy, False), "copy, streaming": partial(copy, True)}

    def read(self, size: int) -> Call:
        """Fetches this many bytes on all threads."""
        return partial(self._lib.bench_read, self.zeros([size], torch.uint8).data_ptr(), size)

    def multiply_adds(self, count: int) -> Call:
        """This many in float32, on all threads and in registers alone: the processor's peak."""
        return partial(self._lib.bench_multiply_adds, c_int64(count), self.simd == "avx512")

    def release(self) -> None:
        while self._cleanups:
            self._check(self._cleanups.pop()())
        self._texts.clear()
