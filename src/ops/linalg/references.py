"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, scaled


def matrices(size, extra_rows=0):
    """The diagonal dominates and its values lie apart, so every result is well conditioned."""
    count, columns, _ = scaled(size, 2, 3, 3)
    diagonal = np.eye(columns + extra_rows, columns) * (9 + 4 * np.arange(columns))
    return Values((count, *diagonal.shape), then=lambda values: values / columns + diagonal)


def svd(a, full_matrices, _compute_uv):
    """LAPACK stops at about a hundred roundings, so a step of Newton's method refines its V."""
    _, s, vh = torch.linalg.svd(a, full_matrices)
    v, squares = vh.mH, s[..., None, :] ** 2
    residuals = (a @ v).mH @ (a @ v) - vh @ v * squares
    gaps = squares - squares.mT
    v = v + v @ torch.where(gaps == 0, 0, residuals / gaps)
    v = v * v[..., :1, :].sgn().conj() / v.norm(dim=-2, keepdim=True)
    return s, a @ v / s[..., None, :], v


REFERENCES = {
    "Inverse": Reference(torch.linalg.inv, lambda size: [matrices(size)]),
    "Slogdet": Reference(lambda a: tuple(torch.linalg.slogdet(a)), lambda size: [matrices(size)]),
    "LinalgQr": Reference(
        lambda a, _: tuple(torch.linalg.qr(a)), lambda size: [matrices(size, 1), 0]
    ),
    "Svd": Reference(
        svd,
        lambda size: [matrices(size, 1), False, True],
        twin=lambda a, full, _: torch.linalg.svd(a, full),
    ),
}
