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
    "Relu": elementwise(torch.relu),
    "InplaceThreshold": elementwise(torch.threshold),
    "Clamp": elementwise(torch.clamp),
    "ClampMin": elementwise(torch.clamp_min),
    "InplaceClampMax": elementwise(torch.clamp_max),
    "Add": elementwise(add),
    "InplaceAdd": elementwise(add),
    "InplaceAdds": elementwise(add, other=1.5, alpha=0.5),
    "Sub": elementwise(sub),
    "InplaceSub": elementwise(sub),
    "InplaceSubs": elementwise(sub),
    "Mul": elementwise(torch.mul),
    "InplaceMul": elementwise(torch.mul),
    "Muls": elementwise(torch.mul),
    "InplaceMuls": elementwise(torch.mul),
    "Div": elementwise(torch.div),
    "InplaceDiv": elementwise(torch.div),
    "InplaceDivs": elementwise(torch.div),
    "PowScalarTensor": elementwise(torch.pow, (0, 4)),
    "InplacePowTensorTensor": elementwise(torch.pow, (0.1, 4)),
    "EqTensor": elementwise(torch.eq),
    "GtScalar": elementwise(torch.gt),
}
