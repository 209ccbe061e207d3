import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import empty, equal, tensor

# The shapes of the two factors, and of their product.
FACTORS = {
    "Addmm": ((3, 4), (4, 5), (3, 5)),
    "Baddbmm": ((2, 3, 4), (2, 4, 5), (2, 3, 5)),
    "Addbmm": ((2, 3, 4), (2, 4, 5), (3, 5)),
    "Addmv": ((3, 4), (4,), (3,)),
    "Addr": ((3,), (5,), (3, 5)),
}


def scaled_product(device, name, addend, left, right, beta, alpha, out, dtype="FLOAT"):
    scales = (alpha, beta) if name == "Addmv" else (beta, alpha)
    mode = () if name == "Addr" else (0,)
    return result_of(device, name, addend, left, right, *scales, out, *mode, dtype=dtype)


@pytest.mark.parametrize("name", FACTORS)
@pytest.mark.parametrize(("beta", "alpha"), [(0, 1), (0, -2), (1, 1), (1, 3), (-1, 0)])
def test_each_way_to_scale(device, name, beta, alpha):
    """With a beta of 0, the addend is all NaN."""
    rng = np.random.default_rng(0)
    left, right, addend = (rng.integers(-9, 9, shape).astype(float) for shape in FACTORS[name])
    function = getattr(torch, name.lower())
    expected = function(*map(torch.from_numpy, (addend, left, right)), beta=beta, alpha=alpha)
    addend = addend if beta else np.full_like(addend, np.nan)
    out = scaled_product(device, name, addend, left, right, beta, alpha, Out(addend.shape))
    equal(out.read(), expected)


@pytest.mark.parametrize(("beta", "alpha"), [(1, 1), (2, 2)])
def test_a_16_bit_result_is_rounded_once(device, beta, alpha):
    """The product, 257, is no BF16. Rounding it first would give 0."""
    left, right, addend = np.array([[256, 1]]), np.ones((2, 1)), np.array([-256])
    out = scaled_product(device, "Addmm", addend, left, right, beta, alpha, Out((1, 1)), "BF16")
    equal(exact(out), [[alpha]])


@pytest.mark.parametrize("sides", [(300, 70, 2), (2, 70, 300), (1024, 256, 1024), (3, 0, 5)])
def test_the_addend_follows_each_kind_of_product(device, sides):
    """A narrow product is transposed, a large one has many blocks, and one has no terms."""
    rng, (rows, depth, columns) = np.random.default_rng(0), sides
    shapes = (rows, columns), (rows, depth), (depth, columns)
    addend, left, right = (tensor(rng.normal(size=shape)) for shape in shapes)
    expected = exact(addend) + exact(left) @ exact(right)
    error = (depth + 2) * UNIT * (exact(addend).abs() + exact(left).abs() @ exact(right).abs())
    assert_within(result_of(device, "InplaceAddmm", addend, left, right, 1, 1, 0), expected, error)


def test_bad_scales_and_shapes_are_refused(planner):
    whole = {"self": empty((2,), "INT32"), "out": empty((2, 2), "INT32")}
    matrices = {key: empty((2, 2), "INT32") for key in ("mat1", "mat2")}
    vectors = {key: empty((2,), "INT32") for key in ("vec1", "vec2")}
    assert_refused(planner, "Addmm", "beta is inf", **whole, **matrices, beta=np.inf)
    assert_refused(planner, "Addr", "beta is 0.5", **whole, **vectors, beta=0.5)
    assert_refused(planner, "Addmm", "alpha has the imaginary part 2", alpha=1 + 2j)
    assert_refused(planner, "Addmm", "does not broadcast", self=np.ones(7))
    assert_refused(planner, "Addbmm", "batch2 has shape", batch2=np.ones((1, 4, 2)))
    assert_refused(planner, "Gemm", "transB is 2", transB=2)
    assert_refused(planner, "Dot", "tensor has shape", tensor=np.ones(5))
    assert_refused(planner, "LinalgCross", "length 3 on axis 0", dim=0)
