"""Softmax, the losses, and their gradients."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from model_sizes import Sized, Tensors

aten = torch.ops.aten
NONE, MEAN = 0, 1
IGNORED = -100

Shape = tuple[int, ...]


def named(shape: Shape) -> str:
    return "x".join(map(str, shape))


def softmax_cases(
    operator: str,
    forward: Callable[..., torch.Tensor],
    backward: Callable[..., torch.Tensor],
    shape: Shape,
    dim: int,
) -> list[Sized]:
    name = f"{named(shape)} along {dim}"
    return [
        Sized(operator, name, lambda t: [t.normal(*shape), dim], forward, streams=True),
        Sized(
            f"{operator}Backward",
            name,
            lambda t: [t.normal(*shape), t.of(forward(t.normal(*shape), dim)), dim],
            lambda gradient, y, axis: backward(gradient, y, axis, y.dtype),
            streams=True,
        ),
    ]


def elementwise_cases(
    operator: str,
    forward: Callable[..., torch.Tensor],
    backward: Callable[..., torch.Tensor],
    weights: list[None],
    shape: Shape,
    reduction: int,
) -> list[Sized]:
    def inputs(t: Tensors) -> list[Any]:
        return [t.normal(*shape), t.uniform(*shape, low=0, high=1), *weights, reduction]

    def with_gradient(t: Tensors) -> list[Any]:
        return [t.normal(*shape) if reduction == NONE else t.normal(), *inputs(t)]

    name = f"{named(shape)}, {'mean' if reduction == MEAN else 'no reduction'}"
    return [
        Sized(operator, name, inputs, forward, streams=True),
        Sized(f"{operator}Backward", name, with_gradient, backward, streams=True),
    ]


def logit_gradient(
    gradient: torch.Tensor, x: torch.Tensor, target: torch.Tensor, *options: Any
) -> torch.Tensor:
    """PyTorch has no operator for this. Its autograd takes these steps."""
    result = x.sigmoid().sub_(target).mul_(gradient)
    return result.div_(x.numel()) if options[-1] == MEAN else result


def class_cases(
    operator: str, forward: Callable[..., Any], backward: Callable[..., Any], shape: Shape
) -> list[Sized]:
    def inputs(t: Tensors) -> list[Any]:
        targets = t.indices(shape[0], *shape[2:], below=shape[1])
        return [t.normal(*shape), targets, None, MEAN, IGNORED]

    def with_gradient(t: Tensors) -> list[Any]:
        given = inputs(t)
        return [t.normal(), *given, t.of(torch.tensor(given[1].numel(), dtype=t.dtype))]

    return [
        Sized(operator, named(shape), inputs, forward),
        Sized(f"{operator}Backward", named(shape), with_gradient, backward),
    ]


softmax = partial(softmax_cases, "Softmax", torch.softmax, aten._softmax_backward_data)
log_softmax = partial(
    softmax_cases, "LogSoftmax", torch.log_softmax, aten._log_softmax_backward_data
)
squared_error = partial(elementwise_cases, "MseLoss", aten.mse_loss, aten.mse_loss_backward, [])
logit_entropy = partial(
    elementwise_cases,
    "BinaryCrossEntropyWithLogits",
    aten.binary_cross_entropy_with_logits,
    logit_gradient,
    [None, None],
)
rows = partial(class_cases, "NLLLoss", aten.nll_loss_forward, aten.nll_loss_backward)
pixels = partial(class_cases, "NLLLoss2d", aten.nll_loss2d_forward, aten.nll_loss2d_backward)

CASES = [
    *softmax((8, 6, 197, 197), -1),
    *softmax((12, 512, 512), -1),
    *softmax((4096, 8), -1),
    *log_softmax((128, 49152), -1),
    *log_softmax((256, 1000), -1),
    *log_softmax((2, 21, 128, 128), 1),
    *squared_error((8, 4, 64, 64), MEAN),
    *squared_error((8, 3, 256, 256), MEAN),
    *squared_error((8, 196, 768), NONE),
    *logit_entropy((256, 1000), MEAN),
    *logit_entropy((2, 8400, 80), NONE),
    *rows((256, 1000)),
    *rows((512, 32000)),
    *pixels((2, 21, 128, 128)),
]
