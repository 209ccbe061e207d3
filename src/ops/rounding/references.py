"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import elementwise

# Integers cannot be divided by 0. tests/ops/test_rounding.py has the negative divisors.
DIVISORS = (0.5, 9)


def round_decimals(x, decimals):
    return torch.round(x, decimals=decimals) if x.is_floating_point() else torch.round(x)


def div(x, other, mode):
    return torch.div(x, other, rounding_mode=(None, "trunc", "floor")[mode])


def remainder(x, other):
    """PyTorch's vector loop gives NaN where the quotient overflows."""
    if x.dtype == other.dtype == torch.float64:
        return torch.as_tensor(np.remainder(x.numpy(), other.numpy()))
    return torch.remainder(x, other)


REFERENCES = {
    "Ceil": elementwise(torch.ceil),
    "Floor": elementwise(torch.floor),
    "Trunc": elementwise(torch.trunc),
    "Round": elementwise(torch.round),
    "Frac": elementwise(torch.frac),
    "RoundDecimals": elementwise(
        round_decimals, finite_only="Ten times the largest FLOAT overflows, as in PyTorch"
    ),
    "DivMod": elementwise(
        div, mode=0, lacks={"UINT16 UINT32 UINT64": "PyTorch takes them only in Div's mode"}
    ),
    "FloorDivide": elementwise(torch.floor_divide, other=DIVISORS),
    "RemainderTensorTensor": elementwise(remainder, twin=torch.remainder, other=DIVISORS),
    "FmodTensor": elementwise(torch.fmod, other=DIVISORS),
}
