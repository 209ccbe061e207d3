"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

REFERENCES = {
    "Tan": elementwise(torch.tan),
    "Asin": elementwise(torch.asin, (-1, 1)),
    "Acos": elementwise(torch.acos, (-1, 1)),
    "Atan": elementwise(torch.atan),
    "Sinh": elementwise(torch.sinh),
    "Cosh": elementwise(torch.cosh),
    "Asinh": elementwise(torch.asinh),
    "Acosh": elementwise(torch.acosh, (1, 9)),
    "Atanh": elementwise(torch.atanh, (-1, 1)),
    "Sinc": elementwise(torch.sinc),
    "Atan2": elementwise(torch.atan2),
    "Complex": elementwise(torch.complex),
    "Polar": elementwise(torch.polar),
    "AngleV2": elementwise(torch.angle),
}
