"""A sum of n float32 products is within n roundings of the sum of their magnitudes."""

import itertools

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, array, assert_identical, equal, tensor

LAYOUTS = ["rows", "columns", "any"]
# They cross the bounds of blocks in each direction, for the widest type too.
SHAPES = [(1, 300, 37), (70, 530, 3), (131, 260, 270), (4, 0, 3)]


def laid_out(values, dtype, layout, rng):
    if layout == "columns" and values.ndim > 1:
        turned = tensor(np.swapaxes(values, -1, -2), dtype)
        *batch, across, down = turned.strides
        return turned.but(dims=values.shape, strides=(*batch, down, across))
    return tensor(values, dtype, rng if layout == "any" else None)


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("Mm", (1, 576), (576, 203)),
        ("Mm", (3, 9001), (9001, 19)),
        ("Mm", (5, 31), (31, 300)),
        ("Mm", (263, 270), (270, 131)),
        ("Mm", (70, 100), (100, 2)),
        ("Mm", (20, 2100), (2100, 24)),
        ("Matmul", (3, 11, 150), (150, 200)),
        ("Mm", (4, 0), (0, 3)),
        ("Mm", (0, 2), (2, 3)),
        ("Mv", (300, 77), (77,)),
        ("BatchMatMul", (3, 7, 40), (3, 40, 9)),
        ("BatchMatMul", (1, 2, 64), (5, 64, 70)),
        ("BatchMatMul", (5, 1, 64), (1, 64, 70)),
        ("Matmul", (2, 3, 2, 1, 1, 33), (2, 3, 1, 1, 33, 17)),
        ("Matmul", (2, 1, 9, 20), (3, 20, 5)),
        ("Matmul", (45,), (45,)),
        ("Matmul", (45,), (2, 45, 6)),
        ("Matmul", (2, 6, 45), (45,)),
    ],
)
def test_float_products(device, name, left, right):
    rng = np.random.default_rng(left[-1])
    for dtype, layout in itertools.product(FLOATS, LAYOUTS):
        a = laid_out(rng.normal(size=left), str(rng.choice(FLOATS)), rng.choice(LAYOUTS), rng)
        b = laid_out(rng.normal(size=right), dtype, layout, rng)
        expected = exact(a) @ exact(b)
        out = result_of(
            device, name, a, b, Out(expected.shape, a.dtype), int(rng.integers(5)), rng=rng
        )
        assert_within(out, expected, UNIT * left[-1] * (exact(a).abs() @ exact(b).abs()))


def product_in_any_layout(device, a, b, dtype, rng):
    operands = [laid_out(each, dtype, rng.choice(LAYOUTS), rng) for each in (a, b)]
    return result_of(device, "Mm", *operands, Out((len(a), b.shape[1]), dtype), 0, rng=rng).read()


@pytest.mark.parametrize("dtype", ["INT8", "UINT8", "INT16", "INT32", "INT64"])
def test_integer_products_wrap(device, dtype):
    rng = np.random.default_rng(0)
    for rows, depth, columns in SHAPES:
        a, b = (
            array(rng.integers(-(2**63), 2**63, shape), dtype)
            for shape in [(rows, depth), (depth, columns)]
        )
        expected = torch.from_numpy(a) @ torch.from_numpy(b)
        assert_identical(product_in_any_layout(device, a, b, dtype, rng), expected.numpy())


@pytest.mark.parametrize(
    ("dtype", "limit"), [("DOUBLE", 2**20), ("COMPLEX64", 2**6), ("COMPLEX128", 2**20)]
)
def test_double_and_complex_products(device, dtype, limit):
    """Sums of whole numbers up to `limit` are exact in `dtype`, and in no narrower type."""
    rng = np.random.default_rng(0)

    def whole_numbers(*shape):
        real, imaginary = rng.integers(-limit, limit, (2, *shape))
        return array(real if dtype == "DOUBLE" else real + 1j * imaginary, dtype)

    for rows, depth, columns in SHAPES:
        a, b = whole_numbers(rows, depth), whole_numbers(depth, columns)
        np.testing.assert_array_equal(product_in_any_layout(device, a, b, dtype, rng), a @ b)


@pytest.mark.parametrize("dtype", ["FLOAT8_E5M2", "FLOAT8_E4M3FN"])
@pytest.mark.parametrize("rows", [1, 9])
def test_float8_products_are_rounded_once(device, dtype, rows):
    rng = np.random.default_rng(0)
    a, b = rng.integers(-2, 3, (rows, 300)), rng.integers(-2, 3, (300, 20))
    operands = tensor(a, dtype), laid_out(b, dtype, "columns", rng)
    out = result_of(device, "Mm", *operands, Out((rows, 20), dtype), 0)
    assert_identical(out.read(), array((a @ b).astype(np.float32), dtype))


@pytest.mark.parametrize(
    ("dtypes", "a", "b", "expected"),
    [
        (("FLOAT16", "DOUBLE", "DOUBLE"), [1, 1], [1, 2.0**-40], 1 + 2.0**-40),
        (("FLOAT", "FLOAT", "DOUBLE"), [1, 1], [1, 2.0**-40], 1 + 2.0**-40),
        (("DOUBLE", "BF16", "FLOAT16"), [2.0**200, -(2.0**200), 3], [1, 1, 1], 3),
        (("INT8", "UINT8", "INT32"), [-128, -128], [255, 255], -65280),
        (("COMPLEX64", "COMPLEX128", "COMPLEX64"), [1j, -1j], [2**30 + 1, 2**30], 1j),
    ],
)
def test_the_widest_tensor_decides_the_arithmetic(device, dtypes, a, b, expected):
    left, right = tensor([a] * 300, dtypes[0]), tensor(np.tile(b, (300, 1)).T, dtypes[1])
    out = result_of(device, "Mm", left, right, Out((300, 300), dtypes[2]), 0)
    np.testing.assert_array_equal(out.read(), expected)


@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize(
    "sizes",
    [
        pytest.param((2, 70, 790, 83), id="blocks"),
        pytest.param((2, 10, 2100, 19), id="slices"),
        pytest.param((1, 13, 130, 203), id="narrow"),
        pytest.param((1, 7, 90, 700), id="seven rows"),
        pytest.param((1, 901, 145, 1), id="one column"),
        pytest.param((40, 5, 3, 9), id="small"),
    ],
)
def test_blocks_of_float_products_meet_exactly(device, dtype, sizes):
    """Sums of small whole numbers are exact, and are then rounded once."""
    rng = np.random.default_rng(0)
    batch, rows, depth, columns = sizes
    a, b = (rng.integers(-2, 3, (batch, *each)) * 1.0 for each in [(rows, depth), (depth, columns)])
    product = a @ b
    addends = [(columns,), (rows, 1), product.shape, (1,)]
    for layouts, shape in zip(itertools.product(LAYOUTS[:2], repeat=2), addends, strict=True):
        bias = rng.integers(-9, 9, shape)
        factors = [laid_out(x, dtype, how, rng) for x, how in zip((a, b), layouts, strict=True)]
        out = Out(product.shape, dtype)
        out = result_of(device, "Baddbmm", tensor(bias, dtype), *factors, 1, 1, out, 0)
        assert_identical(out.read(), array(product + bias, dtype))


@pytest.mark.parametrize(
    ("left", "right"), [(2.0**-130, 2.0**100), (2.0**90, 2.0**-133), (2.0**-70, 2.0**-70)]
)
def test_bf16_products_keep_subnormal_numbers(device, left, right):
    """The processor's bfloat16 instructions would take them for zero."""
    a, b = np.zeros((70, 100)), np.zeros((100, 90))
    a[61, 77], b[77, 83] = left, right
    out = result_of(device, "Mm", tensor(a, "BF16"), tensor(b, "BF16"), Out((70, 90), "FLOAT"), 0)
    assert_identical(out.read(), array(a @ b, "FLOAT"))


def test_a_long_sum_loses_no_term(device):
    """The bound above grows with the depth, but sums of small integers are exact."""
    rng = np.random.default_rng(0)
    for rows in (1, 9):
        a, b = rng.integers(-4, 5, (rows, 17_001)), rng.integers(-4, 5, (17_001, 21))
        equal(
            result_of(
                device, "Mm", a, laid_out(b, "FLOAT16", "columns", rng), Out((rows, 21)), 0
            ).read(),
            a @ b,
        )


@pytest.mark.parametrize("codes", ["INT8", "INT4"])
@pytest.mark.parametrize(
    ("rows", "depth", "columns", "group"),
    [
        (1, 576, 203, 32),
        (3, 8256, 18, 96),
        (2, 8224, 5, 0),
        (2, 32, 7, 32),
        (70, 544, 131, 32),
        (5, 301, 9, 7),
        (1, 100, 70, 64),
        (9, 64, 64, 0),
    ],
)
def test_quantised_weights(device, codes, rows, depth, columns, group):
    """With small whole inputs and scales that are powers of 2, the result is exact."""
    rng = np.random.default_rng(depth)
    groups, limit = -(-depth // group) if group else 1, 128 if codes == "INT8" else 8
    for layout, shifted in itertools.product(LAYOUTS, [False, True]):
        x = rng.integers(-2, 3, (rows, depth))
        weight = rng.integers(-limit, limit, (depth, columns))
        scale = rng.choice([0.5, 1, -2], (groups, columns))
        offset, bias = rng.integers(-3, 4, scale.shape), rng.integers(-9, 9, columns)
        spread = [np.repeat(each, group or depth, 0)[:depth] for each in (scale, offset)]
        expected = x @ ((weight + shifted * spread[1]) * spread[0]) + shifted * bias
        out = result_of(
            device,
            "WeightQuantBatchMatmulV2",
            x,
            laid_out(weight, codes, layout, rng),
            laid_out(scale, "FLOAT16", layout, rng),
            *((offset, bias) if shifted else (None, None)),
            group,
            Out((rows, columns), "FLOAT"),
            dtype=str(rng.choice(FLOATS)),
            rng=rng,
        )
        equal(out.read(), expected)


def test_a_last_block_of_one_row_keeps_its_groups(planner):
    rng = np.random.default_rng(0)
    weight, scale = rng.integers(-8, 8, (288, 2)), [[1, 2], [3, 4], [5, 6]]
    x = tensor(np.ones((1, 288))).but(dims=(256 * 256 + 1, 288), strides=(0, 1))
    codes = laid_out(weight, "INT8", "columns", rng)
    out = result_of(
        planner, "WeightQuantBatchMatmulV2", x, codes, scale, None, None, 96, Out((x.dims[0], 2))
    )
    equal(out.read(), np.tile((weight * np.repeat(scale, 96, 0)).sum(0), (x.dims[0], 1)))


@pytest.mark.parametrize("scale", [[2], [2, 2], [[2, 2]]])
def test_one_scale_for_each_column_or_for_all(device, scale):
    out = result_of(
        device,
        "WeightQuantBatchMatmulV2",
        [[[1, 2]]],
        [[1, 2], [3, 4]],
        scale,
        None,
        None,
        0,
        Out((1, 1, 2)),
    )
    equal(out.read(), [[[14, 20]]])


def test_a_prepared_weight_is_read_by_its_strides(device):
    values = np.arange(6).reshape(3, 2)
    weight = result_of(device, "TransMatmulWeight", values, dtype="FLOAT16")
    turned = weight.but(dims=(2, 3), strides=(1, 2), format="FRACTAL_NZ", storage=(6,))
    equal(result_of(device, "Mm", [[1, 10]], turned, Out((1, 3)), 2).read(), [[1, 10]] @ values.T)


@pytest.mark.parametrize(
    ("upper", "transpose", "unit"), list(itertools.product([False, True], repeat=3))
)
@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
def test_triangular_solve(device, upper, transpose, unit, dtype):
    rng = np.random.default_rng(0)
    a = tensor(rng.uniform(-1, 1, (2, 1, 50, 50)) / 100 + 2 * np.eye(50), dtype, rng)
    b = tensor(rng.normal(size=(3, 50, 70)), dtype, rng)
    x, m = result_of(
        device,
        "TriangularSolve",
        b,
        a,
        upper,
        transpose,
        unit,
        Out((2, 3, 50, 70)),
        Out((2, 3, 50, 50)),
        dtype=dtype,
        rng=rng,
    )
    matrix = exact(a).mT if transpose else exact(a)
    expected = torch.linalg.solve_triangular(
        matrix, exact(b), upper=upper != transpose, unitriangular=unit
    )
    # The matrix's condition number is below 3, and both sides have the error of substitution.
    assert_within(x, expected, 2 * 3 * 50 * 2.0**-53 * expected.abs().max())
    equal(m.read(), exact(a).expand(2, 3, 50, 50))


@pytest.mark.parametrize(("upper", "transpose"), list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize("dtype", ["COMPLEX64", "COMPLEX128"])
def test_complex_triangular_solve_does_not_conjugate(device, upper, transpose, dtype):
    """With whole numbers, and a diagonal of 2i, every step is exact."""
    rng = np.random.default_rng(0)
    a, x = (rng.integers(-3, 4, (*shape, 2)) @ [1, 1j] for shape in [(20, 20), (20, 70)])
    np.fill_diagonal(a, 2j)
    triangle = np.triu(a) if upper else np.tril(a)
    b = (triangle.T if transpose else triangle) @ x
    options = [upper, transpose, False, Out(x.shape), Out(a.shape)]
    solution, copy = result_of(device, "TriangularSolve", b, a, *options, dtype=dtype, rng=rng)
    np.testing.assert_array_equal(solution.read(), x)
    np.testing.assert_array_equal(copy.read(), a)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Mm", "it must have 4 rows", {"mat2": np.ones((3, 2))}),
        ("Mm", "it must be [M, K]", {"self": np.ones(4)}),
        ("Mm", "that of the product", {"out": Out((2, 3))}),
        ("Mm", "mat2 has dtype INT32, but", {"mat2": tensor(np.ones((4, 2)), "INT32")}),
        ("Mm", "out has dtype COMPLEX64, but it must be a real", {"out": Out((3, 2), "COMPLEX64")}),
        ("Mm", "cubeMathType is 5", {"cubeMathType": 5}),
        (
            "Mm",
            "FRACTAL_NZ tiles",
            {"mat2": tensor(np.ones((4, 2)), format="FRACTAL_NZ", storage=(1, 1, 16, 16))},
        ),
        ("BatchMatMul", "do not broadcast", {"mat2": np.ones((3, 4, 2))}),
        ("Matmul", "mat2 has rank 0", {"mat2": 1}),
        ("Mv", "it must be [K]", {"vec": np.ones((4, 1))}),
        ("WeightQuantBatchMatmulV2", "antiquantGroupSize is -1", {"antiquantGroupSize": -1}),
        ("WeightQuantBatchMatmulV2", "a row for each group", {"antiquantGroupSize": 4}),
        ("WeightQuantBatchMatmulV2", "antiquantOffset has shape [2]", {"antiquantOffset": [1, 2]}),
        ("WeightQuantBatchMatmulV2", "bias has shape [3]", {"bias": np.ones(3)}),
        ("WeightQuantBatchMatmulV2", "x has shape [3, 5]", {"x": np.ones((3, 5))}),
        ("TransMatmulWeight", "rank 2 or more", {"weight": np.ones(3)}),
        ("TriangularSolve", "[..., M, M]", {"A": np.ones((3, 4))}),
        ("TriangularSolve", "[..., 3, K]", {"b": np.ones((4, 4))}),
        ("TriangularSolve", "A has dtype COMPLEX64", {"A": tensor(np.eye(3), "COMPLEX64")}),
        ("TriangularSolve", "x has dtype COMPLEX64", {"x": Out((3, 4), "COMPLEX64")}),
        ("TriangularSolve", "m has shape [9]", {"m": Out((9,))}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
