"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

REFERENCES = {
    "EqTensor": elementwise(torch.eq),
    "GtScalar": elementwise(torch.gt),
    "SWhere": elementwise(lambda condition, x, y: torch.where(condition.bool(), x, y)),
}
