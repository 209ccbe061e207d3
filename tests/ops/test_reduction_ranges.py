"""A reduction whose result fits its type must not overflow or underflow on the way there.

PyTorch does, so the references here are exact fractions and decimals of 60 digits.
"""

import decimal
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from support.samples import Out, result_of
from support.tensors import Scalar, array, tensor

HUGE = 1.5 * 2.0**1023
DOUBLE_UNIT = 2.0**-53
PRECISE = decimal.Context(prec=60, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def reduced_both_ways(device, name, values, dtype, out_dtype, before=(), after=()):
    """The result for `values` as the row of one matrix and as the column of another."""
    rows = np.stack([values, values])
    results = []
    for x, dim in [(rows, 1), (rows.T.copy(), 0)]:
        arguments = [tensor(x, dtype), *before, (dim,), False, *after, Out((2,), out_dtype)]
        results += list(result_of(device, name, *arguments).read())
    return results


def precise_norm(values, p):
    with decimal.localcontext(PRECISE):
        unique, counts = np.unique(np.asarray(values, complex), return_counts=True)
        sizes = [(Decimal(z.real) ** 2 + Decimal(z.imag) ** 2).sqrt() for z in unique]
        powers = (
            int(count) * size ** Decimal(p) for size, count in zip(sizes, counts, strict=True)
        )
        return float(sum(powers) ** (1 / Decimal(p)))


@pytest.mark.parametrize(
    ("dtype", "scales", "unit"),
    [
        ("FLOAT16", (2.0**-10, 2.0**8), 2.0**-11),
        ("FLOAT", (2.0**-110, 1, 2.0**110), 2.0**-24),
        ("DOUBLE", (2.0**-1000, 2.0**-451, 1, 2.0**449, 2.0**1000), DOUBLE_UNIT),
        ("COMPLEX64", (2.0**-110, 2.0**110), 2.0**-24),
        ("COMPLEX128", (2.0**-1000, 2.0**-451, 2.0**449, 2.0**1000), DOUBLE_UNIT),
    ],
)
def test_norms_of_huge_and_tiny_values(device, dtype, scales, unit):
    plain = np.array([1.5, -4, 2, 0.25, 4]) * (1 - 0.5j if "COMPLEX" in dtype else 1)
    out_dtype = {"COMPLEX64": "FLOAT", "COMPLEX128": "DOUBLE"}.get(dtype, dtype)
    for scale in scales:
        values = array(plain * scale, dtype)
        for p in (1, 2, 3, 1.5, 0.5, -0.5, -1, -2, 6, -6, 10, 1000, -1000, 1e6):
            results = reduced_both_ways(device, "Norm", values, dtype, out_dtype, [float(p)])
            expected = precise_norm(values, p)
            np.testing.assert_allclose(np.float64(results), expected, rtol=unit + 32 * DOUBLE_UNIT)


@pytest.mark.parametrize(
    ("values", "p"),
    [
        ([1e300, 1e-300], 2.0**-7),  # The ratio underflows, but its power does not.
        ([1e-300] * 3, 2.0**-10),  # The root of the count overflows.
        ([5e-324] * 4, 2),
        ([HUGE + HUGE * 1j] * 4, -1),  # No double holds these magnitudes.
        ([HUGE + HUGE * 1j] * 4, -0.5),
        ([HUGE + HUGE * 1j, HUGE], -3),
        ([1e-200] * 40_000 + [3e200, 4e200] + [1] * 40_000, 2),
        ([1e-200] * 40_000 + [3e200, 4e200] + [1] * 40_000, 5),
    ],
)
def test_norms_at_the_ends_of_the_range(device, values, p):
    dtype = "COMPLEX128" if np.iscomplexobj(values) else "DOUBLE"
    results = reduced_both_ways(device, "Norm", values, dtype, "DOUBLE", [float(p)])
    # The root multiplies the sum's error by 1 / p.
    bound = 32 * DOUBLE_UNIT * max(1, 1 / abs(p))
    np.testing.assert_allclose(results, precise_norm(values, p), rtol=bound)


@pytest.mark.parametrize("p", [2.0, 3.0, 0.5, -0.5, -3.0, np.inf, -np.inf])
def test_norms_of_zeros_infinities_and_nan(device, p):
    x = np.array([[0, 0], [0, 2], [np.inf, 2], [np.inf, -np.inf], [np.nan, 0], [np.inf, np.nan]])
    middle = [2, np.inf] if p > 0 else [0, 2]
    out = result_of(device, "Norm", x, p, (1,), False, Out((6,)), dtype="DOUBLE")
    np.testing.assert_allclose(
        out.read(), [0, *middle, np.inf, np.nan, np.nan], rtol=8 * DOUBLE_UNIT
    )


@pytest.mark.parametrize(
    ("dtype", "huge"),
    [
        ("FLOAT16", 49152),
        ("FLOAT", 1.5 * 2.0**127),
        ("DOUBLE", HUGE),
        ("COMPLEX128", HUGE - HUGE * 1j),
    ],
)
@pytest.mark.parametrize("length", [2, 40_000])
def test_sums_and_means_of_huge_values(device, dtype, huge, length):
    def reduced(name, signs):
        return reduced_both_ways(
            device, name, np.where(signs > 0, huge, -huge), dtype, dtype, after=[dtype]
        )

    signs = np.repeat([1, -1], [length + 1, length])
    assert reduced("ReduceSum", signs) == [huge] * 4
    assert reduced("Mean", np.ones(length)) == [huge] * 4
    assert np.isinf(reduced("ReduceSum", np.ones(length))).all()


def test_sums_of_tiny_doubles_lose_nothing(device):
    values = np.array([1, 2, 3]) * 5e-324
    for name, expected in [("ReduceSum", 6 * 5e-324), ("Mean", 2 * 5e-324)]:
        results = reduced_both_ways(device, name, values, "DOUBLE", "DOUBLE", after=["DOUBLE"])
        assert results == [expected] * 4


@pytest.mark.parametrize(("dtype", "huge"), [("FLOAT", 1.5 * 2.0**127), ("DOUBLE", HUGE)])
def test_running_sums_come_back_from_beyond_the_range(device, dtype, huge):
    signs = np.repeat([1, -1], [20_000, 20_001])
    out = result_of(device, "Cumsum", signs * huge, 0, dtype, Out(signs.shape), dtype=dtype)
    expected = [n * huge for n in accumulate(signs.tolist())]
    np.testing.assert_array_equal(out.read(), array(expected, dtype))


@pytest.mark.parametrize(
    ("start", "end", "step", "dtype"),
    [
        (-HUGE, HUGE, HUGE / 4, "DOUBLE"),
        (HUGE, -HUGE, -HUGE, "DOUBLE"),
        (-(2**63), 2**63 - 1, 2**62, "INT64"),
    ],
)
def test_arange_between_bounds_whose_distance_overflows(device, start, end, step, dtype):
    count = -((Fraction(start) - Fraction(end)) // Fraction(step))
    bounds = [Scalar(value, dtype) for value in (start, end, step)]
    out = result_of(device, "Arange", *bounds, Out((count,), dtype))
    assert out.read().tolist() == [Fraction(start) + i * Fraction(step) for i in range(count)]
