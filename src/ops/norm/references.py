"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import numpy as np
import torch
from torch.nn import functional

from support.references import Reference, Values, image

aten = torch.ops.aten
EPS = 1e-5
MOMENTUM = 0.25
POSITIVE = (0.5, 2)
EVERY_GRADIENT = (True, True, True)
WEIGHT_GRADIENTS = ("gradWeight", "gradBias")
NO_CPU_TWIN = "PyTorch has no CPU kernel for it"


def along_last_axis(size):
    return Values(image(size).dims[-1:])


def layer_sample(size):
    weight = along_last_axis(size)
    return [image(size), weight.dims, weight, weight, EPS]


def group_sample(size):
    batch, channels, height, width = image(size).dims
    weight = Values((channels,))
    return [image(size), weight, weight, batch, channels, height * width, 2, EPS]


def rms_norm(x, gamma, eps):
    rstd = ((x * x).mean(-1, keepdim=True) + eps).rsqrt()
    return x * rstd * gamma, rstd


def add_rms_norm(x1, x2, gamma, eps):
    total = x1 + x2
    return *rms_norm(total, gamma, eps), total


def statistics(dims):
    return [Values(dims), Values(dims, POSITIVE)]


def layer_gradient_sample(size):
    x, shape, weight, bias, _ = layer_sample(size)
    return [x, x, shape, *statistics((*x.dims[:-1], 1)), weight, bias, EVERY_GRADIENT]


def group_gradient_sample(size):
    x, weight, _, batch, *sizes, groups, _ = group_sample(size)
    return [x, x, *statistics((batch, groups)), weight, batch, *sizes, groups, EVERY_GRADIENT]


def rms_gradient_sample(size):
    x = image(size)
    return [x, x, Values((*x.dims[:-1], 1), POSITIVE), along_last_axis(size)]


def rms_norm_gradients(dy, x, rstd, gamma):
    normalised, weighted = x * rstd, dy * gamma
    dx = (weighted - normalised * (weighted * normalised).mean(-1, keepdim=True)) * rstd
    return dx, (dy * normalised).flatten(0, -2).sum(0)


def of_channels(make):
    """A sample, from an image, a vector for its channels, and a positive such vector."""
    return lambda size: make(image(size), *statistics(image(size).dims[1:2]))


def batch_norm(x, weight, bias, running_mean, running_var, *options):
    results = torch.native_batch_norm(x, weight, bias, running_mean, running_var, *options)
    return running_mean, running_var, *results


def batch_norm_stats(x, eps):
    variance, mean = torch.var_mean(x, (0, 2, 3), correction=0)
    return mean, (variance + eps).rsqrt()


def gather_sample(size):
    x = Values((1, 3 * size, 1))
    counts = np.array([3, 5, 1, 7])
    return [x, *statistics((4, 3 * size)), *statistics((3 * size,)), MOMENTUM, EPS, counts]


def gather_stats(_, mean, invstd, running_mean, running_var, momentum, eps, counts):
    total = counts.sum().item()
    shares = counts.to(mean.dtype) / total
    whole_mean = shares @ mean
    variance = shares @ (invstd**-2 - eps + (mean - whole_mean) ** 2)
    return (
        running_mean.lerp(whole_mean, momentum),
        running_var.lerp(variance * total / (total - 1), momentum),
        whole_mean,
        (variance + eps).rsqrt(),
    )


def over_pixels(*vectors):
    return [vector[:, None, None] for vector in vectors]


def batch_norm_elemt(x, weight, bias, mean, invstd, _):
    weight, bias, mean, invstd = over_pixels(weight, bias, mean, invstd)
    return (x - mean) * invstd * weight + bias


def reduce_backward(dy, x, mean, invstd, *_):
    plain, centred = dy.sum((0, 2, 3)), (dy * (x - mean[:, None, None])).sum((0, 2, 3))
    return plain, centred, centred * invstd, plain


def elemt_backward(dy, x, *others):
    mean, invstd, weight, plain, centred = over_pixels(*others[:-1])
    total = others[-1].sum().item()
    return (dy - plain / total - (x - mean) * invstd**2 * centred / total) * invstd * weight


LAYER_NORM = Reference(torch.native_layer_norm, layer_sample, at_least_float=("mean", "rstd"))

REFERENCES = {
    "LayerNorm": LAYER_NORM,
    "FastLayerNorm": LAYER_NORM,
    "GroupNorm": Reference(torch.native_group_norm, group_sample),
    "RmsNorm": Reference(
        rms_norm,
        lambda size: [image(size), along_last_axis(size), EPS],
        twin=lambda x, gamma, eps: functional.rms_norm(x, gamma.shape, gamma, eps),
    ),
    "AddRmsNorm": Reference(
        add_rms_norm,
        lambda size: [image(size), image(size), along_last_axis(size), EPS],
        own_dtypes="ATen has no twin",
    ),
    "LayerNormBackward": Reference(
        aten.native_layer_norm_backward, layer_gradient_sample, at_least_float=WEIGHT_GRADIENTS
    ),
    "GroupNormBackward": Reference(aten.native_group_norm_backward, group_gradient_sample),
    "RmsNormGrad": Reference(
        rms_norm_gradients, rms_gradient_sample, at_least_float=("dgamma",), own_dtypes=NO_CPU_TWIN
    ),
    "Renorm": Reference(torch.renorm, lambda size: [image(size), 2.0, 2, 6.5]),
    "BatchNorm": Reference(
        batch_norm,
        of_channels(lambda x, any_, positive: [x, any_, any_, any_, positive, True, MOMENTUM, EPS]),
        at_least_float=("saveMean", "saveInvstd"),
    ),
    "BatchNormBackward": Reference(
        aten.native_batch_norm_backward,
        of_channels(lambda x, *both: [x, x, both[0], *both, *both, True, EPS, EVERY_GRADIENT]),
        at_least_float=WEIGHT_GRADIENTS,
    ),
    "BatchNormStats": Reference(
        batch_norm_stats,
        lambda size: [image(size), EPS],
        at_least_float=("mean", "invstd"),
        own_dtypes=NO_CPU_TWIN,
    ),
    "BatchNormGatherStatsWithCounts": Reference(
        gather_stats, gather_sample, own_dtypes=NO_CPU_TWIN
    ),
    "BatchNormElemt": Reference(
        batch_norm_elemt,
        of_channels(lambda x, any_, positive: [x, any_, any_, any_, positive, EPS]),
        own_dtypes=NO_CPU_TWIN,
    ),
    "BatchNormReduceBackward": Reference(
        reduce_backward,
        of_channels(lambda x, *both: [x, x, *both, both[0], *EVERY_GRADIENT]),
        own_dtypes=NO_CPU_TWIN,
    ),
    "BatchNormElemtBackward": Reference(
        elemt_backward,
        of_channels(lambda x, *both: [x, x, *both, *[both[0]] * 3, np.array([5, 7])]),
        own_dtypes=NO_CPU_TWIN,
    ),
}
