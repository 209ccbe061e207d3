import os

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


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("Addmm", ((2501, 3), (3, 1001), (2501, 1))),
        ("Addmv", ((2_500_001, 2), (2,), (2_500_001,))),
        ("Baddbmm", ((7, 601, 3), (7, 3, 701), (7, 1, 701))),
        ("Baddbmm", ((3, 1100, 2), (1, 2, 1100), (1100, 1100))),
    ],
)
def test_a_large_scaled_product_is_right_in_every_slab(device, name, shapes):
    rng = np.random.default_rng(0)
    left, right, addend = (rng.integers(-9, 9, shape).astype(float) for shape in shapes)
    expected = 3 * (left @ right) - 2 * addend
    equal(
        scaled_product(device, name, addend, left, right, -2, 3, Out(expected.shape)).read(),
        expected,
    )


@pytest.mark.skipif("FOOTHILL_TEST_RUNNER" in os.environ, reason="sanitizers keep freed memory")
@pytest.mark.parametrize("name", ["Baddbmm", "Addbmm"])
def test_a_scaled_product_needs_no_memory_for_each_matrix(new_device, name):
    """The result takes 16 MiB at most. Whole products or copied factors would take 64 or more."""
    device, side = new_device(threads=2), 64
    one = tensor(np.ones(1), "INT8")

    def peak_after(batch):
        depth, shape = (1, (batch, side, side)) if name == "Baddbmm" else (4 * side, (side, 1))
        left = one.but(dims=(batch, side, depth), strides=(0, 0, 0))
        right = one.but(dims=(batch, depth, shape[-1]), strides=(0, 0, 0))
        out = scaled_product(device, name, one, left, right, 2, 3, Out(shape), "INT8")
        equal(out.read(), np.full(shape, 5 if name == "Baddbmm" else 2))
        return device.runners[0].peak_bytes()

    few = peak_after(128)
    assert peak_after(4096) - few < 56 << 20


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
