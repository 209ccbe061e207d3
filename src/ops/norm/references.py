"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch
from torch.nn import functional

from support.references import Reference, Values, image

EPS = 1e-5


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


REFERENCES = {
    "LayerNorm": Reference(torch.native_layer_norm, layer_sample, at_least_float=("mean", "rstd")),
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
}
