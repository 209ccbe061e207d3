"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, Values, image


def rotate_neighbours(x, cos, sin, mode):
    assert mode == 1
    return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin


def sample(size):
    angles = Values(image(size).dims[2:], (-1, 1))
    return [image(size), angles, angles, 1]


REFERENCES = {
    "RotaryPositionEmbedding": Reference(rotate_neighbours, sample, own_dtypes="ATen has no twin"),
}
