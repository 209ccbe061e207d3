"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, matrix

PLACES = 3
POSITIVE = (1, 4)
ROUNDINGS = {1: torch.round, 2: torch.floor, 3: torch.ceil, 5: torch.trunc, 7: torch.frac}


def tensors(size, domain=None):
    return [matrix(size, domain), matrix(1, domain), matrix(size, domain)]


def with_scalars(function, lists=1, scalars=1, domain=None):
    """`function` takes a tensor of each list, and then one of rank 0."""

    def reference(*arguments):
        *given, values = arguments
        return [function(*place) for place in zip(*given, values.expand(PLACES), strict=True)]

    return Reference(
        reference,
        lambda size: [*[tensors(size, domain)] * lists, Values((scalars,), POSITIVE)],
        own_dtypes="The forms that take an aclScalar have the other types",
    )


def addcmul(x, y, z, value):
    return x + value * y * z


def addcdiv(x, y, z, value):
    return x + value * (y / z)


def round_off(mode):
    return Reference(
        lambda x, code: list(map(ROUNDINGS[int(code)], x)),
        lambda size: [tensors(size), mode],
        own_dtypes="Integers need no rounding",
        units=0,
    )


REFERENCES = {
    "ForeachAddScalar": with_scalars(torch.add),
    "ForeachSubScalar": with_scalars(torch.sub),
    "ForeachMulScalar": with_scalars(torch.mul),
    "ForeachDivScalar": with_scalars(torch.div),
    "ForeachPowScalar": with_scalars(torch.pow, domain=POSITIVE),
    "ForeachMaximumScalar": with_scalars(torch.maximum),
    "ForeachMinimumScalar": with_scalars(torch.minimum),
    "ForeachAddList": with_scalars(lambda x, y, alpha: x + alpha * y, lists=2),
    "ForeachSubList": with_scalars(lambda x, y, alpha: x - alpha * y, lists=2),
    "ForeachAddcmulScalar": with_scalars(addcmul, lists=3),
    "ForeachAddcmulScalarList": with_scalars(addcmul, lists=3, scalars=PLACES),
    "ForeachAddcdivScalar": with_scalars(addcdiv, lists=3),
    "ForeachAddcdivScalarList": with_scalars(addcdiv, lists=3, scalars=PLACES),
    "ForeachRoundOffNumber": round_off(np.array([2])),
    "ForeachRoundOffNumberV2": round_off(3),
    "ForeachZeroInplace": Reference(
        lambda x: [member.zero_() for member in x], lambda size: [tensors(size)], units=0
    ),
}
