"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

POSITIVE = (0.1, 9)
CHANCES = (0, 1)


def logit_grad(x, gradient, eps):
    """PyTorch's answer for a NaN in x depends on its place in the tensor."""
    return torch.where(x.isnan(), x, torch.ops.aten.logit_backward(gradient, x, eps))


REFERENCES = {
    "Log2": elementwise(torch.log2, POSITIVE),
    "Log10": elementwise(torch.log10, POSITIVE),
    "Log1p": elementwise(torch.log1p, (-0.9, 9)),
    "Exp2": elementwise(torch.exp2),
    "Expm1": elementwise(torch.expm1),
    "LogAddExp": elementwise(torch.logaddexp),
    "LogAddExp2": elementwise(torch.logaddexp2),
    "XLogYTensor": elementwise(torch.xlogy, other=(0, 9)),
    "Logit": elementwise(torch.logit, CHANCES, eps=0.125),
    "LogitGrad": elementwise(logit_grad, self=CHANCES, eps=0.125),
    "Erfc": elementwise(torch.erfc),
    "Erfinv": elementwise(torch.erfinv, (-1, 1)),
}
