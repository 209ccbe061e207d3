"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise


def on_integers(function, **options):
    """A scalar may be of a float type, if it is a whole number."""

    def reference(x, other):
        if other.dim() > 0:
            return function(x, other)
        number = other.item()
        is_whole_float = isinstance(number, float) and number.is_integer()
        return function(x, int(number) if is_whole_float else number)

    return elementwise(reference, twin=function, units=0, **options)


REFERENCES = {
    "BitwiseAndTensor": on_integers(torch.bitwise_and),
    "BitwiseOrTensor": on_integers(torch.bitwise_or),
    "BitwiseXorTensor": on_integers(torch.bitwise_xor),
    "BitwiseNot": elementwise(torch.bitwise_not),
    "LeftShift": on_integers(torch.bitwise_left_shift, other=(-2, 70)),
    "RightShift": elementwise(torch.bitwise_right_shift, other=(-2, 70)),
    "LogicalAnd": elementwise(torch.logical_and),
    "LogicalOr": elementwise(torch.logical_or),
    "LogicalXor": elementwise(torch.logical_xor),
    "LogicalNot": elementwise(torch.logical_not),
}
