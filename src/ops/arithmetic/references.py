"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise


def add(x, other, alpha):
    return torch.add(x, other, alpha=alpha)


def sub(x, other, alpha):
    return torch.sub(x, other, alpha=alpha)


def rsub(x, other, alpha):
    return torch.rsub(x, other, alpha=alpha)


def addcmul(x, y, z, value):
    return torch.addcmul(x, y, z, value=value)


def addcdiv(x, y, z, value):
    return torch.addcdiv(x, y, z, value=value)


def lerp(start, end, weight):
    return torch.lerp(start, end, weight.item() if weight.dim() == 0 else weight)


REFERENCES = {
    "Abs": elementwise(torch.abs),
    "Neg": elementwise(torch.neg),
    "Sign": elementwise(torch.sgn),
    "Add": elementwise(add),
    "Sub": elementwise(sub),
    "Rsub": elementwise(rsub),
    "Mul": elementwise(torch.mul),
    "Div": elementwise(torch.div),
    "Addcmul": elementwise(addcmul),
    "Addcdiv": elementwise(addcdiv),
    "Lerp": elementwise(lerp),
}
