import copy

import pytest
import torch
from torch import nn
from torch.nn.utils import rnn

from comparison import assert_like_cpu, results_on

CLOSE = {"rtol": 1e-4, "atol": 1e-5}


def assert_module_like_cpu(module, *arguments, call=lambda module, *inputs: module(*inputs)):
    """The gradients of its parameters are compared too."""

    def found_on(device):
        own = copy.deepcopy(module).to(device)

        def function(*inputs):
            outputs = torch.utils._pytree.tree_leaves(call(own, *inputs))
            loss = sum((output * output).sum() for output in outputs)
            gradients = torch.autograd.grad(loss, list(own.parameters()), retain_graph=True)
            has_variables = inputs[0].requires_grad
            return [each if has_variables else each.detach() for each in outputs], gradients

        return results_on(device, function, arguments)

    torch.testing.assert_close(found_on("npu"), found_on("cpu"), **CLOSE)


def variable(*shape):
    return torch.randn(shape, requires_grad=True)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (nn.LSTM, {}),
        (nn.LSTM, {"batch_first": True}),
        (nn.LSTM, {"bias": False, "bidirectional": True}),
        (nn.GRU, {}),
        (nn.GRU, {"num_layers": 2, "bidirectional": True, "batch_first": True}),
        (nn.GRU, {"num_layers": 3, "bias": False}),
    ],
)
def test_a_network(kind, options):
    module = kind(3, 6, **options)
    assert_module_like_cpu(module, variable(5, 4, 3))
    assert_module_like_cpu(module, variable(5, 4, 3), call=lambda own, x: own(x)[0])
    with torch.no_grad():
        assert_like_cpu(
            lambda x: copy.deepcopy(module).eval().to(x.device)(x), torch.randn(5, 4, 3)
        )


def test_given_first_states():
    x, h, c = variable(5, 4, 3), variable(1, 4, 6), variable(1, 4, 6)
    assert_module_like_cpu(nn.LSTM(3, 6), x, (h, c))
    assert_module_like_cpu(nn.GRU(3, 6), x, h)


def test_packed_sequences():
    """The input is a constant, because torch_npu packs with padding and PyTorch's gradient of
    packing assumes none."""

    def call(module, x):
        y, states = module(rnn.pack_padded_sequence(x, [5, 3, 3, 1]))
        return rnn.pad_packed_sequence(y)[0], states

    assert_module_like_cpu(nn.LSTM(3, 6), torch.randn(5, 4, 3), call=call)


def test_a_gru_cell():
    assert_module_like_cpu(nn.GRUCell(3, 6), variable(4, 3), variable(4, 6))
