"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch

from support.references import Reference, Values, matrix

POSITIVE = (0.5, 2)
# float32 holds each of these, as it must for a parameter of that type.
LR, BETA1, BETA2, DECAY, EPS = 0.25, 0.875, 0.96875, 0.125, 2.0**-10
ADAM_OPTIONS = ("lr", "beta1", "beta2", "weight_decay", "eps", "amsgrad", "maximize")


def number(domain=POSITIVE):
    return Values((1,), domain)


def tensors(size, domain=None):
    return [matrix(size, domain), matrix(1, domain)]


def adamw_sample(size):
    state = [matrix(size), matrix(size), matrix(size, POSITIVE), matrix(size, POSITIVE)]
    return [*state, matrix(size), np.array([3]), LR, BETA1, BETA2, DECAY, EPS, True, False]


def adam_sample(size):
    state = [*[tensors(size)] * 3, *[tensors(size, POSITIVE)] * 2]
    steps = [np.array([3]), np.array([1])]
    return [*state, steps, number(), number((0, 0)), LR, BETA1, BETA2, DECAY, EPS, True, True]


def adam(params, grads, averages, squares, largest, steps, scale, found_inf, *options):
    """The fused kernel takes the scale only as float32."""
    grads = [(grad / scale).to(grad.dtype) for grad in grads]
    torch._fused_adam_(
        *(params, grads, averages, squares, largest, [step.float() for step in steps]),
        **dict(zip(ADAM_OPTIONS, options, strict=True)),
        found_inf=found_inf.float(),
    )
    return params, grads, averages, squares, largest


def adamw(param, average, square, largest, grad, step, *options):
    torch._fused_adamw_(
        *([each] for each in (param, grad, average, square, largest, step.float() + 1)),
        **dict(zip(ADAM_OPTIONS, options, strict=True)),
    )
    return param, average, square, largest


def sgd_sample(size):
    return [*[tensors(size)] * 3, number(), DECAY, BETA1, LR, 0.5, True, False, False]


def sgd(params, grads, buffers, scale, *options):
    """The fused kernel takes the scale only as float32."""
    names = ("weight_decay", "momentum", "lr", "dampening", "nesterov", "maximize", "is_first_step")
    grads = [(grad / scale).to(grad.dtype) for grad in grads]
    torch._fused_sgd_(params, grads, buffers, **dict(zip(names, options, strict=True)))
    return params, grads, buffers


def unscale(grads, found_inf, inv_scale):
    is_finite = all(grad.isfinite().all() for grad in grads)
    return [grad * inv_scale for grad in grads], found_inf if is_finite else found_inf**0


def fused_unscale(grads, found_inf, inv_scale):
    torch._amp_foreach_non_finite_check_and_unscale_(grads, found_inf.float(), inv_scale.float())


def update_scale(scale, tracker, found_inf, *options):
    scale, tracker = scale.float(), tracker.int()
    torch._amp_update_scale_(scale, tracker, found_inf.float(), *options)
    return scale.double(), tracker


REFERENCES = {
    "ApplyAdamWV2": Reference(adamw, adamw_sample),
    "FusedAdam": Reference(adam, adam_sample),
    "FusedSgd": Reference(sgd, sgd_sample),
    "ForeachNonFiniteCheckAndUnscale": Reference(
        unscale, lambda size: [tensors(size), number((0, 0)), number()], twin=fused_unscale
    ),
    "AmpUpdateScale": Reference(
        update_scale,
        lambda _: [number(), np.array([2]), number((0, 0)), 2.0, 0.5, 3],
        own_dtypes="PyTorch's kernel takes only these",
        one_thread="It has one element",
    ),
}
