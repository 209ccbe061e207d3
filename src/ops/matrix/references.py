"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import (
    Reference,
    Values,
    indices,
    scaled,
)


def sides(size):
    """Rows, depth and columns. Each matrix has `size` times as many elements as the smallest."""
    return *scaled(size, 3, 4), scaled(size, 4, 2)[1]


def product(function, left_batch=(), right_batch=()):
    def sample(size):
        rows, depth, columns = sides(size)
        return [Values((*left_batch, rows, depth)), Values((*right_batch, depth, columns)), 0]

    return Reference(lambda left, right, _: function(left, right), sample)


def batch_product(left, right):
    return torch.bmm(left, right.expand(len(left), -1, -1))


def matrix_and_vector(size):
    rows, depth = scaled(size, 3, 4)
    return [Values((rows, depth)), Values((depth,)), 0]


def quantised_product(x, codes, scale, offset, bias, group):
    weight = (codes + offset.repeat_interleave(group, 0)) * scale.repeat_interleave(group, 0)
    return x @ weight + bias


def quantised(size):
    rows, depth, columns = sides(size)
    each_group = Values((2, columns))
    codes = indices((depth, columns), 16) - 8
    return [Values((rows, depth)), codes, each_group, each_group, Values((columns,)), depth // 2]


def triangular_solve(b, a, upper, transpose, unitriangular):
    triangle = a.mT if transpose else a
    options = {"upper": upper != transpose, "unitriangular": unitriangular}
    return torch.linalg.solve_triangular(triangle, b, **options), a


def system(size):
    """The diagonal dominates, so that the system is well conditioned."""
    rows, columns = scaled(size, 3, 4)
    a = Values((rows, rows), then=lambda values: values / rows + 9 * np.eye(rows))
    return [Values((rows, columns)), a, True, False, False]


REFERENCES = {
    "Mm": product(torch.mm),
    "BatchMatMul": product(batch_product, (2,), (1,)),
    "Matmul": product(torch.matmul, (1, 2), (2,)),
    "Mv": Reference(lambda x, vector, _: torch.mv(x, vector), matrix_and_vector),
    "WeightQuantBatchMatmulV2": Reference(
        quantised_product, quantised, own_dtypes="ATen has no twin"
    ),
    "TransMatmulWeight": Reference(
        lambda weight: weight,
        lambda size: [Values(scaled(size, 3, 4))],
        units=0,
        own_dtypes="ATen has no twin",
        one_thread="It leaves the weight as it is",
    ),
    "TriangularSolve": Reference(triangular_solve, system),
}
