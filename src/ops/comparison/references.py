"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

REFERENCES = {
    "EqTensor": elementwise(torch.eq),
    "NeTensor": elementwise(torch.ne),
    "GtTensor": elementwise(torch.gt),
    "GeTensor": elementwise(torch.ge),
    "LtTensor": elementwise(torch.lt),
    "LeTensor": elementwise(torch.le),
    "IsClose": elementwise(torch.isclose, equalNan=True),
    "IsFinite": elementwise(torch.isfinite),
    "IsPosInf": elementwise(torch.isposinf),
    "IsNegInf": elementwise(torch.isneginf),
    "Signbit": elementwise(torch.signbit),
    "SWhere": elementwise(lambda condition, x, y: torch.where(condition.bool(), x, y)),
}
