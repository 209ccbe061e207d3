"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise


def add(x, other, alpha):
    return torch.add(x, other, alpha=alpha)


def sub(x, other, alpha):
    return torch.sub(x, other, alpha=alpha)


REFERENCES = {
    "Abs": elementwise(torch.abs),
    "Neg": elementwise(torch.neg),
    "Sign": elementwise(torch.sign),
    "Clamp": elementwise(torch.clamp),
    "ClampMin": elementwise(torch.clamp_min),
    "ClampMax": elementwise(torch.clamp_max),
    "Add": elementwise(add),
    "Sub": elementwise(sub),
    "Mul": elementwise(torch.mul),
    "Div": elementwise(torch.div),
    "PowTensorTensor": elementwise(torch.pow, (0.1, 4)),
    "PowScalarTensor": elementwise(torch.pow, (0, 4)),
}
