"""Runs a function on `npu` and on `cpu`, and compares the results and the gradients."""

import torch
from torch.utils._pytree import tree_leaves, tree_map_only


def results_on(device, function, arguments):
    """The outputs, then the gradient of each input that requires one."""

    def moved(tensor):
        return tensor.detach().to(device, copy=True).requires_grad_(tensor.requires_grad)

    arguments = tree_map_only(torch.Tensor, moved, arguments)
    inputs = [a for a in tree_leaves(arguments) if torch.is_tensor(a) and a.requires_grad]
    results = tree_leaves(function(*arguments))
    outputs = [r for r in results if torch.is_tensor(r) and r.requires_grad]
    if outputs:
        generator = torch.Generator().manual_seed(0)
        weights = [torch.randn(o.shape, generator=generator).to(device, o.dtype) for o in outputs]
        results += torch.autograd.grad(outputs, inputs, weights, allow_unused=True)
    return tree_map_only(torch.Tensor, lambda tensor: tensor.detach().cpu(), results)


def assert_like_cpu(function, *arguments, **tolerances):
    """The arguments are CPU tensors or plain values. `tolerances` go to assert_close."""
    expected = results_on("cpu", function, arguments)
    actual = results_on("npu", function, arguments)
    torch.testing.assert_close(actual, expected, equal_nan=True, **tolerances)
