"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, elementwise, indices, matrix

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


def gcd(x, other):
    """PyTorch's may be negative where an operand is the lowest integer of its type."""
    return torch.gcd(x, other).abs()


def fake_quantised(x, scale, zero_point, least, most):
    if not x.is_floating_point():
        raise TypeError("PyTorch quantises only floats")
    codes = (x / scale).round() + zero_point
    return (codes.clamp(least, most) - zero_point) * scale, (codes >= least) & (codes <= most)


def quantiser(size, by_channel):
    """The scales are powers of two, so that the type that is computed in decides no tie."""
    x = matrix(size)
    count = x.dims[1] if by_channel else 1
    scales = Values((count,), (-3, 0), then=lambda values: 2.0 ** np.round(values))
    return [x, scales, indices((count,), 4), 1 if by_channel else 1.0, -8, 7]


def fake_quantisation(by_channel):
    return Reference(
        lambda x, scale, zero_point, _, *ends: fake_quantised(x, scale, zero_point, *ends),
        lambda size: quantiser(size, by_channel),
    )


REFERENCES = {
    "Gcd": elementwise(gcd, twin=torch.gcd),
    "FakeQuantPerTensorAffineCachemask": fake_quantisation(by_channel=False),
    "FakeQuantPerChannelAffineCachemask": fake_quantisation(by_channel=True),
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
