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


def two_vectors(size):
    return [Values((6 * size,)), Values((6 * size,))]


def scaled_sum(function, batch=(), result_batch=(), in_place=False):
    """Unless it is also the result, the addend is one row, as a layer's bias is."""

    def sample(size):
        rows, depth, columns = sides(size)
        addend = Values((rows, columns) if in_place else (*result_batch, columns))
        return [addend, Values((*batch, rows, depth)), Values((*batch, depth, columns)), 0.5, 2, 0]

    return Reference(
        lambda x, left, right, beta, alpha, _: function(x, left, right, beta=beta, alpha=alpha),
        sample,
    )


def gemm(a, b, c, alpha, beta, trans_a, trans_b, _):
    return alpha * ((a.T if trans_a else a) @ (b.T if trans_b else b)) + beta * c


def transposed_factors(size):
    rows, depth, columns = sides(size)
    return [Values((depth, rows)), Values((columns, depth)), Values((rows, 1)), 2, 0.5, 1, 1, 0]


def addend_matrix_and_vector(size):
    matrix, vector, mode = matrix_and_vector(size)
    return [Values(matrix.dims[:1]), matrix, vector, 2, 0.5, mode]


def outer_product(size):
    rows, columns = scaled(size, 3, 4)
    return [Values((rows, columns)), Values((rows,)), Values((columns,)), 0.5, 2]


def triples(size):
    outer, inner = scaled(size, 2, 4)
    return [Values((outer, 3, inner)), Values((1, 3, inner)), 1]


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
    "Dot": Reference(torch.dot, two_vectors),
    "Addmm": scaled_sum(torch.addmm),
    "InplaceAddmm": scaled_sum(torch.Tensor.addmm_, in_place=True),
    "Gemm": Reference(gemm, transposed_factors, own_dtypes="ATen has no twin"),
    "Baddbmm": scaled_sum(torch.baddbmm, (2,), (2, 1)),
    "Addbmm": scaled_sum(torch.addbmm, (2,)),
    "Addmv": Reference(
        lambda x, matrix, vector, alpha, beta, _: x.addmv(matrix, vector, beta=beta, alpha=alpha),
        addend_matrix_and_vector,
    ),
    "Addr": Reference(
        lambda x, u, v, beta, alpha: x.addr(u, v, beta=beta, alpha=alpha), outer_product
    ),
    "InplaceAddr": Reference(
        lambda x, u, v, beta, alpha: x.addr_(u, v, beta=beta, alpha=alpha), outer_product
    ),
    "LinalgCross": Reference(lambda a, b, dim: torch.linalg.cross(a, b, dim=dim), triples),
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
