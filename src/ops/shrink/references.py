"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

aten = torch.ops.aten
OWN_TABLE = "Its tensors keep the table of its specification"


# PyTorch's answer for a NaN in x depends on its place in the tensor, so these two spell it out.
def pass_outside(grad, x, lambd):
    return torch.where(x.abs() > lambd, grad, 0)


def zero_inside(grad, x, lambd):
    return torch.where(x.abs() <= lambd, 0, grad)


REFERENCES = {
    "HardShrinkGrad": elementwise(
        pass_outside, twin=aten.hardshrink_backward, own_dtypes=OWN_TABLE
    ),
    "Softshrink": elementwise(aten.softshrink, own_dtypes=OWN_TABLE),
    "SoftshrinkBackward": elementwise(pass_outside, twin=aten.softshrink_backward),
    "Hardshrink": elementwise(aten.hardshrink),
    "HardshrinkBackward": elementwise(pass_outside, twin=aten.hardshrink_backward),
}
