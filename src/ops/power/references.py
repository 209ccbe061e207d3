"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

REFERENCES = {
    "PowTensorTensor": elementwise(torch.pow, (0.1, 4)),
    "PowTensorScalar": elementwise(torch.pow, (0.1, 4), exponent=2.5),
    "PowScalarTensor": elementwise(torch.pow, (0, 4)),
}
