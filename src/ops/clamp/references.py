"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

REFERENCES = {
    "Clamp": elementwise(torch.clamp),
    "ClampMin": elementwise(torch.clamp_min),
    "ClampMax": elementwise(torch.clamp_max),
    "ClampTensor": elementwise(torch.clamp),
    "ClampMinTensor": elementwise(torch.clamp_min),
    "ClampMaxTensor": elementwise(torch.clamp_max),
    "Maximum": elementwise(torch.maximum),
    "Minimum": elementwise(torch.minimum),
    "Hardtanh": elementwise(torch.ops.aten.hardtanh),
    "NanToNum": elementwise(torch.nan_to_num),
}
