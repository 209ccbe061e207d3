"""NPUGraph, and the back ends of torch.compile that need no vendor's compiler."""

import copy

import pytest
import torch
from torch import nn


def network():
    return nn.Sequential(nn.Linear(8, 16), nn.LayerNorm(16), nn.ReLU(), nn.Linear(16, 4))


def test_a_replay_reads_the_inputs_new_values():
    model = network()
    on_npu, static = copy.deepcopy(model).to("npu"), torch.zeros(3, 8, device="npu")
    graph = torch.npu.NPUGraph()
    with torch.no_grad(), torch.npu.graph(graph):
        output = on_npu(static)
    for _ in range(3):
        batch = torch.randn(3, 8)
        static.copy_(batch)
        graph.replay()
        torch.testing.assert_close(output.cpu(), model(batch))


def test_each_replay_draws_new_random_numbers():
    ones, graph = torch.ones(1000, device="npu"), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        outputs = [nn.functional.dropout(ones, 0.5), torch.randn_like(ones), torch.rand_like(ones)]
    graph.replay()
    earlier = [output.cpu() for output in outputs]
    graph.replay()
    assert not any(map(torch.equal, earlier, [output.cpu() for output in outputs]))


def graphed(model):
    return torch.npu.make_graphed_callables(model, (torch.zeros(3, 8, device="npu"),))


@pytest.mark.parametrize("backend", ["aot_eager", "npugraphs", "make_graphed_callables"])
def test_training_steps(backend):
    torch.compiler.reset()
    model = network()
    on_npu = copy.deepcopy(model).to("npu")
    compiled = graphed(on_npu) if "_graphed_" in backend else torch.compile(on_npu, backend=backend)
    for _ in range(4):
        batch = torch.randn(3, 8)
        for each, inputs in ((model, batch), (compiled, batch.to("npu"))):
            each.zero_grad()
            each(inputs).square().sum().backward()
        gradients = [[p.grad.cpu() for p in each.parameters()] for each in (on_npu, model)]
        torch.testing.assert_close(*gradients)
