"""Factors are not unique, so these tests multiply them back. The methods are backward stable: the
error is a few roundings of the matrix's norm for each of its rows and columns."""

import numpy as np
import pytest

from support.bounds import DOUBLE_UNIT
from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor

SHAPES = [(1, 1), (1, 5), (5, 1), (7, 7), (37, 20), (20, 37), (0, 3), (3, 0)]
dtypes = pytest.mark.parametrize("dtype", ["DOUBLE", "COMPLEX128"])


def hard_matrices(shape, dtype):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype != "DOUBLE" else 0)
    rank_one = np.outer(dense.sum(1), dense.sum(0))
    graded = dense * 1e-9 ** np.arange(shape[1])
    sparse = dense * (rng.random(shape) < 0.15)
    kinds = [dense, rank_one, graded, sparse, 0 * dense, np.ones(shape)]
    return np.stack([*kinds, np.eye(*shape), np.eye(*shape, 1), dense * 1e300, dense * 1e-290])


def assert_near(actual, expected, shape):
    largest = np.abs(expected).max((-2, -1), keepdims=True, initial=0)
    norm = largest * np.sqrt(np.prod(shape))
    assert (np.abs(actual - expected) <= 4 * sum(shape) * DOUBLE_UNIT * norm).all()


def adjoint(matrices):
    return matrices.conj().swapaxes(-1, -2)


def assert_orthonormal(columns):
    assert_near(adjoint(columns) @ columns, np.eye(columns.shape[-1]), columns.shape[-2:])


@dtypes
@pytest.mark.parametrize("shape", SHAPES)
def test_qr_in_every_mode(device, shape, dtype):
    a = hard_matrices(shape, dtype)
    for mode, inner in [(1, shape[0]), (0, min(shape))]:
        outputs = Out((len(a), shape[0], inner)), Out((len(a), inner, shape[1]))
        q, r = (x.read() for x in result_of(device, "LinalgQr", a, mode, *outputs, dtype=dtype))
        assert_orthonormal(q)
        assert not np.tril(r, -1).any()
        assert_near(q @ r, a, shape)
    equal(result_of(device, "LinalgQr", a, 2, Out((0,)), Out(r.shape), dtype=dtype)[1].read(), r)


@dtypes
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_svd(device, shape, full, dtype):
    a, size = hard_matrices(shape, dtype), min(shape)
    values = Out((len(a), size), "DOUBLE")
    vectors = [Out((len(a), side, side if full else size)) for side in shape]
    results = result_of(device, "Svd", a, full, True, values, *vectors, dtype=dtype)
    s, u, v = (result.read() for result in results)
    assert_orthonormal(u)
    assert_orthonormal(v)
    assert_near(s[:, None], np.linalg.svd(a, compute_uv=False)[:, None], shape)
    assert_near(u[..., :size] * s[:, None] @ adjoint(v[..., :size]), a, shape)
    equal(result_of(device, "Svd", a, full, False, values, None, None, dtype=dtype)[0].read(), s)


@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_a_special_value_spoils_only_its_own_singular_values(device, special):
    a = np.array([[[1, special], [2, 3]], [[0, -2], [3, 0]]])
    s = result_of(device, "Svd", a, False, False, Out((2, 2)), None, None)[0].read()
    assert np.isnan(s[0]).all()
    equal(s[1], [3, 2])


@dtypes
def test_matrices_that_need_pivots(device, dtype):
    a = hard_matrices((40, 40), dtype)[0] * (1 - np.eye(40))
    error = 40 * DOUBLE_UNIT * np.linalg.cond(a)
    inverse = result_of(device, "Inverse", a, Out(a.shape), dtype=dtype).read()
    np.testing.assert_allclose(inverse @ a, np.eye(40), rtol=0, atol=error)
    sign, logarithm = result_of(device, "Slogdet", a, Out(()), Out(()), dtype=dtype)
    np.testing.assert_allclose([sign.read(), logarithm.read()], np.linalg.slogdet(a), rtol=error)


def test_singular_and_empty_matrices(device):
    singular = [[1, 2], [2, 4]]
    assert not np.isfinite(result_of(device, "Inverse", singular, Out((2, 2))).read()).any()
    for a, expected in [(singular, [0, -np.inf]), (np.ones((0, 0)), [1, 0])]:
        assert [x.read() for x in result_of(device, "Slogdet", a, Out(()), Out(()))] == expected


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Inverse", "[..., M, M]", {"self": np.ones((3, 4))}),
        ("Inverse", "must be complex", {"self": tensor(np.ones((2, 3, 3)), "COMPLEX64")}),
        ("Slogdet", "[..., M, M]", {"self": np.ones(3)}),
        ("LinalgQr", "mode is 3", {"mode": 3}),
        ("LinalgQr", "Q is null", {"Q": None}),
        ("LinalgQr", "empty or null", {"mode": 2}),
        ("LinalgQr", "Q has shape [2, 4, 3]", {"mode": 1}),
        ("Svd", "[..., M, N]", {"A": np.ones(3)}),
        ("Svd", "V is null", {"V": None}),
        ("Svd", "computeUv is false", {"computeUv": False}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
