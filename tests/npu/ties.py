"""Makes a reference run break near ties as another run did.

A value within rounding of zero in a ReLU, or of its neighbour in a max pool, may fall either way.
Both are right, but one such element can move ResNet's gradient by a hundredth.
"""

from collections import deque
from contextlib import contextmanager

import torch
from torch import nn
from torch.nn.modules.module import register_module_forward_pre_hook

BRANCHING = (nn.ReLU, nn.MaxPool2d)
ROUNDING = 1e-4


@contextmanager
def recorded_branches():
    """Gives the input of each branching module, in the order of the calls."""
    inputs = deque()

    def record(module, arguments):
        if isinstance(module, BRANCHING):
            inputs.append(arguments[0].detach().to("cpu", copy=True))

    with register_module_forward_pre_hook(record):
        yield inputs


def times_chosen(module, values):
    values = values.detach().requires_grad_()
    return torch.autograd.grad(module.forward(values).sum(), values)[0]


def ties_broken_like(inputs):
    """Takes a recorded element only if it falls the other way and differs by mere rounding."""

    def follow(module, arguments):
        if not isinstance(module, BRANCHING):
            return None
        own, recorded = arguments[0], inputs.popleft()
        falls_otherwise = times_chosen(module, own) != times_chosen(module, recorded)
        tied = falls_otherwise & ((own - recorded).abs() < ROUNDING)
        return torch.where(tied, recorded + (own - own.detach()), own)

    return register_module_forward_pre_hook(follow)
