"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import math

import numpy as np

from support.references import (
    Reference,
    Values,
    scaled,
)


def attention(query, keys, values, shift, hidden, query_lengths, key_lengths, heads, scale, *_):
    """For the sample's modes: the layout BSND, one head of keys, and a band that hides nothing."""
    query, key, value = (each.transpose(1, 2) for each in (query, keys[0], values[0]))
    scores = (query @ key.mT * scale + shift).masked_fill(hidden, -math.inf)
    scores[..., key_lengths[0] :] = -math.inf
    return (scores.softmax(3) @ value).transpose(1, 2), scores.logsumexp(3, keepdim=True)


def sample(size):
    queries, keys, depth = scaled(size, 3, 5, 4)
    heads = [Values((1, queries, 2, depth), (-1, 1)), *[[Values((1, keys, 1, depth))]] * 2]
    hidden = np.eye(queries, keys, dtype=bool)
    limits = [Values((1, 2, queries, keys)), hidden, (queries,), (keys - 1,)]
    return [*heads, *limits, 2, 0.5, keys + 4, keys + 4, "BSND", 1, 0, 0, 0, 0, True, 0, 0]


REFERENCES = {"FusedInferAttentionScoreV2": Reference(attention, sample)}
