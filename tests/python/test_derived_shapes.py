"""Reductions, and operators that move elements, make results of PyTorch's shape and type."""

import pytest
import torch
from torch.nn import functional

import foothill

X = torch.arange(24.0).view(2, 3, 4) % 7
Z = torch.complex(X, -X)
POINT = torch.tensor(5.0)
INDEX = torch.tensor([2, 0])
MIXED = [torch.zeros(0), X.int(), X.half()]

CASES = [
    ("reduce_sum", (X.int(), (0, -1), True, "int64"), X.int().sum((0, -1), True)),
    ("mean", (Z, (), False, "complex64"), Z.mean()),
    ("norm", (Z, 2, (1,)), torch.linalg.vector_norm(Z, 2, 1)),
    ("cumsum", (X, 1, "float64"), X.cumsum(1, dtype=torch.float64)),
    ("arg_max", (X, 1), X.argmax(1)),
    ("argsort", (X, 1, False), X.argsort(dim=1, stable=True)),
    ("gather_v2", (X, 1, INDEX[None]), X[:, INDEX[None]]),
    ("index_select", (X, 1, INDEX), X.index_select(1, INDEX)),
    ("index_select", (POINT, 0, INDEX[1:]), POINT.index_select(0, INDEX[1:])),
    ("arange", (1, 9, 3), torch.arange(1, 9, 3)),
    ("arange", (1, 0, -0.25), torch.arange(1, 0, -0.25)),
    ("cat", (MIXED, -2), torch.cat(MIXED, -2)),
    ("permute", (X, (2, 0, 1)), X.permute(2, 0, 1)),
    ("slice", (X, 2, 1, 9, 2), X[..., 1::2]),
    ("repeat", (X, (2, 1, 2, 1)), X.repeat(2, 1, 2, 1)),
    ("repeat_interleave_int_with_dim", (X, 2, 1, 6), X.repeat_interleave(2, 1)),
    ("roll", (X, (1,), (2,)), X.roll(1, 2)),
    ("constant_pad_nd", (Z, (1, -1), 2), functional.pad(Z, (1, -1), value=2)),
    ("reflection_pad1d", (X, (1, 2)), functional.pad(X, (1, 2), "reflect")),
    ("tril", (X, 0), X.tril()),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CASES, ids=[case[0] for case in CASES])
def test_the_result_is_pytorchs(name, arguments, expected):
    torch.testing.assert_close(torch.as_tensor(getattr(foothill, name)(*arguments)), expected)
