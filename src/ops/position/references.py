"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, Values, image


def rotate_neighbours(x, cos, sin, mode):
    assert mode == 1
    return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin


def sample(size):
    angles = Values(image(size).dims[2:], (-1, 1))
    return [image(size), angles, angles, 1]


def gradients(dy, cos, sin, x, mode):
    _, pull_back = torch.func.vjp(lambda *inputs: rotate_neighbours(*inputs, mode), x, cos, sin)
    return pull_back(dy)


def gradient_sample(size):
    x, cos, sin, mode = sample(size)
    return [x, cos, sin, x, mode]


REFERENCES = {
    "RotaryPositionEmbeddingGrad": Reference(
        gradients, gradient_sample, own_dtypes="ATen has no twin"
    ),
    "RotaryPositionEmbedding": Reference(rotate_neighbours, sample, own_dtypes="ATen has no twin"),
}
