"""Whole recurrent networks and their gradients, against PyTorch's own."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import rnn

from support.samples import Out, assert_refused, result_of
from support.tensors import tensor

STEPS, BATCH, FEATURES, WIDTH, LAYERS = 5, 3, 2, 4, 2
PASSES = 2 * LAYERS


def call(device, name, *values):
    def given(value):
        if isinstance(value, list):
            return list(map(given, value))
        return value.detach().numpy() if torch.is_tensor(value) else value

    return result_of(device, name, *map(given, values), dtype="DOUBLE")


def outs(tensors):
    return [Out(tuple(each.shape)) for each in tensors]


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_two_layers_in_both_directions_over_sequences_of_different_lengths(device, kind):
    torch.manual_seed(0)
    is_lstm, lengths = kind is nn.LSTM, [5, 3, 1]
    module = kind(FEATURES, WIDTH, LAYERS, bidirectional=True).double()
    params = list(module.parameters())
    x = torch.randn(STEPS, BATCH, FEATURES).double().requires_grad_()
    first = [
        torch.randn(PASSES, BATCH, WIDTH).double().requires_grad_() for _ in range(1 + is_lstm)
    ]
    packed = rnn.pack_padded_sequence(x, lengths)
    y, last = module(packed, tuple(first) if is_lstm else first[0])
    results = [rnn.pad_packed_sequence(y)[0], *(last if is_lstm else [last])]
    seeds = [torch.randn_like(each) for each in results]
    dx, *gradients = torch.autograd.grad(results, [x, *first, *params], seeds)

    padded = rnn.pad_packed_sequence(packed, padding_value=torch.nan)[0].flatten(0, 1)
    sizes, hx = tensor(packed.batch_sizes.numpy(), "INT64"), first if is_lstm else first[0]
    options = [sizes, True, LAYERS, 0.0, True, True, False]
    lists = [[Out((STEPS, BATCH, WIDTH))] * PASSES] * (7 if is_lstm else 5)
    found = call(device, kind.__name__, padded, params, hx, *options, *outs(results), *lists)
    found, saved = found[: len(results)], found[len(results) :]
    wanted = [*outs([padded, *first]), outs(params)]
    if is_lstm:
        back = call(device, "LstmBackward", padded, hx, params, *seeds, *saved, *options, *wanted)
    else:
        del options[3:5]
        back = call(device, "GRUBackward", padded, params, hx, *seeds, *saved, *options, *wanted)
    pairs = zip(
        [*found, *back[:-1], *back[-1].members],
        [*results, dx.flatten(0, 1), *gradients],
        strict=True,
    )
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours.read(), theirs.detach(), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("GRU", "because the call has no seed", {"dropout": 0.5, "numLayers": 2}),
        ("GRU", "params has 4 entries", {"bidirectional": True}),
        ("GRU", "rList has 0 entries", {"rList": None}),
        ("GRU", "hx has shape [1, 2, 4]", {"hx": np.ones((1, 2, 4))}),
        ("LSTM", "hx has 1 entries", {"hx": [np.ones((1, 2, 5))]}),
        ("LSTM", "it must be [3 * B, features]", {"batchSizes": np.array([2, 2, 1])}),
        ("LstmBackward", "gradY has shape [5]", {"gradY": np.ones(5)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
