"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

POSITIVE = (0.1, 9)

REFERENCES = {
    "Sqrt": elementwise(torch.sqrt, POSITIVE),
    "Log": elementwise(torch.log, POSITIVE),
    "Exp": elementwise(torch.exp),
    "Sin": elementwise(torch.sin),
    "Cos": elementwise(torch.cos),
    "Tanh": elementwise(torch.tanh),
    "Rsqrt": elementwise(torch.rsqrt, POSITIVE),
    "Reciprocal": elementwise(torch.reciprocal),
    "Erf": elementwise(torch.erf),
}
