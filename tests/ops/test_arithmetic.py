import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, Scalar, equal, random_shape, tensor

TYPES = {
    "FLOAT": torch.float32,
    "FLOAT16": torch.float16,
    "BF16": torch.bfloat16,
    "DOUBLE": torch.float64,
    "INT8": torch.int8,
    "UINT8": torch.uint8,
    "INT16": torch.int16,
    "INT32": torch.int32,
    "INT64": torch.int64,
}
NAMES = {dtype: name for name, dtype in TYPES.items()}
OF_TWO = {
    "Add": ((3,), lambda x, y: torch.add(x, y, alpha=3)),
    "Sub": ((3,), lambda x, y: torch.sub(x, y, alpha=3)),
    "Mul": ((), torch.mul),
    "Div": ((), torch.div),
    "EqTensor": ((), torch.eq),
}
# Their scalars, and the reference. Those in place have no other output.
OF_ONE = {
    "Abs": ((), torch.abs),
    "Neg": ((), torch.neg),
    "Sign": ((), torch.sign),
    "Relu": ((), torch.relu),
    "Clamp": ((2, 30), lambda x: x.clamp(2, 30)),
    "ClampMin": ((2,), lambda x: x.clamp(min=2)),
    "InplaceClampMax": ((30,), lambda x: x.clamp(max=30)),
    "InplaceThreshold": ((2, 7), lambda x: torch.threshold(x, 2, 7)),
    "InplaceAdds": ((5, 3), lambda x: x.add(5, alpha=3)),
    "InplaceSubs": ((5, 3), lambda x: x.sub(5, alpha=3)),
    "Muls": ((3,), lambda x: x * 3),
    "InplaceMuls": ((3,), lambda x: x * 3),
    "GtScalar": ((2,), lambda x: x > 2),
}


def numbers(rng, shape, dtype):
    """Those of a float type include the special ones."""
    values = rng.integers(0 if dtype == "UINT8" else -100, 100, shape).astype(np.float64)
    if TYPES[dtype].is_floating_point:
        special = rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
        values = np.where(rng.random(shape) < 0.03, special, values / 3)
    return tensor(values, dtype, rng)


def as_torch(operand):
    return exact(operand).to(TYPES[operand.dtype])


def check(out, reference, *inputs):
    """Integers wrap as PyTorch's do. Floats are rounded once, and not after each step."""
    expected = reference(*map(as_torch, inputs))
    if not expected.is_floating_point():
        return equal(out.read(), expected.numpy())
    values = [exact(operand) for operand in inputs]
    expected = reference(*values)
    unit = 2.0**-53 if out.dtype == "DOUBLE" else UNIT
    return assert_within(out, expected, unit * (expected.abs() + 3 * values[-1].abs() + 15))


@pytest.mark.parametrize("name", OF_TWO)
@pytest.mark.parametrize("first", TYPES)
def test_two_tensors_broadcast_and_promote(device, name, first):
    rng = np.random.default_rng(list(TYPES).index(first))
    scalars, reference = OF_TWO[name]
    for second in TYPES:
        shape = random_shape(rng, 3000) or (1,)
        shapes = [
            tuple(1 if rng.random() < 0.2 else d for d in shape[rng.integers(2) :]) or (1,)
            for _ in range(2)
        ]
        x, y = numbers(rng, shapes[0], first), numbers(rng, shapes[1], second)
        result = reference(as_torch(x), as_torch(y))
        if name == "EqTensor":  # PyTorch would first round an integer to the 16-bit type.
            out = result_of(device, name, x, y, Out(result.shape, "BOOL"), rng=rng)
            common = torch.promote_types(TYPES[first], TYPES[second])
            equal(out.read(), result if not common.is_floating_point else exact(x) == exact(y))
            continue
        out = result_of(
            device, name, x, y, *scalars, Out(result.shape, NAMES[result.dtype]), rng=rng
        )
        check(out, reference, x, y)


@pytest.mark.parametrize("name", ["Add", "Sub", "Mul", "Div"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_in_place_with_another_type(device, name, dtype):
    rng = np.random.default_rng(1)
    scalars, reference = OF_TWO[name]
    x, y = numbers(rng, (40, 3, 700), dtype), numbers(rng, (40, 1, 700), "FLOAT16")
    before = tensor(x.read(), dtype)
    check(result_of(device, f"Inplace{name}", x, y, *scalars), reference, before, y)


@pytest.mark.parametrize("name", OF_ONE)
def test_one_tensor(device, name):
    rng = np.random.default_rng(2)
    scalars, reference = OF_ONE[name]
    for dtype in TYPES:
        x = numbers(rng, random_shape(rng, 5000), dtype)
        before = tensor(x.read(), dtype)
        out = [] if name.startswith("Inplace") else [Out(x.dims, dtype)]
        check(result_of(device, name, x, *scalars, *out, rng=rng), reference, before)


@pytest.mark.parametrize("dtype", [*FLOATS, "DOUBLE"])
def test_powers_and_division_by_a_scalar(device, dtype):
    rng = np.random.default_rng(3)
    x, y = (tensor(rng.uniform(0.1, 3, (9, 200)), dtype, rng) for _ in range(2))
    values, exponents = exact(x), exact(y)
    for out, expected in [
        (result_of(device, "PowScalarTensor", 0.75, y, Out(y.dims, dtype)), 0.75**exponents),
        (result_of(device, "InplacePowTensorTensor", x, y), values**exponents),
        (result_of(device, "InplaceDivs", y, 3.0), exponents / 3),
    ]:
        assert_within(out, expected, 2 * (2.0**-53 if dtype == "DOUBLE" else UNIT) * expected)


def test_integer_powers_are_pytorchs(device):
    bases, exponents = np.meshgrid(np.arange(-3, 4), np.arange(-2, 40))
    out = result_of(device, "InplacePowTensorTensor", bases, exponents, dtype="INT32")
    equal(out.read(), torch.from_numpy(bases).int() ** torch.from_numpy(exponents).int())


def test_what_ggml_mixes(device):
    """FLOAT scalars with any tensor, and results in whatever type the client has room for."""
    whole, halves = tensor([1, 2, 3], "INT32"), tensor([0.3, 2, 2.5], "FLOAT16")
    equal(result_of(device, "Add", whole, whole, 1.0, Out((3,), "INT32")).read(), [2, 4, 6])
    equal(result_of(device, "EqTensor", whole, halves, Out((3,), "INT32")).read(), [0, 1, 0])
    equal(result_of(device, "GtScalar", halves, 0.3, Out((3,), "FLOAT16")).read(), [0, 1, 1])
    product = result_of(device, "Mul", tensor([127], "INT8"), tensor([2047], "FLOAT16"), Out((1,)))
    equal(product.read(), [127 * 2047])
    equal(result_of(device, "Clamp", [1, 5], None, 2.5, Out((2,))).read(), [1, 2.5])
    equal(result_of(device, "Clamp", [1, 5], np.nan, 2.5, Out((2,))).read(), [np.nan, np.nan])


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Add", "other has shape [5], which does not broadcast", {"other": np.ones(5)}),
        ("Add", "out has shape [6]", {"out": Out((6,))}),
        (
            "InplaceMul",
            "selfRef has shape [4, 6], but it must be [2, 4, 6]",
            {"other": np.ones((2, 4, 6))},
        ),
        ("Mul", "out has dtype INT32, which cannot hold", {"out": Out((4, 6), "INT32")}),
        (
            "InplaceAdds",
            "alpha is 0.5",
            {"selfRef": tensor([1], "INT32"), "other": Scalar(1, "INT32")},
        ),
        ("InplaceDivs", "selfRef has dtype INT32", {"selfRef": tensor([1], "INT32")}),
        ("Clamp", "min and max are both null", {"min": None, "max": None}),
        ("Abs", "out has shape [24]", {"out": Out((24,))}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
