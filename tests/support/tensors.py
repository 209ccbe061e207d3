"""Arguments for operators, as NumPy arrays in any layout."""

import functools
import math
from dataclasses import dataclass, replace

import en_dtypes
import ml_dtypes
import numpy as np
import torch

COMPLEX32 = np.dtype([("real", np.float16), ("imag", np.float16)])

# Name: its number in the C API, and the array type. 4-bit types have a byte to each element here.
DTYPES = {
    "FLOAT": (0, np.float32),
    "FLOAT16": (1, np.float16),
    "INT8": (2, np.int8),
    "INT32": (3, np.int32),
    "UINT8": (4, np.uint8),
    "INT16": (6, np.int16),
    "UINT16": (7, np.uint16),
    "UINT32": (8, np.uint32),
    "INT64": (9, np.int64),
    "UINT64": (10, np.uint64),
    "DOUBLE": (11, np.float64),
    "BOOL": (12, np.bool_),
    "COMPLEX64": (16, np.complex64),
    "COMPLEX128": (17, np.complex128),
    "BF16": (27, ml_dtypes.bfloat16),
    "INT4": (29, ml_dtypes.int4),
    "COMPLEX32": (33, COMPLEX32),
    "HIFLOAT8": (34, en_dtypes.hifloat8),
    "FLOAT8_E5M2": (35, ml_dtypes.float8_e5m2),
    "FLOAT8_E4M3FN": (36, ml_dtypes.float8_e4m3fn),
    "FLOAT4_E2M1": (40, ml_dtypes.float4_e2m1fn),
    "FLOAT4_E1M2": (41, en_dtypes.float4_e1m2),
}
FOUR_BIT = ("INT4", "FLOAT4_E2M1", "FLOAT4_E1M2")
FLOATS = ("FLOAT", "FLOAT16", "BF16")
FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "HWCN": 16, "NDHWC": 27,
           "FRACTAL_NZ": 29, "NCDHW": 30, "NC": 35, "NCL": 47}  # fmt: skip
SMALL_FLOATS = ("HIFLOAT8", "FLOAT8_E5M2", "FLOAT8_E4M3FN", "FLOAT4_E2M1", "FLOAT4_E1M2")
INTEGERS = ("INT4", "INT8", "UINT8", "INT16", "UINT16", "INT32", "UINT32", "INT64", "UINT64")
# The type of each part of a complex number.
PARTS = {"COMPLEX32": "FLOAT16", "COMPLEX64": "FLOAT", "COMPLEX128": "DOUBLE"}
TORCH_DTYPES = {
    "FLOAT": torch.float32,
    "FLOAT16": torch.float16,
    "BF16": torch.bfloat16,
    "FLOAT8_E5M2": torch.float8_e5m2,
    "FLOAT8_E4M3FN": torch.float8_e4m3fn,
    "DOUBLE": torch.float64,
    "BOOL": torch.bool,
    **{name: getattr(torch, name.lower()) for name in [*INTEGERS[1:], *PARTS]},
}
DTYPE_NAMES = {dtype: name for name, dtype in TORCH_DTYPES.items()}

# Comparisons rely on a long double to hold every 64-bit integer.
assert np.finfo(np.longdouble).nmant >= 63


def is_whole(dtype):
    return dtype in INTEGERS or dtype == "BOOL"


def array_type(dtype):
    return np.dtype(DTYPES[dtype][1])


def array(values, dtype):
    values = np.asarray(values)
    with np.errstate(all="ignore"):
        if dtype == "COMPLEX32" and values.dtype != COMPLEX32:
            parts = np.stack([values.real, values.imag], axis=-1).astype(np.float16)
            return parts.view(COMPLEX32).reshape(values.shape)
        return values.astype(array_type(dtype))


def widened(values):
    """The same numbers as float64, complex128, int64 or uint64, whichever is of their kind."""
    if isinstance(values, torch.Tensor):
        if values.is_complex() or values.is_floating_point():
            values = values.to(torch.complex128 if values.is_complex() else torch.float64)
        values = values.numpy(force=True)
    values = np.asarray(values)
    if values.dtype == COMPLEX32:
        parts = np.stack([values["real"], values["imag"]], axis=-1).astype(np.float64)
        return parts.view(np.complex128).reshape(values.shape)
    kinds = {"b": np.int64, "i": np.int64, "u": np.uint64, "c": np.complex128}
    with np.errstate(invalid="ignore"):
        return values.astype(kinds.get(values.dtype.kind, np.float64))


def codes(values):
    """The same bits as unsigned integers."""
    return values.view(f"u{values.dtype.itemsize}")


def every_value(dtype):
    size = array_type(dtype).itemsize
    count = 16 if dtype in FOUR_BIT else 2 if dtype == "BOOL" else 256**size
    return np.arange(count).astype(f"u{size}").view(array_type(dtype))


def to_torch(values, dtype=torch.float32):
    with np.errstate(invalid="ignore"):
        return torch.from_numpy(np.array(values, dtype=np.float64)).to(dtype)


def as_torch(values, dtype):
    """A copy of an array of `dtype`, as a tensor of that very type."""
    if values.size == 0:
        return torch.empty(values.shape, dtype=TORCH_DTYPES[dtype])
    raw = torch.from_numpy(values.flatten().view(np.uint8))
    return raw.view(TORCH_DTYPES[dtype]).reshape(values.shape)


def from_torch(tensor, dtype):
    """Rounds as PyTorch does."""
    rounded = tensor.to(TORCH_DTYPES[dtype]).contiguous()
    return (
        rounded.reshape(-1).view(torch.uint8).numpy().view(array_type(dtype)).reshape(tensor.shape)
    )


def equal(actual, expected):
    """Asserts exactly equal values, whatever their types. NaN equals NaN, and -0 equals 0."""
    actual, expected = widened(actual), widened(expected)
    if np.iscomplexobj(actual) or np.iscomplexobj(expected):
        equal(actual.real, expected.real)
        equal(actual.imag, expected.imag)
        return
    if actual.dtype != expected.dtype:
        actual, expected = actual.astype(np.longdouble), expected.astype(np.longdouble)
    np.testing.assert_array_equal(actual, expected)


def assert_identical(actual, expected):
    """Bit for bit, except that all NaNs are alike."""
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    if actual.tobytes() == expected.tobytes():
        return
    actual, expected = np.ravel(actual), np.ravel(expected)
    if actual.dtype == COMPLEX32 or actual.dtype in (np.complex64, np.complex128):
        part = f"f{actual.dtype.itemsize // 2}"
        actual, expected = actual.view(part), expected.view(part)
    wrong = np.flatnonzero(codes(actual) != codes(expected))
    with np.errstate(all="ignore"):
        nan = np.isnan(actual[wrong].astype(np.float32)) & np.isnan(
            expected[wrong].astype(np.float32)
        )
    wrong = wrong[~nan][:5]
    assert wrong.size == 0, f"at {wrong}: {actual[wrong]} instead of {expected[wrong]}"


@dataclass
class Buffer:
    bytes: np.ndarray
    place: str = "before guard"  # Or "after guard", or "device".


@dataclass
class Tensor:
    dtype: str | int
    dims: tuple
    strides: tuple
    offset: int = 0
    buffer: Buffer | None = None
    format: str | int = "ND"
    stale: bool = False
    storage: tuple = ()

    def but(self, **changes):
        """Another view of the same buffer."""
        return replace(self, **changes)

    def _elements(self):
        raw = self.buffer.bytes
        if self.dtype in FOUR_BIT:
            return np.stack([raw & 15, raw >> 4], axis=1).ravel()
        return raw.view(f"V{array_type(self.dtype).itemsize}")

    def _within(self, elements):
        steps = [stride * elements.itemsize for stride in self.strides]
        steps = [step if dim > 1 else 0 for dim, step in zip(self.dims, steps, strict=True)]
        start = self.offset * elements.itemsize if math.prod(self.dims) else 0
        return np.ndarray(self.dims, elements.dtype, elements, start, steps)

    def read(self):
        return self._within(self._elements()).copy().view(array_type(self.dtype))

    def write(self, values):
        elements = self._elements()
        self._within(elements)[...] = values.view(elements.dtype)
        if self.dtype in FOUR_BIT:
            self.buffer.bytes[:] = elements[0::2] & 15 | elements[1::2] << 4


def contiguous_strides(dims):
    return tuple(math.prod(dims[axis + 1 :]) for axis in range(len(dims)))


def _one_of(rng, options):
    """As rng.choice, which takes several times as long."""
    return options[rng.integers(len(options))]


def _noise(size):
    return np.frombuffer(np.random.default_rng(size).bytes(size), np.uint8)


_small_noise = functools.cache(_noise)


def random_strides(rng, dims):
    """Axes in any order, with gaps, steps and reversals."""
    strides = [0] * len(dims)
    order = rng.permutation(len(dims)) if rng.random() < 0.6 else range(len(dims))[::-1]
    step = _one_of(rng, [1, 1, 1, 1, 2, 3])
    for axis in order:
        strides[axis] = -step if rng.random() < 0.1 else step
        step *= max(dims[axis], 1) + _one_of(rng, [0, 0, 0, 1, 5])
    return tuple(
        s if d != 1 else int(rng.integers(-99, 99)) for d, s in zip(dims, strides, strict=True)
    )


def empty(dims, dtype, rng=None, strides=None, **fields):
    """A tensor over arbitrary bytes, in a buffer that ends with it. `rng` chooses a layout."""
    dims = tuple(int(dim) for dim in dims)
    if strides is None:
        strides = random_strides(rng, dims) if rng else contiguous_strides(dims)
    reaches = [stride * (dim - 1) for dim, stride in zip(dims, strides, strict=True)]
    offset = -sum(reach for reach in reaches if reach < 0) + (
        _one_of(rng, [0, 0, 1, 7]) if rng else 0
    )
    elements = offset + sum(reach for reach in reaches if reach > 0) + 1
    if 0 in dims:
        offset = elements = 0
    size = (elements + 1) // 2 if dtype in FOUR_BIT else elements * array_type(dtype).itemsize
    place = (
        _one_of(rng, ["before guard", "after guard", "device"]) if rng and size else "before guard"
    )
    buffer = Buffer((_small_noise if size <= 4096 else _noise)(size).copy(), place)
    return Tensor(dtype, dims, tuple(strides), offset, buffer, **fields)


def tensor(values, dtype="FLOAT", rng=None, **fields):
    if not (isinstance(values, np.ndarray) and values.dtype == array_type(dtype)):
        values = array(values, dtype)
    made = empty(values.shape, dtype, rng, **fields)
    made.write(values)
    return made


def unbound(dims, dtype="FLOAT", **fields):
    """A tensor with no memory yet, which is enough for planning."""
    return Tensor(dtype, tuple(dims), contiguous_strides(dims), **fields)


def broadcast(rng, source):
    """Sometimes makes an axis repeat its first slice."""
    strides = tuple(0 if rng.random() < 0.1 else stride for stride in source.strides)
    return source.but(strides=strides)


def random_shape(rng, most_elements):
    """Rank 0 to 8, mixing short axes with ones that pass a vector, a tile and a thread's share."""
    dims = [
        _one_of(rng, [1, 2, 3, 5, 16, 33, 64, 67, 130, 300, 1030, 5000])
        for _ in range(rng.integers(9))
    ]
    while math.prod(dims) > most_elements:
        axis = rng.integers(len(dims))
        dims[axis] = max(1, dims[axis] // 3)
    return tuple(dims)


@dataclass
class Scalar:
    value: float
    dtype: str = "FLOAT"
    stale: bool = False


@dataclass
class Ints:
    values: tuple
    stale: bool = False


@dataclass
class Floats:
    values: tuple
    stale: bool = False


@dataclass
class Bools:
    values: tuple
    stale: bool = False


@dataclass
class ScalarList:
    members: list
    stale: bool = False


@dataclass
class TensorList:
    members: list
    stale: bool = False


@dataclass
class Text:
    value: str


def tensors_in(argument):
    """The tensor itself, the members of a list, or nothing."""
    members = argument.members if isinstance(argument, TensorList) else [argument]
    return [member for member in members if isinstance(member, Tensor)]


def with_each_tensor(arguments, change):
    """The arguments by name, with `change` applied to each tensor, also within lists."""

    def changed(argument):
        if isinstance(argument, TensorList):
            return TensorList([change(member) for member in argument.members])
        return change(argument) if isinstance(argument, Tensor) else argument

    return {name: changed(argument) for name, argument in arguments.items()}
