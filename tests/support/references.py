"""What each src/ops/<family>/references.py is written in, and the reader of those files."""

import functools
import itertools
import math
import runpy
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from operator_specs import OPS_FOLDER
from support.tensors import PARTS, array, array_type, is_whole

# In a sample, for an aclDataType: the type that is being tested.
SAME_DTYPE = object()


@dataclass(frozen=True)
class Values:
    """A random tensor of whichever type is being tested.

    Floats lie in `domain`, by default from -4 to 4. Every fourth is a multiple of a half, so that
    there are ties and zeros. Without a domain, every fourth integer is from its type's whole range.
    """

    dims: tuple
    domain: tuple | None = None
    then: Callable | None = None  # Changes the array before it is rounded to its type.

    @property
    def typical(self):
        """The number that stands for it where a variant takes a scalar."""
        low, high = self.domain or (-4, 4)
        return float(np.clip(math.floor(low + (high - low) * 0.7) + 0.5, low, high))

    def draw(self, dtype, rng, in_eighths=False):
        """Short sums of products of eighths are exact, in whatever order they are added."""
        count = math.prod(self.dims)
        values = (self._whole if is_whole(dtype) else self._fractional)(count, dtype, rng)
        if in_eighths and not is_whole(dtype):
            values = np.round(values * 8) / 8
        values = values.reshape(self.dims)
        return array(self.then(values) if self.then else values, dtype)

    def _fractional(self, count, dtype, rng):
        low, high = self.domain or (-4, 4)
        values = rng.uniform(low, high, count)
        values[::4] = np.clip(np.round(values[::4] * 2) / 2 + 0.0, low, high)
        if dtype in PARTS:
            imaginary = rng.uniform(-2, 2, count)
            imaginary[::4] = np.sign(imaginary[::4])
            return values + 1j * imaginary
        return values

    def _whole(self, count, dtype, rng):
        if dtype in ("BOOL", "INT4"):
            least, most = (0, 1) if dtype == "BOOL" else (-8, 7)
        else:
            info = np.iinfo(array_type(dtype))
            least, most = info.min, min(info.max, 2**63 - 1)
        low, high = self.domain or (-9, 9)
        low, high = (min(max(end, least), most) for end in (math.ceil(low), math.floor(high)))
        values = rng.integers(low, high, count, endpoint=True)
        if self.domain is None:
            values[::4] = rng.integers(least, most, values[::4].size, endpoint=True)
        return values


def is_random(value):
    """Whether a sample's argument is a tensor of the type being tested, or a list of them."""
    return isinstance(value[0] if isinstance(value, list) else value, Values)


def scaled(size, *dims):
    """A shape with about `size` times as many elements."""
    factor = round(size ** (1 / len(dims)))
    return tuple(dim * factor for dim in dims)


def matrix(size, domain=None):
    return Values(scaled(size, 4, 6), domain)


def image(size, domain=None):
    return Values(scaled(size, 1, 2, 3, 4), domain)


def indices(dims, count):
    """Whole numbers below `count`, which stay integers whichever type is being tested."""
    return np.random.default_rng(count).integers(count, size=dims)


def mask(dims):
    return indices(dims, 2).astype(bool)


@dataclass(frozen=True)
class Reference:
    """`function` and `sample` both have the entry's parameters in order, without the results and
    those that must be null. Variants need nothing of their own."""

    # Takes PyTorch's tensors, which it may overwrite, and returns the outputs in order. If the
    # entry has no input tensor, it also takes the result's type as `dtype`.
    function: Callable
    # From a size, by which the number of elements grows, to a list of arguments.
    sample: Callable | None
    # The allowed error, in roundings of the inputs and the result. With 0, values are only moved.
    units: float = 16
    # PyTorch's own operator, where `function` is something else. It is probed and timed.
    twin: Callable | None = None
    # The shape to allocate, from the arguments, if the result's is known only after the call.
    capacity: Callable | None = None
    # The names of results that are FLOAT for a 16-bit input too.
    at_least_float: tuple = ()
    # Each of these exempts the operator from a test, and holds the reason.
    own_dtypes: str = ""  # It need not take the types that PyTorch takes.
    lacks: dict = field(default_factory=dict)  # The same for some types: {"BOOL INT8": reason}.
    one_thread: str = ""  # It never uses a second thread.
    finite_only: str = ""  # It is element-wise, but `function` does not hold for special values.
    # For an element-wise operator: scalars' values and tensors' domains, by parameter name.
    given: dict | None = None

    @property
    def is_elementwise(self):
        return self.given is not None


def elementwise(function, domain=None, **options):
    """The sample follows from the signature. `domain` is a (low, high) for all tensors.

    An option is a field of Reference, or else names a parameter, and gives a tensor's own domain or
    another argument's value. Scalars are 0.5, 1.5, 2.5 and so on by default.
    """
    own = {key: options.pop(key) for key in Reference.__dataclass_fields__.keys() & options.keys()}
    return Reference(function, None, given={"domain": domain, **options}, **own)


@functools.cache
def references_by_family():
    paths = sorted(OPS_FOLDER.glob("*/references.py"))
    return {path.parent.name: runpy.run_path(str(path))["REFERENCES"] for path in paths}


@functools.cache
def _references():
    return {name: each for own in references_by_family().values() for name, each in own.items()}


def has_reference(operator):
    return (operator.entry or operator).name in _references()


def reference_of(operator):
    entry = operator.entry or operator
    assert has_reference(entry), (
        f"Add {entry.name} to REFERENCES in src/ops/{entry.family}/references.py: "
        f'"{entry.name}": elementwise(function), or Reference(function, sample)'
    )
    return _references()[entry.name]


def _elementwise_sample(inputs, given, size):
    for unknown in given.keys() - {"domain", *(p.name for p in inputs)}:
        raise TypeError(f"{unknown} is neither an option of elementwise nor a parameter")
    scalars = itertools.count(0.5)

    def value(parameter):
        if parameter.kind != "Tensor":
            is_real = parameter.type in ("Scalar", "double", "float")
            return given.get(parameter.name, next(scalars) if is_real else 1)
        if parameter.dtypes[0] == "BOOL" and len(parameter.dtypes) <= 3:
            return mask(scaled(size, 4, 6))
        return matrix(size, given.get(parameter.name, given["domain"]))

    return [value(parameter) for parameter in inputs]


def sample_of(operator, size):
    """The sample of the operator's entry, by the entry's parameter names."""
    entry, reference = operator.entry or operator, reference_of(operator)
    inputs = [p for p in entry.planned.values() if not p.is_result]
    if reference.is_elementwise:
        values = _elementwise_sample(inputs, reference.given, size)
    else:
        values = reference.sample(size)
    names = [p.name for p in inputs]
    assert len(values) == len(names), f"The sample of {entry.name} must give {', '.join(names)}"
    return dict(zip(names, values, strict=True))
